"""The command line of tonks-plot."""

from __future__ import annotations

import argparse
import math
import multiprocessing
import os
import re
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from tonks.plot.animation import animate
from tonks.plot.comparison import overlay
from tonks.plot.draw import figure_of, saved
from tonks.plot.fields import scalars
from tonks.plot.history import history_pictures
from tonks.plot.images import image_pictures, spectrum_picture
from tonks.plot.particles import particle_pictures
from tonks.plot.picture import Limits, Picture
from tonks.plot.report import HEAD, Figure, report
from tonks.plot.selection import rank_of, without_flat_panels
from tonks.plot.view import View
from tonks.plot.waveforms import as_waveforms
from tonks.reader import ReadError, Run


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
        description="Draws what a run has written, into DIR/plots/ and DIR/report.html. Several runs are overlaid.",
    )
    parser.add_argument("folders", metavar="DIR", nargs="+", type=Path, help="the output folder of a run")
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


def _pictures(run: Run, spectrum: str | None, view: View) -> list[Picture]:
    pictures = [spectrum_picture(run, spectrum)] if spectrum else []
    pictures += [as_waveforms(one) if one.name in ("electrodes", "probes") else one for one in history_pictures(run)]
    pictures += [*image_pictures(run, view), *particle_pictures(run, view)]
    return [picture for picture in pictures if picture.panels]


def _files_of(picture: Picture, extensions: list[str]) -> list[Figure]:
    figure = figure_of(picture.panels, picture.runs, picture.columns)
    return [Figure(f"{picture.name}.{one}", picture.title, saved(figure, one), picture.notes) for one in extensions]


def _replace(file: Path, content: bytes) -> None:
    part = file.with_name(file.name + ".part")
    try:
        part.write_bytes(content)
        part.replace(file)
    finally:
        part.unlink(missing_ok=True)


def _write(folder: Path, figures: list[Figure], page: str) -> None:
    """Replaces an earlier report and the pictures that it lists, and nothing else."""
    plots, listing = folder / "plots", folder / "plots" / "index.txt"
    earlier = {Path(line).name for line in listing.read_text().splitlines()} if listing.exists() else set()
    foreign = [plots / one.file for one in figures if (plots / one.file).exists() and one.file not in earlier]
    if (folder / "report.html").exists() and not (folder / "report.html").read_bytes().startswith(HEAD.encode()):
        foreign.append(folder / "report.html")
    if foreign:
        raise ReadError(f"'{foreign[0]}' is not from tonks-plot. Move it, or choose another --output.")
    plots.mkdir(parents=True, exist_ok=True)
    for name in earlier:
        (plots / name).unlink(missing_ok=True)
    _replace(listing, "".join(f"{one.file}\n" for one in figures).encode())
    for figure in figures:
        _replace(plots / figure.file, figure.content)
    _replace(folder / "report.html", page.encode(errors="replace"))


def _plot(options: argparse.Namespace) -> Path:
    runs = {os.fsencode(folder).decode(errors="replace"): Run(folder) for folder in options.folders}
    view = _view(options, list(runs.values()))
    by_run = {label: _pictures(run, options.spectrum, view) for label, run in runs.items()}
    pictures = sorted(overlay(by_run) if len(runs) > 1 else next(iter(by_run.values())), key=rank_of)
    figures = []
    for wanted in options.animate:
        for number, (label, run) in enumerate(runs.items()):
            name = re.sub(r"\W", "_", wanted) + (f"_{number + 1}" if len(runs) > 1 else "")
            gif = animate(run, wanted, view, label if len(runs) > 1 else "")
            figures.append(Figure(f"{name}.gif", f"{wanted} of {label}", gif, []))

    # A picture without any change is not in the report, but a script can still rely on its file.
    selected = [without_flat_panels(one) for one in pictures]
    drawn = [kept if kept.panels else whole for whole, (kept, _) in zip(pictures, selected)]
    workers = max(min(len(os.sched_getaffinity(0)), len(drawn)), 1)
    with ProcessPoolExecutor(workers, multiprocessing.get_context("fork")) as pool:
        files = list(pool.map(partial(_files_of, extensions=["png", *dict.fromkeys(options.format)]), drawn))
    shown = figures + [own[0] for own, (kept, _) in zip(files, selected) if kept.panels]
    figures += [file for own in files for file in own]
    folder: Path = options.output or (options.folders[0] if len(runs) == 1 else Path("comparison"))
    _write(folder, figures, report(runs, shown, [text for _, texts in selected for text in texts]))
    return folder / "report.html"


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
