"""Merges the pictures of several runs."""

from __future__ import annotations

from dataclasses import replace
from typing import Iterable

from tonks.plot.draw import time_text
from tonks.plot.picture import Graph, Map, Panel, Picture, with_common_limits

# The colour of a line tells its run, so its style must tell its label.
STYLES = ("-", "--", ":", "-.")


def _graphs(graphs: list[tuple[int, Graph]], pictures: Iterable[Picture]) -> list[Panel]:
    """One graph for each four labels. A label has one style in all graphs of a quantity."""
    alike = [panel for picture in pictures for panel in picture.panels
             if isinstance(panel, Graph) and panel.y.name == graphs[0][1].y.name]
    labels = list(dict.fromkeys(line.label for graph in alike for line in graph.lines if not line.is_fit))
    merged = [replace(graphs[0][1], lines=[]) for _ in range(0, len(labels), len(STYLES))]
    for run, graph in graphs:
        for line in graph.lines:
            part, style = divmod(0 if line.is_fit else labels.index(line.label), len(STYLES))
            kept = line.is_fit or line.style == "."
            merged[part].lines.append(replace(line, run=run, style=line.style if kept else STYLES[style]))
    for graph in merged:
        graph.windows = [(window, run) for run, other in graphs for window, _ in other.windows]
        if any(other.title != graph.title for _, other in graphs):
            graph.title = ""
        if any(other.objects != graph.objects for _, other in graphs):
            graph.objects = []
    return [graph for graph in merged if graph.lines]


def _merged(runs: list[str], pictures: dict[int, Picture]) -> Picture:
    first = next(iter(pictures.values()))
    whole = Picture(first.name, first.title, [], runs=list(runs))
    times = {run: one.time for run, one in pictures.items() if one.time is not None}
    if all(one.heading == first.heading for one in pictures.values()):
        whole.heading = first.heading
    for run, picture in pictures.items():
        if picture.heading != whole.heading:
            whole.runs[run] += f", {picture.heading[0].lower()}{picture.heading[1:]}"
        elif not whole.heading and run in times and len(set(map(time_text, times.values()))) > 1:
            whole.runs[run] += f" at {time_text(times[run])}"
    groups: dict[object, list[tuple[int, Panel]]] = {}
    for run, picture in pictures.items():
        for note in picture.notes:
            is_common = len(pictures) > 1 and all(note in one.notes for one in pictures.values())
            whole.notes.append(note if is_common else f"{runs[run]}: {note}")
        seen: list[object] = []
        for panel in picture.panels:
            kind = panel.x, panel.y, panel.key, isinstance(panel, Map) and panel.colour
            groups.setdefault((kind, seen.count(kind)), []).append((run, panel))
            seen.append(kind)
    whole.notes = list(dict.fromkeys(whole.notes))

    lacks: dict[int, list[str]] = {}
    for group in groups.values():
        panel = group[0][1]
        for run in sorted(pictures.keys() - dict(group).keys()):
            lacks.setdefault(run, []).append(
                (panel.title or panel.colour.name) if isinstance(panel, Map) else f"{panel.y.name} {panel.key}".strip())
        if isinstance(panel, Map):
            maps = [replace(one, title=f"{whole.runs[run]}\n{one.title}") for run, one in group]
            whole.panels += maps if panel.scale == "root" else with_common_limits(maps)  # counts depend on the bins
            whole.columns = len(runs) if len(runs) <= 5 else 4
        else:
            whole.panels += _graphs([(run, one) for run, one in group if isinstance(one, Graph)], pictures.values())
    for run, label in enumerate(runs):
        if run not in pictures:
            whole.notes.append(f"{label} is not in this picture, because it has no such output.")
        elif run in lacks:
            whole.notes.append(f"{label} has nothing to show in these panels: {'; '.join(dict.fromkeys(lacks[run]))}.")
    return whole


def overlay(runs: dict[str, list[Picture]]) -> list[Picture]:
    """The lines of the same quantity go into one graph, and maps side by side with one colour scale."""
    by_name: dict[str, dict[int, Picture]] = {}
    for run, pictures in enumerate(runs.values()):
        for picture in pictures:
            by_name.setdefault(picture.name, {})[run] = picture
    return [_merged(list(runs), pictures) for pictures in by_name.values()]
