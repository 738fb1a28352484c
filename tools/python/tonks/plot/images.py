"""The pictures of fields, maps and histograms."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Iterator

import numpy as np

from tonks.plot.averaging import window_of
from tonks.plot.draw import time_text
from tonks.plot.fields import axis_quantity, field_panels, scalar, scalars
from tonks.plot.history import TIME
from tonks.plot.picture import Graph, Line, Map, Panel, Picture
from tonks.plot.view import View
from tonks.reader import Array, Image, ReadError, Run, Series
from tonks.units import BEAM_MOMENTS, Quantity, extensive
from tonks.waves import evenly_spaced, spectrum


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


def beam_panels(run: Run, image: Image) -> list[Panel]:
    """The moments of a beam against the position along it. Empty bins are left out."""
    (axis, places), = image.coordinates.items()
    panels: list[Panel] = []
    for stem, words, unit in BEAM_MOMENTS + [("current", "current", extensive("A", run))]:
        lines = [Line(found[1] or "", places, np.where(image["particles"] > 0, image[name], np.nan))
                 for name in image.arrays if (found := re.fullmatch(f"{stem}(?:_([xyz]))?", name))]
        if lines:
            panels.append(Graph(axis_quantity(axis), Quantity(words, unit), lines, to_scale=False))
    return panels


def _along(axis: str, series: Series[Image], name: str, files: range) -> tuple[Quantity, Array, Array]:
    """An array by one axis and by time, as the mean over any other axes."""
    first = series[0]
    quantity = scalar(first, name).quantity
    index = list(first.coordinates).index(axis)
    rows = [np.moveaxis(scalars(series[number])[name].values, index, 0) for number in files]
    values = np.array([row.reshape(len(row), -1).mean(axis=1) for row in rows], dtype=float).T
    return quantity, first.coordinates[axis], values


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


def _field_picture(name: str, title: str, image: Image, view: View, window: str) -> Picture:
    notes = [f"From the file of {time_text(image.time)}. {window or 'It is not a time average'}."]
    notes += [f"The logarithmic scale leaves out the negative values of {array}."
              for array, own in scalars(image).items() if array in view.logarithmic and np.any(own.values < 0)]
    return Picture(name, title, field_panels(image, view), notes, time=image.time,
                   columns=3 if len(image.coordinates) == 3 else 0, heading=window)


def _histogram_picture(run: Run, name: str, view: View) -> Picture:
    series = run.histograms[name]
    images = [view.file_of(series)]
    if len(images[0].coordinates) > 1 and view.time is None:
        images = [series[k] for k in sorted({(len(series) - 1) * fifth // 5 for fifth in range(6)})]
    picture = Picture(f"histogram_{name}", f"Histogram: {name.replace('_', ' ')}", [])
    for image in images:
        panel, window = histogram_panel(run, image), window_of(run, f"histograms/{name}", image.time)
        if len(image.coordinates) == 1:
            picture.time, picture.heading = image.time, window
        picture.panels.append(replace(panel, title="" if picture.heading else window or panel.title))
    if "mean_energy" in images[0].arrays:
        picture.title, picture.panels = f"Beam: {name.replace('_', ' ')}", beam_panels(run, images[0])
    return picture


def image_pictures(run: Run, view: View) -> Iterator[Picture]:
    if run.fields:
        image = view.file_of(run.fields)
        yield _field_picture("fields", "Fields", image, view, window_of(run, "fields", image.time))
        count = evenly_spaced(run.fields.times)
        if len(image.coordinates) == 1 and count >= 8:
            files = range(0, count, count // 400 + 1)
            quantity, places, values = _along(run.components[0], run.fields, "potential", files)
            panel = Map(axis_quantity(run.components[0]), TIME, quantity, places, run.fields.times[files], values)
            window = window_of(run, "fields", run.fields.times[files[-1]])
            yield Picture("potential_in_time", "The potential in time", [view.scaled(panel, "potential")],
                          [f"Each row is one field file. The last row: {window}."] if window else [])
    for name, series in run.maps.items():
        if series:
            image = view.file_of(series)
            yield _field_picture(f"map_{name}", f"Map: {name.replace('_', ' ')}", image, replace(view, slices={}),
                                 window_of(run, f"maps/{name}", image.time))
    for name, series in run.histograms.items():
        if series:
            yield _histogram_picture(run, name, view)
