"""The report of a sweep, which names every run."""

from __future__ import annotations

from html import escape

from tonks.means import Estimate
from tonks.plot.report import Figure, constant_list, page, pictures_html, table, warning_list
from tonks.plot.sweep_points import Points, Result
from tonks.units import estimate_text

UNFINISHED = {"stopped": "was stopped", "waiting": "has not started", "running": "is still running, or was killed"}


def _doubts_of(points: Points, number: int) -> list[str]:
    results = points.sweep.results
    doubts = ["NOT steady"] if "steady" in results and results["steady"][number] == 0 else []
    return doubts + [f"the control {name} has NOT reached its target" for name in points.controls
                     if results[f"{name}_reached"][number] == 0]


def _warnings(points: Points) -> list[str]:
    """Runs with the same warning share an item."""
    named: dict[str, list[str]] = {}
    for number, (name, status) in enumerate(zip(points.sweep.names, points.sweep.statuses)):
        record = points.runs[number].record if number in points.runs else {}
        texts = []
        if status == "failed":
            cause = record.get("error", "The cause is in the file with this name and the ending .failed.txt.")
            texts.append(f"No point, because the run has failed. {cause}")
        elif status != "finished":
            texts.append(f"No point, because the run {UNFINISHED.get(status, 'is ' + status)}.")
        if doubts := _doubts_of(points, number):
            texts.append(f"Marked in red: {', and '.join(doubts)}.")
        if number in points.faults:
            texts.append("Only the values of sweep.csv are shown, because the folder of the run cannot be read.")
        for text in texts:
            named.setdefault(text, []).append(name)
    return [f"{', '.join(names)}: {text}" for text, names in named.items()]


def _introduction(points: Points) -> str:
    sentences = [f"{points.finished.sum()} of {len(points.sweep)} runs have finished."]
    if points.has_means:
        sentences.append("A point is the mean over the averaged periods of a run, and its bar is one standard error.")
        steady = points.sweep.results.get("steady")
        sentences.append("The runs have not tested for a steady state, because the deck has no time.until."
                         if steady is None else f"Runs that have reached a steady state: {(steady == 1).sum()}.")
    elif points.finished.any():
        sentences.append("A point is the last row of the history of a run, so it is not a time average and has no "
                         "error bar. For means with error bars, add output.cycles.period to the deck.")
    axis = points.parameters[-1]
    if axis.numbers is None:
        values = "; ".join(f"#{number + 1} {text}" for number, text in enumerate(dict.fromkeys(axis.texts)))
        sentences.append(f"The values of {axis.quantity.name} are: {values}.")
    return f"<p>{escape(' '.join(sentences))}</p>"


def _runs(points: Points, lead: Result | None) -> str:
    sweep, rows = points.sweep, []
    for number, name in enumerate(sweep.names):
        state, value = [sweep.statuses[number]], ""
        if points.finished[number]:
            state += ["steady"] if "steady" in sweep.results and sweep.results["steady"][number] == 1 else []
            state += _doubts_of(points, number)
            if lead:
                value = estimate_text(Estimate(lead.values[number], lead.errors[number]), lead.column.quantity.unit)
        warnings = points.runs[number].record.get("warnings", []) if number in points.runs else []
        rows.append([name, *(one.texts[number] for one in points.parameters), ", ".join(state), value,
                     " ".join([*warnings, points.faults.get(number, "")]).strip()])
    header = ["run", *sweep.parameters, "status", lead.column.title if lead else "", "warnings"]
    return f'<h2>Runs</h2><div class="runs">{table(rows, header)}</div>'


def sweep_report(label: str, points: Points, figures: list[Figure], constants: list[str], lead: Result | None) -> str:
    warnings = _warnings(points)
    if count := sum(bool(run.record.get("warnings")) for run in points.runs.values()):
        warnings.append(f"Runs with warnings: {count}. The table of the runs has these warnings.")
    return page(label, [_introduction(points), warning_list(warnings), pictures_html(figures), _runs(points, lead),
                        constant_list(constants)])
