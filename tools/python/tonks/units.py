"""The units of keys, arrays and axes, and numbers as text."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass

from tonks.deck import Deck
from tonks.means import Estimate
from tonks.reader import Run

SI_UNITS = {"Torr": "Pa", "bar": "Pa", "atm": "Pa", "G": "T", "deg": "rad", "amu": "kg", "Ohm": "Ω",
            **{unit: unit for unit in "V A W m s Hz F H T Pa C kg rad V/m m/s".split()}, "m^-3": "m⁻³"}
# Of a number that is written without a unit, by the last part of its key.
KEY_UNITS = {"potential": "V", "pressure": "Pa", "density": "m⁻³", "temperature": "eV", "capacitance": "F",
             "inductance": "H", "resistance": "Ω", "step": "s", "end": "s", "period": "s", "mass": "kg"}
ENERGY_UNIT = r"[mkMG]?eV|K|J"
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
# By the end of an array's name, the longer ends first.
ARRAY_UNITS = {
    "current_density": "A/m²", "power_density": "W/m³", "charge_density": "C/m³", "density": "m⁻³",
    "ionization_rate": "m⁻³ s⁻¹", "rate": "m⁻³ s⁻¹",
    "directional_temperature": "eV", "temperature": "eV", "velocity": "m/s",
    "potential": "V", "E": "V/m", "object": "",
}
AXIS_UNITS = {"energy": "eV", "angle": "°", "phase": "periods", **dict.fromkeys("vx vy vz vr vtheta".split(), "m/s")}
# The name of a moment without its axis, its words and its unit.
BEAM_MOMENTS = [("size", "RMS size", "m"), ("emittance", "RMS emittance", "m·rad"), ("center", "center", "m"),
                ("mean_energy", "mean energy", "eV"), ("energy_spread", "energy spread", "eV")]


@dataclass(frozen=True)
class Quantity:
    name: str
    unit: str = ""


def extensive(unit: str, run: Run) -> str:
    """A unit for each m of the directions that the grid leaves out."""
    covered = run.dimensions + ["cartesian", "cylindrical", "spherical"].index(run.geometry)
    return [f"{unit or 1}/m²", f"{unit or 1}/m", unit][covered - 1]


def kind_of(array: str) -> str:
    """The key of ARRAY_UNITS for an array of a field file. An unknown array is its own kind."""
    return next((kind for kind in ARRAY_UNITS if array.endswith(kind)), array)


def unit_of(deck: Deck, key: str) -> str:
    """The unit of the key's value in sweep.csv and cycles.csv. It is SI, but an energy is in eV. May be empty."""
    found = re.fullmatch(r".*[\d.)] *([A-Za-zµ][\w/^-]*)", deck.texts.get(key, ""))
    if found is None or re.fullmatch(r"[eE]-?\d+", found[1]):
        return "" if key.startswith("constants.") else KEY_UNITS.get(key.rpartition(".")[2], "")
    if re.fullmatch(ENERGY_UNIT, found[1]):
        return "K" if found[1] == "K" else "eV"
    return SI_UNITS.get(found[1], SI_UNITS.get(re.sub("^[pnuµmchkMG]", "", found[1]), ""))


def estimate_text(estimate: Estimate, unit: str = "") -> str:
    """The error has two digits, and the value ends at the same place. Without an error, the value has four digits."""
    value, error = estimate
    if not math.isfinite(value):
        return "not defined"
    has_error = 1e-9 * abs(value) < error < math.inf
    size = max(abs(value), error) if has_error else abs(value)
    exponent = math.floor(math.log10(size)) if size > 0 and not 1e-3 <= size < 1e5 else 0
    scale = 10.0**exponent
    if has_error:
        places = max(1 - math.floor(math.log10(error / scale)), 0)
        text = f"{round(value / scale, places) + 0:.{places}f} ± {error / scale:.{places}f}"
    else:
        text = f"{float(f'{value / scale:.4g}') + 0:g}"
    if exponent:
        text = (f"({text})" if has_error else text) + " × 10" + str(exponent).translate(SUPERSCRIPTS)
    return f"{text} {unit}".strip()
