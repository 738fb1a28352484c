"""The panels of a field file or of a map."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from tonks.plot.draw import prefixed
from tonks.plot.picture import Graph, Limits, Line, Map, Panel, with_common_limits
from tonks.plot.view import View
from tonks.reader import Array, Image, ReadError
from tonks.units import ARRAY_UNITS, AXIS_UNITS, Quantity, kind_of


@dataclass
class Scalar:
    """An array, or one component of it."""

    quantity: Quantity
    owner: str  # a species, a gas or a process; may be empty
    component: str
    values: Array

    @property
    def title(self) -> str:
        words = [self.quantity.name.capitalize(), self.owner and f"of {self.owner}",
                 self.component and f"along {self.component}"]
        return " ".join(filter(None, words))


def axis_quantity(axis: str) -> Quantity:
    return Quantity(axis, AXIS_UNITS.get(axis, "m"))


def scalars(image: Image) -> dict[str, Scalar]:
    """By names such as ions_density and E_x."""
    found = {}
    for name, values in image.arrays.items():
        kind = kind_of(name)
        quantity = Quantity("electric field" if kind == "E" else kind.replace("_", " "), ARRAY_UNITS.get(kind, ""))
        owner = name.removesuffix(kind).rstrip("_")
        if values.ndim == len(image.coordinates):
            found[name] = Scalar(quantity, owner, "", values)
        else:
            for number, axis in enumerate(image.components):
                found[f"{name}_{axis}"] = Scalar(quantity, owner, axis, values[..., number])
    return found


def scalar(image: Image, name: str) -> Scalar:
    known = scalars(image)
    if name not in known:
        raise ReadError(f"there is no array '{name}'. Choose {', '.join(known)}.")
    return known[name]


def _section(image: Image, axis: str, view: View) -> tuple[Image, str]:
    """The nodes that are nearest to the slice, or to the middle of the axis, and their place in words."""
    places = image.coordinates[axis]
    wanted = view.slices.get(axis, places[len(places) // 2])
    if abs(wanted - places.mean()) > 0.5001 * np.ptp(places):
        raise ReadError(f"the slice {axis}={wanted:g} is outside the grid, which reaches from {places[0]:g} m to "
                        f"{places[-1]:g} m.")
    node = int(np.argmin(np.abs(places - wanted)))
    index = list(image.coordinates).index(axis)
    section = replace(image, coordinates={name: one for name, one in image.coordinates.items() if name != axis},
                      arrays={name: values.take(node, index) for name, values in image.arrays.items()})
    unit, worth = prefixed("m", np.abs(places).max())
    return section, f"{axis} = {round(places[node] / worth, 9) + 0:.4g} {unit}"


def sections(image: Image, view: View) -> list[tuple[Image, str]]:
    """Three planes of a 3D image, with the chosen slices first. A 2D image is cut only where the user asks."""
    axes = list(image.coordinates)
    for axis in view.slices:
        if len(axes) == 1:
            raise ReadError("a 1D run has no slices. Leave out --slice.")
        if axis not in axes:
            raise ReadError(f"there is no slice at a fixed {axis}, because the grid has the axes: {', '.join(axes)}.")
    cuts = dict.fromkeys([*view.slices, *(reversed(axes) if len(axes) == 3 else [])])
    return [_section(image, axis, view) for axis in cuts] or [(image, "")]


def _intervals(places: Array, inside: Array) -> list[Limits]:
    edges = np.concatenate([places[:1], (places[1:] + places[:-1]) / 2, places[-1:]])
    ends = edges[np.flatnonzero(np.diff(inside, prepend=False, append=False))]
    return list(zip(ends[::2], ends[1::2]))


def _panel(image: Image, place: str, name: str) -> Panel:
    own = scalar(image, name)
    axes, places = [axis_quantity(axis) for axis in image.coordinates], list(image.coordinates.values())
    objects = image.arrays.get("object")
    if len(axes) == 1:
        line = Line(f"{own.owner} {own.component and 'along'} {own.component}".strip(), places[0], own.values)
        return Graph(axes[0], own.quantity, [line], title=place,
                     objects=[] if objects is None else _intervals(places[0], objects > 0))
    title = f"{own.title}, {place}" if place else own.title
    return Map(axes[0], axes[1], own.quantity, places[0], places[1], own.values, title=title, objects=objects,
               key=name)


def field_panel(image: Image, name: str, view: View = View()) -> Panel:
    """One of the `scalars`, on the first of the `sections`."""
    return view.scaled(_panel(*sections(image, view)[0], name), name)


def field_panels(image: Image, view: View) -> list[Panel]:
    """All that is not 0. Profiles of one kind share a graph."""
    parts = sections(image, view)
    maps: list[Panel] = []
    graphs: dict[object, Panel] = {}
    for name, own in scalars(image).items():
        if name == "object" or not np.any(own.values):
            continue
        panels = [_panel(section, place, name) for section, place in parts]
        if len(parts) == 3:
            panels = with_common_limits(panels)
        for panel in panels:
            if isinstance(panel, Map):
                maps.append(view.scaled(panel, name))
                continue
            key = panel.x, own.quantity
            if isinstance(earlier := graphs.get(key), Graph):
                panel = replace(earlier, lines=earlier.lines + panel.lines)
            graphs[key] = view.scaled(panel, name)
    return [*maps, *graphs.values()]
