"""A formula as a tree, which can be written in the syntax of a deck, and evaluated with NumPy."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any, Callable, Iterator, Mapping

import numpy as np

# The precedence in a deck, and the operation.
OPERATORS: dict[str, tuple[int, Callable[..., Any]]] = {
    "||": (1, np.logical_or), "&&": (2, np.logical_and),
    "<": (3, np.less), "<=": (3, np.less_equal), ">": (3, np.greater), ">=": (3, np.greater_equal),
    "==": (3, np.equal), "!=": (3, np.not_equal),
    "+": (4, np.add), "-": (4, np.subtract), "*": (5, np.multiply), "/": (5, np.divide), "^": (6, np.power),
}
# The number of arguments, and the function.
FUNCTIONS: dict[str, tuple[int, Callable[..., Any]]] = {
    **{name: (1, getattr(np, name)) for name in "abs sign floor ceil sqrt exp log log10".split()},
    **{name: (1, getattr(np, name)) for name in "sin cos tan sinh cosh tanh".split()},
    **{"a" + name: (1, getattr(np, "arc" + name)) for name in "sin cos tan sinh cosh tanh".split()},
    "erf": (1, np.vectorize(math.erf)), "atan2": (2, np.arctan2), "min": (2, np.minimum), "max": (2, np.maximum),
    "if": (3, np.where),
}
SIGN, ATOM = 4, 7  # the precedences of a leading minus, and of a name or a call


@dataclass(frozen=True)
class Formula:
    """A node. Its `kind` is "number", "variable", "constant", "negative", an operator or a function."""

    kind: str
    operands: tuple[Formula, ...] = ()
    name: str = ""  # of a variable or a constant
    value: float = 0.0  # of a number or a constant

    def __add__(self, other: Formula) -> Formula:
        return other if self == ZERO else self if other == ZERO else apply("+", self, other)

    def __mul__(self, other: Formula) -> Formula:
        if ZERO in (self, other):
            return ZERO
        return other if self == ONE else self if other == ONE else apply("*", self, other)

    def __truediv__(self, other: Formula) -> Formula:
        return self if self == ZERO or other == ONE else apply("/", self, other)

    def __neg__(self) -> Formula:
        return self if self == ZERO else apply("negative", self)

    def squared(self) -> Formula:
        return apply("^", self, number(2))

    def where(self, conditions: list[Formula]) -> Formula:
        """This formula where all conditions hold, and 0 elsewhere."""
        if not conditions or self == ZERO:
            return self
        return apply("if", chain("&&", conditions), self, ZERO)

    def nodes(self) -> Iterator[Formula]:
        yield self
        for operand in self.operands:
            yield from operand.nodes()

    def variables(self) -> set[str]:
        return {node.name for node in self.nodes() if node.kind == "variable"}

    def substitute(self, variables: Mapping[str, Formula]) -> Formula:
        if self.operands:
            operands = [operand.substitute(variables) for operand in self.operands]
            return operands[0] + operands[1] if self.kind == "+" else apply(self.kind, *operands)
        return variables.get(self.name, self) if self.kind == "variable" else self

    def evaluate(self, **variables: Any) -> Any:
        if not self.operands:
            return variables[self.name] if self.kind == "variable" else self.value
        operation: Callable[..., Any] = np.negative
        if self.kind != "negative":
            _, operation = OPERATORS.get(self.kind) or FUNCTIONS[self.kind]
        with np.errstate(all="ignore"):
            return np.asarray(operation(*(operand.evaluate(**variables) for operand in self.operands)), dtype=float)

    def text(self, least: int = 0) -> str:
        """The text, in parentheses if its precedence is below `least`."""
        first, *others = self.operands or [self]
        if self.kind == "number":
            own, text = SIGN if self.value < 0 else ATOM, _digits(self.value)
        elif not self.operands:
            own, text = ATOM, self.name
        elif self.kind == "negative":
            own, text = SIGN, "-" + first.text(ATOM)
        elif self.kind == "if":
            own, text = 0, f"{first.text(1)} ? {others[0].text(1)} : {others[1].text(1)}"
        elif self.kind == "^":
            own, text = OPERATORS["^"][0], f"{first.text(ATOM)}^{others[0].text(ATOM)}"
        elif self.kind in OPERATORS:
            own = OPERATORS[self.kind][0]
            is_comparison = own == OPERATORS["<"][0]
            text = f"{first.text(own + is_comparison)} {self.kind} {others[0].text(own + 1)}"
        else:
            own, text = ATOM, f"{self.kind}({', '.join(operand.text() for operand in self.operands)})"
        return text if own >= least else f"({text})"


def number(value: float) -> Formula:
    return Formula("number", value=float(value))


def variable(name: str) -> Formula:
    return Formula("variable", name=name)


def apply(kind: str, *operands: Formula) -> Formula:
    """An operation on numbers is done at once, if its result is finite."""
    node = Formula(kind, operands)
    if all(operand.kind == "number" for operand in operands) and math.isfinite(value := node.evaluate()):
        return number(value)
    return node


def _digits(value: float) -> str:
    short = f"{value:g}"
    return short if float(short) == value else repr(value)


ZERO, ONE = number(0), number(1)


def chain(operator: str, operands: list[Formula]) -> Formula:
    return reduce(partial(apply, operator), operands)
