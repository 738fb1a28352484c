"""Draws the files of a report, and puts them into its folder."""

from __future__ import annotations

import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from tonks.plot.draw import figure_of, saved
from tonks.plot.picture import Picture
from tonks.plot.report import HEAD, Figure
from tonks.reader import ReadError


def _files_of(picture: Picture, extensions: list[str]) -> list[Figure]:
    figure = figure_of(picture.panels, picture.runs, picture.columns, picture.heading)
    return [Figure(f"{picture.name}.{one}", picture.title, saved(figure, one), picture.notes) for one in extensions]


def files_of(pictures: list[Picture], formats: list[str]) -> list[list[Figure]]:
    """For each picture, its PNG and then the other formats."""
    workers = max(min(len(os.sched_getaffinity(0)), len(pictures)), 1)
    with ProcessPoolExecutor(workers, multiprocessing.get_context("fork")) as pool:
        return list(pool.map(partial(_files_of, extensions=["png", *dict.fromkeys(formats)]), pictures))


def _replace(file: Path, content: bytes) -> None:
    part = file.with_name(file.name + ".part")
    try:
        part.write_bytes(content)
        part.replace(file)
    finally:
        part.unlink(missing_ok=True)


def write(folder: Path, figures: list[Figure], page: str) -> None:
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
