"""The command line of tonks-plot."""

from __future__ import annotations

import argparse
import os
import re
import sys
from pathlib import Path

from tonks.plot.animation import animate
from tonks.plot.draw import draw
from tonks.plot.history import history_pictures
from tonks.plot.images import image_pictures, spectrum_picture
from tonks.plot.particles import particle_pictures
from tonks.plot.picture import Picture, overlay
from tonks.plot.report import HEAD, Figure, report
from tonks.reader import ReadError, Run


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
    return parser.parse_args(arguments)


def _pictures(run: Run, spectrum: str | None) -> list[Picture]:
    pictures = [spectrum_picture(run, spectrum)] if spectrum else []
    pictures += [*history_pictures(run), *image_pictures(run), *particle_pictures(run)]
    return [picture for picture in pictures if picture.panels]


def _replace(file: Path, content: bytes) -> None:
    partial = file.with_name(file.name + ".part")
    try:
        partial.write_bytes(content)
        partial.replace(file)
    finally:
        partial.unlink(missing_ok=True)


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
    by_run = {label: _pictures(run, options.spectrum) for label, run in runs.items()}
    pictures = overlay(by_run) if len(runs) > 1 else next(iter(by_run.values()))
    figures = []
    for wanted in options.animate:
        for number, (label, run) in enumerate(runs.items()):
            name = re.sub(r"\W", "_", wanted) + (f"_{number + 1}" if len(runs) > 1 else "")
            figures.append(Figure(f"{name}.gif", f"{wanted} of {label}", animate(run, wanted), []))
    figures += [Figure(f"{one.name}.png", one.title, draw(one.panels), one.notes) for one in pictures]
    folder: Path = options.output or (options.folders[0] if len(runs) == 1 else Path("comparison"))
    _write(folder, figures, report(runs, figures))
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
