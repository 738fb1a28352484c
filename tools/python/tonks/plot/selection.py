"""Which panels a report shows, and in which order."""

from __future__ import annotations

from dataclasses import replace

from tonks.plot.convergence import findings
from tonks.plot.discharge import Discharge
from tonks.plot.picture import Map, Panel, Picture, limits_of, values_of
from tonks.reader import Array

# By the start of a picture's name. A user who asks for modes or for a phase space studies waves.
ORDER = ("spectrum", "phase space", "modes", "fields", "convergence", "map", "potential_in_time", "tracks",
         "electrodes", "probes", "histogram", "beams", "particles", "chemistry", "energies", "counts")


def _is_constant(values: Array) -> bool:
    """Up to the rounding of single precision."""
    low, high = limits_of([values])
    return high - low <= 1e-6 * max(-low, high)


def _constants(panel: Panel, runs: list[str]) -> str:
    quantity = panel.colour if isinstance(panel, Map) else panel.y

    def value(values: Array) -> str:
        return f"{limits_of([values])[1]:.6g} {quantity.unit}".strip()

    if isinstance(panel, Map):
        return f"{quantity.name} ({', '.join(panel.title.splitlines())}): {value(panel.values)}"
    parts = [f"{'' if line.run is None else runs[line.run]} {line.label} {value(line.y)}".split()
             for line in panel.lines if not line.is_fit]
    name = f"{quantity.name} ({panel.title})" if panel.title else quantity.name
    return f"{name}: " + ", ".join(dict.fromkeys(" ".join(part) for part in parts))


def without_flat_panels(picture: Picture) -> tuple[Picture, list[str]]:
    """Also returns the values of the flat panels, as text. In a grid of panels, only whole rows are left out."""
    width = picture.columns or 1
    kept, constants = [], []
    for start in range(0, len(picture.panels), width):
        row = picture.panels[start:start + width]
        if all(_is_constant(values) for panel in row for values in values_of(panel)):
            constants += [f"{picture.title}, {_constants(panel, picture.runs)}" for panel in row]
        else:
            kept += row
    if not kept:
        constants += [f"{picture.title}. {note}" for note in picture.notes]
    return replace(picture, panels=kept), constants


def rank_of(picture: Picture) -> int:
    """The most telling picture has the lowest rank."""
    panel = picture.panels[0]
    is_phase_space = isinstance(panel, Map) and {panel.x.unit, panel.y.unit} == {"m", "m/s"}
    name = "phase space" if is_phase_space else picture.name
    return next(rank for rank, start in enumerate(ORDER) if name.startswith(start))


def with_densities_first(picture: Picture) -> Picture:
    """The densities tell most about the fields of a discharge."""
    if picture.name != "fields":
        return picture

    def is_later(panel: Panel) -> bool:
        return (panel.colour if isinstance(panel, Map) else panel.y).name != "density"

    return replace(picture, panels=sorted(picture.panels, key=is_later))


def in_order(pictures: list[Picture], discharges: list[Discharge]) -> list[Picture]:
    """A discharge leads with its fields. It leads with its convergence if that is in doubt, or if it has no plasma."""
    first = ["spectrum", "fields", "convergence"] if discharges else []
    if any(not one.species or any(found.is_doubt for found in findings(one)) for one in discharges):
        first.remove("fields")
    return sorted(pictures, key=lambda one: first.index(one.name) - len(first) if one.name in first else rank_of(one))
