"""Turns Python's values into the texts of a deck and of its overrides."""

from __future__ import annotations

import json
import os
import re
from typing import Any, Iterator, Mapping, Union

import numpy as np

from tonks.errors import DeckError

FilePath = Union[str, "os.PathLike[str]"]
DeckLike = Union[FilePath, Mapping[str, Any]]


def _key(name: object) -> str:
    return name if isinstance(name, str) and re.fullmatch(r"[\w-]+", name, re.ASCII) else value_text(str(name), "")


def value_text(value: Any, key: str) -> str:
    """A value of TOML on one line. Libraries for TOML write only whole files."""
    if isinstance(value, (np.ndarray, np.generic)):
        value = value.tolist()
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if isinstance(value, (str, bool)):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, (int, float)):
        return repr(value if abs(value) < 2**63 else float(value))
    if isinstance(value, Mapping):
        return "{%s}" % ", ".join(f"{_key(name)} = {value_text(one, f'{key}.{name}')}" for name, one in value.items())
    if isinstance(value, (list, tuple, range)):
        return "[%s]" % ", ".join(value_text(one, key) for one in value)
    raise DeckError(f"{key}: {value!r} is no value of a deck. Give a number, a text, a list or a dict.")


def _lines(table: Mapping[str, Any], path: str) -> Iterator[str]:
    for name, value in table.items():
        key = path + _key(name)
        if isinstance(value, Mapping) and value:
            yield from _lines(value, key + ".")
        else:
            yield f"{key} = {value_text(value, key)}\n"


def deck_text(deck: Mapping[str, Any]) -> str:
    return "".join(_lines(deck, ""))


def deck_source(deck: DeckLike) -> tuple[bytes, str | None]:
    """The name of the file, and the text that replaces it. A dict counts as a file in the working directory."""
    return (b"<dict>", deck_text(deck)) if isinstance(deck, Mapping) else (os.fsencode(deck), None)


def overrides_of(values: Mapping[str, Any] | None) -> list[str]:
    return [f"{key}={value_text(value, key)}" for key, value in (values or {}).items()]


def check_options(output: FilePath | None, threads: int | None, overwrite: bool, resume: bool) -> None:
    if overwrite and resume:
        raise DeckError("resume keeps the results that overwrite removes. Give one of them.")
    if output is not None and not os.fspath(output):
        raise DeckError("output is empty. Name a folder.")
    if resume and output is None:
        raise DeckError("resume needs the folder of the run. Give output.")
    if threads is not None and not 1 <= threads <= 4096:
        raise DeckError(f"threads is {threads}. Use 1 to 4096.")


def default_output(deck: DeckLike, suffix: str) -> str:
    return ("deck" if isinstance(deck, Mapping) else os.path.splitext(os.path.basename(deck))[0]) + suffix
