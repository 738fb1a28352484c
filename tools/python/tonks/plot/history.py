"""The pictures of history.csv."""

from __future__ import annotations

import re
from typing import Iterator

import numpy as np

from tonks.columns import COLLISION_KINDS, among, fluid_names, stems, surface_pattern
from tonks.plot.picture import Graph, Line, Panel, Picture
from tonks.reader import Run
from tonks.units import BEAM_MOMENTS, Quantity, extensive
from tonks.waves import fit_wave

TIME = Quantity("time", "s")


def _graph(run: Run, quantity: Quantity, pattern: str, logarithmic: bool = False) -> list[Panel]:
    """The columns that match and are not all 0, labelled by the pattern's groups."""
    lines = []
    for name, values in run.history.items():
        if (found := re.fullmatch(pattern, name)) and np.any(values):
            lines.append(Line(" ".join(filter(None, found.groups())), run.history["time"], values))
    return [Graph(TIME, quantity, lines, logarithmic)] if lines else []


def _modes(run: Run) -> Picture:
    time = run.history["time"]
    picture = Picture("modes", "Modes of the potential", [])
    for name, amplitude in run.modes.items():
        lines = [Line(name, time, np.abs(amplitude))]
        if wave := fit_wave(time, amplitude):
            ends = np.array([wave.start, wave.end])
            lines.append(Line("fit", ends, wave.envelope(ends), "--", is_fit=True))
            picture.notes.append(
                f"{name}: frequency {wave.frequency:.4g} rad/s and growth rate {wave.rate:.4g} 1/s, "
                f"fitted from {wave.start:.3g} to {wave.end:.3g} s."
            )
        else:
            picture.notes.append(f"{name}: no single wave fits.")
        picture.panels.append(Graph(TIME, Quantity(f"amplitude of {name}", "V"), lines, logarithmic=True))
    return picture


def history_pictures(run: Run) -> Iterator[Picture]:
    if len(run.history["time"]) == 0:
        return

    def each(name: str, unit: str, pattern: str, logarithmic: bool = False) -> list[Panel]:
        return _graph(run, Quantity(name, extensive(unit, run)), pattern, logarithmic)

    rows = run.history["step"][:2]
    aliasing = [f"The history has a row every {np.ptp(rows):.0f} steps, or {np.ptp(run.history['time'][:2]):.3g} s. "
                "A signal with a period of less than two rows appears slower than it is."] if np.ptp(rows) > 1 else []
    species, with_fluids = among(run.species), among(run.species + fluid_names(run))
    probes, conductors = (among(stems(run.history, suffix)) for suffix in ("_E_z", "_current"))
    yield Picture(
        "energies", "Energies",
        each("energy", "J", "(field|kinetic|total)_energy")
        + each("field energy", "J", "field_energy", logarithmic=True)
        + each("kinetic energy", "J", f"{species}_kinetic_energy"),
    )
    yield _modes(run)
    yield Picture(
        "counts", "Particles",
        _graph(run, Quantity("macro-particles"), f"{species}_count")
        + (each("real particles", "", f"{species}_number", logarithmic=True) if stems(run.history, "_merged") else [])
        + each("absorbed so far", "", f"{with_fluids}_absorbed_{surface_pattern(run.history)}")
        + each("collisions so far", "", f"(.*)_({COLLISION_KINDS})", logarithmic=True),
    )
    yield Picture("beams", "Beams", [panel for stem, words, unit in BEAM_MOMENTS
                                     for panel in _graph(run, Quantity(words, unit), f"{species}_{stem}_?([xyz]?)")])
    yield Picture(
        "chemistry", "Processes, reactions and gases",
        each("atoms", "", f"(?!{with_fluids}_number$)(.*)_number")
        + each("events so far", "", "(.*)_events", logarithmic=True)
        + each("energy lost so far", "J", "(.*)_energy_loss"),
    )
    yield Picture(
        "electrodes", "Electrodes",
        _graph(run, Quantity("potential", "V"), f"{conductors}_potential")
        + each("current", "A", f"{conductors}_current"),
        aliasing,
    )
    yield Picture(
        "probes", "Probes",
        _graph(run, Quantity("potential", "V"), f"{probes}_potential")
        + _graph(run, Quantity("field", "V/m"), f"{probes}_(E_[xyzr])"),
        aliasing,
    )
