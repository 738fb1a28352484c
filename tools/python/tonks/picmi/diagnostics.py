"""Translates the diagnostics into the output of the deck."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from tonks.picmi import classes
from tonks.picmi.arguments import Arguments
from tonks.picmi.draft import Draft, Table

KINDS = (classes.FieldDiagnostic, classes.ParticleDiagnostic)


def translate_diagnostics(draft: Draft, simulation: Arguments) -> None:
    formats = set()
    place: dict[str, str] = {}  # the parts of the output folder
    for item in simulation.take("diagnostics"):
        diagnostic = draft.ledger.open(item, KINDS, simulation, "add_diagnostic")
        is_field = isinstance(item, classes.FieldDiagnostic)
        table = draft.table("output", "fields" if is_field else "particles")
        period = diagnostic.integer("period", 1)
        if table.setdefault("every", period) != period:
            diagnostic.refuse("period", "All diagnostics of this class must have the same period.")
        diagnostic.only("step_min", 0, "The files begin at step 0.")
        diagnostic.only("warpx_dump_last_timestep", True, "The last step always has a file.")
        formats.add(_format(diagnostic))
        if len(formats) > 1:
            diagnostic.refuse("warpx_format", "All diagnostics must have the same format.")
        for name in "write_dir", "name":
            part = diagnostic.take(name)
            if part is not None and not isinstance(part, (str, os.PathLike)):
                diagnostic.refuse(name, f"It must be a string, but it is {part!r}.")
            if part is not None and place.setdefault(name, str(part)) != str(part):
                diagnostic.refuse(name, "A run has one output folder, so all diagnostics must have the same value.")
        if is_field:
            _fields(draft, diagnostic, table, simulation.take("solver").grid)
        else:
            _particles(draft, diagnostic)
    if formats:
        draft.table("output")["formats"] = list(formats)
        draft.table("output").setdefault("fields", {"enabled": False})
        draft.folder = Path(place.get("write_dir", "diags"), place.get("name", "diag1"))


def _format(diagnostic: Arguments) -> str:
    name: str = diagnostic.choice("warpx_format", {None: "vtk", "openpmd": "openpmd"})
    if name == "openpmd":
        diagnostic.only("warpx_openpmd_backend", "h5", "Tonks writes openPMD only as HDF5, which is 'h5'.")
        diagnostic.only("warpx_openpmd_encoding", "f", "Tonks writes one file for each step, which is 'f'.")
    return name


def _fields(draft: Draft, diagnostic: Arguments, table: Table, grid: Any) -> None:
    axes = draft.axes
    diagnostic.only("grid", grid, "It must be the grid of the solver.")
    for name, value in ("number_of_cells", axes.cells), ("lower_bound", axes.lower), ("upper_bound", axes.upper):
        diagnostic.only(name, value, "A field file has the whole grid.")
    components = ["", *("rtz" if axes.cylindrical else "xyz")]
    currents = ["J" + component for component in components]
    known = ["phi", "rho", *("E" + component for component in components), *currents,
             *(f"rho_{member.name}" for member in draft.members.values())]
    if set(_data_list(diagnostic, known)) & set(currents):
        table["moments"] = ["current_density"]


def _particles(draft: Draft, diagnostic: Arguments) -> None:
    _data_list(diagnostic, ["position", "momentum", "weighting", *draft.axes.script, "ux", "uy", "uz", "w"])
    given = diagnostic.take("species", [])
    for item in given if isinstance(given, (list, tuple)) else [given]:
        for species in item.species_instances_list if isinstance(item, classes.MultiSpecies) else [item]:
            draft.member(diagnostic, "species", species)


def _data_list(diagnostic: Arguments, known: list[str]) -> list[str]:
    names = list(diagnostic.take("data_list", []))
    for name in names:
        if name not in known:
            diagnostic.refuse("data_list", f"It has {name!r}, and the possible values are {', '.join(known)}.")
    return names
