"""The progress bar of a notebook or a terminal."""

from __future__ import annotations

import sys
from contextlib import contextmanager
from typing import Callable, Iterator


@contextmanager
def progress_bar(total: int, unit: str, wanted: bool | None, delay: float = 0) -> Iterator[Callable[[int], object]]:
    """Gives a function that takes the units done so far. The bar appears after `delay` seconds."""
    if wanted is None:
        wanted = "ipykernel" in sys.modules or sys.stderr.isatty()
    if not wanted:
        yield lambda done: None
        return
    from tqdm import tqdm
    with tqdm(total=total, unit=unit, delay=delay) as bar:
        yield lambda done: bar.update(done - bar.n)
