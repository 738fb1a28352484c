"""The evidence that a discharge has converged: sentences, and a picture against the period."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tonks.columns import CONTROLS, ELECTRODES, PLASMA
from tonks.plot.discharge import Discharge
from tonks.plot.picture import Graph, Line, Picture
from tonks.reader import Array
from tonks.units import Quantity, estimate_text

MOST_POINTS = 300


class Finding(NamedTuple):
    text: str
    is_doubt: bool = False


def _steadiness(discharge: Discharge) -> Finding:
    run, study = discharge.run, discharge.run.record.get("cycles", {})
    if not study:
        state = {"failed": "has failed", "stopped": "was stopped"}.get(run.status, "has not finished")
        return Finding(f"NOT known to be steady: the run {state}.", True)
    if "steady" not in study:
        return Finding("The run has not tested for a steady state, because the deck has no time.until.")
    if study["steady"]:
        return Finding(f"Steady after {study['settled_after']} periods.")
    if study["settled_after"]:
        return Finding(f"NOT steady: the run has settled after {study['settled_after']} periods, but it has reached "
                       "its limit before the end of its averages.", True)
    return Finding(f"NOT steady: the run has reached its limit of {discharge.last} periods.", True)


def _window(discharge: Discharge) -> Finding:
    text = f"The means are over the periods {discharge.first} to {discharge.last}."
    changes = {name: float((values[-1] - values[0]) / values.mean()) for name in discharge.species
               if (values := discharge.late(f"{name}_number")).mean() > 0}
    if changes and discharge.last > discharge.first:
        _, name = max((abs(change), name) for name, change in changes.items())
        text += f" In these periods, the number of {name} has changed by {100 * changes[name]:+.1f} %."
    return Finding(text)


def _targets(discharge: Discharge) -> dict[str, tuple[str, str, float | None]]:
    """For each control: its constant, the column that it holds, and the target if it is known."""
    deck, judged = discharge.run.deck, discharge.run.record.get("cycles", {}).get("controls", {})
    return {name: (deck.texts[f"control.{name}.vary"], deck.texts[f"control.{name}.hold"],
                   judged[name]["at"] if name in judged else deck.number(f"control.{name}.at"))
            for name in deck.names_in("control")}


def findings(discharge: Discharge) -> list[Finding]:
    def value(name: str) -> str:
        return f"{name} is {estimate_text(discharge.mean(name).estimate, discharge.columns[name].quantity.unit)}"

    found = [_steadiness(discharge)]
    for name, (constant, held, target) in _targets(discharge).items():
        reached = discharge.run.record.get("cycles", {}).get("controls", {}).get(name, {}).get("reached")
        verb = {True: "has reached", False: "has NOT reached", None: "may not have reached"}[reached]
        aim = "" if target is None else f" of {target:.6g} {discharge.columns[held].quantity.unit}".rstrip()
        found.append(Finding(f"The control {name} {verb} its target{aim}: {value(held)}, and {value(constant)}.",
                             not reached))
    return [*found, _window(discharge)]


def convergence_picture(discharge: Discharge) -> Picture:
    cycles = discharge.cycles
    block = math.ceil(len(cycles["cycle"]) / MOST_POINTS)
    starts = np.arange(0, len(cycles["cycle"]), block)

    def blocks(values: Array) -> Array:
        means: Array = np.add.reduceat(values, starts) / np.diff(starts, append=len(values))
        return means

    x, targets = blocks(cycles["cycle"]), {held: target for _, held, target in _targets(discharge).values()}
    hides_start = len(x) >= 10 and cycles["cycle"][0] == 1
    graphs: dict[Quantity, Graph] = {}
    order = {(PLASMA, "number"): 0, (ELECTRODES, "bias"): 1, (ELECTRODES, "power"): 2, (PLASMA, "power"): 2}
    ranks = {name: 3 if column.group == CONTROLS else order.get((column.group, column.quantity.name), 4)
             for name, column in discharge.columns.items()}
    for name in sorted(ranks, key=ranks.__getitem__):
        column = discharge.columns[name]
        if name not in targets and (ranks[name] == 4 or not np.any(cycles[name])):
            continue
        quantity = column.quantity
        if ranks[name] == 0 and column.owner not in discharge.species:  # a gas would dwarf the plasma
            quantity = replace(quantity, name=f"number of {column.owner}")
        graph = graphs.setdefault(quantity, Graph(Quantity("period"), quantity, [],
                                                  windows=[((discharge.first - 0.5, discharge.last + 0.5), None)]))
        skipped = int(hides_start and ranks[name] == 2)
        graph.lines.append(Line(column.owner, x[skipped:], blocks(cycles[name])[skipped:]))
        if (target := targets.get(name)) is not None:
            graph.lines.append(Line("target", cycles["cycle"][[0, -1]], np.full(2, target), "--", is_fit=True))
    notes = ["The shaded periods are those of the means."]
    notes += [f"Each point is the mean of {block} periods."] if block > 1 else []
    notes += ["The powers lack their first point, which has the jump at the start of the run."] if hides_start else []
    return Picture("convergence", "Convergence", list(graphs.values()), notes)
