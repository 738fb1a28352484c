"""Keeps account of a script's arguments. An argument that no part of the translation reads is refused."""

from __future__ import annotations

import inspect
import math
from fnmatch import fnmatchcase
from numbers import Real
from typing import Any, NoReturn

import numpy as np

# These arguments tune the speed, the iterative solver or the log of another code. docs/picmi.md lists them.
WITHOUT_MEANING = {
    "Simulation": (
        "verbose", "load_balancing", "warpx_load_balance_*", "warpx_costs_heuristic_*", "warpx_sort_*",
        "warpx_numprocs", "warpx_do_dynamic_scheduling", "warpx_serialize_initial_conditions",
        "warpx_amrex_*"),
    "*Grid": ("guard_cells", "warpx_max_grid_size*", "warpx_blocking_factor*"),
    "ElectrostaticSolver": (
        "method", "required_precision", "maximum_iterations", "warpx_absolute_tolerance",
        "warpx_self_fields_verbosity"),
    "MCCCollisions": ("max_background_density",),
    "*Diagnostic": ("parallelio", "warpx_verbose"),
}


class PicmiError(ValueError):
    """A script asks for something that Tonks cannot do. The message names the class and the argument."""


class Recorded:
    """The first base of each PICMI class. It keeps the keywords that the standard's class does not know."""

    def __init__(self, *args: Any, **keywords: Any) -> None:
        signature = inspect.signature(super().__init__)
        call = signature.bind(*args, **keywords)
        call.apply_defaults()
        self._defaults = {name: parameter.default for name, parameter in signature.parameters.items()}
        # The standard's default lists are shared between all objects, and some of its methods append to them.
        for name, value in call.arguments.items():
            if isinstance(value, list) and value is self._defaults[name]:
                call.arguments[name] = list(value)
        super().__init__(*call.args, **call.kwargs)

    def handle_init(self, keywords: dict[str, Any]) -> None:
        """Replaces the standard's method, which drops the keywords of other codes without a message."""
        for name, value in keywords.items():
            unset_option = value is None and name.startswith(("warpx_", "tonks_"))
            if name.startswith("_") or hasattr(self, name) or (value is None and not unset_option):
                raise PicmiError(f"{type(self).__name__}: Tonks does not know the argument '{name}'.")
            setattr(self, name, value)


class Arguments:
    """The arguments of one object, and which of them have been read."""

    def __init__(self, owner: str, values: dict[str, Any], defaults: dict[str, Any]) -> None:
        self.owner = owner
        self._values = values
        self._defaults = defaults
        self._read: set[str] = set()

    def take(self, name: str, default: Any = None) -> Any:
        self._read.add(name)
        value = self._values.get(name)
        return default if value is None else value

    def refuse(self, name: str, reason: str) -> NoReturn:
        raise PicmiError(f"{self.owner}: Tonks cannot honour '{name}'. {reason}")

    def only(self, name: str, value: Any, reason: str) -> None:
        """Accepts an argument only if it has this value, which is what Tonks does anyway."""
        if not _equal(self.take(name, value), value):
            self.refuse(name, reason)

    def choice(self, name: str, choices: dict[Any, Any], default: Any = None) -> Any:
        value = self.take(name, default)
        if not any(_equal(value, choice) for choice in choices):
            known = ", ".join(repr(choice) for choice in choices if choice is not None)
            self.refuse(name, f"It is {value!r}, and the possible values are {known}.")
        return choices[value]

    def flag(self, name: str) -> bool:
        return bool(self.choice(name, {False: False, True: True}, False))

    def text(self, name: str, default: str | None = None) -> str:
        value = self.take(name, default)
        if not isinstance(value, str):
            self.refuse(name, f"It must be a string, but it is {value!r}.")
        return value

    def number(self, name: str, default: float | None = None) -> float:
        return self.as_number(name, self.take(name, default))

    def as_number(self, name: str, value: Any) -> float:
        if not isinstance(value, Real) or not math.isfinite(value):
            self.refuse(name, f"It needs a finite number, but it has {value!r}.")
        return float(value)

    def integer(self, name: str, least: int, default: int | None = None) -> int:
        return self.as_integer(name, self.take(name, default), least)

    def as_integer(self, name: str, value: Any, least: int) -> int:
        if not isinstance(value, Real) or not float(value).is_integer() or float(value) < least:
            self.refuse(name, f"It needs a whole number of {least} or more, but it has {value!r}.")
        return math.floor(value)

    def entries(self, name: str, count: int) -> list[Any]:
        value = self.take(name, [None] * count)
        if not isinstance(value, (list, tuple, np.ndarray)) or len(value) != count:
            self.refuse(name, f"It must be a list of length {count}, but it is {value!r}.")
        return list(value)

    def numbers(self, name: str, count: int = 3) -> list[float]:
        return [self.as_number(name, value) for value in self.entries(name, count)]

    def unread(self) -> list[str]:
        harmless = [pattern for owner, patterns in WITHOUT_MEANING.items() if fnmatchcase(self.owner, owner)
                    for pattern in patterns]
        return [name for name, value in self._values.items()
                if name not in self._read and value is not None and not _equal(value, self._defaults.get(name))
                and not any(fnmatchcase(name, pattern) for pattern in harmless)]


class Ledger:
    """The arguments of all objects that a translation has met."""

    def __init__(self) -> None:
        self._accounts: dict[int, Arguments] = {}

    def open(self, item: Any, kinds: Any, holder: Arguments | None = None, name: str = "") -> Arguments:
        """The arguments of `item`, which is the argument `name` of `holder`, and must be an instance of `kinds`."""
        if holder is not None and not isinstance(item, kinds):
            wanted = " or ".join(kind.__name__ for kind in (kinds if isinstance(kinds, tuple) else [kinds]))
            holder.refuse(name, f"It needs {wanted} of tonks.picmi, but it has {type(item).__name__}.")
        if id(item) not in self._accounts:
            values = {key: value for key, value in vars(item).items() if not key.startswith("_")}
            values.update(values.pop("user_defined_kw", {}))
            owner = next(kind for kind in type(item).__mro__ if kind.__module__.startswith("tonks.picmi."))
            self._accounts[id(item)] = Arguments(owner.__name__, values, getattr(item, "_defaults", {}))
        return self._accounts[id(item)]

    def open_dictionary(self, owner: str, values: dict[str, Any]) -> Arguments:
        account = Arguments(owner, values, {})
        self._accounts[id(account)] = account
        return account

    def refuse_unread(self) -> None:
        lines = [f"{account.owner}: Tonks cannot honour '{name}'. Remove this argument."
                 for account in self._accounts.values() for name in account.unread()]
        if lines:
            raise PicmiError("\n".join(lines))


def _equal(first: Any, second: Any) -> bool:
    lists = (list, tuple, np.ndarray)
    if isinstance(first, lists) and isinstance(second, lists):
        return len(first) == len(second) and all(map(_equal, first, second))
    return not isinstance(first, lists) and not isinstance(second, lists) and bool(first == second)
