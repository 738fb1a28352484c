"""What a picture shows, apart from how it is drawn."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Literal

from tonks.reader import Array


@dataclass(frozen=True)
class Quantity:
    name: str
    unit: str = ""


@dataclass
class Line:
    label: str  # empty if the legend is to leave it out
    x: Array
    y: Array
    style: str = "-"


@dataclass
class Graph:
    x: Quantity
    y: Quantity
    lines: list[Line]
    logarithmic: bool = False
    title: str = ""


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


Panel = Graph | Map


@dataclass
class Picture:
    name: str  # of its file
    title: str
    panels: list[Panel]
    notes: list[str] = field(default_factory=list)


def overlay(runs: dict[str, list[Picture]]) -> list[Picture]:
    """The lines of the same quantity go into one graph, and maps side by side."""
    merged: dict[str, Picture] = {}
    for label, pictures in runs.items():
        for picture in pictures:
            whole = merged.setdefault(picture.name, Picture(picture.name, picture.title, []))
            whole.notes += [f"{label}: {note}" for note in picture.notes]
            for panel in picture.panels:
                if isinstance(panel, Map):
                    whole.panels.append(replace(panel, title=f"{label}  {panel.title}"))
                else:
                    _add_lines(whole, panel, label)
    return list(merged.values())


def _add_lines(picture: Picture, graph: Graph, label: str) -> None:
    def name(line: Line) -> str:
        return f"{label}: {line.label}" if line.label else label if len(graph.lines) == 1 else ""

    lines = [replace(line, label=name(line)) for line in graph.lines]
    for other in picture.panels:
        if isinstance(other, Graph) and (other.x, other.y) == (graph.x, graph.y):
            other.lines += lines
            return
    picture.panels.append(replace(graph, lines=lines, title=""))
