"""Translates layouts, and the distributions that have a density and a drifting Maxwellian."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from tonks.picmi import classes, constants
from tonks.picmi.arguments import Arguments
from tonks.picmi.draft import Draft, Member, Table
from tonks.picmi.formula import ONE, ZERO, Formula, apply, number

LIGHT = Formula("constant", name="c", value=constants.c)


@dataclass
class Layout:
    """It has one of the two counts. It has neither count if the script gives no layout."""

    holder: Arguments  # the layout itself, or else the simulation
    per_cell: int | None = None
    total: int | None = None
    gridded: bool = False

    def require(self, count: int | None, reason: str) -> int:
        if count is None:
            given = ("n_macroparticle_per_cell" if self.gridded else "n_macroparticles" if self.total is not None
                     else "n_macroparticles_per_cell" if self.per_cell is not None else "layout")
            self.holder.refuse(given, reason)
        return count


def read_layout(draft: Draft, simulation: Arguments, item: Any) -> Layout:
    if item is None:
        return Layout(simulation)
    layout = draft.ledger.open(item, (classes.GriddedLayout, classes.PseudoRandomLayout), simulation, "layout")
    layout.only("grid", simulation.take("solver").grid, "It must be the grid of the solver.")
    if isinstance(item, classes.GriddedLayout):
        name, axes = "n_macroparticle_per_cell", len(draft.axes.cells)
        counts = [layout.as_integer(name, count, 0) for count in np.atleast_1d(layout.take(name)).tolist()]
        if len(counts) < axes or (any(count > 1 for count in counts[axes:]) and not draft.axes.cylindrical):
            layout.refuse(name, f"It needs one entry for each of the {axes} axes of the grid.")
        return Layout(layout, per_cell=math.prod(counts), gridded=True)
    if layout.take("seed") is not None:
        draft.seeds.add(layout.integer("seed", 0))
    if layout.take("n_macroparticles") is not None:
        return Layout(layout, total=layout.integer("n_macroparticles", 0))
    return Layout(layout, per_cell=layout.integer("n_macroparticles_per_cell", 0))


def translate_density(draft: Draft, distribution: Arguments, layout: Layout, member: Member,
                      scale: float) -> float | None:
    """Returns the mean weight of the macro-particles, or None if there are none."""
    axes = draft.axes
    name = "density" if distribution.owner == "UniformDistribution" else "density_expression"
    profile = draft.expressions.take(distribution, name, "xyz")
    axes.require_symmetry(distribution, name, [profile], 0)
    density = (number(scale) * profile).where(axes.bounds(distribution))
    distribution.only("fill_in", False, "The grid cannot move.")

    drift_name, drift = _components(draft, distribution, "directed_velocity", "momentum_expressions")
    spread_name, spread = _components(draft, distribution, "rms_velocity", "momentum_spread_expressions",
                                      "warpx_momentum_spread_expressions")
    require_symmetric_velocities(draft, distribution, drift_name, drift, spread_name, spread)

    count = layout.require(layout.total if layout.per_cell is None else layout.per_cell, "A density needs a layout.")
    if count == 0 or density == ZERO:
        return None
    uniform = not axes.in_deck(density).variables() and not axes.cylindrical
    table = draft.table("species", member.name)
    table.update(density=axes.value(density), **maxwellian(draft, member, drift, spread),
                 per_cell=count if layout.total is None else count / math.prod(axes.cells),
                 weighting="density" if layout.total is None and not uniform else "equal",
                 loading="quiet" if layout.gridded else "random")

    points = axes.samples(64)
    in_cell = density.evaluate(**points) * axes.cell_volumes(points["x"]) + 0 * points["x"]
    counted = in_cell[in_cell > 0] if layout.total is None else in_cell
    return float(counted.mean() / table["per_cell"]) if counted.size else None


def _components(draft: Draft, distribution: Arguments, plain: str, *analytic: str) -> tuple[str, list[Formula]]:
    """A vector whose components are numbers in one argument, or expressions in another. Also names the argument."""
    source, components = plain, [number(value) for value in distribution.numbers(plain)]
    for name in analytic:
        for k, expression in enumerate(distribution.entries(name, 3)):
            if expression is not None:
                if components[k] != ZERO:
                    distribution.refuse(source, f"'{name}' gives the component {'xyz'[k]} too.")
                components[k] = draft.expressions.read(distribution, name, expression, "xyz")
        if any(expression is not None for expression in distribution.entries(name, 3)):
            source = name
    return source, components


def require_symmetric_velocities(draft: Draft, distribution: Arguments, drift_name: str, drift: list[Formula],
                                 spread_name: str, spread: list[Formula]) -> None:
    draft.axes.require_symmetry(distribution, drift_name, drift, 0)
    for component in spread:
        draft.axes.require_symmetry(distribution, spread_name, [component], 0)
    if draft.axes.cylindrical and spread[0] != spread[1]:
        distribution.refuse(spread_name, "On a cylindrical grid, the spreads along x and y must be equal.")


def maxwellian(draft: Draft, member: Member, drift: list[Formula], spread: list[Formula]) -> Table:
    """The keys `drift` and `temperature`, from the mean u and the standard deviations σ of γv.

    A deck has the velocity v = u/γ, and the temperature in the frame of the drift. The boost widens the spread along
    the axis i by √(1 + u_i²/c²). So T_i = m·σ_i²/(1 + u_i²/c²).
    """
    axes = draft.axes
    table: Table = {}
    squares = [(u / number(constants.c)).squared() if u.kind == "number" else (u / LIGHT).squared() for u in drift]
    if any(u != ZERO for u in drift):
        gamma = apply("sqrt", sum(squares, ONE))
        table["drift"] = [axes.value(u / gamma) for u in axes.vector(drift)]
    if any(sigma != ZERO for sigma in spread):
        in_volts = [number(member.mass / constants.q_e) * sigma.squared() / (ONE + square)
                    for sigma, square in zip(spread, squares)]
        temperatures = [axes.value(temperature, "eV") for temperature in axes.permute(in_volts)]
        table["temperature"] = temperatures if len(set(temperatures)) > 1 else temperatures[0]
    return table
