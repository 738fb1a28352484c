"""Translates a flux distribution into a source on a side of the box."""

from __future__ import annotations

import numpy as np

from tonks.picmi.arguments import Arguments
from tonks.picmi.distributions import Layout, maxwellian, require_symmetric_velocities
from tonks.picmi.draft import Draft, Member
from tonks.picmi.formula import ZERO, Formula, apply, number, variable


def translate_flux(draft: Draft, distribution: Arguments, layout: Layout, member: Member, scale: float) -> float | None:
    """Returns the weight with which each emitting cell gets the layout's number of particles in a step, on average."""
    axes = draft.axes
    per_cell = layout.require(None if layout.gridded else layout.per_cell,
                              "A flux needs a PseudoRandomLayout with n_macroparticles_per_cell.")
    letters = axes.deck if axes.cylindrical else axes.script
    axis = distribution.choice("flux_normal_axis", {letter: k for k, letter in enumerate(letters)})
    direction = distribution.choice("flux_direction", {1: 1, -1: -1})
    wall = (axes.lower if direction == 1 else axes.upper)[axis]
    spacing: float = (axes.upper[axis] - axes.lower[axis]) / axes.cells[axis]
    if abs(distribution.number("surface_flux_position") - wall) > 1e-6 * spacing:
        distribution.refuse("surface_flux_position", "Particles enter only through a side of the box. With this "
                            f"flux_direction, the side is at {wall} m.")
    side = f"{axes.deck[axis]}_{'low' if direction == 1 else 'high'}"

    drift, spread = ([number(value) for value in distribution.numbers(name)]
                     for name in ("directed_velocity", "rms_velocity"))
    if letters[axis] != "r":  # The components on a cylinder's mantle are (r, θ, z) already.
        require_symmetric_velocities(draft, distribution, "directed_velocity", drift, "rms_velocity", spread)
    normal = "xyz".index(axes.script[axis])
    if not distribution.flag("gaussian_flux_momentum_distribution") and spread[normal] != ZERO:
        distribution.refuse("gaussian_flux_momentum_distribution",
                            "It must be True, because a side emits the flux of a Maxwellian.")
    if spread[normal] == ZERO and direction * drift[normal].value <= 0:
        distribution.refuse("directed_velocity", "Without a spread, it must point into the box.")
    if direction == -1 and drift[normal].value > 0:  # WarpX reverses this component, so its scripts mean the opposite.
        distribution.refuse("directed_velocity", "With flux_direction=-1, a drift into the box is negative.")

    profile = draft.expressions.take(distribution, "flux", "xyzt")
    axes.require_symmetry(distribution, "flux", [profile], draft.duration)
    conditions, interval = axes.bounds(distribution), [0, draft.duration]
    for end, (name, comparison) in enumerate([("flux_tmin", ">="), ("flux_tmax", "<")]):
        if distribution.take(name) is not None:
            interval[end] = distribution.number(name)
            conditions.append(apply(comparison, variable("t"), number(interval[end])))
    flux = (number(scale) * profile).where(conditions).substitute({axes.script[axis]: number(wall)})
    if per_cell == 0 or flux == ZERO:
        return None

    sources = draft.table("source")
    sources[f"flux{len(sources) + 1}"] = dict(species=member.name, wall=side, flux=axes.value(flux),
                                              **maxwellian(draft, member, drift, spread))
    draft.emitters[side] = distribution
    return _mean_emission(draft, distribution, flux, axis, wall, interval) / spacing / per_cell


def _mean_emission(draft: Draft, distribution: Arguments, flux: Formula, axis: int, wall: float,
                   interval: list[float]) -> float:
    """The mean of flux·dt·(volume of a cell), over the cells and the times at which the flux is positive."""
    points = {name: values.take([0], axis=axis)[..., None] for name, values in draft.axes.samples(128).items()}
    points[draft.axes.script[axis]] = np.array(wall)
    times = np.linspace(interval[0], interval[1], 61, endpoint=False)
    emitted = np.atleast_1d(flux.evaluate(**points, t=times) * draft.axes.cell_volumes(points["x"]) * draft.time_step)
    if not np.any(emitted > 0):
        distribution.refuse("flux", "It is not positive at the centre of any cell of the side, within its bounds.")
    return float(emitted[emitted > 0].mean())


def require_emitting_walls(draft: Draft) -> None:
    for side, distribution in draft.emitters.items():
        if side not in draft.deck.get("boundary", {}):
            distribution.refuse("flux_normal_axis", "Particles cannot enter through a periodic side or the axis r = 0.")
