"""What a picture shows, apart from how it is drawn."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Iterable, Literal, Sequence

import numpy as np

from tonks.reader import Array
from tonks.units import Quantity

Limits = tuple[float, float]


@dataclass
class Line:
    label: str  # empty if the legend is to leave it out
    x: Array
    y: Array
    style: str = "-"  # "." for dots, or one of Matplotlib's line styles
    run: int | None = None  # in a comparison, the index into Picture.runs
    is_fit: bool = False
    band: tuple[Array, ...] = ()  # the lowest and the highest values around y
    errors: Array | None = None  # with standard errors, even unknown ones, each point has a marker
    doubts: dict[str, Array] = field(default_factory=dict)  # by a reason for doubt, whether each point has it


@dataclass
class Graph:
    x: Quantity
    y: Quantity
    lines: list[Line]
    logarithmic: bool = False
    title: str = ""
    limits: Limits | None = None  # of y
    objects: list[Limits] = field(default_factory=list)  # intervals of x
    key: str = ""  # panels of several runs are compared if their keys and their quantities are equal
    windows: list[tuple[Limits, int | None]] = field(default_factory=list)  # the averaged intervals of x, with Line.run
    ticks: list[str] = field(default_factory=list)  # the texts at x = 0, 1, 2 and so on
    logarithmic_x: bool = False
    to_scale: bool = True  # if both quantities are lengths


@dataclass
class Map:
    x: Quantity
    y: Quantity
    colour: Quantity
    xs: Array
    ys: Array
    values: Array  # by x and y
    scale: Literal["linear", "root", "logarithmic"] = "linear"
    title: str = ""
    limits: Limits | None = None  # of the values
    objects: Array | None = None  # the array `object`, by x and y
    key: str = ""


Panel = Graph | Map


@dataclass
class Picture:
    name: str  # of its file
    title: str
    panels: list[Panel]
    notes: list[str] = field(default_factory=list)
    runs: list[str] = field(default_factory=list)  # in a comparison
    time: float | None = None  # of the file that it shows
    columns: int = 0  # 0 leaves the choice to the drawing
    heading: str = ""  # drawn above the panels, such as the averaging window


def values_of(panel: Panel) -> list[Array]:
    if isinstance(panel, Map):
        return [panel.values]
    return [np.concatenate([line.y, *line.band]) for line in panel.lines]


def limits_of(arrays: Iterable[Array]) -> Limits:
    finite = [part for part in (values[np.isfinite(values)] for values in arrays) if part.size]
    if not finite:
        return 0.0, 0.0
    return float(min(part.min() for part in finite)), float(max(part.max() for part in finite))


def with_common_limits(panels: Sequence[Panel]) -> list[Panel]:
    """Gives all panels the same range of values, unless they have one."""
    limits = limits_of(values for panel in panels for values in values_of(panel))
    return [replace(panel, limits=panel.limits or limits) for panel in panels]
