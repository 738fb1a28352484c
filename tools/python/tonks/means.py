"""Means over periods, with the standard errors that run.json has too."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from tonks.reader import Array

MOST_BATCHES = 8


class Estimate(NamedTuple):
    value: float
    error: float = math.nan  # the standard error, or NaN if it is not known


def mean_of(values: Array) -> Estimate:
    """The method of batch means. The error allows for a correlation that is shorter than a batch."""
    mean, count = float(values.mean()), min(len(values), MOST_BATCHES)
    if count < 2:
        return Estimate(mean)
    batches = np.array([part.mean() for part in np.split(values, np.arange(1, count) * len(values) // count)])
    return Estimate(mean, math.sqrt(np.sum((batches - mean) ** 2) / (count * (count - 1))))


def ratio_of(above: Array, below: Array) -> Estimate:
    """r = ⟨a⟩/⟨b⟩. To first order, its error is the error of ⟨a − r·b⟩/⟨b⟩, which includes their correlation."""
    scale = float(below.mean())
    if scale == 0:
        return Estimate(math.nan)
    ratio = float(above.mean()) / scale
    return Estimate(ratio, mean_of((above - ratio * below) / scale).error)
