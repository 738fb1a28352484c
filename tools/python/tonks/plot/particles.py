"""The pictures of particles and tracks."""

from __future__ import annotations

from typing import Iterator

import numpy as np

from tonks.plot.draw import time_text
from tonks.plot.fields import axis_quantity
from tonks.plot.history import TIME
from tonks.plot.picture import Graph, Line, Panel, Picture
from tonks.plot.view import View
from tonks.reader import Particles, Run, Table
from tonks.units import Quantity

MOST_POINTS = 20000
MOST_TRACKS = 30


def phase_space(particles: Particles, axis: str = "x") -> Graph:
    # A file has its particles in a random order.
    dots = Line("", particles.position[:MOST_POINTS, 0], particles.velocity[:MOST_POINTS, 0], ".")
    return Graph(axis_quantity(axis), axis_quantity("v" + axis), [dots], title=time_text(particles.time))


def _plane(run: Run) -> tuple[str, str]:
    return ("x", "y") if run.geometry == "cartesian" else ("r", "z")


def _particle_panels(run: Run, particles: Particles) -> list[Panel]:
    panels: list[Panel] = [phase_space(particles, run.components[0])]
    if run.dimensions > 1:
        first, second = _plane(run)
        places = particles.position[:MOST_POINTS]
        dots = Line("", places[:, 0], places[:, run.components.index(second)], ".")
        panels.append(Graph(axis_quantity(first), axis_quantity(second), [dots]))
    lines = []
    for axis, values in zip(run.components, particles.velocity.T.astype(float)):
        if len(values) > 100 and np.ptp(values) > 1e-5 * np.abs(values).max():
            bins = min(int(len(values) ** 0.4), 200)
            heights, edges = np.histogram(values, bins, weights=particles.weight, density=True)
            lines.append(Line(f"v{axis}", (edges[1:] + edges[:-1]) / 2, heights))
    if lines:
        panels.append(Graph(Quantity("velocity", "m/s"), Quantity("distribution", "s/m"), lines))
    return panels


def _track_panels(run: Run, table: Table) -> list[Panel]:
    def graph(across: str, up: str) -> Graph:
        lines = []
        for number in np.unique(table["particle"])[:MOST_TRACKS]:
            own = table["particle"] == number
            x, y = table[across][own], table[up][own]
            # A line breaks where its particle has passed a periodic edge.
            jumps = np.zeros(len(x) - 1, dtype=bool)
            for axis in {across, up} & set("xyz"):
                jumps |= np.abs(np.diff(table[axis][own])) > 0.7 * np.ptp(table[axis])
            breaks = np.flatnonzero(jumps) + 1
            lines.append(Line("", np.insert(x, breaks, np.nan), np.insert(y, breaks, np.nan)))
        return Graph(TIME if across == "time" else axis_quantity(across), axis_quantity(up), lines)

    first, second = _plane(run)
    pairs = [("time", first), (first, "v" + first), (first, second)]
    return [graph(*pair) for pair in pairs[: 1 + min(run.dimensions, 2)]]


def particle_pictures(run: Run, view: View = View()) -> Iterator[Picture]:
    for name, series in run.particles.items():
        if series and len((shown := view.file_of(series)).position):
            yield Picture(f"particles_{name}", f"Particles: {name}", _particle_panels(run, shown))
    for name, table in run.tracks.items():
        if len(table["time"]):
            yield Picture(f"tracks_{name}", f"Tracks: {name}", _track_panels(run, table))
