"""The simulation of a script, which writes a deck or runs it."""

from __future__ import annotations

import os
import re
import tempfile
import weakref
from contextlib import ExitStack
from numbers import Integral
from operator import attrgetter
from pathlib import Path

import picmistandard as standard

import tonks
from tonks.picmi.arguments import PicmiError, Recorded
from tonks.picmi.draft import Draft
from tonks.picmi.translation import translate, write

OPEN_END = 1_000_000  # the most steps of a simulation without max_steps and max_time


class Simulation(Recorded, standard.PICMI_Simulation):  # type: ignore[misc]
    """An electrostatic simulation. docs/picmi.md says which arguments it honours."""

    _run: _Run | None = None

    def write_input_file(self, file_name: str | os.PathLike[str] = "inputs.toml") -> None:
        """Writes a deck. A list or a bunch of particles goes into a CSV file next to the deck."""
        file = Path(file_name)
        write(translate(self, re.sub(r"\W", "_", file.stem, flags=re.ASCII), None), file)

    def step(self, nsteps: int | None = None) -> None:
        """Takes more steps. By default, it runs to max_steps or max_time, or takes one step if there is no limit."""
        if nsteps is not None and not (isinstance(nsteps, Integral) and nsteps >= 0):
            raise PicmiError(f"Simulation.step: 'nsteps' must be a whole number of 0 or more, but it is {nsteps!r}.")
        draft = translate(self, "particles", OPEN_END)
        is_open_ended = self.max_steps is None and self.max_time is None
        if is_open_ended:  # The default interval would suit the whole million of steps.
            draft.table("output", "history")["every"] = 1
        if self._run is not None and not self._run.is_for(draft):
            raise PicmiError("Simulation.step: the script has changed the simulation after its first step. Tonks "
                             "cannot honour such a change.")
        left = draft.deck["time"]["steps"] - (0 if self._run is None else self._run.simulation.steps)
        if nsteps is None:
            nsteps = 1 if is_open_ended else left
        if nsteps > left:
            raise PicmiError(f"Simulation.step: Tonks cannot honour 'nsteps'. It is {nsteps}, but only {left} steps "
                             "are left. Give a larger max_steps or max_time.")
        if self._run is None:
            self._run = _Run(draft)
        self._run.step(int(nsteps))
        if nsteps == left:
            self.finalize()

    def finalize(self) -> None:
        """Ends the run and completes its files. The last step and the end of the script do this too."""
        if self._run is not None:
            self._run.close()


class _Run:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        with ExitStack() as stack:
            deck = Path(stack.enter_context(tempfile.TemporaryDirectory()), "picmi.toml")
            write(draft, deck)
            self.simulation = stack.enter_context(
                tonks.Simulation(deck, output=draft.folder, device=draft.device, overwrite=draft.folder is not None))
            stack.callback(_end_here, self.simulation, deck, draft.device)
            self.close = weakref.finalize(self, stack.pop_all().close)

    def is_for(self, draft: Draft) -> bool:
        parts = attrgetter("deck", "file_inputs", "folder", "device")
        return bool(parts(draft) == parts(self.draft))

    def step(self, count: int) -> None:
        if count == 0:
            return
        if not self.close.alive:
            raise PicmiError("Simulation.step: finalize has ended this simulation.")
        self.simulation.step(count)


def _end_here(simulation: tonks.Simulation, deck: Path, device: str) -> None:
    """A run that stops early leaves the files of its present step to its continuation. So continue it by 0 steps."""
    folder = simulation.output
    is_running = folder is not None and tonks.Run(folder).status == "running"
    steps = simulation.steps if is_running else 0
    simulation.close()
    if is_running and tonks.Run(str(folder)).status == "stopped":
        tonks.run(deck, folder, {"time.steps": steps}, device, resume=True, progress=False)
