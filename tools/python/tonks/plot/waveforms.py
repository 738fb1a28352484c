"""Shows a signal of many periods by its last periods, and by its range and its running mean."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from tonks.plot.picture import Graph, Line, Panel, Picture
from tonks.units import Quantity
from tonks.waves import evenly_spaced

MOST_PERIODS = 20
LAST_PERIODS = 3
PHASE_BINS = 100
SAMPLES_OF_A_WAVEFORM = 20  # in a period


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


def _envelope(line: Line, period: float) -> Line:
    """A period is seldom a whole number of samples. So the mean has a smooth window, which leaks little."""
    reach = math.ceil(2 * period / (line.x[1] - line.x[0]))
    count, stride = evenly_spaced(line.x), max(reach // 4, 1)
    windows = np.lib.stride_tricks.sliding_window_view(line.y[:count], 2 * reach + 1)[::stride]
    weights = np.blackman(2 * reach + 1)
    inner = windows[:, reach // 2:-(reach // 2)]
    return replace(line, x=line.x[reach:count - reach:stride], y=windows @ weights / weights.sum(),
                   band=(inner.min(axis=1), inner.max(axis=1)))


def _folded(line: Line, period: float, start: float) -> tuple[Line, bool]:
    """The mean at each phase since a time, and whether it covers all phases and explains most of the signal."""
    late = (line.x >= start) & np.isfinite(line.y)
    phases, values = (line.x[late] / period + 1e-9) % 1, line.y[late]
    _, bins, counts = np.unique(np.floor(PHASE_BINS * phases), return_inverse=True, return_counts=True)
    x, y = np.bincount(bins, phases) / counts, np.bincount(bins, values) / counts
    if len(x) < 10 or np.diff(x, append=x[0] + 1).max() > 0.1001:
        return replace(line, x=x, y=y), False
    # Noise has no order in the phase, so its neighbouring values differ as much as any two values.
    return replace(line, x=x, y=y), bool(np.mean(np.diff(values[np.argsort(phases)]) ** 2) < 0.5 * np.var(values))


def as_waveforms(picture: Picture, cycle: tuple[float, float] | None = None) -> Picture:
    """For a picture of graphs against the time. It stays as it is if it has few periods.

    `cycle` has the period of cycles.csv and the time at which its averages start. It counts only if a signal has
    this period, because the period of a DC discharge is any window.
    """
    graphs = [panel for panel in picture.panels if isinstance(panel, Graph)]
    lines = [line for graph in graphs for line in graph.lines]
    if cycle and any(np.ptp(one.x) >= MOST_PERIODS * cycle[0] and _folded(one, *cycle)[1] for one in lines):
        period: float | None = cycle[0]
        if cycle[0] < SAMPLES_OF_A_WAVEFORM * (lines[0].x[1] - lines[0].x[0]):
            folded: list[Panel] = [replace(one, x=Quantity("phase", "periods"), key="against the phase",
                                           lines=[_folded(line, *cycle)[0] for line in one.lines]) for one in graphs]
            return replace(picture, panels=folded, notes=[
                "The history has few rows in a period. So the rows of the averaged periods are sorted by their phase, "
                f"and averaged in {PHASE_BINS} intervals."])
    else:
        period = next(filter(None, map(period_of, lines)), None)
    if period is None or np.ptp(graphs[0].lines[0].x) < MOST_PERIODS * period:
        return picture
    panels: list[Panel] = [replace(one, title="the last periods", key="in the last periods",
                                   lines=[_last_periods(line, period) for line in one.lines]) for one in graphs]
    panels += [replace(one, title="the range and the running mean",
                       lines=[_envelope(line, period) for line in one.lines]) for one in graphs]
    return replace(picture, panels=panels)
