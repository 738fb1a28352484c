"""Draws pictures with Matplotlib."""

from __future__ import annotations

import io
import math
import textwrap
from typing import Any, Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import ListedColormap, LogNorm, Normalize, PowerNorm
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from tonks.plot.picture import Graph, Limits, Line, Map, Panel, limits_of, values_of
from tonks.reader import Array
from tonks.units import Quantity

# In inches.
PANEL_WIDTH, PANEL_HEIGHT = 4.6, 3.5
LEFT_MARGIN, BOTTOM_MARGIN, TEXT_ROW = 0.85, 0.55, 0.2

NOT_STEADY, TARGET_MISSED = "not steady", "control has missed its target"
DOUBT_MARKERS = {NOT_STEADY: "o", TARGET_MISSED: "x"}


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


def _label(quantity: Quantity, limits: Limits) -> tuple[str, float]:
    unit, worth = prefixed(quantity.unit, max(-limits[0], limits[1]))
    return _plain(f"{quantity.name} ({unit})" if unit else quantity.name), worth


def _colour_of_run(run: int, runs: int) -> Any:
    return f"C{run}" if runs <= 10 else colormaps["viridis"](0.95 * run / (runs - 1))


def _legend_shape(labels: Sequence[str], width: float) -> tuple[int, int]:
    """The rows and the columns that fit into a width in inches."""
    columns = max(int(width / (0.55 + 0.072 * max(map(len, labels), default=0))), 1)
    return math.ceil(len(labels) / columns), columns


def _legend(owner: Any, entries: dict[str, Line2D], width: float, **place: Any) -> None:
    labels = [" " + _plain(label) for label in entries]  # Matplotlib hides a label that starts with _
    owner.legend(list(entries.values()), labels, ncol=_legend_shape(list(entries), width)[1], fontsize="small",
                 frameon=False, borderpad=0, borderaxespad=0, columnspacing=1, handletextpad=0.2, **place)


def _labels(panel: Panel) -> list[str]:
    return list(dict.fromkeys(line.label for line in panel.lines if line.label)) if isinstance(panel, Graph) else []


def _legend_labels(panel: Panel) -> list[str]:
    lines = panel.lines if isinstance(panel, Graph) else []
    return _labels(panel) + list(dict.fromkeys(doubt for line in lines for doubt in line.doubts))


def _draw_points(axes: Any, line: Line, worths: tuple[float, float], colour: Any) -> dict[str, Line2D]:
    """The markers, the error bars and the marks of doubt. Returns the entries of the legend."""
    x, y = line.x / worths[0], line.y / worths[1]
    if line.errors is not None:
        axes.errorbar(x, y, np.nan_to_num(line.errors) / worths[1], fmt="o", color=colour, markersize=4, capsize=2)
    style = {"color": "red", "markersize": 11, "fillstyle": "none"}
    return {doubt: axes.plot(x[own], y[own], DOUBT_MARKERS[doubt], **style)[0] for doubt, own in line.doubts.items()}


def _draw_x_axis(axes: Any, graph: Graph) -> None:
    if graph.logarithmic_x:
        axes.set_xscale("log")
    if graph.ticks:
        # Each text has its own part of the axis, and two rows.
        letters = max(44 // len(graph.ticks), 4)
        texts = ["\n".join(textwrap.wrap(text, letters, max_lines=2, placeholder="…")) for text in graph.ticks]
        if len(set(texts)) < len(texts) or any(text.endswith("…") for text in texts):
            texts = [f"#{number + 1}" for number in range(len(texts))]
        axes.set_xticks(range(len(texts)), map(_plain, texts), fontsize="x-small" if "\n" in "".join(texts) else None)
        axes.set_xlim(-0.5, len(texts) - 0.5)


def _draw_graph(axes: Any, graph: Graph, runs: int, labels: list[str]) -> dict[str, Line2D]:
    """Returns the entries of the legend. A line that has one of the `labels` gets the colour of that label."""
    limits = graph.limits or limits_of(values_of(graph))
    x_label, x_worth = _label(graph.x, limits_of(line.x for line in graph.lines))
    y_label, y_worth = _label(graph.y, limits)
    logarithmic = graph.logarithmic and limits[1] > 0
    entries: dict[str, Line2D] = {}
    for number, line in enumerate(graph.lines):
        y = np.where(line.y > 1e-14 * limits[1], line.y, np.nan) if logarithmic else line.y
        number = labels.index(line.label) if line.label in labels else number
        colour = "black" if line.is_fit else f"C{number}" if line.run is None else _colour_of_run(line.run, runs)
        repeats = line.run is None and line.label and number >= 10  # the colours are used up
        style = "o" if len(y) == 1 else "--" if repeats else line.style
        (drawn,) = axes.plot(line.x / x_worth, y / y_worth, style, color=colour, linewidth=1.2,
                             markersize=1 if len(y) > 300 else 4)
        entries.update(_draw_points(axes, line, (x_worth, y_worth), colour))
        if line.band:
            axes.fill_between(line.x / x_worth, *(edge / y_worth for edge in line.band), color=colour, alpha=0.15,
                              linewidth=0)
        if line.label:
            is_own = line.run is None or line.is_fit
            entries[line.label] = drawn if is_own else Line2D([], [], color="gray", linestyle=line.style)
    for low, high in graph.objects:
        axes.axvspan(low / x_worth, high / x_worth, color="0.88", zorder=0)
    for (low, high), run in graph.windows:
        axes.axvspan(low / x_worth, high / x_worth, color="C2" if run is None else _colour_of_run(run, runs),
                     alpha=0.15, linewidth=0, zorder=0)
    axes.set(xlabel=x_label, ylabel=y_label)
    axes.ticklabel_format(scilimits=(-3, 4))
    _draw_x_axis(axes, graph)
    if logarithmic:
        axes.set_yscale("log")
    if graph.limits and limits[0] < limits[1]:
        low = 1e-6 * limits[1] if logarithmic and limits[0] <= 0 else limits[0]
        axes.set_ylim(low / y_worth, limits[1] / y_worth)
    if graph.to_scale and graph.x.unit == graph.y.unit == "m":
        axes.set_aspect(y_worth / x_worth, adjustable="datalim")
    axes.grid(alpha=0.25)
    return entries


def _diverging(low: float, high: float) -> ListedColormap:
    """The part of a symmetric colour map that a range covers, so that 0 is white."""
    return ListedColormap(colormaps["RdBu_r"](0.5 + np.linspace(low, high, 256) / (2 * max(-low, high))))


def _draw_map(axes: Any, image: Map) -> None:
    limits = image.limits or limits_of([image.values])
    x_label, x_worth = _label(image.x, limits_of([image.xs]))
    y_label, y_worth = _label(image.y, limits_of([image.ys]))
    label, worth = _label(image.colour, limits)
    low, high = limits[0] / worth, limits[1] / worth
    signed = image.scale == "linear" and min(-low, high) > 0.1 * max(-low, high)
    if image.scale == "root":
        norm = PowerNorm(0.5, 0, high or 1)
    elif image.scale == "logarithmic" and high > 0:
        norm = LogNorm(low if low > 0 and image.limits else max(low, 1e-7 * high), high, clip=True)
    else:
        norm = Normalize(low, high)
    values = np.maximum(image.values / worth, norm.vmin)
    if isinstance(norm, LogNorm):
        values = np.where(image.values < 0, np.nan, values)
    colours = _diverging(low, high) if signed else "viridis"
    xs, ys = image.xs / x_worth, image.ys / y_worth
    mesh = axes.imshow(values.T, colours, norm, aspect="auto", interpolation="nearest", origin="lower",
                       extent=(*_ends(xs), *_ends(ys)))
    if image.objects is not None and min(image.objects.shape) > 1:
        for number in np.unique(image.objects[image.objects > 0]):
            if not np.all(inside := image.objects.T == number):
                for colour, width in (("white", 2), ("black", 0.8)):  # visible on every colour
                    axes.contour(xs, ys, inside, [0.5], colors=colour, linewidths=width)
    bar = axes.figure.colorbar(mesh, cax=axes.inset_axes([1.04, 0, 0.05, 1]), label=label)
    for part in [axes] if isinstance(norm, LogNorm) else [axes, bar.ax]:
        part.ticklabel_format(scilimits=(-3, 4))
    bar.ax.yaxis.set_offset_position("left")
    axes.set(xlabel=x_label, ylabel=y_label)
    if image.x.unit == image.y.unit == "m" and 0.25 < np.ptp(image.xs) / (np.ptp(image.ys) or math.inf) < 4:
        axes.set_aspect(y_worth / x_worth)


def _ends(middles: Array) -> Limits:
    half = (middles[1] - middles[0]) / 2 if len(middles) > 1 else abs(middles[0]) or 0.5
    return middles[0] - half, middles[-1] + half


def title_rows(panel: Panel) -> list[str]:
    return [row for part in panel.title.splitlines() for row in textwrap.wrap(part, 38)]


def figure_of(panels: Sequence[Panel], runs: Sequence[str] = (), columns: int = 0, heading: str = "",
              title_height: int = 1) -> Figure:
    """Titles and legends lie above their panels. The margins are fixed, because measuring all text is slow.

    `title_height` is the least number of rows that is kept free for a title.
    """
    columns = min(columns or (2 if len(panels) == 4 else 3), len(panels))
    rows = math.ceil(len(panels) / columns)
    width = max(PANEL_WIDTH, 6.5 / columns)
    runs = runs if any(isinstance(panel, Graph) for panel in panels) else ()
    header = max(max(len(title_rows(one)), title_height) + _legend_shape(_legend_labels(one), width - 1)[0]
                 for one in panels)
    height = PANEL_HEIGHT + TEXT_ROW * max(header - 2, 0)
    inner = height - BOTTOM_MARGIN - TEXT_ROW * (header + 0.8)
    top = TEXT_ROW * (_legend_shape(runs, width * columns)[0] + 0.7) if runs else 0
    caption = textwrap.wrap(heading, int(12 * width * columns))
    size = np.array([width * columns, height * rows + top + TEXT_ROW * len(caption)])
    labels = list(dict.fromkeys(label for panel in panels for label in _labels(panel)))
    figure = Figure(figsize=size, dpi=100)
    for number, panel in enumerate(panels):
        row, column = divmod(number, columns)
        corner = [width * column + LEFT_MARGIN, height * (rows - 1 - row) + BOTTOM_MARGIN]
        extent = [width - LEFT_MARGIN - (1.1 if isinstance(panel, Map) else 0.25), inner]
        axes = figure.add_axes([*(corner / size), *(extent / size)])
        axes.set_title(_plain("\n".join(title_rows(panel))), fontsize="medium", y=1,
                       loc="right" if isinstance(panel, Graph) else "center")
        if isinstance(panel, Map):
            _draw_map(axes, panel)
        elif entries := _draw_graph(axes, panel, len(runs), labels if len(labels) <= 10 else []):
            above = 1 + TEXT_ROW * (max(len(title_rows(panel)), 1) + 0.2) / inner
            _legend(axes, entries, width - 1, loc="lower left", bbox_to_anchor=(0, above))
    if caption:
        figure.text(0.5, 1 - 0.1 / size[1], _plain("\n".join(caption)), ha="center", va="top")
    if runs:
        colours = [Line2D([], [], color=_colour_of_run(run, len(runs)), linewidth=3) for run in range(len(runs))]
        _legend(figure, dict(zip(runs, colours)), size[0], loc="upper center",
                bbox_to_anchor=(0.5, 1 - (0.1 + TEXT_ROW * len(caption)) / size[1]))
    return figure


def saved(figure: Figure, extension: str = "png") -> bytes:
    content = io.BytesIO()
    figure.savefig(content, format=extension)
    return content.getvalue()


def draw(panels: Sequence[Panel]) -> bytes:
    """A PNG."""
    return saved(figure_of(panels))
