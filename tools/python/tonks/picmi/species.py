"""Translates the species: their charges and masses, and which distributions fill them."""

from __future__ import annotations

import math
import re
from typing import Any, Iterator

import periodictable

from tonks.picmi import classes, constants
from tonks.picmi.arguments import Arguments
from tonks.picmi.distributions import Layout, read_layout, translate_density
from tonks.picmi.draft import Draft, Member
from tonks.picmi.flux import translate_flux
from tonks.picmi.particle_lists import translate_bunch, translate_list

# The charge in units of q_e, and the mass in kg.
PARTICLES = {
    "electron": (-1, constants.m_e), "positron": (1, constants.m_e), "proton": (1, constants.m_p),
    "antiproton": (-1, constants.m_p), "alpha": (2, 6.6446573357e-27),
}
SHAPES = {"linear": 1, "quadratic": 2, "cubic": 3, 1: 1, 2: 2, 3: 3}
DISTRIBUTIONS = {
    classes.UniformDistribution: translate_density, classes.AnalyticDistribution: translate_density,
    classes.GaussianBunchDistribution: translate_bunch, classes.ParticleListDistribution: translate_list,
    classes.AnalyticFluxDistribution: translate_flux,
}


def translate_species(draft: Draft, simulation: Arguments) -> None:
    for name in "injection_plane_positions", "injection_plane_normal_vectors":
        if any(value is not None for value in simulation.take(name)):
            simulation.refuse("add_species_through_plane", "Use a flux distribution on a side of the box.")
    if any(value is not None and not value for value in simulation.take("initialize_self_fields")):
        simulation.refuse("initialize_self_field", "An electrostatic run always has the field of its particles.")

    common_shape = simulation.choice("particle_shape", {None: 1, **SHAPES})
    shapes, test_particles = set(), set()
    for item, layouts in zip(simulation.take("species"), simulation.take("layouts")):
        for species, group_shape in _single_species(draft, simulation, item):
            arguments = draft.ledger.open(species, classes.Species)
            shapes.add(arguments.choice("particle_shape", SHAPES, group_shape or common_shape))
            if len(shapes) > 1:
                arguments.refuse("particle_shape", "All species must have the same shape.")
            test_particles.add(arguments.flag("warpx_do_not_deposit"))
            if len(test_particles) > 1:
                arguments.refuse("warpx_do_not_deposit", "It must be the same for all species.")
            if True in test_particles:
                draft.table("fields")["self_consistent"] = False
            if species in draft.members:
                simulation.refuse("add_species", f"The species '{draft.members[species].name}' is added twice.")
            draft.members[species] = member = _describe(draft, arguments)
            _fill(draft, simulation, arguments, member, layouts)
    draft.table("numerics")["shape"] = max(shapes, default=common_shape)


def _single_species(draft: Draft, simulation: Arguments, item: Any) -> Iterator[tuple[Any, int | None]]:
    """Each species, with the shape that its MultiSpecies gives it."""
    group = draft.ledger.open(item, (classes.Species, classes.MultiSpecies), simulation, "add_species")
    if isinstance(item, classes.Species):
        yield item, None
        return
    for name in ("particle_types", "names", "charges", "masses", "charge_states", "proportions",
                 "initial_distribution", "nspecies", "species_instances_dict"):
        group.take(name)  # The standard has given these values to the single species.
    for species in group.take("species_instances_list"):
        yield species, group.choice("particle_shape", {None: None, **SHAPES})


def _describe(draft: Draft, species: Arguments) -> Member:
    species.only("method", "Boris", "Tonks has only the Boris push.")
    species.only("interactions", [], "Tonks has no field ionization.")
    kind = species.take("particle_type")
    charge, mass = _charge_and_mass(species, kind)
    if species.take("charge") is not None:
        species.only("charge_state", None, "Give it or 'charge', but not both.")
        charge = float(draft.expressions.take(species, "charge", "").evaluate())
    if species.take("mass") is not None:
        mass = float(draft.expressions.take(species, "mass", "").evaluate())
    if charge is None:
        species.refuse("charge", "It is missing. Give it, or charge_state, or the particle_type of a particle.")
    if mass is None or not mass > 0:
        species.refuse("mass", "Give a positive mass, or a particle_type.")

    name = species.text("name", kind if kind in PARTICLES else f"species{len(draft.members)}")
    table = draft.new_table(species, "species", name)
    table.update(charge=charge, mass=mass)
    if species.flag("warpx_do_not_push"):
        table["mobile"] = False
    return Member(name, mass)


def _charge_and_mass(species: Arguments, kind: Any) -> tuple[float | None, float | None]:
    """In C and kg, from particle_type and charge_state."""
    if kind is not None and species.text("particle_type") in PARTICLES:
        species.only("charge_state", None, "Only an atom has a charge state.")
        return PARTICLES[kind][0] * constants.q_e, PARTICLES[kind][1]
    state = None if species.take("charge_state") is None else species.number("charge_state")
    charge = None if state is None else state * constants.q_e
    if kind is None:
        return charge, None
    parts = re.fullmatch(r"(?:#(\d+))?([A-Z][a-z]?)", kind)
    try:
        atom = periodictable.elements.symbol(parts[2] if parts else kind)
        if parts and parts[1]:
            atom = atom[int(parts[1])]
    except (ValueError, KeyError, TypeError):
        species.refuse("particle_type", f"It is '{kind}'. Give {', '.join(PARTICLES)}, an element such as 'Ar', or an "
                       "isotope such as '#3He'.")
    if (state or 0) > atom.number:
        species.refuse("charge_state", f"An atom of {kind} has only {atom.number} electrons.")
    return charge, atom.mass * constants.m_u - (state or 0) * constants.m_e


def _fill(draft: Draft, simulation: Arguments, species: Arguments, member: Member, layouts: Any) -> None:
    given = species.take("initial_distribution", [])
    distributions = list(given) if isinstance(given, (list, tuple)) else [given]
    if not isinstance(layouts, (list, tuple)):
        layouts = [layouts] * max(1, len(distributions))
    read: list[Layout] = [read_layout(draft, simulation, layout) for layout in layouts]
    if not distributions:
        return
    if len(read) != len(distributions):
        simulation.refuse("layout", f"The species '{member.name}' needs one layout for each of its distributions.")
    if sum(not isinstance(one, classes.AnalyticFluxDistribution) for one in distributions) > 1:
        species.refuse("initial_distribution", "A species has one distribution at t = 0, besides any fluxes. Make a "
                       "species for each distribution.")
    scale = species.number("density_scale", 1)
    if scale < 0:
        species.refuse("density_scale", "It must not be negative.")
    for distribution, layout in zip(distributions, read):
        arguments = draft.ledger.open(distribution, tuple(DISTRIBUTIONS), species, "initial_distribution")
        translate = next(function for kind, function in DISTRIBUTIONS.items() if isinstance(distribution, kind))
        weight = translate(draft, arguments, layout, member, scale)
        if weight and member.weight and not math.isclose(weight, member.weight, rel_tol=0.01):
            simulation.refuse("layout", f"The species '{member.name}' has one weight, but its layouts give the weights "
                              f"{member.weight:.4g} and {weight:.4g}. Make a species for each distribution.")
        member.weight = member.weight or weight
    if species.flag("warpx_do_not_push") and {"drift", "temperature"} & set(draft.table("species", member.name)):
        species.refuse("warpx_do_not_push", "A fixed species has no velocities. Remove them from its distribution.")


def weigh_unloaded_species(draft: Draft) -> None:
    """A species that has no particles at t = 0 needs the key `weight`. It is arbitrary if none ever arrive."""
    for member in draft.members.values():
        table = draft.table("species", member.name)
        if "per_cell" not in table and "file" not in table:
            table.update(weight=member.weight or 1.0, weighting="equal")
