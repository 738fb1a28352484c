"""What a failed run has written after its failure."""

from __future__ import annotations

from typing import Any

from tonks.plot.draw import time_text
from tonks.reader import Run, Series


def leave_out_late_results(run: Run) -> list[str]:
    """Ends all results of a failed run at the last row of its history. Returns a warning if any result was later."""
    if run.status != "failed":
        return []
    times = run.history["time"]
    end = times[-1] * (1 + 1e-12) if len(times) else -1.0
    series: list[Series[Any]] = [run.fields, *run.maps.values(), *run.histograms.values(), *run.particles.values()]
    files, rows = sum(one.end_at(end) for one in series), 0
    for table in filter(None, [run.cycles, *run.tracks.values()]):
        valid = table["time"] <= end
        rows += len(valid) - int(valid.sum())
        table.update({name: values[valid] for name, values in table.items()})
    parts = [f"{count} {what}{'s' * (count > 1)}" for count, what in ((files, "file"), (rows, "table row")) if count]
    cause = f"ends at {time_text(end)}" if len(times) else "is empty"
    return [f"The history {cause}. Later results may be wrong, so the report leaves out {' and '.join(parts)}."
            ] if parts else []
