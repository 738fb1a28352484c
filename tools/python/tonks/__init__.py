"""The results of Tonks, as NumPy arrays."""

from tonks.reader import Image, Particles, ReadError, Run, Series
from tonks.sweep import Sweep

__all__ = ["Image", "Particles", "ReadError", "Run", "Series", "Sweep"]
