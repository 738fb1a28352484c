"""The numbers of a run with cycles.csv: its means over the averaged periods."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from tonks.columns import CONTROLS, ELECTRODES, PLASMA, SURFACES, Column, columns_of, stems
from tonks.means import Estimate, mean_of, ratio_of
from tonks.plot.averaging import window_of
from tonks.reader import Array, Run, Table
from tonks.units import Quantity

ELECTRONVOLT = 1.602176634e-19  # in J


@dataclass
class Number:
    column: Column
    estimate: Estimate


def is_discharge(run: Run) -> bool:
    return len(run.cycles.get("cycle", ())) > 0


def without_rounding(table: Table) -> Table:
    """The mean of a sine wave is 0 only up to rounding. Such a bias becomes 0, with its error if the table has it."""
    table = dict(table)
    for name in stems(table, "_rms_potential"):
        is_zero = np.abs(table[f"{name}_bias"]) < 1e-9 * table[f"{name}_rms_potential"]
        for column in table.keys() & {f"{name}_bias", f"{name}_bias_error"}:
            table[column] = np.where(is_zero, 0.0, table[column])
    return table


class Discharge:
    """The averaged periods are those of run.json. For a run that has not finished, they are the last quarter."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.cycles = without_rounding(run.cycles)
        self.columns = columns_of(self.cycles, run)
        self.species = stems(self.cycles, "_kinetic_energy")
        numbers, times = self.cycles["cycle"], self.cycles["time"]
        first = run.record.get("cycles", {}).get("first", numbers[-math.ceil(len(numbers) / 4)])
        self.averaged: Array = numbers >= min(first, numbers[-1])
        self.first, self.last = int(numbers[self.averaged][0]), int(numbers[-1])
        self.period = float(times[-1] - times[-2] if len(times) > 1 else times[0] / numbers[0])  # in s
        self.start = max(float(times[self.averaged][0]) - self.period, 0)  # of the averaged periods, in s

    def late(self, name: str) -> Array:
        """A column in the averaged periods."""
        values: Array = self.cycles[name][self.averaged]
        return values

    def mean(self, name: str) -> Number:
        return Number(self.columns[name], mean_of(self.late(name)))

    def derived_numbers(self) -> dict[str, Number]:
        """The peak densities and the mean energies, which are not columns of cycles.csv."""
        numbers = {}
        fields = self.run.fields[-1].arrays if self.run.fields and self.run.fields.times[-1] > self.start else {}
        for name in self.species:
            if f"{name}_density" in fields:
                column = Column(PLASMA, Quantity("peak density", "m⁻³"), f"Peak density of {name}", name)
                numbers[f"{name}_peak_density"] = Number(column, Estimate(float(fields[f"{name}_density"].max())))
        for name in self.species:
            column = Column(PLASMA, Quantity("mean energy", "eV"), f"Mean energy of {name}", name)
            energy = ratio_of(self.late(f"{name}_kinetic_energy") / ELECTRONVOLT, self.late(f"{name}_number"))
            numbers[f"{name}_mean_energy"] = Number(column, energy)
        for name, flux in self.columns.items():
            if flux.group == SURFACES and np.any(self.late(name)):
                surface = name.removeprefix(f"{flux.owner}_flux_")
                column = Column(SURFACES, Quantity("energy per particle", "eV"),
                                f"Energy of {flux.owner} at {surface}", flux.owner)
                energy = ratio_of(self.late(f"{flux.owner}_loss_{surface}") / ELECTRONVOLT, self.late(name))
                numbers[f"{flux.owner}_energy_{surface}"] = Number(column, energy)
        return numbers

    def numbers(self) -> list[Number]:
        """The main results. A conductor at ground has only its currents."""
        grounded = [name for name in stems(self.cycles, "_rms_potential")
                    if not np.any(self.cycles[f"{name}_rms_potential"])]
        numbers = [self.mean(name) for name, column in self.columns.items()
                   if column.group in (CONTROLS, ELECTRODES, PLASMA, SURFACES)
                   and not (column.group == ELECTRODES and column.owner in grounded and not name.endswith("_current"))]
        derived = list(self.derived_numbers().values())
        numbers = [one for one in derived if one.column.group == PLASMA] + numbers
        numbers += [one for one in derived if one.column.group != PLASMA]
        return sorted(numbers, key=lambda one: (CONTROLS, ELECTRODES, PLASMA, SURFACES).index(one.column.group))

    def density_note(self) -> str:
        """Where the peak density comes from."""
        fields = self.run.fields
        if not fields or fields.times[-1] <= self.start:
            return "There is no peak density, because the averaged periods have no field file."
        if window_of(self.run, "fields", fields.times[-1]):
            return "The peak density is from the time average in the last field file, so it has no standard error."
        return "The peak density is from one step, so noise raises it. Set output.fields.average."
