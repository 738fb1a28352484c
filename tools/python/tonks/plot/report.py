"""report.html, which needs no other file."""

from __future__ import annotations

import base64
from dataclasses import dataclass
from html import escape
from typing import Sequence

from tonks.reader import Run

# Tells the report from a user's own file. io/output/folder.cpp knows it too.
HEAD = "<!DOCTYPE html>\n<!-- Written by Tonks. -->\n"
STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 88rem; margin: 0 auto; padding: 1rem; color: #1c2330; }
h1, td, li, p { overflow-wrap: anywhere; }
th { text-align: left; font-weight: normal; color: #566; padding-right: 1.5rem; vertical-align: top; }
td { padding-right: 1.5rem; vertical-align: top; }
img { max-width: 100%; }
nav a { margin-right: 1rem; display: inline-block; }
pre { overflow-x: auto; background: #f4f5f7; padding: 1rem; }
.warnings { background: #fff6dd; border-left: 4px solid #d99a00; padding: 0.5rem 2rem; }
.findings { background: #eef3f8; border-left: 4px solid #4a7bb0; padding: 0.5rem 2rem; }
.numbers, .runs, .small { font-size: 0.875rem; overflow-x: auto; }
.numbers table { break-inside: avoid; width: 100%; max-width: var(--width); padding-bottom: 0.6rem; border-spacing: 0; }
.numbers th, .numbers td { padding-right: 0.5rem; }
.numbers td { width: 14.2rem; min-width: 14.2rem; white-space: nowrap; }
.runs td { overflow-wrap: break-word; }
caption, th[scope=col] { text-align: left; font-weight: 600; }
caption { border-bottom: 1px solid #ccd; }
"""


@dataclass
class Figure:
    file: str
    title: str
    content: bytes
    notes: list[str]


def _facts(run: Run) -> dict[str, str]:
    record, history = run.record, run.history
    facts = {"status": run.status, "device": f"{record.get('device_name')}, with Tonks {record.get('version')}"}
    if record.get("ranks", 1) > 1:
        facts["ranks"] = str(record["ranks"])
    if len(history["step"]):
        facts["steps"] = f"{history['step'][-1]:,.0f}, to t = {history['time'][-1]:.4g} s"
        facts["particles"] = ", ".join(f"{history[name + '_count'][-1]:,.0f} {name}" for name in run.species)
    if seconds := record.get("loop_seconds"):
        facts["speed"] = f"{record['particle_steps'] / seconds:.3g} particle-steps/s for {seconds:.3g} s"
    facts["state hash"] = record.get("state_hash") or ""
    return facts


def table(rows: list[list[str]], header: Sequence[str] = (), caption: str = "") -> str:
    """The first cell of a row is its name."""
    html = f"<caption>{escape(caption)}</caption>" if caption else ""
    if header:
        html += "<tr>" + "".join(f'<th scope="col">{escape(text)}</th>' for text in header) + "</tr>"
    for name, *cells in rows:
        html += f'<tr><th scope="row">{escape(name)}</th>{"".join(f"<td>{escape(one)}</td>" for one in cells)}</tr>'
    return f"<table>{html}</table>"


def _items(texts: list[str]) -> str:
    return "".join(f"<li>{escape(text)}</li>" for text in texts)


def warning_list(texts: list[str]) -> str:
    return f'<ul class="warnings">{_items(texts)}</ul>' if texts else "<p>There were no warnings.</p>"


def constant_list(texts: list[str]) -> str:
    return f"<h2>Constant quantities</h2><p>These have no picture.</p><ul>{_items(texts)}</ul>" if texts else ""


def pictures_html(figures: list[Figure]) -> str:
    links = "".join(f'<a href="#{number}">{escape(one.title)}</a> ' for number, one in enumerate(figures))
    parts = [f"<nav>{links}</nav>"]
    for number, figure in enumerate(figures):
        source = f"data:image/{figure.file[-3:]};base64,{base64.b64encode(figure.content).decode()}"
        parts.append(f'<h2 id="{number}">{escape(figure.title)}</h2>')
        parts += [f"<p>{'<br>'.join(map(escape, figure.notes))}</p>"] if figure.notes else []
        parts.append(f'<img alt="{escape(figure.title)}" src="{source}">')
    return "\n".join(parts)


def page(title: str, parts: list[str]) -> str:
    """The title is text, and the parts are HTML."""
    return "\n".join([
        f'{HEAD}<html lang="en"><head><meta charset="utf-8"><title>{escape(title)} · Tonks</title>',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<style>{STYLE}</style></head><body><h1>{escape(title)}</h1>", *filter(None, parts), "</body></html>\n"])


def _summary(runs: dict[str, Run]) -> str:
    facts = [{"run": label, **_facts(run)} for label, run in runs.items()]
    keys = dict.fromkeys(key for one in facts for key, text in one.items() if text)
    return table([[key, *(one.get(key, "") for one in facts)] for key in keys])


def report(runs: dict[str, Run], figures: list[Figure], constants: list[str], numbers: str = "",
           cautions: dict[str, list[str]] | None = None) -> str:
    """`numbers` is the HTML that opens the page. `cautions` adds to the warnings of each run."""
    warnings = []
    for label, run in runs.items():
        errors = ["The run failed: " + run.record["error"]] if "error" in run.record else []
        for text in errors + (cautions or {}).get(label, []) + run.record.get("warnings", []):
            warnings.append(text if len(runs) == 1 else f"{label}: {text}")
    parts = [numbers or _summary(runs), warning_list(warnings), pictures_html(figures), constant_list(constants)]
    if numbers:
        parts.append(f"<h2>{'The runs' if len(runs) > 1 else 'The run'}</h2>{_summary(runs)}")
    for label, run in runs.items():
        deck = escape((run.folder / "deck.toml").read_text(encoding="utf-8"))
        parts.append(f"<details><summary>The deck of {escape(label)}</summary><pre>{deck}</pre></details>")
    return page(" and ".join(runs) if len(runs) <= 3 else f"{len(runs)} runs", parts)
