"""The results of Tonks, as NumPy arrays."""

from tonks.reader import Image, Particles, ReadError, Run, Series

__all__ = ["Image", "Particles", "ReadError", "Run", "Series"]
