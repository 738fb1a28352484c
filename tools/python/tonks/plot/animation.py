"""A series as a GIF."""

from __future__ import annotations

import io
from dataclasses import replace
from functools import partial
from typing import Any, Callable

import PIL.Image

from tonks.plot.averaging import window_of
from tonks.plot.draw import figure_of, saved, time_text, title_rows
from tonks.plot.fields import field_panel
from tonks.plot.images import histogram_panel
from tonks.plot.particles import phase_space
from tonks.plot.picture import Panel, with_common_limits
from tonks.plot.view import View
from tonks.reader import ReadError, Run, Series

MOST_FRAMES = 150


def _frames(run: Run, wanted: str, view: View, label: str) -> list[Panel]:
    """`wanted` is a series such as histograms/NAME. After the fields or a map, a colon may name an array.

    `label` names the run in each frame, and may be empty.
    """
    name, _, array = wanted.partition(":")
    known: dict[str, tuple[Series[Any], Callable[[Any], Panel]]] = {}
    for key, series in {"fields": run.fields, **{f"maps/{key}": one for key, one in run.maps.items()}}.items():
        known[key] = series, partial(field_panel, name=array or "potential",
                                     view=view if key == "fields" else replace(view, slices={}))
    for key, series in run.histograms.items():
        known[f"histograms/{key}"] = series, lambda image: histogram_panel(run, image)
    for key, clouds in run.particles.items():
        known[f"particles/{key}"] = clouds, lambda particles: phase_space(particles, run.components[0])
    known = {key: entry for key, entry in known.items() if entry[0]}
    name = name.removesuffix(".pvd")
    if name not in known:
        raise ReadError(f"there is no series '{name}' to animate. The run has: {', '.join(known) or 'none'}.")
    if array and name.startswith(("histograms", "particles")):
        raise ReadError(f"'{name}' has no arrays to choose from. Leave out ':{array}'.")
    files, panel_of = known[name]
    numbers = range(0, len(files), (len(files) - 1) // MOST_FRAMES + 1)
    panels = [panel_of(files[number]) for number in numbers]
    for panel, number in zip(panels, numbers):
        time = time_text(files.times[number])
        parts = [label, panel.title.replace(time, ""), window_of(run, name, files.times[number]) or time]
        panel.title = "\n".join(filter(None, dict.fromkeys(parts)))
    return panels


def frames_of(runs: dict[str, Run], wanted: str, view: View) -> list[list[Panel]]:
    """The frames of each run, by its label. All frames of all runs have one scale."""
    each = [_frames(run, wanted, view, label) for label, run in runs.items()]
    scaled = iter(with_common_limits([frame for frames in each for frame in frames]))
    return [[next(scaled) for _ in frames] for frames in each]


def gif_of(frames: list[Panel]) -> bytes:
    # The height of a picture grows with its title, and a GIF has one size.
    rows = max(len(title_rows(one)) for one in frames)
    pngs = (saved(figure_of([one], title_height=rows)) for one in frames)
    first, *rest = (PIL.Image.open(io.BytesIO(png)).convert("RGB") for png in pngs)
    gif = io.BytesIO()
    first.save(gif, format="GIF", save_all=True, append_images=rest, duration=80, loop=0)
    return gif.getvalue()


def animate(run: Run, wanted: str) -> bytes:
    """The GIF of one series of one run, for a script."""
    return gif_of(frames_of({run.folder.name: run}, wanted, View())[0])
