"""Shows a signal of many periods by its last periods, and by its mean over each period."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from tonks.plot.picture import Graph, Line, Panel, Picture
from tonks.waves import evenly_spaced

MOST_PERIODS = 20
LAST_PERIODS = 3


def period_of(line: Line) -> float | None:
    """The period of the second half of a signal, if it repeats there and has at least 5 samples in a period."""
    count = evenly_spaced(line.x)
    late = line.y[count // 2:count]
    if len(late) < 50 or not np.all(np.isfinite(late)):
        return None
    late = late - late.mean()
    size = len(late)
    # The autocorrelation, unlike the strongest frequency, finds the common period of several harmonics.
    correlation = np.fft.irfft(np.abs(np.fft.rfft(late, 2 * size)) ** 2)[:size] / (size - np.arange(size))
    inner = correlation[1:size // 2]
    is_peak = (inner > correlation[:size // 2 - 1]) & (inner >= correlation[2:size // 2 + 1])
    peaks = np.flatnonzero(is_peak & (inner > 0.8 * correlation[0])) + 1
    crossings = np.flatnonzero(correlation < 0)
    peaks = peaks[peaks > crossings[0]] if len(crossings) else peaks[:0]
    if len(peaks) < 2 or peaks[0] < 5:
        return None
    # The last of the peaks that follow each other regularly gives the period to a fraction of a sample.
    regular = np.flatnonzero(np.append(np.abs(np.diff(peaks) - peaks[0]) > 1, True))[0]
    return float(peaks[regular] / (regular + 1) * (line.x[1] - line.x[0]))


def _last_periods(line: Line, period: float) -> Line:
    late = line.x >= line.x[-1] - LAST_PERIODS * period
    return replace(line, x=line.x[late], y=line.y[late])


def _period_means(line: Line, period: float) -> Line:
    ends = np.arange(line.x[-1], line.x[0], -period)[::-1]
    integral = np.append(0, np.cumsum(np.diff(line.x) * (line.y[1:] + line.y[:-1]) / 2))
    return replace(line, x=ends[1:] - period / 2, y=np.diff(np.interp(ends, line.x, integral)) / period)


def as_waveforms(picture: Picture) -> Picture:
    """For a picture of graphs against the time. It stays as it is if it has few periods."""
    graphs = [panel for panel in picture.panels if isinstance(panel, Graph)]
    period = next(filter(None, (period_of(line) for graph in graphs for line in graph.lines)), None)
    if period is None or np.ptp(graphs[0].lines[0].x) < MOST_PERIODS * period:
        return picture
    panels: list[Panel] = []
    for title, change in (("the last periods", _last_periods), ("the mean of each period", _period_means)):
        panels += [replace(one, title=title, key=f"in {title}", lines=[change(line, period) for line in one.lines])
                   for one in graphs]
    note = (f"In the rows of the history, the signals repeat at {1 / period:.4g} Hz. "
            "If the drive is faster, the rows are too far apart to show it.")
    return replace(picture, panels=panels, notes=[note])
