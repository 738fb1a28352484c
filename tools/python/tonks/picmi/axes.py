"""Maps the axes of PICMI to the axes of a deck. Each map is a rotation, so cross products keep their sign."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Sequence, TypeVar

import numpy as np
from numpy.typing import NDArray

from tonks.picmi.arguments import Arguments
from tonks.picmi.formula import ZERO, Formula, apply, number, variable

Component = TypeVar("Component", Formula, NDArray[np.float64])


@dataclass(frozen=True)
class Axes:
    """On a cylindrical grid, the deck describes the half-plane y = 0, x ≥ 0. There, (r, θ, z) equal (x, y, z)."""

    script: str  # the coordinates of PICMI along the grid
    deck: str  # the same coordinates in the deck
    rotation: tuple[str, str, str]  # the three components of a vector in the deck, as components in PICMI
    cells: Sequence[int]
    lower: Sequence[float]
    upper: Sequence[float]

    @property
    def cylindrical(self) -> bool:
        return self.deck == "rz"

    def vector(self, components: Sequence[Component]) -> list[Component]:
        return [-value if name[0] == "-" else value for name, value in zip(self.rotation, self.permute(components))]

    def permute(self, components: Sequence[Component]) -> list[Component]:
        """For quantities without a sign, such as the temperatures along the axes."""
        return [components["xyz".index(name[-1])] for name in self.rotation]

    def in_deck(self, formula: Formula) -> Formula:
        """A coordinate that the grid lacks is 0."""
        return formula.substitute({**dict.fromkeys("xyz", ZERO), **dict(zip(self.script, map(variable, self.deck)))})

    def value(self, formula: Formula, unit: str = "") -> float | str:
        """The value of a key of the deck."""
        formula = self.in_deck(formula)
        if unit:
            return f"{formula.text(1)} {unit}"
        return formula.value if formula.kind == "number" else formula.text()

    def bounds(self, arguments: Arguments) -> list[Formula]:
        """The conditions of `lower_bound` and `upper_bound`. A bound that does not cut the box gives no condition."""
        conditions = []
        for name, sign, comparison, walls in ("lower_bound", -1, ">=", self.lower), ("upper_bound", 1, "<", self.upper):
            for axis, bound in zip("xyz", arguments.entries(name, 3)):
                if bound is None or bound == sign * np.inf:
                    continue
                bound = arguments.as_number(name, bound)
                if axis == "y" and self.cylindrical:
                    radius = arguments.entries("upper_bound", 3)[0]
                    if sign * bound < (self.upper[0] if radius is None else min(self.upper[0], radius)):
                        arguments.refuse(name, "On a cylindrical grid, the first entry bounds r. Give None for y.")
                elif axis not in self.script:
                    if sign * bound < 0:
                        arguments.refuse(name, f"This grid lies at {axis} = 0, which the bound excludes.")
                elif sign * bound < sign * walls[self.script.index(axis)]:
                    conditions.append(apply(comparison, variable(axis), number(bound)))
        return conditions

    def samples(self, most: int) -> dict[str, Any]:
        """x, y and z at the centres of the cells, or of `most` equal intervals along an axis that has more cells."""
        counts = [min(cells, most) for cells in self.cells]
        lines = [low + (high - low) * (np.arange(count) + 0.5) / count
                 for low, high, count in zip(self.lower, self.upper, counts)]
        points = np.meshgrid(*lines, indexing="ij")
        return {**dict.fromkeys("xyz", np.zeros(counts)), **dict(zip(self.script, points))}

    def cell_volumes(self, x: Any) -> Any:
        """In m³ per m² in 1D, and per m in 2D."""
        product = np.prod(np.subtract(self.upper, self.lower) / self.cells)
        return 2 * np.pi * x * product if self.cylindrical else product

    def require_symmetry(self, arguments: Arguments, name: str, formulas: list[Formula], duration: float) -> None:
        """On a cylindrical grid, refuses a scalar or a Cartesian vector that changes under a rotation about z."""
        if not self.cylindrical:
            return
        points = self.samples(32)
        radius, z = points["x"][..., None], points["z"][..., None]
        times = duration * np.array([0, 1e-4, 0.013, 0.17, 0.41, 0.73, 1])

        def seen_at(angle: float) -> Any:
            cos, sin = np.cos(angle), np.sin(angle)
            values = [formula.evaluate(x=radius * cos, y=radius * sin, z=z, t=times) + 0 * radius * times
                      for formula in formulas]
            if len(values) == 3:
                values[:2] = cos * values[0] + sin * values[1], cos * values[1] - sin * values[0]
            return np.nan_to_num(values)

        reference = seen_at(0)
        for angle in 0.7, 2.3, 4.1:
            changed = np.abs(seen_at(angle) - reference) > 1e-9 * np.abs(reference).max()
            # Rounding may move a sample across the edge of a step function, but only at a single radius.
            if np.count_nonzero(changed.any(axis=(0, 2, 3))) > 1:
                arguments.refuse(name, "On a cylindrical grid, it must be symmetric about the z axis. Its components "
                                 "and its coordinates are Cartesian, so the radius is sqrt(x**2 + y**2).")
