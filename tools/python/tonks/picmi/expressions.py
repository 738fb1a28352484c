"""Reads the analytic expressions of a script. Python's parser reads their syntax, but nothing is executed."""

from __future__ import annotations

import ast
import math
import re
from typing import Any, NoReturn

from tonks.picmi import constants
from tonks.picmi.arguments import Arguments
from tonks.picmi.formula import FUNCTIONS, ONE, ZERO, Formula, apply, chain, number, variable

# The constants that WarpX defines in expressions, with their names in a deck.
BUILT_IN = {
    "pi": ("pi", math.pi), "clight": ("c", constants.c), "q_e": ("q_e", constants.q_e), "m_e": ("m_e", constants.m_e),
    "m_p": ("m_p", constants.m_p), "m_u": ("amu", constants.m_u), "epsilon0": ("epsilon_0", constants.ep0),
    "mu0": ("mu_0", constants.mu0), "kb": ("k_B", constants.kb),
}
# A constant of a deck cannot have these names.
RESERVED = {*FUNCTIONS, *(name for name, _ in BUILT_IN.values()),
            *"x y z r t vx vy vz vr vtheta energy angle round mod pow ln log2 erfc".split()}
SYMBOLS = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^", ast.And: "&&", ast.Or: "||",
    ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!=",
}


class Expressions:
    """Turns expressions into formulas. The parameters that they use become the constants of the deck."""

    def __init__(self) -> None:
        self.constants: dict[str, float] = {}

    def read(self, arguments: Arguments, name: str, value: Any, variables: str) -> Formula:
        """`value` is a number or an expression in the argument `name`. It may use the letters of `variables`."""
        if not isinstance(value, str):
            return number(arguments.as_number(name, value))
        try:
            return _Reader(self, arguments, name, variables).read(value)
        except RecursionError:
            arguments.refuse(name, "The expression is nested too deeply, or a parameter is defined by itself.")

    def take(self, arguments: Arguments, name: str, variables: str, default: float | None = None) -> Formula:
        return self.read(arguments, name, arguments.take(name, default), variables)

    def constant(self, name: str, value: float) -> Formula:
        """Adds a suffix if the name is reserved, or if another object has given it another value."""
        stem = name if name[0].isalpha() else "p" + name
        name, count = stem, 1
        while name in RESERVED or self.constants.setdefault(name, value) != value:
            count += 1
            name = f"{stem}_{count}"
        return Formula("constant", name=name, value=value)


class _Reader:
    def __init__(self, expressions: Expressions, arguments: Arguments, name: str, variables: str) -> None:
        self.expressions, self.arguments, self.name = expressions, arguments, name
        self.names = {letter: variable(letter) for letter in variables}

    def refuse(self, reason: str) -> NoReturn:
        self.arguments.refuse(self.name, reason)

    def read(self, text: str) -> Formula:
        """Reads "a = …; b = …; result"."""
        if stranger := re.search(r"[^\w\s.,;+\-*/^()<>=!]", text, re.ASCII):
            self.refuse(f"The expression {text!r} has the character {stranger[0]!r}.")
        # The underscore before each name lets a script use Python's keywords, such as if(…) and lambda.
        marked = re.sub(r"(?<![\w.])(?!and\b|or\b)(?=[A-Za-z_])", "_", " ".join(text.split())).replace("^", "**")
        try:
            *definitions, result = ast.parse(marked).body
        except (SyntaxError, ValueError, MemoryError):
            self.refuse(f"The expression {text!r} has a syntax error.")
        for line in definitions:
            if not (isinstance(line, ast.Assign) and len(line.targets) == 1 and isinstance(line.targets[0], ast.Name)):
                self.refuse(f"In {text!r}, each part before a semicolon must have the form name = value.")
            self.names[line.targets[0].id[1:]] = self.convert(line.value)
        if not isinstance(result, ast.Expr):
            self.refuse(f"The expression {text!r} does not end with a value.")
        return self.convert(result.value)

    def convert(self, node: ast.expr) -> Formula:
        if isinstance(node, ast.Constant) and isinstance(node.value, (int, float)):
            return number(self.arguments.as_number(self.name, float(str(node.value))))
        if isinstance(node, ast.Name):
            return self.look_up(node.id[1:])
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, (ast.USub, ast.UAdd)):
            return -self.convert(node.operand) if isinstance(node.op, ast.USub) else self.convert(node.operand)
        if isinstance(node, ast.BinOp) and type(node.op) in SYMBOLS:
            return apply(SYMBOLS[type(node.op)], self.convert(node.left), self.convert(node.right))
        if isinstance(node, ast.BoolOp):
            return chain(SYMBOLS[type(node.op)], [self.convert(value) for value in node.values])
        if isinstance(node, ast.Compare) and all(type(sign) in SYMBOLS for sign in node.ops):
            sides = [self.convert(side) for side in [node.left, *node.comparators]]
            return chain("&&", [apply(SYMBOLS[type(sign)], *sides[k:k + 2]) for k, sign in enumerate(node.ops)])
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and not node.keywords:
            return self.call(node.func.id[1:], [self.convert(operand) for operand in node.args])
        part = re.sub(r"\b_", "", ast.unparse(node))
        self.refuse(f"A formula cannot contain {part!r}.")

    def call(self, function: str, operands: list[Formula]) -> Formula:
        if function in FUNCTIONS and FUNCTIONS[function][0] == len(operands):
            return apply(function, *operands)
        if function in ("pow", "heaviside", "fmod") and len(operands) == 2:
            a, b = operands
            if function == "pow":
                return apply("^", a, b)
            if function == "heaviside":
                return apply("if", apply("==", a, ZERO), b, ONE.where([apply(">", a, ZERO)]))
            return apply("-", a, b * apply("sign", a / b) * apply("floor", apply("abs", a / b)))
        self.refuse(f"Tonks has no function '{function}' of {len(operands)} arguments.")

    def look_up(self, word: str) -> Formula:
        if word in self.names:
            return self.names[word]
        value = self.arguments.take(word)
        if isinstance(value, str):
            return _Reader(self.expressions, self.arguments, word, "").read(value)
        if value is not None:
            return self.expressions.constant(word, self.arguments.as_number(word, value))
        if word not in BUILT_IN:
            self.refuse(f"The expression uses '{word}', which is neither a variable of this argument nor a keyword "
                        "of this object.")
        return Formula("constant", name=BUILT_IN[word][0], value=BUILT_IN[word][1])
