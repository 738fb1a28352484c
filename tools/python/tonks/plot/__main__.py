"""The command line of tonks-plot."""

from __future__ import annotations

import argparse
import math
import os
import re
import sys
from pathlib import Path

from tonks.plot.animation import frames_of, gif_of
from tonks.plot.comparison import overlay
from tonks.plot.convergence import convergence_picture
from tonks.plot.discharge import Discharge, is_discharge
from tonks.plot.failure import leave_out_late_results
from tonks.plot.fields import scalars
from tonks.plot.files import files_of, write
from tonks.plot.history import history_pictures
from tonks.plot.images import image_pictures, spectrum_picture
from tonks.plot.opening import numbers_of
from tonks.plot.particles import particle_pictures
from tonks.plot.picture import Limits, Picture
from tonks.plot.report import Figure, report
from tonks.plot.selection import in_order, with_densities_first, without_flat_panels
from tonks.plot.sweep_pictures import sweep_pictures
from tonks.plot.sweep_points import Points
from tonks.plot.sweep_report import sweep_report
from tonks.plot.view import View
from tonks.plot.waveforms import as_waveforms
from tonks.reader import ReadError, Run
from tonks.sweep import Sweep


def _number(text: str) -> float:
    try:
        if math.isfinite(value := float(text)):
            return value
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"'{text}' is not a number. Write it without a unit, such as 2e-8.")


def _slice(text: str) -> tuple[str, float]:
    axis, sign, place = text.partition("=")
    if not sign:
        raise argparse.ArgumentTypeError("give an axis and a place in m, such as z=0.036.")
    return axis.strip(), _number(place)


def _range(text: str) -> tuple[str, Limits]:
    found = re.fullmatch(r"(.*)=(.*):(.*)", text)
    if not found or _number(found[2]) >= _number(found[3]):
        raise argparse.ArgumentTypeError("give an array, a lower and a higher value, such as potential=-50:100.")
    return found[1].strip(), (_number(found[2]), _number(found[3]))


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="tonks-plot",
        description="Draws what a run has written, into DIR/plots/ and DIR/report.html. Several runs are overlaid. "
                    "For a sweep, it draws the results against the last varied key.",
    )
    parser.add_argument("folders", metavar="DIR", nargs="+", type=Path, help="the output folder of a run or of a sweep")
    parser.add_argument("--output", metavar="DIR", type=Path,
                        help="where to write (default: the run's folder, or ./comparison for several)")
    parser.add_argument("--animate", metavar="SERIES", action="append", default=[],
                        help="add a GIF of fields, fields:ARRAY, maps/NAME, histograms/NAME or particles/NAME")
    parser.add_argument("--spectrum", metavar="ARRAY", nargs="?", const="E_x",
                        help="add the ω–k spectrum along x of an array of the fields (default: E_x)")
    parser.add_argument("--time", metavar="SECONDS", type=_number,
                        help="show the files that are nearest to this time (default: the last ones)")
    parser.add_argument("--slice", metavar="AXIS=METRES", type=_slice, action="append", default=[],
                        help="cut the fields here: a plane of a 3D run, or a profile of a 2D run")
    parser.add_argument("--range", metavar="ARRAY=LOW:HIGH", type=_range, action="append", default=[],
                        help="the range of an array of the fields or the maps")
    parser.add_argument("--log", metavar="ARRAY", action="append", default=[],
                        help="give an array of the fields or the maps a logarithmic scale")
    parser.add_argument("--format", choices=["pdf", "svg"], action="append", default=[],
                        help="also write each picture in this format")
    return parser.parse_args(arguments)


def _require_arrays(names: list[str], runs: list[Run]) -> None:
    images = (series[-1] for run in runs for series in (run.fields, *run.maps.values()) if series)
    known = dict.fromkeys(array for image in images for array in scalars(image))
    for name in names:
        if name not in known:
            raise ReadError(f"there is no array '{name}'. The fields and the maps have: {', '.join(known) or 'none'}.")


def _view(options: argparse.Namespace, runs: list[Run]) -> View:
    view = View(options.time, dict(options.slice), dict(options.range), tuple(options.log))
    if len(view.slices) < len(options.slice):
        raise ReadError("--slice names an axis twice. Make one report for each place, with --output.")
    if view.slices and not any(run.fields for run in runs):
        raise ReadError("--slice needs field files. Add [output.fields] to the deck.")
    if view.time is not None:
        end = max(run.history["time"].max(initial=0) for run in runs)
        if not 0 <= view.time <= 1.01 * end:
            raise ReadError(f"--time {view.time:g} is outside the run, which lasts from 0 s to {end:.4g} s.")
    if names := [*view.ranges, *view.logarithmic]:
        _require_arrays(names, runs)
    return view


def _pictures(run: Run, discharge: Discharge | None, spectrum: str | None, view: View) -> list[Picture]:
    cycle = (discharge.period, discharge.start) if discharge else None
    pictures = [spectrum_picture(run, spectrum)] if spectrum else []
    pictures += [as_waveforms(one, cycle) if one.name in ("electrodes", "probes") else one
                 for one in history_pictures(run)]
    pictures += [*image_pictures(run, view), *particle_pictures(run, view)]
    if discharge:
        pictures = [convergence_picture(discharge), *map(with_densities_first, pictures)]
    return [picture for picture in pictures if picture.panels]


def _animations(runs: dict[str, Run], series: list[str], view: View) -> list[Figure]:
    figures = []
    for wanted in series:
        each = frames_of(runs if len(runs) > 1 else {"": next(iter(runs.values()))}, wanted, view)
        for number, (label, frames) in enumerate(zip(runs, each)):
            name = re.sub(r"\W", "_", wanted) + (f"_{number + 1}" if len(runs) > 1 else "")
            figures.append(Figure(f"{name}.gif", f"{wanted} of {label}", gif_of(frames), []))
    return figures


def _label(folder: Path) -> str:
    return os.fsencode(folder).decode(errors="replace")


def _plot_runs(options: argparse.Namespace) -> Path:
    runs = {_label(folder): Run(folder) for folder in options.folders}
    cautions = {label: leave_out_late_results(run) for label, run in runs.items()}
    view = _view(options, list(runs.values()))
    discharges = {label: Discharge(run) if is_discharge(run) else None for label, run in runs.items()}
    by_run = {label: _pictures(run, discharges[label], options.spectrum, view) for label, run in runs.items()}
    pictures = in_order(overlay(by_run) if len(runs) > 1 else next(iter(by_run.values())),
                        list(filter(None, discharges.values())))
    figures = _animations(runs, options.animate, view)

    # A picture without any change is not in the report, but a script can still rely on its file.
    selected = [without_flat_panels(one) for one in pictures]
    files = files_of([kept if kept.panels else whole for whole, (kept, _) in zip(pictures, selected)], options.format)
    shown = figures + [own[0] for own, (kept, _) in zip(files, selected) if kept.panels]
    figures += [file for own in files for file in own]
    constants = [text for _, texts in selected for text in texts]
    folder: Path = options.output or (options.folders[0] if len(runs) == 1 else Path("comparison"))
    write(folder, figures, report(runs, shown, constants, numbers_of(discharges), cautions))
    return folder


def _plot_sweep(options: argparse.Namespace, source: Path) -> Path:
    hint = f"To compare its runs, name their folders, such as {source}/*_*/."
    if len(options.folders) > 1:
        raise ReadError(f"'{source}' is a sweep, which has a report of its own. Name it alone. {hint}")
    for name in ("animate", "spectrum", "time", "slice", "range", "log"):
        if getattr(options, name) not in (None, []):
            raise ReadError(f"--{name} is for the files of a run, and '{source}' is a sweep. {hint}")
    points = Points(Sweep(source))
    pictures, constants, lead = sweep_pictures(points)
    files = files_of(pictures, options.format)
    folder: Path = options.output or source
    write(folder, [file for own in files for file in own],
          sweep_report(_label(source), points, [own[0] for own in files], constants, lead))
    return folder


def _plot(options: argparse.Namespace) -> Path:
    sweeps = [one for one in options.folders if (one / "sweep.csv").exists() and not (one / "run.json").exists()]
    return (_plot_sweep(options, sweeps[0]) if sweeps else _plot_runs(options)) / "report.html"


def main(arguments: list[str]) -> int:
    try:
        page = _plot(_parse(arguments))
    except (ReadError, OSError) as fault:
        print(f"tonks-plot: {fault}", file=sys.stderr)
        return 2 if isinstance(fault, ReadError) else 1
    print(f"Open in a browser:\n  {page}", file=sys.stderr)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
