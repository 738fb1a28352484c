"""Translates the distributions that become a CSV file of particles."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Any, Callable

import numpy as np

from tonks.picmi import constants
from tonks.picmi.arguments import Arguments
from tonks.picmi.axes import Axes
from tonks.picmi.distributions import Layout
from tonks.picmi.draft import Draft, Member

Particles = tuple[Any, Any, Any]  # positions and γv, each with the shape (3, count), and weights


def translate_list(draft: Draft, distribution: Arguments, layout: Layout, member: Member, scale: float) -> float | None:
    columns = [_column(distribution, name) for name in ("x", "y", "z", "ux", "uy", "uz", "weight")]
    rows = np.array(np.broadcast_arrays(*columns))
    position, momentum, weights = rows[:3], rows[3:6], rows[6] * scale
    if layout.total not in (None, len(weights)):
        layout.holder.refuse("n_macroparticles", f"The list has {len(weights)} particles.")
    if layout.per_cell:
        layout.require(None, "A list of particles has its own positions. Give layout=None.")
    if not len(weights):
        return None
    for letter, inside in zip(draft.axes.script, _inside(draft.axes, position)):
        if not inside.all():
            distribution.refuse(letter, f"The particle with the index {np.argmin(inside)} is outside the grid.")
    if not weights.any() and not draft.self_consistent:
        weights = weights + 1
    if weights.min() <= 0:
        distribution.refuse("weight", "Each weight must be positive.")
    draft.file_inputs.append(hash((rows.tobytes(), scale)))
    _add_file(draft, member, lambda: (position, momentum, weights))
    return float(weights.mean())


def translate_bunch(draft: Draft, bunch: Arguments, layout: Layout, member: Member, scale: float) -> float | None:
    axes = draft.axes
    count = layout.require(layout.total, "A bunch needs a PseudoRandomLayout with n_macroparticles.")
    size, centre, spread, drift, divergence = (
        np.array(bunch.numbers(name))[:, None] for name in
        ("rms_bunch_size", "centroid_position", "rms_velocity", "centroid_velocity", "velocity_divergence"))
    if axes.cylindrical:
        for name, values in ("centroid_position", centre), ("centroid_velocity", drift):
            if values[:2].any():
                bunch.refuse(name, "On a cylindrical grid, its components x and y must be 0.")
        for name, values in ("rms_bunch_size", size), ("rms_velocity", spread), ("velocity_divergence", divergence):
            if values[0] != values[1]:
                bunch.refuse(name, "On a cylindrical grid, its components x and y must be equal.")
    # As in WarpX, the bunch is one RMS size deep along each axis that a Cartesian grid lacks.
    depth = 1 if axes.cylindrical else math.prod(size[k, 0] for k in range(3) if "xyz"[k] not in axes.script)
    if depth <= 0 or size.min() < 0:
        bunch.refuse("rms_bunch_size", "It must not be negative, nor 0 along an axis that the grid lacks.")
    real = scale * bunch.number("n_physical_particles") / depth
    if real < 0:
        bunch.refuse("n_physical_particles", "It must not be negative.")
    if count == 0 or real == 0:
        return None
    stream = len(draft.members)

    def draw() -> Particles:
        random = np.random.default_rng([draft.deck["numerics"]["seed"], stream])
        offset = size * random.standard_normal((3, count))
        momentum = drift + divergence * offset + spread * random.standard_normal((3, count))
        kept = np.all(_inside(axes, centre + offset), axis=0)
        if not kept.any():
            bunch.refuse("centroid_position", "The whole bunch is outside the grid.")
        return (centre + offset)[:, kept], momentum[:, kept], np.full(kept.sum(), real / count)

    draft.file_inputs.append(hash((np.hstack([size, centre, spread, drift, divergence]).tobytes(), real, count)))
    _add_file(draft, member, draw)
    return float(real / count)


def _column(distribution: Arguments, name: str) -> Any:
    values = np.ravel(distribution.take(name))
    if values.dtype.kind not in "iuf" or not np.isfinite(values).all():
        distribution.refuse(name, "It needs finite numbers.")
    return values.astype(float)


def _coordinates(axes: Axes, position: Any) -> list[Any]:
    if axes.cylindrical:
        return [np.hypot(position[0], position[1]), position[2]]
    return [position["xyz".index(letter)] for letter in axes.script]


def _inside(axes: Axes, position: Any) -> list[Any]:
    return [(x >= low) & (x <= high) for x, low, high in zip(_coordinates(axes, position), axes.lower, axes.upper)]


def _add_file(draft: Draft, member: Member, particles: Callable[[], Particles]) -> None:
    axes = draft.axes

    def write(file: Path) -> None:
        position, momentum, weights = particles()
        vx, vy, vz = momentum / np.sqrt(1 + np.sum((momentum / constants.c)**2, axis=0))
        if axes.cylindrical:
            angle = np.arctan2(position[1], position[0])
            vx, vy = np.cos(angle) * vx + np.sin(angle) * vy, np.cos(angle) * vy - np.sin(angle) * vx
        names = [*axes.deck, *(("vr", "vtheta", "vz") if axes.cylindrical else ("vx", "vy", "vz")), "weight"]
        columns = [*_coordinates(axes, position), *axes.vector([vx, vy, vz]), weights]
        np.savetxt(file, np.transpose(columns), fmt="%.17g", delimiter=",", header=",".join(names), comments="")

    name = f"{draft.stem}_{member.name}.csv"
    draft.files[name] = write
    draft.table("species", member.name).update(file=name)
