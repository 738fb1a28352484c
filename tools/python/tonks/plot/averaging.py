"""The averaging window of a field file, a map or a histogram, from the deck and from run.json."""

from __future__ import annotations

import math

from tonks.plot.draw import prefixed, time_text
from tonks.reader import Run


def interval_text(start: float, end: float) -> str:
    """With enough digits to tell the two times apart."""
    unit, worth = prefixed("s", end)
    digits = max(4, 2 + math.ceil(math.log10(end / (end - start))))
    return f"from {start / worth:.{digits}g} to {end / worth:.{digits}g} {unit}"


def _settled_time(run: Run) -> float:
    """The time at which time.until has begun its averages. It is infinite for a run that has not settled."""
    settled = run.record.get("cycles", {}).get("settled_after")
    times = run.cycles["time"][run.cycles["cycle"] == settled] if settled and run.cycles else []
    return float(times[0]) if len(times) else math.inf


def window_of(run: Run, series: str, time: float) -> str:
    """The window of the file at a time, in words. Empty if the file holds one step.

    `series` is "fields", or a name such as "maps/rf".
    """
    group, _, name = series.partition("/")
    history = run.history
    if group == "particles" or time <= 0 or not history["step"].any():
        return ""
    step = history["time"][-1] / history["step"][-1]
    table = "output." + series.replace("/", ".")
    counts_impacts = f"{table}.surface" in run.deck.texts
    kind = "Impacts" if counts_impacts else "Average at each phase" if group == "maps" else "Time average"
    if time > (settled := _settled_time(run)) + step / 2:
        return f"{kind} {interval_text(settled, time)}"

    earliest = 0.0
    if group == "histograms":
        times = run.histograms[name].times
        earliest = times[times < time].max(initial=0)
    if counts_impacts:
        return f"{kind} {interval_text(earliest, time)}"
    key, unit = (f"{table}.periods", "periods") if group == "maps" else (f"{table}.average", "steps")
    if key not in run.deck.texts:
        return ""
    count, length = run.deck.number(key), run.deck.number(f"{table}.period") if group == "maps" else step
    if count is None or length is None:
        return f"{kind} over at most {run.deck.texts[key]} {unit}, up to {time_text(time)}"
    return f"{kind} {interval_text(max(time - count * length, earliest), time)}" if count * length > 1.5 * step else ""
