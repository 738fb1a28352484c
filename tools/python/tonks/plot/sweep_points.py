"""The points of a sweep: their places on the axis, their curves and their results."""

from __future__ import annotations

import re
from dataclasses import dataclass

import numpy as np

from tonks.columns import GROUPS, Column, columns_of, stems
from tonks.plot.discharge import Discharge, is_discharge, without_rounding
from tonks.plot.draw import NOT_STEADY, TARGET_MISSED
from tonks.reader import Array, ReadError, Run
from tonks.sweep import Sweep
from tonks.units import ENERGY_UNIT, Quantity, unit_of


@dataclass
class Result:
    """One scalar of all runs. It is NaN for a run that lacks it."""

    column: Column
    values: Array
    errors: Array


@dataclass
class Parameter:
    quantity: Quantity
    texts: list[str]  # for each run, with the unit
    numbers: Array | None  # None if the values are texts


class Points:
    """The results come from sweep.csv. The folders of the runs add the units, peak densities and mean energies."""

    def __init__(self, sweep: Sweep) -> None:
        self.sweep = sweep
        self.runs: dict[int, Run] = {}
        self.faults: dict[int, str] = {}  # of finished runs whose folders cannot be read
        for number in range(len(sweep)):
            try:
                run = sweep.run(number)
                if run.dimensions:
                    self.runs[number] = run
            except ReadError as fault:
                self._note(number, fault)
        self.finished: Array = np.array(sweep.statuses) == "finished"
        self.has_means = "cycles" in sweep.results
        self.controls = [name for name in stems(sweep.results, "_reached")
                         if f"{name}_reached_error" not in sweep.results]
        results = {**self._derived_results(), **self._tabulated_results()}
        self.results = dict(sorted(results.items(), key=lambda item: GROUPS.index(item[1].column.group)))
        self.parameters = [self._parameter(key) for key in sweep.parameters]

    def _note(self, number: int, fault: ReadError) -> None:
        if self.sweep.statuses[number] == "finished":
            self.faults[number] = str(fault)

    def _unit(self, run: Run, key: str) -> str:
        """The target of a control has the unit of the column that it holds."""
        held = run.deck.texts.get(key.removesuffix(".at") + ".hold", "")
        return self.results[held].column.quantity.unit if held in self.results else unit_of(run.deck, key)

    def _parameter(self, key: str) -> Parameter:
        name, values = key.removeprefix("constants."), self.sweep.parameters[key]
        if values.dtype.kind != "f":
            return Parameter(Quantity(name), list(map(str, values)), None)
        units = {number: re.sub(r"^([mkMG]eV|J)$", "eV", self._unit(run, key)) for number, run in self.runs.items()}
        known = set(units.values()) - {""}
        if len(known) > 1 and any(re.fullmatch(ENERGY_UNIT, unit) for unit in known):  # such as 1 eV and 300 K
            return Parameter(Quantity(name), [f"{value:.15g} {units.get(number, '')}".strip()
                                              for number, value in enumerate(values)], None)
        unit = known.pop() if len(known) == 1 else ""
        digits = next(n for n in range(5, 18) if len({f"{value:.{n}g}" for value in values}) == len(set(values)))
        return Parameter(Quantity(name, unit), [f"{value:.{digits}g} {unit}".strip() for value in values], values)

    def _tabulated_results(self) -> dict[str, Result]:
        table = without_rounding(self.sweep.results)
        names = [name for name in table if (f"{name}_error" in table if self.has_means else name != "step")]
        sample = next((run for number, run in self.runs.items() if self.finished[number]), None)
        if len({(run.geometry, run.dimensions) for run in self.runs.values()}) > 1:
            sample = None  # the extensive results have no common unit
        unknown = np.full(len(self.sweep), np.nan)
        return {name: Result(column, table[name], table.get(f"{name}_error", unknown))
                for name, column in columns_of(names, sample).items()}

    def _derived_results(self) -> dict[str, Result]:
        results: dict[str, Result] = {}
        for number, run in self.runs.items():
            try:
                derived = Discharge(run).derived_numbers() if self.finished[number] and is_discharge(run) else {}
            except ReadError as fault:
                self._note(number, fault)
                continue
            for name, own in derived.items():
                result = results.setdefault(name, Result(own.column, *np.full((2, len(self.sweep)), np.nan)))
                result.values[number], result.errors[number] = own.estimate
        return results

    def doubts(self) -> dict[str, Array]:
        """By a reason for doubt, whether each run has it."""
        table, none = self.sweep.results, np.zeros(len(self.sweep), dtype=bool)
        return {NOT_STEADY: table["steady"] == 0 if "steady" in table else none,
                TARGET_MISSED: np.any([none, *(table[f"{name}_reached"] == 0 for name in self.controls)], axis=0)}

    def curves(self) -> dict[str, list[int]]:
        """The runs of each combination of all keys but the last. The label is empty if there is only one key."""
        curves: dict[str, list[int]] = {}
        for number in range(len(self.sweep)):
            label = ", ".join(f"{one.quantity.name} = {one.texts[number]}" for one in self.parameters[:-1])
            curves.setdefault(label, []).append(number)
        return {label: numbers for label, numbers in curves.items() if self.finished[numbers].any()}
