"""Finds the compiled parts of Tonks."""

from __future__ import annotations

import os
import sys
from importlib import import_module
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from typing import Any

import tonks

PACKAGE = Path(__file__).resolve().parent


def _find(name: str, installed_in: str) -> Path | None:
    """Looks in the installation or the wheel that holds this package, and then in the build of a clone."""
    prefix = PACKAGE.parents[3] if PACKAGE.match("share/tonks/python/tonks") else PACKAGE / "prefix"
    folders = [prefix / installed_in, Path(os.environ.get("TONKS_BUILD", PACKAGE / "../../../build"))]
    return next((folder.resolve() / name for folder in folders if (folder / name).is_file()), None)


def program(name: str, installed_in: str = "bin") -> Path:
    if found := _find(name, installed_in):
        return found
    raise FileNotFoundError(f"the program {name} is not built. In the clone, run `pip install .` or tools/build.")


def engine() -> Any:
    """The module tonks._engine."""
    if "tonks._engine" not in sys.modules:
        found = _find("_engine" + EXTENSION_SUFFIXES[0], "lib/tonks")
        if found is None:
            raise ImportError(f"the engine of Tonks is not built for this Python, {sys.executable}. In the clone, run "
                              "`pip install .`, or run tools/build with TONKS_PYTHON set to this Python.")
        tonks.__path__.append(str(found.parent))
    return import_module("tonks._engine")
