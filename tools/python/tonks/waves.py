"""Frequencies, growth rates and spectra."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from tonks.reader import Array


@dataclass
class Wave:
    """An amplitude that goes as exp((rate ± i·frequency)·t) between two times."""

    frequency: float  # in rad/s, and not negative
    rate: float  # in 1/s
    start: float
    end: float
    amplitude: float  # at the start

    def envelope(self, time: Array) -> Array:
        return np.asarray(self.amplitude * np.exp(self.rate * (time - self.start)))


def evenly_spaced(times: Array) -> int:
    """How many of the first times have one spacing. A run's last row or file may come early."""
    steps = np.diff(times)
    uneven = np.flatnonzero(np.abs(steps - steps[:1]) > 1e-6 * steps[:1])
    return int(uneven[0]) + 1 if uneven.size else len(times)


def _fit_growth(time: Array, signal: Array) -> Wave | None:
    """A line through the logarithm, from well above the start to well below saturation."""
    size = np.abs(signal)
    saturated = int(np.argmax(size > 0.1 * size.max()))
    floor = max(10 * size[: saturated // 10 + 1].max(), 1e-3 * size.max())
    floor = min(floor, 0.02 * size.max())
    low = np.flatnonzero(size[:saturated] < floor)
    if low.size == 0 or saturated - low[-1] < 6:
        return None
    part = slice(low[-1] + 1, saturated)
    since = time[part] - time[part][0]
    rate, level = np.polyfit(since, np.log(size[part]), 1)
    turning = np.polyfit(since, np.unwrap(np.angle(signal[part])), 1)[0]
    if np.std(np.log(size[part]) - rate * since) > 0.2:
        return None
    return Wave(abs(turning) if abs(turning) > 1e-3 * rate else 0.0, rate, time[part][0], time[part][-1], np.exp(level))


def _fit_oscillation(time: Array, signal: Array) -> Wave | None:
    """The strongest of a few damped exponentials, by the matrix pencil of Hua and Sarkar."""
    size = np.abs(signal)
    # What has died away is noise, and the start has the modes that die at once.
    end = int(np.flatnonzero(size > 0.02 * size.max())[-1]) + 1
    part = slice(end // 8, min(end, end // 8 + 2000))
    time, signal = time[part], signal[part]
    if len(time) < 16:
        return None
    windows = np.lib.stride_tricks.sliding_window_view(signal, min(len(time) // 2, 200))
    _, weights, vectors = np.linalg.svd(windows, full_matrices=False)
    basis = vectors[: min(int(np.sum(weights > 0.01 * weights[0])), 6)].T
    poles = np.linalg.eigvals(np.linalg.lstsq(basis[:-1], basis[1:], rcond=None)[0]).astype(complex)
    poles = poles[np.abs(np.log(np.abs(poles) + 1e-300)) * len(time) < 200]
    if poles.size == 0:
        return None
    terms = poles ** np.arange(len(time))[:, None]
    terms = terms * np.linalg.lstsq(terms, signal, rcond=None)[0]
    best = poles[np.argmax(np.linalg.norm(terms, axis=0))]
    # A standing wave is two that run against each other.
    pair = terms[:, np.minimum(np.abs(poles - best), np.abs(poles - best.conjugate())) < 1 / len(time)]
    if np.linalg.norm(signal - pair.sum(axis=1)) > 0.4 * np.linalg.norm(signal):
        return None
    exponent = np.log(best) / (time[1] - time[0])
    return Wave(abs(exponent.imag), exponent.real, time[0], time[-1], np.abs(pair[0]).sum())


def fit_wave(time: Array, signal: Array) -> Wave | None:
    """The one wave that a mode's amplitude shows, or None if it is noise or several waves."""
    known = np.isfinite(signal)
    time, signal = time[known], signal[known]
    count = evenly_spaced(time)
    time, signal = time[:count], signal[:count]
    if count < 16 or not signal.any():
        return None
    grows = np.abs(signal).max() > 30 * np.abs(signal[: count // 50 + 2]).max()
    return (_fit_growth(time, signal) if grows else None) or _fit_oscillation(time, signal)


def spectrum(times: Array, places: Array, values: Array) -> tuple[Array, Array, Array]:
    """k, ω ≥ 0, and the power of values[place, time]. A wave that runs towards +x has k > 0."""
    values = (values - values.mean(axis=1, keepdims=True)) * np.hanning(len(times))
    amplitude = np.fft.fftshift(np.fft.fft(np.fft.rfft(values, axis=1).conj(), axis=0), axes=0)
    k = 2 * np.pi * np.fft.fftshift(np.fft.fftfreq(len(places), places[1] - places[0]))
    return k, 2 * np.pi * np.fft.rfftfreq(len(times), times[1] - times[0]), np.abs(amplitude) ** 2
