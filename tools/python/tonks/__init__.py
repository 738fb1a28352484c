"""Tonks, the plasma simulator: runs decks, steers them, and reads their results."""

from tonks.errors import DeckError, ReadError, RunError, TonksWarning
from tonks.reader import Columns, Image, Particles, Run, Series
from tonks.simulation import Simulation, check, run
from tonks.sweep import Sweep
from tonks.sweeping import sweep  # from here on, this name is the function, and not the module

__all__ = ["Columns", "DeckError", "Image", "Particles", "ReadError", "Run", "RunError", "Series", "Simulation",
           "Sweep", "TonksWarning", "check", "run", "sweep"]
