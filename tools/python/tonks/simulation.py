"""Runs a deck in this process."""

from __future__ import annotations

import operator
import os
import threading
import warnings
import weakref
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Iterator, Mapping

import numpy as np
from numpy.typing import ArrayLike

from tonks.arguments import DeckLike, FilePath, check_options, deck_source, default_output, overrides_of
from tonks.errors import TonksWarning
from tonks.native import engine
from tonks.progress import progress_bar
from tonks.reader import Array, Particles, Run

if TYPE_CHECKING:
    from tonks._engine import InteractiveRun


def _warn(messages: list[str]) -> None:
    for message in messages:
        warnings.warn(message, TonksWarning, stacklevel=2)


class Simulation:
    """A run that takes its steps when it is asked to. It writes files only if it has an `output` folder."""

    def __init__(self, deck: DeckLike, output: FilePath | None = None, set: Mapping[str, Any] | None = None,
                 device: str = "auto", *, threads: int | None = None, overwrite: bool = False, resume: bool = False,
                 progress: bool | None = None) -> None:
        check_options(output, threads, overwrite, resume)
        # A notebook may change its working directory while the simulation lives.
        self.output = None if output is None else os.path.abspath(output)
        self._native: InteractiveRun = engine().InteractiveRun(
            *deck_source(deck), overrides_of(set), os.fsencode(self.output or ""), device, threads, overwrite, resume)
        self._progress = progress
        self._lock = threading.RLock()
        self._finalizer = weakref.finalize(self, _close, self._native, self._lock)
        _warn(self._native.take_warnings())

    @contextmanager
    def _engine(self) -> Iterator[InteractiveRun]:
        """Another thread may call the simulation between two batches, but not during one."""
        with self._lock:
            try:
                yield self._native
            finally:
                _warn(self._native.take_warnings())

    def __enter__(self) -> Simulation:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Completes the files, and frees the memory. A run before its last step stops with a checkpoint."""
        with self._engine():
            self._finalizer()

    @property
    def device(self) -> str:
        """Either "cpu" or "gpu"."""
        return self._native.device()

    @property
    def steps(self) -> int:
        """The steps that have been taken."""
        return self._native.step()

    @property
    def last_step(self) -> int:
        """The end that the deck sets. With `time.until`, it comes nearer when the run has become steady."""
        with self._engine() as native:
            return native.last_step()

    @property
    def time(self) -> float:
        return self._native.time_at(self.steps)

    @property
    def coordinates(self) -> dict[str, Array]:
        """The nodes along each axis."""
        return {axis: lower + size / cells * np.arange(cells + 1) for axis, lower, size, cells in self._native.axes()}

    @property
    def history(self) -> History:
        return History(self)

    @property
    def constants(self) -> Constants:
        return Constants(self)

    def step(self, count: int = 1) -> None:
        """Takes steps. After Ctrl-C, the simulation is at a whole step, and it can go on."""
        left = self._native.step_limit() - self.steps
        if operator.index(count) < 0:
            raise ValueError(f"{count} steps were asked for, and a simulation cannot go back.")
        if count > left:
            raise ValueError(f"{count} steps were asked for, and {left} are left. Raise time.steps or time.end.")
        self._advance(count, delay=1)

    def _advance(self, count: int, delay: float) -> None:
        first = self.steps
        with progress_bar(count, "step", self._progress, delay) as show:
            while self.steps < min(first + count, self.last_step):
                with self._engine() as native:
                    native.take_batch(first + count)
                show(self.steps - first)

    def field(self, name: str) -> Array:
        """An array of the field files, such as "potential", "E", "ions_density" or "ions_temperature"."""
        with self._engine() as native:
            data, components = native.field(name)
        shape = [len(nodes) for nodes in self.coordinates.values()]
        values = np.moveaxis(np.frombuffer(data).reshape([components] + shape, order="F"), 0, -1)
        return values if components > 1 else values[..., 0]

    def particles(self, species: str) -> Particles:
        """Copies of all particles of a species. Their order changes from step to step."""
        with self._engine() as native:
            data, has_weights = native.particles(species)
        rows = np.frombuffer(data).reshape(-1, 7)
        return Particles(self.time, rows[:, :3], rows[:, 3:6], rows[:, 6] if has_weights else None)

    def add_particles(self, species: str, position: ArrayLike, velocity: ArrayLike = (0, 0, 0),
                      weight: ArrayLike | None = None) -> None:
        """`position` has a row for each particle, with three numbers or one for each axis of the grid.

        `velocity` has rows of three numbers, or it is one such row for all particles.
        """
        axes = [{"x": 0, "r": 0, "y": 1, "z": 2}[axis] for axis in self.coordinates]
        places = np.asarray(position, dtype=float)
        if places.ndim < 2:
            places = places.reshape((-1, 1) if len(axes) == 1 or places.size == 0 else (1, -1))
        if places.ndim != 2 or (places.size > 0 and places.shape[1] not in (3, len(axes))):
            raise ValueError(f"position has the shape {np.shape(position)}. Give a row for each particle, with three "
                             f"numbers or with {', '.join(self.coordinates)}.")
        count = len(places)
        if np.shape(velocity) not in ((3,), (count, 3)):
            raise ValueError(f"velocity has the shape {np.shape(velocity)}. Give the shape ({count}, 3) or (3,).")
        if weight is not None and np.shape(weight) not in ((), (count,)):
            raise ValueError(f"weight has the shape {np.shape(weight)}. Give one number, or {count} numbers.")
        rows = np.zeros((count, 6))
        rows[:, [0, 1, 2] if places.shape[1] == 3 else axes] = places
        rows[:, 3:] = velocity
        weights = b"" if weight is None else np.full(count, weight, dtype=float).tobytes()
        with self._engine() as native:
            native.add_particles(species, rows.tobytes(), weights)


def _close(native: InteractiveRun, lock: threading.RLock) -> None:
    with lock:
        native.close()


class History(Mapping[str, Array]):
    """The columns of history.csv so far. The last row is always that of the present step."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation
        self._names = simulation._native.column_names()

    def __getitem__(self, name: str) -> Array:
        if name not in self._names:
            raise KeyError(f"there is no column {name!r}, only {', '.join(self._names)}")
        with self._simulation._engine() as native:
            return np.frombuffer(native.column(self._names.index(name)))

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


class Constants(Mapping[str, float]):
    """The present values of [constants], in SI units. An assignment acts from the next step on."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation

    def _values(self) -> dict[str, float]:
        with self._simulation._engine() as native:
            return native.constants()

    def __getitem__(self, name: str) -> float:
        values = self._values()
        if name not in values:
            raise KeyError(f"[constants] has no {name!r}, only {', '.join(values) or 'nothing'}")
        return values[name]

    def __setitem__(self, name: str, value: float) -> None:
        if isinstance(value, str):
            raise TypeError(f"constants.{name}: give a number in SI units, not the text {value!r}.")
        self.__getitem__(name)
        with self._simulation._engine() as native:
            native.set_constant(name, float(value))

    def __iter__(self) -> Iterator[str]:
        return iter(self._values())

    def __len__(self) -> int:
        return len(self._values())

    def __repr__(self) -> str:
        return repr(self._values())


def run(deck: DeckLike, output: FilePath | None = None, set: Mapping[str, Any] | None = None, device: str = "auto", *,
        threads: int | None = None, overwrite: bool = False, resume: bool = False, progress: bool | None = None) -> Run:
    """Does what `tonks run` does. After Ctrl-C, the folder has a checkpoint."""
    folder = default_output(deck, ".out") if output is None else output
    with Simulation(deck, folder, set, device, threads=threads, overwrite=overwrite, resume=resume,
                    progress=progress) as simulation:
        if not simulation._native.is_over():
            simulation._advance(simulation.last_step - simulation.steps, delay=0)
    return Run(os.path.abspath(folder), is_final=True)


def check(deck: DeckLike, set: Mapping[str, Any] | None = None) -> list[str]:
    """Returns the warnings about a deck, or raises a DeckError with all its errors."""
    return list(engine().check(*deck_source(deck), overrides_of(set)))
