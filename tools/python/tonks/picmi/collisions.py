"""Translates Monte Carlo collisions with a gas, and Coulomb collisions."""

from __future__ import annotations

import os
import re
from pathlib import Path

from tonks.picmi import classes, constants
from tonks.picmi.arguments import Arguments
from tonks.picmi.draft import Draft, Member, Table, require_name

# The kind in a deck, by the name of the process without its suffix.
ELECTRON_PROCESSES = {"elastic": "elastic", "excitation": "excitation", "ionization": "ionization"}
ION_PROCESSES = {"elastic": "isotropic", "back": "backward", "charge_exchange": "charge_exchange",
                 "excitation": "excitation"}


def translate_collisions(draft: Draft, simulation: Arguments) -> None:
    name = "warpx_collisions"
    items = simulation.take(name, [])
    if not isinstance(items, (list, tuple)):
        simulation.refuse(name, "It must be a list.")
    for item in items:
        arguments = draft.ledger.open(item, (classes.MCCCollisions, classes.CoulombCollisions), simulation, name)
        arguments.only("ndt_subcycle", 1, "A particle collides at most once in a step.")
        arguments.only("start_step", 0, "Collisions begin with the first step.")
        (_translate_mcc if isinstance(item, classes.MCCCollisions) else _translate_coulomb)(draft, arguments)


def _translate_coulomb(draft: Draft, coulomb: Arguments) -> None:
    table = draft.new_table(coulomb, "coulomb", coulomb.text("name"))
    names = [draft.member(coulomb, "species", species).name for species in coulomb.entries("species", 2)]
    table.update(species=list(dict.fromkeys(names)), every=coulomb.integer("ndt_supercycle", 1, 1))
    if coulomb.number("CoulombLog", 0) > 0:  # Any other value asks for the local logarithm.
        table["logarithm"] = coulomb.number("CoulombLog")


def _translate_mcc(draft: Draft, mcc: Arguments) -> None:
    mcc.only("ndt_supercycle", 1, "Tonks tests for collisions with a gas in each step.")
    name = mcc.text("name")
    table = draft.new_table(mcc, "collisions", name)
    projectile = draft.member(mcc, "species", mcc.take("species"))
    is_electron = projectile.mass < 2 * constants.m_e
    table.update(species=projectile.name, gas=f"{name}_gas")
    if not is_electron:
        table["frame"] = "center_of_mass"

    processes = mcc.take("scattering_processes")
    if not (isinstance(processes, dict) and processes and all(isinstance(one, dict) for one in processes.values())):
        mcc.refuse("scattering_processes", "It must be a dictionary that has a dictionary for each process.")
    gas_mass = None if is_electron else projectile.mass
    known = ELECTRON_PROCESSES if is_electron else ION_PROCESSES
    for label, values in processes.items():
        require_name(mcc, "scattering_processes", label)
        stem = re.match("|".join(known), label)
        if stem is None:
            mcc.refuse("scattering_processes", f"It has '{label}', and the processes of "
                       f"{'electrons' if is_electron else 'ions'} are {', '.join(known)}.")
        process = draft.ledger.open_dictionary(f"MCCCollisions, process '{label}'", values)
        entry = draft.table("collisions", name, "process")[label] = _process(process, known[stem[0]])
        if entry["kind"] == "ionization":
            ions = _ions(draft, process, projectile)
            entry["ions"], gas_mass = ions.name, ions.mass
    if gas_mass is None and mcc.take("background_mass") is None:
        mcc.refuse("background_mass", "It is missing. Electrons need it, unless they ionize the gas.")

    gas = draft.table("gas", table["gas"])
    gas["mass"] = mcc.number("background_mass", gas_mass)
    for key, unit in ("density", ""), ("temperature", "K"):
        formula = draft.expressions.take(mcc, f"background_{key}", "xyzt")
        draft.axes.require_symmetry(mcc, f"background_{key}", [formula], draft.duration)
        gas[key] = draft.axes.value(formula, unit)


def _process(process: Arguments, kind: str) -> Table:
    if kind == "isotropic":
        kind = process.choice("scattering_angle_model", {"isotropic": kind, "backward": "backward"}, "isotropic")
    elif kind in ("elastic", "excitation"):
        process.only("scattering_angle_model", "isotropic", "This process scatters isotropically.")
    file = process.take("cross_section")
    if not isinstance(file, (str, os.PathLike)) or not Path(file).is_file():
        process.refuse("cross_section", f"It must name a file, but it is {file!r}.")
    table = {"kind": kind, "table": str(Path(file).absolute())}
    if kind in ("excitation", "ionization"):
        table["threshold"] = f"{process.number('energy')} eV"
    else:
        process.only("energy", 0, "This process takes no energy.")
    return table


def _ions(draft: Draft, process: Arguments, electrons: Member) -> Member:
    """Ions without a distribution take the weight of the electrons, so that an ionization makes one ion."""
    ions = draft.member(process, "species", process.take("species"))
    ions.weight = ions.weight or electrons.weight
    return ions
