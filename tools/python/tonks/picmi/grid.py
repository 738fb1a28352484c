"""Translates the grid, its boundary conditions and an embedded boundary."""

from __future__ import annotations

import math
from typing import Any

from tonks.picmi import classes, constants
from tonks.picmi.arguments import Arguments
from tonks.picmi.axes import Axes
from tonks.picmi.draft import Draft, Table
from tonks.picmi.formula import ZERO, apply

GRIDS = {
    classes.Cartesian1DGrid: ("z", "x", ("z", "x", "y")),
    classes.Cartesian2DGrid: ("xz", "xy", ("x", "z", "-y")),
    classes.Cartesian3DGrid: ("xyz", "xyz", ("x", "y", "z")),
    classes.CylindricalGrid: ("xz", "rz", ("x", "y", "z")),
}
FIELD_CONDITIONS = {"periodic": "periodic", "dirichlet": "conductor", "neumann": "symmetry", "open": "open"}
# The standard copies the conditions of the field if a script gives none for the particles.
PARTICLE_CONDITIONS = {
    "periodic": "periodic", "absorbing": "absorb", "reflect": "reflect", "reflecting": "reflect", "thermal": "thermal",
    "dirichlet": "absorb", "neumann": "reflect", "open": "absorb",
}


def read_axes(grid: Any, arguments: Arguments) -> Axes:
    script, deck, rotation = next(names for kind, names in GRIDS.items() if isinstance(grid, kind))
    count = len(script)
    cells = [arguments.as_integer("number_of_cells", value, 2) for value in arguments.entries("number_of_cells", count)]
    lower, upper = arguments.numbers("lower_bound", count), arguments.numbers("upper_bound", count)
    if any(high <= low for low, high in zip(lower, upper)):
        arguments.refuse("upper_bound", "It must be above lower_bound along each axis.")
    for name, walls in ("lower_bound_particles", lower), ("upper_bound_particles", upper):
        if any(bound not in (None, wall) for bound, wall in zip(arguments.entries(name, count), walls)):
            arguments.refuse(name, "The particles have the same box as the field.")
    arguments.only("moving_window_velocity", [0] * count, "The grid cannot move.")
    if deck == "rz":
        arguments.only("n_azimuthal_modes", 1, "A cylindrical grid has only the mode m = 0.")
    return Axes(script, deck, rotation, cells, lower, upper)


def grid_table(axes: Axes) -> Table:
    return {"geometry": "cylindrical" if axes.cylindrical else "cartesian", "cells": axes.cells, "lower": axes.lower,
            "size": [high - low for low, high in zip(axes.lower, axes.upper)]}


def translate_boundaries(draft: Draft, grid: Arguments) -> None:
    """The species must be known, because the temperature of a thermal wall depends on their masses."""
    sides = [[_side(draft, grid, axis, end) for end in ("lower", "upper")] for axis in range(len(draft.axes.cells))]
    for low, high in sides:
        if (low == "periodic") != (high == "periodic"):
            grid.refuse("upper_boundary_conditions", "An axis is periodic at both ends or at neither end.")
    kinds = {kind for pair in sides for kind in pair}
    if "open" in kinds and (len(kinds) > 1 or draft.axes.cylindrical):
        name = "lower" if any(low == "open" for low, _ in sides) else "upper"
        grid.refuse(f"{name}_boundary_conditions", "'open' needs a Cartesian grid whose sides are all open.")


def _side(draft: Draft, grid: Arguments, axis: int, end: str) -> str:
    """Writes the table of one side, and returns the kind of the side."""
    axes, field_name = draft.axes, f"{end}_boundary_conditions"
    particle_name = f"{field_name}_particles"
    field, particles = (grid.entries(name, len(axes.cells))[axis] for name in (field_name, particle_name))
    field, particles = (str(word).lower() for word in (field, field if particles is None else particles))
    if axes.cylindrical and (axis, end, axes.lower[0]) == (0, "lower", 0):
        if field not in ("none", "neumann"):
            grid.refuse(field_name, f"The axis r = 0 takes 'none' or 'neumann', but not '{field}'.")
        if particles != "none" and PARTICLE_CONDITIONS.get(particles) not in ("absorb", "reflect"):
            grid.refuse(particle_name, f"The axis r = 0 cannot be '{particles}'.")
        return "axis"
    for name, word, known in (field_name, field, FIELD_CONDITIONS), (particle_name, particles, PARTICLE_CONDITIONS):
        if word not in known:
            grid.refuse(name, f"It has '{word}', and the possible values are {', '.join(known)}.")
    field, particles = FIELD_CONDITIONS[field], PARTICLE_CONDITIONS[particles]
    if (field == "periodic") != (particles == "periodic"):
        grid.refuse(particle_name, "A side is periodic for both the field and the particles, or for neither.")

    letter = (axes.deck if axes.cylindrical else axes.script)[axis]
    potential = f"warpx_potential_{'lo' if end == 'lower' else 'hi'}_{letter}"
    if field != "conductor" and grid.take(potential) is not None:
        grid.refuse(potential, "Only a side with the condition 'dirichlet' has a given potential.")
    if field != "periodic":
        side = draft.table("boundary", f"{axes.deck[axis]}_{'low' if end == 'lower' else 'high'}")
        side.update(field=field, particles=particles)
        if field == "conductor":
            side["potential"] = axes.value(draft.expressions.take(grid, potential, "t", 0))
        if particles == "thermal" and grid.take("warpx_boundary_u_th") is not None:
            side["temperature"] = _wall_temperature(draft, grid)
    return str(field)


def _wall_temperature(draft: Draft, grid: Arguments) -> str:
    name = "warpx_boundary_u_th"
    speeds = grid.take(name)  # in units of c, by the name of the species
    masses = {member.name: member.mass for member in draft.members.values()}
    if not isinstance(speeds, dict) or not masses or set(speeds) != set(masses):
        grid.refuse(name, "It must be a dictionary with one entry for the name of each species.")
    temperatures = [masses[key] * (grid.as_number(name, speed) * constants.c)**2 for key, speed in speeds.items()]
    if not math.isclose(min(temperatures), max(temperatures), rel_tol=1e-3):
        grid.refuse(name, "A wall has one temperature, so mass · u_th² must be the same for all species.")
    return f"{temperatures[0] / constants.q_e} eV"


def translate_embedded_boundary(draft: Draft, simulation: Arguments) -> None:
    name = "warpx_embedded_boundary"
    if simulation.take(name) is None:
        return
    body = draft.ledger.open(simulation.take(name), classes.EmbeddedBoundary, simulation, name)
    body.only("stl_file", None, "Give implicit_function, or use the key object.NAME.file in a deck.")
    draft.table("object", "embedded").update(
        inside=draft.axes.value(apply(">", draft.expressions.take(body, "implicit_function", "xyz"), ZERO)),
        potential=draft.axes.value(draft.expressions.take(body, "potential", "xyzt", 0)))
