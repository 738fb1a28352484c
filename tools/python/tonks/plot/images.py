"""The pictures of fields, maps and histograms."""

from __future__ import annotations

from typing import Iterator

import numpy as np

from tonks.plot.draw import time_text
from tonks.plot.history import TIME, extensive
from tonks.plot.picture import Graph, Line, Map, Panel, Picture, Quantity
from tonks.reader import Array, Image, ReadError, Run, Series
from tonks.waves import evenly_spaced, spectrum

# By the end of an array's name, the longer ends first.
UNITS = {
    "current_density": "A/m²", "power_density": "W/m³", "charge_density": "C/m³", "density": "m⁻³",
    "ionization_rate": "m⁻³ s⁻¹", "rate": "m⁻³ s⁻¹",
    "directional_temperature": "eV", "temperature": "eV", "velocity": "m/s",
    "potential": "V", "E": "V/m", "object": "",
}
AXIS_UNITS = {"energy": "eV", "angle": "°", "phase": "periods", **dict.fromkeys("vx vy vz vr vtheta".split(), "m/s")}


def axis_quantity(axis: str) -> Quantity:
    return Quantity(axis, AXIS_UNITS.get(axis, "m"))


def scalars(image: Image) -> dict[str, tuple[Quantity, str, Array]]:
    """Each scalar, and each component such as E_x, with its kind and with whose it is."""
    found = {}
    for name, values in image.arrays.items():
        kind = next((kind for kind in UNITS if name.endswith(kind)), name)
        quantity = Quantity(kind.replace("_", " "), UNITS.get(kind, ""))
        owner = name.removesuffix(kind).rstrip("_")
        if values.ndim == len(image.coordinates):
            found[name] = quantity, owner, values
        else:
            for number, axis in enumerate(image.components):
                found[f"{name}_{axis}"] = quantity, f"{owner} {axis}".strip(), values[..., number]
    return found


def field_panel(image: Image, name: str) -> Panel:
    """One of the `scalars`. In 3D, on the plane through the middle of z."""
    known = scalars(image)
    if name not in known:
        raise ReadError(f"there is no array '{name}'. Choose {', '.join(known)}.")
    quantity, owner, values = known[name]
    axes, places = [axis_quantity(axis) for axis in image.coordinates], list(image.coordinates.values())
    if values.ndim == 1:
        return Graph(axes[0], quantity, [Line(owner, places[0], values)])
    title = name
    if values.ndim == 3:
        values = values[:, :, len(places[2]) // 2]
        title += f" at z = {places[2][len(places[2]) // 2]:.3g} m"
    return Map(axes[0], axes[1], quantity, places[0], places[1], values, title=title)


def _field_panels(image: Image) -> list[Panel]:
    """All that is not 0. Profiles of one kind share a graph."""
    panels: dict[object, Panel] = {}
    for name, (quantity, _, values) in scalars(image).items():
        panel = field_panel(image, name)
        if np.any(values):
            first = panels.setdefault(name if isinstance(panel, Map) else quantity, panel)
            if first is not panel and isinstance(first, Graph) and isinstance(panel, Graph):
                first.lines += panel.lines
    return list(panels.values())


def histogram_panel(run: Run, image: Image) -> Panel:
    """One of three axes is summed over its last."""
    axes, places = [axis_quantity(axis) for axis in image.coordinates], list(image.coordinates.values())
    title = time_text(image.time)
    if "probability_function" in image.arrays:
        line = Line("", places[0], image["probability_function"])
        return Graph(axes[0], Quantity("probability function", "eV^-3/2"), [line], True, title)
    if len(axes) == 1:
        line = Line("", places[0], image["distribution"])
        return Graph(axes[0], Quantity("distribution", f"per {axes[0].unit}"), [line], title=title)
    counts = image["particles"] if len(axes) == 2 else image["particles"].sum(axis=2)
    colour = Quantity("particles in a bin", extensive("", run))
    return Map(axes[0], axes[1], colour, places[0], places[1], counts, "root", title)


def _along(axis: str, series: Series[Image], name: str, files: range) -> tuple[Quantity, Array, Array]:
    """An array by one axis and by time, as the mean over any other axes."""
    first = series[0]
    field_panel(first, name)
    rows = [np.moveaxis(scalars(series[number])[name][2], list(first.coordinates).index(axis), 0) for number in files]
    values = np.array([row.reshape(len(row), -1).mean(axis=1) for row in rows], dtype=float).T
    return scalars(first)[name][0], first.coordinates[axis], values


def spectrum_picture(run: Run, name: str) -> Picture:
    count = evenly_spaced(run.fields.times)
    if count < 16:
        raise ReadError(f"a spectrum needs 16 evenly spaced field files or more, and '{run.folder}' has {count}. "
                        "Lower output.fields.every.")
    axis = "x" if run.geometry == "cartesian" else "z"
    if axis not in run.fields[0].coordinates:
        raise ReadError("a spectrum needs the axis x or z, and this grid has only r.")
    _, places, values = _along(axis, run.fields, name, range(count))
    k, omega, power = spectrum(run.fields.times[:count], places[:-1], values[:-1])
    colour = Quantity(f"power of {name}, over its peak")
    power /= power.max() or 1
    panel = Map(Quantity("k", "rad/m"), Quantity("ω", "rad/s"), colour, k, omega, power, "logarithmic")
    return Picture("spectrum", f"Spectrum along {axis}", [panel])


def image_pictures(run: Run) -> Iterator[Picture]:
    if run.fields:
        last = run.fields[-1]
        yield Picture("fields", "Fields", _field_panels(last), [f"At {time_text(last.time)}."])
        count = evenly_spaced(run.fields.times)
        if len(last.coordinates) == 1 and count >= 8:
            files = range(0, count, count // 400 + 1)
            quantity, places, values = _along(run.components[0], run.fields, "potential", files)
            panel = Map(axis_quantity(run.components[0]), TIME, quantity, places, run.fields.times[files], values)
            yield Picture("potential_in_time", "The potential in time", [panel])
    for name, series in run.maps.items():
        if series:
            yield Picture(f"map_{name}", f"Map {name}", _field_panels(series[-1]))
    for name, series in run.histograms.items():
        if series:
            shown = {len(series) - 1}
            if len(series[-1].coordinates) > 1:
                shown |= {(len(series) - 1) * fifth // 5 for fifth in range(5)}
            panels = [histogram_panel(run, series[number]) for number in sorted(shown)]
            yield Picture(f"histogram_{name}", f"Histogram {name}", panels)
