"""What the parts of a translation share."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Callable

from tonks.picmi.arguments import Arguments, Ledger
from tonks.picmi.axes import Axes
from tonks.picmi.expressions import Expressions

Table = dict[str, Any]


@dataclass
class Member:
    """A species of the simulation."""

    name: str
    mass: float  # kg
    weight: float | None = None  # the mean weight of its macro-particles; None if no distribution gives it any


@dataclass
class Draft:
    """A deck that is being written."""

    stem: str  # the names of particle files begin with it
    ledger: Ledger
    axes: Axes
    time_step: float  # s
    duration: float  # s
    deck: Table = field(default_factory=dict)
    expressions: Expressions = field(default_factory=Expressions)
    members: dict[Any, Member] = field(default_factory=dict)  # by the Species object
    seeds: set[int] = field(default_factory=set)
    emitters: dict[str, Arguments] = field(default_factory=dict)  # by side: a flux that enters there
    files: dict[str, Callable[[Path], None]] = field(default_factory=dict)  # by name: what writes the file
    file_inputs: list[int] = field(default_factory=list)  # hashes of the values from which the files are made
    folder: Path | None = None  # of the output
    device: str = "auto"

    @property
    def self_consistent(self) -> bool:
        return bool(self.deck.get("fields", {}).get("self_consistent", True))

    def table(self, *path: str) -> Table:
        table = self.deck
        for name in path:
            table = table.setdefault(name, {})
        return table

    def new_table(self, arguments: Arguments, group: str, name: str) -> Table:
        """The table [group.name], for the argument 'name'."""
        require_name(arguments, "name", name)
        if name in self.table(group):
            arguments.refuse("name", f"Two objects have the name '{name}'.")
        return self.table(group, name)

    def member(self, arguments: Arguments, name: str, species: Any) -> Member:
        for known, member in self.members.items():
            if known is species:
                return member
        arguments.refuse(name, "It needs a Species that add_species has added to this simulation.")


def require_name(arguments: Arguments, argument: str, name: Any) -> None:
    if not (isinstance(name, str) and re.fullmatch("[A-Za-z][A-Za-z0-9_]*", name)):
        arguments.refuse(argument, f"A name has letters, digits and _, and starts with a letter, unlike {name!r}.")
