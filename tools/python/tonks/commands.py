"""The commands that pip installs."""

from __future__ import annotations

import os
import signal
import sys

from tonks.native import program


def _become(name: str, installed_in: str = "bin") -> None:
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(program(name, installed_in), sys.argv)


def tonks() -> None:
    _become("tonks")


def verify() -> None:
    _become("tonks-verify")


def benchmark() -> None:
    _become("tonks-benchmark")


def view() -> None:
    _become("tonks-view", "share/tonks/python/bin")


def plot() -> int:
    from tonks.plot.__main__ import main
    return main(sys.argv[1:])
