"""Merges the pictures of several runs."""

from __future__ import annotations

from dataclasses import replace

from tonks.plot.picture import Graph, Map, Panel, Picture, with_common_limits

# The colour of a line tells its run, so its style must tell its label.
STYLES = ("-", "--", ":", "-.")


def _graphs(graphs: list[tuple[int, Graph]]) -> list[Panel]:
    """One graph for each four labels."""
    labels = list(dict.fromkeys(line.label for _, graph in graphs for line in graph.lines if not line.is_fit))
    merged = [replace(graphs[0][1], lines=[]) for _ in range(0, len(labels), len(STYLES))]
    for run, graph in graphs:
        for line in graph.lines:
            part, style = divmod(0 if line.is_fit else labels.index(line.label), len(STYLES))
            kept = line.is_fit or line.style == "."
            merged[part].lines.append(replace(line, run=run, style=line.style if kept else STYLES[style]))
    for graph in merged:
        if any(other.title != graph.title for _, other in graphs):
            graph.title = ""
        if any(other.objects != graph.objects for _, other in graphs):
            graph.objects = []
    return list(merged)


def _merged(runs: list[str], pictures: dict[int, Picture]) -> Picture:
    first = next(iter(pictures.values()))
    whole = Picture(first.name, first.title, [], runs=runs)
    groups: dict[object, list[tuple[int, Panel]]] = {}
    for run, picture in pictures.items():
        whole.notes += [f"{runs[run]}: {note}" for note in picture.notes]
        seen: list[object] = []
        for panel in picture.panels:
            kind = panel.x, panel.y, panel.key, isinstance(panel, Map) and panel.colour
            groups.setdefault((kind, seen.count(kind)), []).append((run, panel))
            seen.append(kind)

    lacks: dict[int, list[str]] = {}
    for group in groups.values():
        panel = group[0][1]
        for run in sorted(pictures.keys() - dict(group).keys()):
            lacks.setdefault(run, []).append(
                (panel.title or panel.colour.name) if isinstance(panel, Map) else f"{panel.y.name} {panel.key}".strip())
        if isinstance(panel, Map):
            whole.panels += with_common_limits([replace(one, title=f"{runs[run]}\n{one.title}") for run, one in group])
            whole.columns = len(runs) if len(runs) <= 5 else 4
        else:
            whole.panels += _graphs([(run, one) for run, one in group if isinstance(one, Graph)])
    for run, label in enumerate(runs):
        if run not in pictures:
            whole.notes.append(f"{label} is not in this picture, because it has no such output.")
        elif run in lacks:
            whole.notes.append(f"{label} is not in these panels, because it has no such values or only zeros: "
                               f"{'; '.join(lacks[run])}.")
    return whole


def overlay(runs: dict[str, list[Picture]]) -> list[Picture]:
    """The lines of the same quantity go into one graph, and maps side by side with one colour scale."""
    by_name: dict[str, dict[int, Picture]] = {}
    for run, pictures in enumerate(runs.values()):
        for picture in pictures:
            by_name.setdefault(picture.name, {})[run] = picture
    return [_merged(list(runs), pictures) for pictures in by_name.values()]
