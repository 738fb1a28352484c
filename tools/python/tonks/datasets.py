"""Results as xarray data sets. Each variable and each coordinate has the attribute "units"."""

from __future__ import annotations

import re
from typing import Any, Iterable

import numpy as np
import xarray

from tonks.columns import columns_of
from tonks.errors import ReadError
from tonks.reader import CARTESIAN, Array, Columns, Image, Particles, Run
from tonks.sweep import Sweep
from tonks.units import ARRAY_UNITS, AXIS_UNITS, BEAM_MOMENTS, extensive, kind_of, unit_of

LIST_UNITS = {"step": "", "particle": "", "time": "s", **AXIS_UNITS}


def _variable(dimensions: list[str], values: Array | float, unit: str) -> tuple[list[str], Any, dict[str, str]]:
    return dimensions, values, {"units": unit or "1"}


def _extensive(unit: str, run: Run | None) -> str:
    return extensive(unit, run) if run else unit


def _array_unit(name: str, image: Image) -> str:
    if "particles" not in image.arrays:
        return ARRAY_UNITS.get(kind_of(name), "")
    axis = AXIS_UNITS.get(next(iter(image.coordinates)), "m")
    units = {"particles": _extensive("", image.run), "current": _extensive("A", image.run),
             "distribution": "s/m" if axis == "m/s" else f"1/{axis}", "probability_function": "eV^-3/2",
             **{stem: unit for stem, _, unit in BEAM_MOMENTS}}
    return units.get(re.sub("^normalized_|_[xyz]$", "", name), "")


def of_image(image: Image) -> xarray.Dataset:
    axes = list(image.coordinates)
    coordinates: dict[str, Any] = {
        axis: _variable([axis], places, AXIS_UNITS.get(axis, "m")) for axis, places in image.coordinates.items()}
    coordinates["time"] = _variable([], image.time, "s")
    if any(values.ndim > len(axes) for values in image.arrays.values()):
        coordinates["component"] = list(image.components)
    return xarray.Dataset({name: _variable((axes + ["component"])[:values.ndim], values, _array_unit(name, image))
                           for name, values in image.arrays.items()}, coordinates)


def of_particles(particles: Particles) -> xarray.Dataset:
    run = particles.run
    variables = {"position": _variable(["particle", "component"], particles.position, "m"),
                 "velocity": _variable(["particle", "component"], particles.velocity, "m/s")}
    if particles.weight is not None:
        variables["weight"] = _variable(["particle"], particles.weight, _extensive("", run))
    return xarray.Dataset(variables, {"time": _variable([], particles.time, "s"),
                                      "component": list(run.components if run else CARTESIAN)})


def of_series(files: list[xarray.Dataset]) -> xarray.Dataset:
    if not files:
        raise ReadError("the run has written no such file. Ask for it under [output].")
    if "particle" in files[0].dims:
        raise TypeError("each particle file has other particles, so they cannot be joined. Use series[k].to_xarray().")
    return xarray.concat(files, "time", data_vars="all", coords="minimal", compat="equals", join="exact")


def _column_units(names: Iterable[str], run: Run | None) -> dict[str, str]:
    """An error has the unit of its column, and a normalized emittance has that of an emittance."""
    plain = {name: re.sub("_error$|_normalized(?=_emittance)", "", name) for name in names}
    columns = columns_of(plain.values(), run)
    return {name: columns[own].quantity.unit for name, own in plain.items()}


def of_columns(table: Columns) -> xarray.Dataset:
    if table.dimension == "time":
        units = _column_units(table, table.run)
    else:
        units = {name: LIST_UNITS.get(name, "m") for name in table} | {"weight": extensive("", table.run)}
    return xarray.Dataset({name: _variable([table.dimension], np.asarray(values), units[name])
                           for name, values in table.items()})


def of_sweep(sweep: Sweep) -> xarray.Dataset:
    run = next((sweep[k] for k, status in enumerate(sweep.statuses) if status == "finished"), None)
    units = _column_units(sweep.results, run)
    # The unit of a parameter is not always known.
    parameters = {key: ("run", values, {"units": unit} if (unit := run and unit_of(run.deck, key)) else {})
                  for key, values in sweep.parameters.items()}
    return xarray.Dataset({name: _variable(["run"], values, units[name]) for name, values in sweep.results.items()},
                          {"run": sweep.names, "status": ("run", sweep.statuses), **parameters})
