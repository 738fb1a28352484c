"""The words and the units for the columns of cycles.csv and history.csv."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Collection, Iterable

from tonks.reader import Run
from tonks.units import BEAM_MOMENTS, Quantity, extensive, unit_of

# The groups, in the order of a report.
CONTROLS, ELECTRODES, PLASMA, SURFACES, LOSSES, OTHERS = GROUPS = (
    "Controlled constants", "Electrodes", "Plasma", "Surfaces", "Losses and balances", "Other results")

COLLISION_KINDS = "elastic|excitation|ionization|attachment|isotropic|backward|charge_exchange|detachment"

# The pattern of a name, the group, the quantity, its unit and the title. A unit with a star is extensive. In a pattern,
# <C> is a conductor, <S> is a species, and <X> is a surface that absorbs. The first pattern that fits counts.
MEANINGS = [
    ("<C>_bias", ELECTRODES, "bias", "V", "Bias of {}"),
    ("<C>_potential", ELECTRODES, "potential", "V", "Potential of {}"),
    ("<C>_power", ELECTRODES, "power", "W*", "Power from {}"),
    ("<C>_source_power", ELECTRODES, "source power", "W*", "Power of the source of {}"),
    ("<C>_current", ELECTRODES, "current", "A*", "Current into {}"),
    ("<C>_charge", ELECTRODES, "charge", "C*", "Charge of {}"),
    ("<C>_rms_potential", ELECTRODES, "RMS potential", "V", "RMS potential of {}"),
    ("<C>_rms_current", ELECTRODES, "RMS current", "A*", "RMS current into {}"),
    ("<S>_power", PLASMA, "power", "W*", "Power to {}, J·E"),
    ("<S>_count", OTHERS, "macro-particles", "", "Macro-particles of {}"),
    ("<S>_kinetic_energy", OTHERS, "kinetic energy", "J*", "Kinetic energy of {}"),
    ("<S>_momentum_([a-z]+)", OTHERS, "momentum", "N·s*", "Momentum of {} along {}"),
    ("<S>_birth_power", LOSSES, "power", "W*", "Power of new {}"),
    ("<S>_coulomb_loss", LOSSES, "power", "W*", "Loss of {} in Coulomb collisions"),
    ("<S>_merging_loss", LOSSES, "power", "W*", "Loss of {} in merging"),
    ("<S>_flux_(.+)", SURFACES, "flux", "1/s*", "Flux of {} to {}"),
    ("<S>_loss_(.+)", LOSSES, "power", "W*", "Loss of {} at {}"),
    ("<S>_created", OTHERS, "created so far", "*", "Created {}"),
    ("<S>_emitted_(.+)", SURFACES, "emitted so far", "*", "Emitted {} from {}"),
    ("<S>_absorbed_charge_<X>", SURFACES, "charge absorbed so far", "C*", "Charge of {} at {}"),
    ("<S>_absorbed_energy_<X>", SURFACES, "energy absorbed so far", "J*", "Energy of {} at {}"),
    ("<S>_absorbed_<X>", SURFACES, "absorbed so far", "*", "Absorbed {} at {}"),
    *((f"<S>_{stem}(?:_([xyz]))?", OTHERS, words, unit, f"Beam of {{}}: {words}" + " in {}" * (unit != "eV"))
      for stem, words, unit in BEAM_MOMENTS),
    ("charge_power", LOSSES, "power", "W*", "Power of placing charges in the field"),
    ("field_power", LOSSES, "power", "W*", "Growth of the field energy"),
    ("residual_power", LOSSES, "power", "W*", "Residual power"),
    ("energy_residual", LOSSES, "relative residual", "", "Residual of the energy balance"),
    ("(field|kinetic|total)_energy", OTHERS, "energy", "J*", "The {} energy"),
    ("time", OTHERS, "time", "s", "Time of the last row"),
    ("(.+)_number", PLASMA, "number", "*", "Number of {}"),
    ("(.+)_energy_loss", LOSSES, "energy lost so far", "J*", "Loss in {}"),
    ("(.+)_loss", LOSSES, "power", "W*", "Loss in {}"),
    ("(.+)_potential", PLASMA, "potential", "V", "Potential at {}"),
    ("(.+)_E_([a-z]+)", PLASMA, "electric field", "V/m", "Field at {} along {}"),
    (r"(phi(?:_m?\d+)+)_(re|im)", OTHERS, "amplitude", "V", "Mode {}, {}"),
    (f"(.+_(?:events|{COLLISION_KINDS}))", OTHERS, "events so far", "*", "{}"),
]


@dataclass(frozen=True)
class Column:
    group: str
    quantity: Quantity
    title: str
    owner: str = ""  # a conductor, a species, a gas or a process


def stems(names: Iterable[str], suffix: str) -> list[str]:
    return [name.removesuffix(suffix) for name in names if name.endswith(suffix)]


def among(owners: Iterable[str]) -> str:
    """A group that matches each of these names."""
    return f"({'|'.join(map(re.escape, owners)) or '(?!)'})"


def surface_pattern(names: Collection[str]) -> str:
    """Matches the surfaces that absorb. Their own names may begin with "charge_" or "energy_"."""
    parts = [name.partition("_absorbed_") for name in names]
    return among({surface for species, _, surface in parts
                  if all(f"{species}_absorbed_{kind}_{surface}" in names for kind in ("charge", "energy"))})


def fluid_names(run: Run) -> list[str]:
    return [name for name in run.deck.names_in("species")
            if run.deck.texts.get(f"species.{name}.model", "").lower() == "boltzmann"]


def controlled_constants(run: Run) -> list[str]:
    return [run.deck.texts[f"control.{name}.vary"] for name in run.deck.names_in("control")]


def _unit(unit: str, run: Run | None) -> str:
    if not unit.endswith("*"):
        return unit
    if run is None:
        return ""
    own = extensive(unit[:-1], run)
    return {"1/m²": "m⁻²", "1/m": "m⁻¹", "1/s/m²": "m⁻² s⁻¹", "1/s/m": "m⁻¹ s⁻¹", "1/s": "s⁻¹"}.get(own, own)


def rate_unit(run: Run) -> str:
    """Of a number of particles in a second."""
    return _unit("1/s*", run)


def columns_of(names: Iterable[str], run: Run | None) -> dict[str, Column]:
    """The run gives the geometry. Without a run, an extensive quantity has no unit."""
    names = list(names)
    conductors = among(stems(names, "_rms_current") or stems(names, "_current"))
    species = among(stems(names, "_kinetic_energy") + (fluid_names(run) if run else []))
    surfaces = surface_pattern(names)
    columns = {name: Column(OTHERS, Quantity(name), name) for name in names}
    for pattern, group, quantity, unit, title in reversed(MEANINGS):
        pattern = pattern.replace("<C>", conductors).replace("<S>", species).replace("<X>", surfaces)
        for name in names:
            if found := re.fullmatch(pattern, name):
                columns[name] = Column(group, Quantity(quantity, _unit(unit, run)), title.format(*found.groups()),
                                       *found.groups()[:1])
    if run:
        for name in columns.keys() & controlled_constants(run):
            columns[name] = Column(CONTROLS, Quantity(name, unit_of(run.deck, f"constants.{name}")), name)
    return columns
