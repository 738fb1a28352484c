"""Translates a whole simulation into a deck."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Any

import numpy as np
import tomli_w

from tonks.picmi import classes
from tonks.picmi.applied_fields import translate_applied_fields
from tonks.picmi.arguments import Arguments, Ledger
from tonks.picmi.collisions import translate_collisions
from tonks.picmi.diagnostics import translate_diagnostics
from tonks.picmi.draft import Draft, Table
from tonks.picmi.flux import require_emitting_walls
from tonks.picmi.grid import GRIDS, grid_table, read_axes, translate_boundaries, translate_embedded_boundary
from tonks.picmi.species import translate_species, weigh_unloaded_species

IS_ENERGY_CONSERVING = {"momentum-conserving": False, "energy-conserving": True}
ORDER = "constants grid time numerics fields boundary object species source gas collisions coulomb output".split()


def translate(item: Any, stem: str, default_steps: int | None) -> Draft:
    """`default_steps` is the length of a simulation that has neither max_steps nor max_time."""
    ledger = Ledger()
    simulation = ledger.open(item, type(item))
    solver = ledger.open(simulation.take("solver"), classes.ElectrostaticSolver, simulation, "solver")
    grid = ledger.open(solver.take("grid"), tuple(GRIDS), solver, "grid")
    _refuse_other_physics(simulation, solver)
    axes, time = read_axes(solver.take("grid"), grid), _time(simulation, default_steps)

    draft = Draft(stem, ledger, axes, time["step"], time["step"] * time["steps"])
    draft.deck.update(grid=grid_table(axes), time=time)
    translate_species(draft, simulation)
    translate_boundaries(draft, grid)
    require_emitting_walls(draft)
    translate_embedded_boundary(draft, simulation)
    translate_applied_fields(draft, simulation)
    translate_collisions(draft, simulation)
    weigh_unloaded_species(draft)
    translate_diagnostics(draft, simulation)
    _translate_numerics(draft, simulation)
    # A periodic box has no potential for a net charge. PICMI codes solve for the charge minus its mean.
    if draft.self_consistent and not {"boundary", "object"} & set(draft.deck):
        draft.table("fields")["background"] = "neutralizing"
    draft.device = simulation.text("tonks_device", "auto")
    ledger.refuse_unread()

    draft.deck["constants"] = draft.expressions.constants
    draft.deck = {name: draft.deck[name] for name in sorted(draft.deck, key=ORDER.index) if draft.deck[name]}
    return draft


def write(draft: Draft, file: Path) -> None:
    """Writes the deck, and next to it the files of its particles."""
    for name, write_particles in draft.files.items():
        write_particles(file.with_name(name))
    axes = draft.axes
    names = "r, theta, z" if axes.cylindrical else "x, y, z"
    header = f"# Written by tonks.picmi. ({names}) in this deck are ({', '.join(axes.rotation)}) in the script.\n\n"
    file.write_text(header + tomli_w.dumps(draft.deck), encoding="utf-8")


def _refuse_other_physics(simulation: Arguments, solver: Arguments) -> None:
    for name in "lasers", "laser_injection_methods":
        if simulation.take(name):
            simulation.refuse("add_laser", "Tonks is electrostatic.")
    if simulation.take("interactions"):
        simulation.refuse("add_interaction", "Tonks has no field ionization. Collisions go into warpx_collisions.")
    simulation.only("gamma_boost", 1, "Tonks runs in the laboratory frame.")
    simulation.only("warpx_particle_pusher_algo", "boris", "Tonks has only the Boris push.")
    simulation.only("warpx_synchronize_velocity", True, "The velocities in the files belong to the whole step.")
    for name in "warpx_relativistic", "warpx_magnetostatic", "warpx_effective_potential":
        solver.only(name, False, "Tonks solves only Poisson's equation, in the laboratory frame.")


def _time(simulation: Arguments, default_steps: int | None) -> Table:
    step = simulation.number("time_step_size")
    if step <= 0:
        simulation.refuse("time_step_size", "It must be positive.")
    limits = []
    if simulation.take("max_steps") is not None:
        limits.append(simulation.integer("max_steps", 0))
    if simulation.take("max_time") is not None:
        # The margin keeps a time that is a whole number of steps from being rounded up.
        steps = math.ceil(simulation.number("max_time") / step * (1 - 1e-12))
        limits.append(simulation.as_integer("max_time", steps, 0))
    if not limits and default_steps is None:
        simulation.refuse("max_steps", "It is missing. Give it or max_time.")
    return {"step": step, "steps": min(limits, default=default_steps)}


def _translate_numerics(draft: Draft, simulation: Arguments) -> None:
    numerics = draft.table("numerics")
    numerics.update(
        precision=simulation.choice("tonks_precision", {"single": "single", "double": "double"}, "double"),
        relativistic="coulomb" not in draft.deck,  # PICMI describes particles by γv.
        seed=_seed(draft, simulation))
    if simulation.choice("warpx_field_gathering_algo", IS_ENERGY_CONSERVING, "momentum-conserving"):
        if not draft.self_consistent:
            simulation.refuse("warpx_field_gathering_algo", "Test particles use the momentum-conserving scheme.")
        numerics["scheme"] = "energy_conserving"
    if simulation.flag("warpx_use_filter") and draft.self_consistent:  # Test particles leave no charge to filter.
        numerics["smoothing"] = 1


def _seed(draft: Draft, simulation: Arguments) -> int:
    """A deck has one seed. Several seeds are mixed, so that each of them changes the run."""
    if simulation.take("warpx_random_seed") is not None:
        draft.seeds.add(simulation.integer("warpx_random_seed", 0))
    if len(draft.seeds) > 1:
        return int(np.random.SeedSequence(sorted(draft.seeds)).generate_state(1)[0])
    return max(draft.seeds, default=0)
