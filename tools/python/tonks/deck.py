"""The keys of a run's deck.toml, which Tonks writes with one key on each line."""

from __future__ import annotations

import ast
import math
import operator
import re
from typing import Any, Callable

PREFIXES = {"p": 1e-12, "n": 1e-9, "u": 1e-6, "µ": 1e-6, "m": 1e-3, "": 1.0, "k": 1e3, "M": 1e6, "G": 1e9}
OPERATORS: dict[type, Callable[[float, float], float]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv, ast.Pow: math.pow}


class Deck:
    """`texts` has the value of each key, such as "grid.cells", as it is written but without its quotes."""

    def __init__(self, text: str) -> None:
        self.texts: dict[str, str] = {}
        table = ""
        for line in text.splitlines():
            if found := re.fullmatch(r"\[(.*)\]", line):
                table = found[1]
            elif found := re.fullmatch(r"""([\w-]+) = (["']?)(.*)\2""", line):
                self.texts[f"{table}.{found[1]}"] = found[3]

    def names_in(self, table: str) -> list[str]:
        """Such as the names of the controls, for "control"."""
        start = table + "."
        return list(dict.fromkeys(key.removeprefix(start).split(".")[0] for key in self.texts if key.startswith(start)))

    def number(self, key: str) -> float | None:
        """The value of a count, a time or a frequency. None unless it is arithmetic of numbers and constants."""
        try:
            return self._value_of(key)
        except (KeyError, SyntaxError, ValueError, ArithmeticError, RecursionError):
            return None

    def _value_of(self, key: str) -> float:
        text, factor = self.texts[key], 1.0
        if found := re.fullmatch(rf"(.*[\w.)]) +([{''.join(PREFIXES)}]?)(?:s|Hz)", text):
            text, factor = found[1], PREFIXES[found[2]]
        return factor * self._evaluated(ast.parse(text.strip().replace("^", "**"), mode="eval").body)

    def _evaluated(self, node: Any) -> float:
        if isinstance(node, ast.Constant) and isinstance(node.value, (int, float)):
            return float(node.value)
        if isinstance(node, ast.Name):
            return math.pi if node.id == "pi" else self._value_of(f"constants.{node.id}")
        if isinstance(node, ast.BinOp):
            return OPERATORS[type(node.op)](self._evaluated(node.left), self._evaluated(node.right))
        raise ValueError("this is not arithmetic")
