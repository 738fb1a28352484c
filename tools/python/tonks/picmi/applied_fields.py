"""Translates the applied fields into the external E and B of the deck."""

from __future__ import annotations

from tonks.picmi import classes
from tonks.picmi.arguments import Arguments
from tonks.picmi.draft import Draft
from tonks.picmi.formula import ZERO

KINDS = (classes.ConstantAppliedField, classes.AnalyticAppliedField)


def translate_applied_fields(draft: Draft, simulation: Arguments) -> None:
    for letter in "EB":
        total = [ZERO] * 3
        for item in simulation.take("applied_fields"):
            field = draft.ledger.open(item, KINDS, simulation, "add_applied_field")
            suffix = "_expression" if isinstance(item, classes.AnalyticAppliedField) else ""
            names = [letter + axis + suffix for axis in "xyz"]
            components = [draft.expressions.take(field, name, "xyzt", 0) for name in names]
            across = names[1] if components[0] == ZERO else names[0]
            draft.axes.require_symmetry(field, across, [*components[:2], ZERO], draft.duration)
            draft.axes.require_symmetry(field, names[2], components[2:], draft.duration)
            bounds = draft.axes.bounds(field)
            total = [so_far + component.where(bounds) for so_far, component in zip(total, components)]
        if total != [ZERO] * 3:
            draft.table("fields")[f"external_{letter}"] = [draft.axes.value(one) for one in draft.axes.vector(total)]
