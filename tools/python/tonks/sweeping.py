"""Runs a sweep. Its runs are processes of their own, so that they run side by side and fail alone."""

from __future__ import annotations

import math
import os
import re
import signal
import subprocess
import tempfile
import warnings
from contextlib import ExitStack
from typing import Any, Iterable, Mapping

from tonks.arguments import DeckLike, FilePath, check_options, deck_text, default_output, overrides_of, value_text
from tonks.errors import DeckError, RunError, TonksWarning
from tonks.native import program
from tonks.progress import progress_bar
from tonks.sweep import Sweep


def _follow(command: list[str], runs: int, progress: bool | None) -> tuple[int, list[str]]:
    """Returns the exit status, and the lines about single runs and about errors."""
    lines, done = [], 0
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8", errors="replace",
                          start_new_session=True) as child, progress_bar(runs, "run", progress) as show:
        assert child.stderr
        try:
            for line in child.stderr:
                if ended := re.fullmatch(r"\S+: (finished|failed).*\n", line):
                    done += 1
                    show(done)
                if not ended or ended[1] == "failed":
                    lines.append(line.rstrip("\n"))
        except KeyboardInterrupt:
            child.send_signal(signal.SIGTERM)  # each run writes a checkpoint
            child.communicate()
            raise
    return child.returncode, lines


def sweep(deck: DeckLike, vary: Mapping[str, Iterable[Any]], output: FilePath | None = None,
          set: Mapping[str, Any] | None = None, device: str = "auto", *, warm: bool = False, jobs: int | None = None,
          threads: int | None = None, overwrite: bool = False, resume: bool = False,
          progress: bool | None = None) -> Sweep:
    """Does what `tonks sweep` does. A run that fails gives a warning, and has the status "failed"."""
    folder = default_output(deck, ".sweep") if output is None else output
    check_options(folder, threads, overwrite, resume)
    for key, values in vary.items():
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise DeckError(f"{key}: give a list of values, not {values!r}.")
    lists = {key: list(values) for key, values in vary.items()}
    options = [f"--vary={key}={value_text(values, key)}" for key, values in lists.items()]
    options += [f"--set={one}" for one in overrides_of(set)]
    for name, value in {"output": os.fspath(folder), "device": device, "jobs": jobs, "threads": threads}.items():
        options += [] if value is None else [f"--{name}={value}"]
    options += [f"--{name}" for name, on in {"warm": warm, "overwrite": overwrite, "resume": resume}.items() if on]
    with ExitStack() as stack:
        if isinstance(deck, Mapping):  # its data files are in the working directory
            file = stack.enter_context(tempfile.NamedTemporaryFile(dir=".", prefix="deck-", suffix=".toml"))
            file.write(deck_text(deck).encode())
            file.flush()
            deck = file.name
        status, lines = _follow([str(program("tonks")), "sweep", *options, "--", os.fspath(deck)],
                                math.prod(map(len, lists.values())), progress)
    errors = "\n".join(lines).partition("tonks: ")[2]
    if status == 2:
        raise DeckError(errors)
    if status not in (0, 1) or any(line.startswith("tonks: ") for line in lines):
        raise RunError("\n".join(lines))
    result = Sweep(os.path.abspath(folder))
    for name in result.names:
        if own := [line for line in lines if line.startswith(f"{name}: ")]:
            warnings.warn("\n".join(own), TonksWarning, stacklevel=2)
    return result
