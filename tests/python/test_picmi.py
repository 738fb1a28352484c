"""Runs the decks that tonks.picmi writes, and compares the results with theory."""

import math
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest

from tonks import Run

picmi = pytest.importorskip("tonks.picmi", reason="tools/check-picmi installs what tonks.picmi needs")
constants = picmi.constants

ROOT = Path(__file__).parents[2]
AXES = {"1D": "z", "2D": "xz", "3D": "xyz", "RZ": "rz"}
# The rows are the axes of the deck, in the script's x, y and z.
ROTATIONS = {"1D": np.array([[0, 0, 1], [1, 0, 0], [0, 1, 0]]), "2D": np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]]),
             "3D": np.eye(3), "RZ": np.eye(3)}
on_each_grid = pytest.mark.parametrize("kind", AXES)


def grid_of(kind, condition="dirichlet", cells=8, **keywords):
    """Each axis reaches from 0 to 1 m."""
    count = len(AXES[kind])
    low, high = [condition] * count, [condition] * count
    if kind == "RZ":
        low[0], high[0] = None, "dirichlet"
    make = picmi.CylindricalGrid if kind == "RZ" else getattr(picmi, f"Cartesian{kind}Grid")
    return make(**{"number_of_cells": [cells] * count, "lower_bound": [0] * count, "upper_bound": [1] * count,
                   "lower_boundary_conditions": low, "upper_boundary_conditions": high, **keywords})


def simulation_of(grid, steps=1, step=1e-9, **keywords):
    simulation = picmi.Simulation(picmi.ElectrostaticSolver(grid), step, steps, **keywords)
    simulation.add_diagnostic(picmi.FieldDiagnostic(grid, period=10))
    return simulation


def add(simulation, distribution, layout=None, name="electrons", particle_type="electron", **keywords):
    species = picmi.Species(particle_type, name, initial_distribution=distribution, **keywords)
    simulation.add_species(species, layout)
    simulation.add_diagnostic(picmi.ParticleDiagnostic(period=10 ** 6, species=[species]))
    return species


def per_cell(count):
    return picmi.PseudoRandomLayout(n_macroparticles_per_cell=count)


@pytest.fixture
def deck_of(tmp_path):
    def write(simulation):
        simulation.write_input_file(tmp_path / "deck.toml")
        return tomllib.loads((tmp_path / "deck.toml").read_text())

    return write


@pytest.fixture
def run_of(build, tmp_path, deck_of):
    def run(simulation):
        deck_of(simulation)
        outcome = subprocess.run([build / "tonks", "run", tmp_path / "deck.toml", "--quiet", "--overwrite", "--device",
                                  "cpu", "--output", tmp_path / "out"], capture_output=True, text=True)
        assert outcome.returncode == 0, outcome.stderr
        return Run(tmp_path / "out")

    return run


@pytest.mark.parametrize("kind", ["1D", "2D", "3D"])
def test_a_relativistic_electron_turns_about_an_oblique_field_in_the_right_sense(kind, run_of):
    u, field = np.array([1e8, -2e8, 1.5e8]), np.array([2e-3, 3e-3, -1e-3])
    simulation = simulation_of(grid_of(kind, "periodic"), 200, 1e-11)
    add(simulation, picmi.ParticleListDistribution(0.5, 0.5, 0.5, *u), warpx_do_not_deposit=True)
    simulation.add_applied_field(picmi.ConstantAppliedField(Bx=field[0], By=field[1] / 2))
    simulation.add_applied_field(picmi.AnalyticAppliedField(By_expression="b", Bz_expression=field[2], b=field[1] / 2))
    gamma, along = np.hypot(1, np.linalg.norm(u) / constants.c), field / np.linalg.norm(field)
    angle = constants.q_e * np.linalg.norm(field) / (gamma * constants.m_e) * 2e-9
    turned = u * np.cos(angle) + np.cross(along, u) * np.sin(angle) + along * (along @ u) * (1 - np.cos(angle))
    velocity = run_of(simulation).particles["electrons"][-1].velocity[0]
    # The Boris rotation is too slow by (ωc·dt)²/12 = 2e-6, and the half steps at both ends err by as much.
    assert velocity == pytest.approx(ROTATIONS[kind] @ turned / gamma, abs=1e-5 * constants.c)


def test_a_cylindrical_grid_takes_cartesian_particles_and_fields(run_of):
    """The proton starts at θ = 90°, where +x is −θ. A radial field with m·v²/r = −q·E keeps it on its circle."""
    simulation = simulation_of(grid_of("RZ"), 100, 1e-7)
    add(simulation, picmi.ParticleListDistribution(y=0.5, z=0.5, ux=1e5), None, "p", "proton", warpx_do_not_deposit=1)
    simulation.add_applied_field(picmi.AnalyticAppliedField(
        Ex_expression="-k * x", Ey_expression="-k * y", k=constants.m_p * 1e10 / 0.25 / constants.q_e))
    proton = run_of(simulation).particles["p"][-1]
    # The leapfrog errs by (ω·dt)² = 4e-4.
    assert proton.position[0] == pytest.approx([0.5, 0, 0.5], abs=2e-4)
    assert proton.velocity[0] == pytest.approx([0, -1e5, 0], abs=40)


def test_an_applied_field_acts_only_within_its_bounds(run_of):
    simulation = simulation_of(grid_of("2D"), 10)
    add(simulation, picmi.ParticleListDistribution(x=0.5, z=[0.2, 0.8]), warpx_do_not_deposit=True)
    simulation.add_applied_field(picmi.ConstantAppliedField(Ex=1, lower_bound=[None, -1, 0.5]))
    electrons = run_of(simulation).particles["electrons"][-1]
    by_z = electrons.velocity[np.argsort(electrons.position[:, 1]), 0]
    assert by_z == pytest.approx([0, -constants.q_e / constants.m_e * 1e-8], rel=1e-6)


@pytest.mark.parametrize("kind, letter", [(kind, letter) for kind in ("1D", "2D", "3D") for letter in AXES[kind]])
def test_the_potentials_of_two_walls_give_a_linear_profile_along_their_axis(kind, letter, run_of):
    conditions = ["dirichlet" if axis == letter else "neumann" for axis in AXES[kind]]
    grid = grid_of(kind, lower_boundary_conditions=conditions, upper_boundary_conditions=conditions,
                   **{f"warpx_potential_lo_{letter}": -2, f"warpx_potential_hi_{letter}": "3e9 * t"})
    potential = np.moveaxis(run_of(simulation_of(grid, 2)).fields[-1]["potential"], AXES[kind].index(letter), -1)
    assert potential == pytest.approx(np.broadcast_to(np.arange(-2, 7), potential.shape), abs=1e-9)


def test_an_embedded_rod_in_a_pipe_has_a_logarithmic_potential(run_of):
    rod = picmi.EmbeddedBoundary("a**2 - x**2 - y**2", potential="V", a=0.26, V=10)
    fields = run_of(simulation_of(grid_of("RZ", "periodic", 32), warpx_embedded_boundary=rod)).fields[-1]
    expected = 10 * np.log(np.maximum(fields.coordinates["r"], 0.26)) / np.log(0.26)
    assert fields["potential"][:, 3] == pytest.approx(expected, abs=10 * (1 / 32 / 0.26)**2)  # second order in dr/a


@on_each_grid
@pytest.mark.parametrize("gridded", [False, True])
def test_a_slab_has_its_density_its_count_its_drift_and_its_spreads(kind, gridded, run_of):
    drift, spread = ([0, 0, 3e5], [1e5, 1e5, 2e5]) if kind == "RZ" else ([1e5, 2e5, 3e5], [1e5, 3e5, 2e5])
    count = len(AXES[kind])
    along_each = {1: 4096, 2: 24, 3: 4}[count]
    simulation = simulation_of(grid_of(kind), 0)
    layout = picmi.GriddedLayout([along_each] * count) if gridded else per_cell(along_each**count)
    add(simulation, picmi.UniformDistribution(1e8, [None, None, 0.25], [None, None, 0.75], spread, drift), layout,
        density_scale=3)
    run = run_of(simulation)
    electrons = run.particles["electrons"][0]
    assert len(electrons.velocity) == (8 * along_each)**count / 2
    noise = 4 / np.sqrt(len(electrons.velocity))  # four standard errors
    assert run.history["electrons_number"][0] == pytest.approx(1.5e8 * (np.pi if kind == "RZ" else 1), rel=noise)
    z = electrons.position[:, 2 if kind == "RZ" else count - 1]
    assert 0.25 <= z.min() < 0.26 and 0.74 < z.max() <= 0.75
    assert electrons.velocity.mean(axis=0) == pytest.approx(ROTATIONS[kind] @ drift, abs=noise * 3e5)
    assert electrons.velocity.std(axis=0) == pytest.approx(np.abs(ROTATIONS[kind]) @ spread, rel=noise)


def test_a_fast_distribution_has_the_mean_and_the_spread_of_its_momentum(run_of):
    simulation = simulation_of(grid_of("1D"), 0)
    add(simulation, picmi.AnalyticDistribution(1, [None, None, "2 * clight"], [None, None, "s"], s=1e6,
                                               rms_velocity=[1e6, 2e6, 0]), picmi.GriddedLayout([2000]))
    v = run_of(simulation).particles["electrons"][0].velocity
    u = v / np.sqrt(1 - np.sum(v**2, axis=1, keepdims=True) / constants.c**2)
    assert u[:, 0].mean() == pytest.approx(2 * constants.c, rel=1e-3)  # The boost adds terms of order (σ/c)².
    assert u.std(axis=0) == pytest.approx([1e6, 1e6, 2e6], rel=4 / np.sqrt(2 * len(u)))


@on_each_grid
def test_a_gaussian_bunch_has_its_number_its_size_and_its_divergence(kind, run_of):
    simulation = simulation_of(grid_of(kind), 0)
    centre = [0, 0, 0.4] if kind == "RZ" else [0.5, 0.5, 0.4]
    add(simulation, picmi.GaussianBunchDistribution(1e3, [0.05, 0.05, 0.02], [0, 0, 0], centre, [0, 0, 1e5],
                                                    [0, 0, 1e6]), picmi.PseudoRandomLayout(4000, seed=3))
    run = run_of(simulation)
    assert run.history["electrons_number"][0] == pytest.approx(1e3 / {"1D": 0.05**2, "2D": 0.05}.get(kind, 1))
    electrons = run.particles["electrons"][0]
    z, vz = (values[:, {"1D": 0, "2D": 1}.get(kind, 2)] for values in (electrons.position, electrons.velocity))
    assert (z.mean(), z.std()) == pytest.approx((0.4, 0.02), abs=4 * 0.02 / np.sqrt(4000))
    assert vz == pytest.approx(1e5 + 1e6 * (z - 0.4), rel=1e-5)


@pytest.mark.parametrize("kind, axis, area, cells", [
    ("1D", "z", 1, 1), ("2D", "x", 1, 8), ("3D", "y", 1, 64), ("RZ", "z", np.pi, 8), ("RZ", "r", 2 * np.pi, 8)])
def test_a_flux_brings_its_particles_within_its_times(kind, axis, area, cells, run_of):
    simulation = simulation_of(grid_of(kind), 40)
    flux = picmi.UniformFluxDistribution(1e10, axis, 1, -1, rms_velocity=[1e5] * 3, flux_tmin=1e-8, flux_tmax=3e-8,
                                         gaussian_flux_momentum_distribution=True)
    add(simulation, flux, per_cell(1024 // cells))
    run = run_of(simulation)
    noise = 4 / np.sqrt(20 * 1024)
    assert run.history["electrons_count"][[9, -1]] == pytest.approx([0, 20 * 1024], rel=noise)
    assert run.history["electrons_number"][-1] == pytest.approx(1e10 * area * 2e-8, rel=noise)
    normal = run.particles["electrons"][-1].velocity[:, 2 if (kind, axis) == ("RZ", "z") else AXES[kind].index(axis)]
    assert normal.mean() == pytest.approx(-np.sqrt(np.pi / 2) * 1e5, rel=noise)


@pytest.mark.parametrize("condition, left", [("absorbing", []), ("reflect", [-1e6]), ("reflecting", [-1e6])])
def test_a_wall_absorbs_or_reflects(condition, left, run_of):
    simulation = simulation_of(grid_of("1D", bc_xmax_particles=condition), 10, 1e-8)
    add(simulation, picmi.ParticleListDistribution(z=0.95, uz=1e6, weight=1))
    assert list(run_of(simulation).particles["electrons"][-1].velocity[:, 0]) == pytest.approx(left, rel=1e-5)


def test_a_thermal_wall_returns_particles_with_its_thermal_speed(run_of):
    grid = grid_of("1D", bc_xmax_particles="thermal", warpx_boundary_u_th={"electrons": 1e-3})
    simulation = simulation_of(grid, 10, 1e-8)
    add(simulation, picmi.ParticleListDistribution(z=np.full(4000, 0.95), uz=1e6, weight=1))
    across = run_of(simulation).particles["electrons"][-1].velocity[:, 1:]
    assert across.std() == pytest.approx(1e-3 * constants.c, rel=4 / np.sqrt(2 * across.size))


def test_an_open_box_gives_a_sheet_its_free_field(run_of):
    simulation = simulation_of(grid_of("1D", "open"), 0)
    add(simulation, picmi.ParticleListDistribution(z=0.25, weight=1e6))
    field = constants.q_e * 1e6 / (2 * constants.ep0)
    assert run_of(simulation).fields[0]["E"][[1, 6], 0] == pytest.approx([field, -field])


def test_a_multispecies_shares_its_distribution_in_proportions(run_of, deck_of):
    simulation = simulation_of(grid_of("1D", "periodic"), 0)
    simulation.add_species(picmi.MultiSpecies(
        ["electron", "He", "#2H"], ["e", "helium", "deuterons"], [None, 2, 1], proportions=[1, 0.25, 0.5],
        initial_distribution=picmi.UniformDistribution(1e8), particle_shape="cubic"), picmi.PseudoRandomLayout(80))
    history, deck = run_of(simulation).history, deck_of(simulation)
    assert [history[f"{name}_number"][0] for name in ("e", "helium", "deuterons")] == pytest.approx([1e8, 2.5e7, 5e7])
    assert history["helium_count"][0] == 80 and deck["numerics"]["shape"] == 3
    masses = [deck["species"][name]["mass"] / 1e-27 for name in ("helium", "deuterons")]
    assert masses == pytest.approx([6.644657, 3.343584], rel=1e-5)
    assert deck["species"]["helium"]["charge"] / constants.q_e == 2


def test_electrons_ionize_and_excite_a_gas_at_the_rates_of_their_cross_sections(run_of, tmp_path):
    (tmp_path / "flat.txt").write_text("0 1e-20\n200 1e-20\n")
    simulation = simulation_of(grid_of("1D", "periodic"), 1, 1e-9)
    electrons = add(simulation, picmi.UniformDistribution(1, directed_velocity=[6e6, 0, 0]), per_cell(20000))
    ions = add(simulation, None, None, "ions", "Ar", charge_state=1)
    flat = str(tmp_path / "flat.txt")
    simulation.warpx_collisions = [picmi.MCCCollisions("gas", electrons, "4e20 * z", 300, {
        "excitation1": {"cross_section": flat, "energy": 150}, "excitation2": {"cross_section": flat, "energy": 11},
        "ionization": {"cross_section": flat, "energy": 16, "species": ions}})]
    history = run_of(simulation).history
    events = 160000 * 2e20 * 1e-20 * 6e6 * 1e-9
    # The null-collision rule is too slow by up to ν_max·dt/2 = 5 %. The electrons have 102 eV.
    for name in "gas_ionization", "gas_excitation", "ions_number":
        assert history[name][-1] * 160000 == pytest.approx(events, rel=0.05 + 3 / np.sqrt(events))
    assert history["ions_count"][-1] == history["electrons_count"][-1] - 160000


@pytest.mark.parametrize("label, model, kept", [
    ("elastic", {}, 1 / 2), ("back", {}, 0), ("elastic_back", {"scattering_angle_model": "backward"}, 0),
    ("charge_exchange", {}, 0)])
def test_an_ion_keeps_its_share_of_the_momentum_in_a_collision(label, model, kept, run_of, tmp_path):
    (tmp_path / "flat.txt").write_text("0 1e-19\n1 1e-19\n")
    simulation = simulation_of(grid_of("1D", "periodic"), 1, 1e-6)
    ions = add(simulation, picmi.UniformDistribution(1, directed_velocity=[0, 0, 1e4]), per_cell(5000), "p", "proton")
    process = {"cross_section": tmp_path / "flat.txt", **model}
    simulation.warpx_collisions = [picmi.MCCCollisions("gas", ions, 5e19, 0, {label: process})]
    vz = run_of(simulation).particles["p"][-1].velocity[:, 0] / 1e4
    collided = vz[vz < 1 - 1e-6]
    assert len(collided) > 1000 and collided.mean() == pytest.approx(kept, abs=4 / np.sqrt(12 * 1000))


def test_coulomb_collisions_slow_a_fast_beam_at_the_rate_of_their_logarithm(run_of):
    """On heavy targets at rest, the mean velocity falls at the rate n·q⁴·lnΛ/(4π·ε₀²·m²·v³)."""
    rate = 1e4 * constants.q_e**4 * 12 / (4 * np.pi * constants.ep0**2 * constants.m_e**2 * 1e9)
    simulation = simulation_of(grid_of("1D", "periodic"), 40, 0.005 / rate)
    beam = add(simulation, picmi.UniformDistribution(1e4, directed_velocity=[1e3, 0, 0]), per_cell(1000),
               warpx_do_not_deposit=True)
    ions = add(simulation, picmi.UniformDistribution(1e4), per_cell(1000), "ions", "Xe", charge_state=1,
               warpx_do_not_deposit=True)
    simulation.warpx_collisions = [picmi.CoulombCollisions("drag", [beam, ions], 12, ndt_supercycle=2)]
    vx = run_of(simulation).particles["electrons"][-1].velocity[:, 1]
    assert vx.mean() == pytest.approx(1e3 * np.exp(-0.2), abs=4 * vx.std() / np.sqrt(len(vx)))


def test_options_of_the_scheme_and_seeds_reach_the_deck(deck_of):
    def numerics(seed):
        simulation = simulation_of(grid_of("1D"), warpx_use_filter=True, warpx_random_seed=7, tonks_precision="single",
                                   warpx_field_gathering_algo="energy-conserving", particle_shape=2)
        add(simulation, picmi.UniformDistribution(1), picmi.PseudoRandomLayout(8, seed=seed))
        return deck_of(simulation)["numerics"]

    assert numerics(None) == {"shape": 2, "precision": "single", "relativistic": True, "seed": 7, "smoothing": 1,
                              "scheme": "energy_conserving"}
    assert len({numerics(seed)["seed"] for seed in (None, 1, 2)}) == 3


@pytest.mark.parametrize("expression, expected", [
    ("-z**2 + 2^-z^2", lambda z: -z**2 + 2**-z**2),
    ("1 - (z - 2) - z / (3 * z) / 2 * -(1 + z)", lambda z: 3 - z + (1 + z) / 6),
    ("(z^2)^3 + (-z)**2 + pow(z, 1.e0) + x + y", lambda z: z**6 + z**2 + z),
    ("if(z < 0.3 or z > 0.6 and z < 0.8, 1, if(z > 0.9, 2, 3))",
     lambda z: 1 if z < 0.3 or 0.6 < z < 0.8 else 2 if z > 0.9 else 3),
    ("(0.3 < z < 0.6) + 2 * ((z < 0.3) == (z < 0.6))", lambda z: 1 if 0.3 < z < 0.6 else 2),
    ("heaviside(z - 0.5, 0.25) + fmod(z - 0.6, 0.35)", lambda z: np.heaviside(z - 0.5, 0.25) + np.fmod(z - 0.6, 0.35)),
    ("s = 2 * z;\n s * erf(s) + atan2(z, 2) + max(z, 0.5)",
     lambda z: 2 * z * math.erf(2 * z) + math.atan2(z, 2) + max(z, 0.5)),
    ("clight^2 * mu0 * epsilon0 * pi + log(z) + kb / m_u / 1e4", lambda z: math.pi + math.log(z) + 0.8314462618),
])
def test_an_expression_keeps_its_value_in_the_deck(expression, expected, run_of):
    simulation = simulation_of(grid_of("1D"), 0)
    add(simulation, picmi.AnalyticDistribution(1e-9, [expression, None, None]), picmi.GriddedLayout([4]))
    electrons = run_of(simulation).particles["electrons"][0]
    assert list(electrons.velocity[:, 1]) == pytest.approx([expected(z) for z in electrons.position[:, 0]], abs=1e-6)


def test_parameters_keep_their_values_whatever_their_names(run_of):
    """The names are those that a deck's formulas reserve, units, and keywords of Python."""
    known = (ROOT / "docs/keys.md").read_text().split("## In formulas")[1]
    names = {*re.findall(r"[A-Za-z]\w*", " ".join(re.findall("`(.*?)`", known)), re.ASCII), "lambda", "r", "vx"}
    simulation = simulation_of(grid_of("1D"), 0)
    for species, value in ("first", 1), ("second", 2):
        density = picmi.AnalyticDistribution(" + ".join(sorted(names)), **dict.fromkeys(names, value))
        add(simulation, density, per_cell(1), species)
    history = run_of(simulation).history
    assert len(names) > 60
    assert [history["first_number"][0], history["second_number"][0]] == pytest.approx([len(names), 2 * len(names)])


def test_the_name_of_a_file_stays_text(deck_of, tmp_path):
    file = tmp_path / 'a"b\\\n[grid]\n.txt'
    file.write_text("0 1e-20\n1 1e-20\n")
    simulation = simulation_of(grid_of("1D"))
    ions = add(simulation, None, None, "p", "proton")
    simulation.warpx_collisions = [picmi.MCCCollisions("gas", ions, 1, 1, {"back": {"cross_section": file}})]
    assert deck_of(simulation)["collisions"]["gas"]["process"]["back"]["table"] == str(file)


@pytest.fixture
def oscillation(build, monkeypatch, tmp_path):
    """A cold plasma whose period is 100 steps."""
    monkeypatch.setenv("TONKS_BUILD", str(build.absolute()))
    monkeypatch.chdir(tmp_path)

    def make(steps, **keywords):
        omega = np.sqrt(1e10 * constants.q_e**2 / (constants.ep0 * constants.m_e))
        simulation = simulation_of(grid_of("1D", "periodic", 64), steps, 2 * np.pi / omega / 100, **keywords)
        add(simulation, picmi.AnalyticDistribution("1e10 * (1 + 1e-3 * cos(2 * pi * z))"), picmi.GriddedLayout([8]))
        return simulation

    return make


@pytest.mark.parametrize("limit", [50, 80, None])
def test_steps_go_on_from_each_other(limit, oscillation):
    simulation = oscillation(limit)
    simulation.step(20)
    simulation.step(30)
    if limit != 50:
        simulation.finalize()
    fields = Run("diags/diag1").fields
    assert fields.times / simulation.time_step_size == pytest.approx(range(0, 51, 10))
    assert fields[-1]["E"][16, 0] == pytest.approx(-fields[0]["E"][16, 0], rel=0.01)  # half a period; (k·dx)² = 0.01


def test_step_runs_to_the_earlier_limit_and_replaces_an_earlier_run(oscillation):
    for steps, expected in (20, 20), (40, 30):
        simulation = oscillation(steps)
        simulation.max_time = 30 * simulation.time_step_size
        simulation.step()
        assert Run("diags/diag1").record["steps"] == expected and Run("diags/diag1").status == "finished"


def test_steps_beyond_the_limit_or_after_a_change_are_refused(oscillation):
    simulation = oscillation(20)
    simulation.step(10)
    with pytest.raises(picmi.PicmiError, match="only 10 steps"):
        simulation.step(11)
    simulation.add_applied_field(picmi.ConstantAppliedField(Ez=1))
    with pytest.raises(picmi.PicmiError, match="changed"):
        simulation.step(1)
    simulation.finalize()


def test_the_script_in_the_manual_runs_and_oscillates_at_the_plasma_frequency(oscillation):
    (script,) = re.findall(r"^```python\n(.*?)^```", (ROOT / "docs/picmi.md").read_text(), re.MULTILINE | re.DOTALL)
    exec(script, {})
    fields = Run("diags/wave").fields
    omega = np.sqrt(1e15 * constants.q_e**2 / (constants.ep0 * constants.m_e))
    field = np.array([image["E"][16, 0] for image in fields])
    # The grid lowers the frequency by the fraction (k·dx)²/8 = 0.0012, and the run lasts 18 radians.
    assert field / field[0] == pytest.approx(np.cos(omega * fields.times), abs=0.025)


def test_the_end_of_a_script_completes_the_files(oscillation, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(sys.path))
    script = (ROOT / "inputs/picmi/two_stream.py").read_text().replace(".step()", ".step(7)")
    subprocess.run([sys.executable, "-c", script], check=True)
    run = Run("diags/two_stream")
    assert (run.status, run.record["steps"]) == ("finished", 7)
    assert len(list(run.folder.glob("openpmd/*.h5"))) == 2


def test_a_simulation_without_diagnostics_writes_nothing(oscillation, tmp_path):
    simulation = oscillation(5)
    simulation.diagnostics.clear()
    simulation.step()
    assert list(tmp_path.iterdir()) == []
