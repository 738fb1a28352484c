"""The opening of the report of one or more discharges: their convergence and their numbers, as HTML."""

from __future__ import annotations

from html import escape

from tonks.columns import GROUPS
from tonks.plot.balances import balances, has_particle_balance
from tonks.plot.convergence import findings
from tonks.plot.discharge import Discharge
from tonks.plot.report import table
from tonks.units import estimate_text


def _findings(discharges: dict[str, Discharge | None]) -> str:
    html = ""
    for label, discharge in discharges.items():
        found = findings(discharge) if discharge else []
        texts = [escape(one.text) for one in found] or ["It has no numbers here, because it has no row in cycles.csv."]
        texts[:len(found)] = [f"<strong>{text}</strong>" if one.is_doubt else text for one, text in zip(found, texts)]
        kind = "warnings" if not found or any(one.is_doubt for one in found) else "findings"
        html += f'<p class="{kind}">{f"{escape(label)}: " if len(discharges) > 1 else ""}{" ".join(texts)}</p>'
    return html


def _tables(discharges: dict[str, Discharge]) -> str:
    groups: dict[str, dict[str, dict[str, str]]] = {group: {} for group in GROUPS}
    for label, discharge in discharges.items():
        for number in discharge.numbers() + balances(discharge):
            column = number.column
            cells = groups.setdefault(column.group, {}).setdefault(column.title, {})
            cells[label] = estimate_text(number.estimate, column.quantity.unit)
    header = ["", *discharges] if len(discharges) > 1 else []
    tables = [table([[title, *(cells.get(label, "–") for label in discharges)] for title, cells in rows.items()],
                    header, group) for group, rows in groups.items() if rows]
    width = 14 + 14 * len(discharges)
    return f'<div class="numbers" style="column-width: {width}rem; --width: {width + 6}rem">{"".join(tables)}</div>'


def _notes(discharges: dict[str, Discharge]) -> str:
    notes = ["A number after ± is a standard error."]
    named: dict[str, list[str]] = {}
    for label, discharge in discharges.items():
        own = ["Numbers of particles and their mean energies are sampled at the end of each period.",
               discharge.density_note()]
        if not has_particle_balance(discharge):
            own.append("There is no particle balance, because the history has too few rows in the averaged periods. "
                       "Lower output.history.every.")
        for text in own if discharge.species else []:
            named.setdefault(text, []).append(label)
    notes += [text if len(labels) == len(discharges) else f"{', '.join(labels)}: {text}"
              for text, labels in named.items()]
    return f'<p class="small">{escape(" ".join(notes))}</p>'


def numbers_of(discharges: dict[str, Discharge | None]) -> str:
    """A run without cycles.csv is None. The text is empty if all runs are."""
    known = {label: one for label, one in discharges.items() if one}
    return _findings(discharges) + _tables(known) + _notes(known) if known else ""
