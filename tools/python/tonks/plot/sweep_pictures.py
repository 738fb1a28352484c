"""The pictures of a sweep: each result against the last varied key."""

from __future__ import annotations

import numpy as np

from tonks.columns import CONTROLS, ELECTRODES, GROUPS, LOSSES
from tonks.means import Estimate
from tonks.plot.picture import Graph, Line, Picture
from tonks.plot.sweep_points import Points, Result
from tonks.units import estimate_text

# The quantities that may lead a report. An earlier quantity wins unless a later quantity changes twice as much.
LEADING = ("bias", "peak density", "power", "number", "mean energy", "potential", "current", "flux")
MOST_PANELS = 12  # in one picture


def _change(result: Result, noise: float) -> float:
    """The gap between the highest and the lowest point that is left after `noise` standard errors at each of them."""
    known = np.isfinite(result.values)
    values, margins = result.values[known], noise * np.nan_to_num(result.errors[known])
    gap = (values - margins).max() - (values + margins).min()
    return float(gap) if gap > 1e-6 * np.abs(values).max() else 0.0


def _is_parameter(points: Points, result: Result) -> bool:
    """Whether the result is a multiple of the number on the axis, like the potential of a probe."""
    known, numbers = np.isfinite(result.values), points.parameters[-1].numbers
    if numbers is None or not np.any(numbers[known]) or _change(result, 0) == 0:
        return False
    x, y = numbers[known], result.values[known]
    return bool(np.allclose(y, x * (x @ y) / (x @ x), rtol=0, atol=1e-6 * np.abs(y).max()))


def _score(points: Points, name: str) -> float:
    """The change along the curves beyond the noise, relative to the size of the result."""
    result = points.results[name]
    column = result.column
    # A small bias or a small mean current says little if the amplitude is large.
    rms = {"bias": "rms_potential", "current": "rms_current"}.get(column.quantity.name)
    size = float(np.nanmax(np.abs(points.results.get(f"{column.owner}_{rms}", result).values)))
    curves = [Result(column, result.values[runs], result.errors[runs]) for runs in points.curves().values()]
    change = max(_change(curve, 3) for curve in curves if np.isfinite(curve.values).any())
    return change / size if size > 0 else 0.0


def leading_result(points: Points, names: list[str]) -> str:
    """A sweep over a conductor's potential leads with its current. Otherwise the largest clear change leads."""
    results = {name: points.results[name] for name in names}
    axis = points.parameters[-1]
    for result in results.values():
        column = result.column
        if column.group == ELECTRODES and column.quantity.name in ("bias", "potential"):
            is_key = axis.numbers is not None and axis.quantity.name.endswith(f".{column.owner}.potential")
            if (is_key or _is_parameter(points, result)) and f"{column.owner}_current" in results:
                return f"{column.owner}_current"
    ranks = {}
    for name, result in results.items():
        column = result.column
        if column.group == CONTROLS:
            ranks[name] = -1
        elif column.quantity.name in LEADING and column.group != LOSSES:
            ranks[name] = LEADING.index(column.quantity.name)
    candidates = [name for name in sorted(ranks, key=ranks.__getitem__) if not _is_parameter(points, results[name])]
    scores = {name: _score(points, name) for name in candidates}
    if not any(scores.values()):
        scores = {name: _score(points, name) for name in [*candidates, *names]}
    return next(name for name, score in scores.items() if score >= max(scores.values()) / 2)


def _graph(points: Points, result: Result) -> Graph:
    axis, curves, doubts = points.parameters[-1], points.curves(), points.doubts()
    graph = Graph(axis.quantity, result.column.quantity, [], title=result.column.title)
    if axis.numbers is None:
        graph.ticks = list(dict.fromkeys(axis.texts))
        places = np.array([graph.ticks.index(text) for text in axis.texts], dtype=float)
    else:
        places = axis.numbers
        graph.logarithmic_x = bool(0 < 30 * places.min() <= places.max())
    for curve, (label, numbers) in enumerate(curves.items()):
        runs = np.array(numbers)[np.argsort(places[numbers])]
        shift = 0.3 * (curve - (len(curves) - 1) / 2) / len(curves) if graph.ticks else 0
        graph.lines.append(Line("", places[runs] + shift, result.values[runs], ":" if graph.ticks else "-",
                                curve if label else None, errors=result.errors[runs],
                                doubts={doubt: marked[runs] for doubt, marked in doubts.items() if marked[runs].any()}))
    return graph


def _constant(result: Result) -> str:
    known = np.isfinite(result.values)
    values, unit = result.values[known], result.column.quantity.unit
    if _change(result, 0) == 0:
        return f"{result.column.title}: {estimate_text(Estimate(values[0], result.errors[known][0]), unit)}"
    return (f"{result.column.title}: from {estimate_text(Estimate(values.min()))} to "
            f"{estimate_text(Estimate(values.max()), unit)}, which is within three standard errors")


def _picture(points: Points, name: str, title: str, results: list[Result]) -> Picture:
    notes = []
    for result in results:
        if lacking := [points.sweep.names[k] for k in np.flatnonzero(points.finished & ~np.isfinite(result.values))]:
            notes.append(f"{result.column.title} has no value in: {', '.join(lacking)}.")
    return Picture(name, title, [_graph(points, one) for one in results], notes, list(filter(None, points.curves())))


def sweep_pictures(points: Points) -> tuple[list[Picture], list[str], Result | None]:
    """The pictures with the most telling result first, the flat results as text, and the most telling result."""
    results = {name: one for name, one in points.results.items() if np.isfinite(one.values).any()}
    varying = [name for name, one in results.items() if _change(one, 0) > 0]
    if points.finished.sum() == 1:  # nothing changes, but the point is still shown
        varying = [name for name, one in results.items() if np.any(one.values[points.finished])]
    lead = leading_result(points, varying) if varying else None
    shown = [name for name in varying if name != lead and _change(results[name], 3) > 0]
    pictures = [_picture(points, "sweep", results[lead].column.title, [results[lead]])] if lead else []
    for group in GROUPS:
        own = [results[name] for name in shown if results[name].column.group == group]
        for part, start in enumerate(range(0, len(own), MOST_PANELS)):
            name = "sweep_" + group.split()[0].lower() + (f"_{part + 1}" if part else "")
            pictures.append(_picture(points, name, group + ", continued" * (part > 0), own[start:start + MOST_PANELS]))
    constants = [_constant(one) for name, one in results.items() if name != lead and name not in shown]
    return pictures, constants, results[lead] if lead else None
