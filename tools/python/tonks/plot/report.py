"""report.html, which needs no other file."""

from __future__ import annotations

import base64
from dataclasses import dataclass
from html import escape

from tonks.reader import Run

# Tells the report from a user's own file. io/output/folder.cpp knows it too.
HEAD = "<!DOCTYPE html>\n<!-- Written by Tonks. -->\n"
STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 88rem; margin: 0 auto; padding: 1rem; color: #1c2330; }
h1, td, li { overflow-wrap: anywhere; }
th { text-align: left; font-weight: normal; color: #566; padding-right: 1.5rem; vertical-align: top; }
td { padding-right: 1.5rem; }
img { max-width: 100%; }
nav a { margin-right: 1rem; display: inline-block; }
pre { overflow-x: auto; background: #f4f5f7; padding: 1rem; }
.warnings { background: #fff6dd; border-left: 4px solid #d99a00; padding: 0.5rem 2rem; }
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


def _summary(runs: dict[str, Run]) -> str:
    facts = [{"run": label, **_facts(run)} for label, run in runs.items()]
    html = "<table>"
    for key in dict.fromkeys(key for one in facts for key, text in one.items() if text):
        cells = "".join(f"<td>{escape(one.get(key, ''))}</td>" for one in facts)
        html += f'<tr><th scope="row">{key}</th>{cells}</tr>'
    html += "</table>"
    items = ""
    for label, run in runs.items():
        errors = ["The run failed: " + run.record["error"]] if "error" in run.record else []
        for text in errors + run.record.get("warnings", []):
            items += f"<li>{escape(text if len(runs) == 1 else f'{label}: {text}')}</li>"
    return html + (f'<ul class="warnings">{items}</ul>' if items else "<p>There were no warnings.</p>")


def report(runs: dict[str, Run], figures: list[Figure], constants: list[str]) -> str:
    title = escape(" and ".join(runs)) if len(runs) <= 3 else f"{len(runs)} runs"
    links = "".join(f'<a href="#{number}">{escape(one.title)}</a> ' for number, one in enumerate(figures))
    parts = [
        f'{HEAD}<html lang="en"><head><meta charset="utf-8"><title>{title} · Tonks</title>',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<style>{STYLE}</style></head><body><h1>{title}</h1>{_summary(runs)}<nav>{links}</nav>",
    ]
    for number, figure in enumerate(figures):
        source = f"data:image/{figure.file[-3:]};base64,{base64.b64encode(figure.content).decode()}"
        parts.append(f'<h2 id="{number}">{escape(figure.title)}</h2>')
        parts += [f"<p>{escape(note)}</p>" for note in figure.notes]
        parts.append(f'<img alt="{escape(figure.title)}" src="{source}">')
    if constants:
        items = "".join(f"<li>{escape(text)}</li>" for text in constants)
        parts.append(f"<h2>Constant quantities</h2><p>These have no picture.</p><ul>{items}</ul>")
    for label, run in runs.items():
        deck = escape((run.folder / "deck.toml").read_text(encoding="utf-8"))
        parts.append(f"<details><summary>The deck of {escape(label)}</summary><pre>{deck}</pre></details>")
    return "\n".join(parts) + "\n</body></html>\n"
