"""Reads the folder of a sweep, also while the sweep goes on."""

from __future__ import annotations

import csv
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Iterator

import numpy as np

from tonks.reader import Array, ReadError, Run, Table

if TYPE_CHECKING:
    import xarray


def _parameter(cells: tuple[str, ...]) -> Array:
    """Numbers if all values are numbers, and otherwise texts without their quotes."""
    try:
        if np.all(np.isfinite(numbers := np.array(cells, dtype=float))):
            return numbers
    except ValueError:
        pass
    return np.array([re.sub(r"""^(["'])(.*)\1$""", r"\2", cell) for cell in cells])


class Sweep:
    """The table sweep.csv. Each list and each array has one entry for each run."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder)
        file = self.folder / "sweep.csv"
        try:
            with file.open(encoding="utf-8", newline="") as lines:
                header, *rows = filter(None, csv.reader(lines))
            end = header.index("status")
            if header[0] != "run" or end < 2 or {len(row) for row in rows} != {len(header)}:
                raise ValueError
            columns = list(zip(*rows))
            self.results: Table = {name: np.array(cells, dtype=float)
                                   for name, cells in zip(header[end + 1:], columns[end + 1:])}
        except OSError as fault:
            raise ReadError(f"cannot read '{file}': {fault.strerror}. Name the folder of a sweep.") from None
        except (ValueError, csv.Error):
            raise ReadError(f"'{file}' is not as Tonks wrote it") from None
        self.names: list[str] = list(columns[0])  # of the runs' folders
        self.statuses: list[str] = list(columns[end])
        self.parameters: Table = {key: _parameter(cells) for key, cells in zip(header[1:end], columns[1:end])}

    def __len__(self) -> int:
        return len(self.names)

    def run(self, number: int) -> Run:
        """Raises ReadError for a run that has not started."""
        return Run(self.folder / self.names[number])

    def __getitem__(self, number: int) -> Run:
        return self.run(number)

    def __iter__(self) -> Iterator[Run]:
        return map(self.run, range(len(self)))

    def to_xarray(self) -> xarray.Dataset:
        """The results along the dimension "run", with the parameters as coordinates."""
        from tonks.datasets import of_sweep
        return of_sweep(self)
