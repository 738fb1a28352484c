"""Draws pictures with Matplotlib."""

from __future__ import annotations

import io
import math
from typing import Any, Iterable

import numpy as np
from matplotlib.colors import LogNorm, Normalize, PowerNorm
from matplotlib.figure import Figure

from tonks.plot.picture import Graph, Map, Panel, Quantity
from tonks.reader import Array

Limits = tuple[float, float]


def prefixed(unit: str, size: float) -> tuple[str, float]:
    """A unit that suits numbers of a size, and its worth in the one given."""
    if unit not in ("s", "m", "V", "V/m") or not 1e-15 <= size < 1e12:
        return unit, 1.0
    thousands = min(math.floor(math.log10(size / 2) / 3), 3 if "V" in unit else 0)
    return ["a", "f", "p", "n", "µ", "m", "", "k", "M", "G"][thousands + 6] + unit, 1000.0**thousands


def time_text(time: float) -> str:
    unit, worth = prefixed("s", time)
    return f"t = {time / worth:.4g} {unit}"


def _plain(text: str) -> str:
    return text.replace("$", r"\$")


def limits_of(arrays: Iterable[Array]) -> Limits:
    finite = [part for part in (values[np.isfinite(values)] for values in arrays) if part.size]
    if not finite:
        return 0.0, 0.0
    return float(min(part.min() for part in finite)), float(max(part.max() for part in finite))


def values_of(panel: Panel) -> list[Array]:
    return [panel.values] if isinstance(panel, Map) else [line.y for line in panel.lines]


def _label(quantity: Quantity, limits: Limits) -> tuple[str, float]:
    unit, worth = prefixed(quantity.unit, max(-limits[0], limits[1]))
    return _plain(f"{quantity.name} ({unit})" if unit else quantity.name), worth


def _draw_graph(axes: Any, graph: Graph, limits: Limits, fixed: bool) -> None:
    x_label, x_worth = _label(graph.x, limits_of(line.x for line in graph.lines))
    y_label, y_worth = _label(graph.y, limits)
    logarithmic = graph.logarithmic and limits[1] > 0
    named = []
    for line in graph.lines:
        y = np.where(line.y > 1e-14 * limits[1], line.y, np.nan) if logarithmic else line.y
        style = "o" if len(y) == 1 else line.style
        size = 1 if len(y) > 300 else 4
        (drawn,) = axes.plot(line.x / x_worth, y / y_worth, style, linewidth=1.2, markersize=size)
        if line.label:
            named.append((drawn, " " + _plain(line.label)))  # Matplotlib hides a label that starts with _
    axes.set(xlabel=x_label, ylabel=y_label)
    axes.ticklabel_format(scilimits=(-3, 4))
    if logarithmic:
        axes.set_yscale("log")
    if fixed and limits[0] < limits[1]:
        low = max(limits[0], 1e-6 * limits[1]) if logarithmic else limits[0]
        axes.set_ylim(low / y_worth, limits[1] / y_worth)
    if graph.x.unit == graph.y.unit == "m":
        axes.set_aspect(y_worth / x_worth, adjustable="datalim")
    axes.grid(alpha=0.25)
    if named:
        axes.legend(*zip(*named[:12]), fontsize="small", loc="upper right" if fixed else "best")


def _draw_map(axes: Any, image: Map, limits: Limits) -> None:
    x_label, x_worth = _label(image.x, limits_of([image.xs]))
    y_label, y_worth = _label(image.y, limits_of([image.ys]))
    label, worth = _label(image.colour, limits)
    low, high = limits[0] / worth, limits[1] / worth
    signed = min(-low, high) > 0.1 * max(-low, high)
    if image.scale == "root":
        norm = PowerNorm(0.5, 0, high or 1)
    elif image.scale == "logarithmic" and high > 0:
        norm = LogNorm(1e-7 * high, high, clip=True)
    else:
        norm = Normalize(-max(-low, high), max(-low, high)) if signed else Normalize(low, high)
    values = np.maximum(image.values / worth, norm.vmin)
    mesh = axes.pcolorfast(
        _ends(image.xs / x_worth), _ends(image.ys / y_worth), values.T, norm=norm,
        cmap="RdBu_r" if signed else "viridis",
    )
    bar = axes.figure.colorbar(mesh, ax=axes, label=label)
    for part in [axes] if isinstance(norm, LogNorm) else [axes, bar.ax]:
        part.ticklabel_format(scilimits=(-3, 4))
    axes.set(xlabel=x_label, ylabel=y_label)
    if image.x.unit == image.y.unit == "m" and 0.25 < np.ptp(image.xs) / (np.ptp(image.ys) or math.inf) < 4:
        axes.set_aspect(y_worth / x_worth)


def _ends(middles: Array) -> Limits:
    half = (middles[1] - middles[0]) / 2 if len(middles) > 1 else abs(middles[0]) or 0.5
    return middles[0] - half, middles[-1] + half


def draw(panels: list[Panel], limits: Limits | None = None) -> bytes:
    """A PNG. `limits` fix the range of the values, as the frames of an animation need."""
    columns = 2 if len(panels) == 4 else min(len(panels), 3)
    rows = math.ceil(len(panels) / columns)
    figure = Figure(figsize=(max(4.6 * columns, 6.5), 3.5 * rows), dpi=100, layout="constrained")
    for number, panel in enumerate(panels):
        axes = figure.add_subplot(rows, columns, number + 1)
        axes.set_title(_plain(panel.title), fontsize="medium", loc="right" if isinstance(panel, Graph) else "center")
        if isinstance(panel, Map):
            _draw_map(axes, panel, limits or limits_of(values_of(panel)))
        else:
            _draw_graph(axes, panel, limits or limits_of(values_of(panel)), limits is not None)
    png = io.BytesIO()
    figure.savefig(png, format="png")
    return png.getvalue()
