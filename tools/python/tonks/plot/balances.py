"""Where the power and the particles of a discharge come from, and where they go."""

from __future__ import annotations

import re

import numpy as np

from tonks.columns import Column, rate_unit, stems, surface_pattern
from tonks.means import MOST_BATCHES, Estimate, mean_of
from tonks.plot.discharge import Discharge, Number
from tonks.reader import Array, Table
from tonks.units import Quantity, extensive


def _numbers(group: str, unit: str, terms: Table) -> list[Number]:
    """Leaves out the terms that are always 0."""
    return [Number(Column(group, Quantity(title, unit), title), mean_of(values))
            for title, values in terms.items() if np.any(values)]


def _collision_losses(discharge: Discharge, species: str) -> Table:
    """Numbered processes of one kind, such as excitation1 and excitation2, are added."""
    deck = discharge.run.deck
    tables = sorted(deck.names_in("collisions"), key=len, reverse=True)
    terms: Table = {}
    for stem in stems(discharge.cycles, "_loss"):
        table = next((name for name in tables if stem.startswith(name + "_")), None)
        if (table is None or deck.texts[f"collisions.{table}.species"] != species or stem in deck.names_in("reaction")
                or stem in [f"{name}_coulomb" for name in discharge.species]):
            continue
        process = stem.removeprefix(table + "_")
        if process not in deck.names_in(f"collisions.{table}.process"):
            process = process.rstrip("0123456789")
        title = f"Lost in {table}: {process}"
        terms[title] = terms.get(title, 0) + discharge.late(f"{stem}_loss")
    return terms


def _growth(discharge: Discharge, name: str) -> Array:
    """The rate of change of a column in each averaged period. The history has the value at t = 0."""
    history = discharge.run.history
    before = history[name][0] if discharge.cycles["cycle"][0] == 1 and len(history.get(name, ())) else np.nan
    growth: Array = np.diff(discharge.cycles[name], prepend=before)[discharge.averaged] / discharge.period
    return growth


def _species_power(discharge: Discharge, name: str) -> list[Number]:
    """J·E + the power of new particles = the losses + d(kinetic energy)/dt."""
    cycles, deck = discharge.cycles, discharge.run.deck
    gains = {"Gained from the field, J·E": discharge.late(f"{name}_power")}
    if f"{name}_birth_power" in cycles:
        gains["Gained with new particles"] = discharge.late(f"{name}_birth_power")
    losses = _collision_losses(discharge, name)
    if f"{name}_coulomb_loss" in cycles:
        losses["Lost in Coulomb collisions"] = discharge.late(f"{name}_coulomb_loss")
    if f"{name}_merging_loss" in cycles:
        losses["Lost in merging"] = discharge.late(f"{name}_merging_loss")
    for column in cycles:
        if column.startswith(f"{name}_loss_"):
            losses[f"Lost at {column.removeprefix(f'{name}_loss_')}"] = discharge.late(column)
    losses["Stored as kinetic energy"] = _growth(discharge, f"{name}_kinetic_energy")
    # The column of a reaction adds both of its species. The balance is exact, so the rest is this species' part.
    if any(name in re.findall(r"[\w-]+", deck.texts[f"reaction.{one}.species"]) for one in deck.names_in("reaction")):
        losses["Lost in reactions"] = np.sum([*gains.values()], axis=0) - np.sum([*losses.values()], axis=0)
    return _numbers(f"Power balance of {name}", extensive("W", discharge.run), {**gains, **losses})


def _field_power(discharge: Discharge) -> list[Number]:
    group, unit = "Power balance of the field", extensive("W", discharge.run)
    terms = {f"Gained from {name}": discharge.late(f"{name}_power") for name in stems(discharge.cycles, "_rms_current")}
    terms["Gained with new charges"] = discharge.late("charge_power")
    terms.update({f"Lost to {name}": discharge.late(f"{name}_power") for name in discharge.species})
    terms["Stored as field energy"] = discharge.late("field_power")
    fraction = mean_of(discharge.late("energy_residual"))
    return [*_numbers(group, unit, terms),
            Number(Column(group, Quantity("residual", unit), "Residual"), mean_of(discharge.late("residual_power"))),
            Number(Column(group, Quantity("residual", "%"), "Relative residual"),
                   Estimate(100 * fraction.value, 100 * fraction.error))]


def has_particle_balance(discharge: Discharge) -> bool:
    """The history must resolve the batches of the standard error."""
    rows = np.sum(discharge.run.history["time"] > discharge.start)
    return bool(rows >= min(MOST_BATCHES, discharge.averaged.sum()))


def _particles(discharge: Discharge, name: str) -> list[Number]:
    """All terms are interpolated in the history in the same way, so that they add up exactly."""
    history = discharge.run.history
    ends = np.append(discharge.start, discharge.late("time"))

    def rate(pattern: str) -> Array:
        total = sum((values for column, values in history.items() if re.fullmatch(re.escape(name) + pattern, column)),
                    np.zeros(len(history["time"])))
        return np.diff(np.interp(ends, history["time"], total)) / discharge.period

    made, absorbed, growth = rate("_created"), rate(f"_absorbed_{surface_pattern(history)}"), rate("_number")
    rest = made - absorbed - growth
    rounding = 1e-6 * discharge.late(f"{name}_number").max() / discharge.period
    terms = {"Created": made, "Absorbed by surfaces": absorbed,
             "Removed in the volume": rest * (np.abs(rest).max() > rounding), "Growth of the number": growth}
    return _numbers(f"Particle balance of {name}", rate_unit(discharge.run), terms)


def balances(discharge: Discharge) -> list[Number]:
    numbers = _field_power(discharge)
    for name in discharge.species:
        numbers += _species_power(discharge, name)
    for name in discharge.species if has_particle_balance(discharge) else []:
        numbers += _particles(discharge, name)
    return numbers
