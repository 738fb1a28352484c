"""tonks.picmi refuses by name what it cannot honour."""

import inspect
import re
from pathlib import Path

import pytest

picmi = pytest.importorskip("tonks.picmi", reason="tools/check-picmi installs what tonks.picmi needs")
standard = pytest.importorskip("picmistandard")
WITHOUT_MEANING = pytest.importorskip("tonks.picmi.arguments").WITHOUT_MEANING

ROOT = Path(__file__).parents[2]


def script(grid_class="Cartesian2DGrid", **changes):
    """A simulation with an object of most classes. `changes` has more arguments, by the name of the class."""

    def make(kind, **keywords):
        return getattr(picmi, kind)(**{**keywords, **changes.get(kind, {})})

    grid = make(grid_class, number_of_cells=[8, 8], lower_bound=[0, 0], upper_bound=[1, 1],
                lower_boundary_conditions=["neumann", "dirichlet"], upper_boundary_conditions=["dirichlet"] * 2)
    electrons = make("Species", particle_type="electron", name="e",
                     initial_distribution=make("UniformDistribution", density=1e10))
    collisions = [
        make("CoulombCollisions", name="coulomb", species=[electrons, electrons]),
        make("MCCCollisions", name="mcc", species=electrons, background_density=1e20, background_temperature=300,
             background_mass=1e-26, scattering_processes={"elastic": {"cross_section": __file__}})]
    simulation = make("Simulation", solver=make("ElectrostaticSolver", grid=grid), time_step_size=1e-9, max_steps=5,
                      warpx_collisions=collisions,
                      warpx_embedded_boundary=make("EmbeddedBoundary", implicit_function="0.1 - x"))
    simulation.add_species(electrons, make("GriddedLayout", n_macroparticle_per_cell=[2, 2]))
    flux = make("AnalyticFluxDistribution", flux=1e10, flux_normal_axis="z", surface_flux_position=0, flux_direction=1,
                directed_velocity=[0, 0, 1e4])
    simulation.add_species(make("MultiSpecies", particle_types="proton", initial_distribution=flux),
                           make("PseudoRandomLayout", n_macroparticles_per_cell=2))
    for name, distribution, layout in [
            ("a", make("AnalyticDistribution", density_expression="z"), picmi.PseudoRandomLayout(10)),
            ("b", make("GaussianBunchDistribution", n_physical_particles=1, rms_bunch_size=[0.3] * 3),
             picmi.PseudoRandomLayout(50)),
            ("c", make("ParticleListDistribution", weight=1), None)]:
        simulation.add_species(picmi.Species("electron", name, initial_distribution=distribution), layout)
    simulation.add_applied_field(make("ConstantAppliedField", Bz=1e-3))
    simulation.add_applied_field(make("AnalyticAppliedField", Ez_expression="z"))
    simulation.add_diagnostic(make("FieldDiagnostic", grid=grid, period=5, name="all"))
    simulation.add_diagnostic(make("ParticleDiagnostic", period=5))
    return simulation


CLASSES = [name for name in picmi.__all__ if f'make("{name}"' in inspect.getsource(script)] + ["Cartesian2DGrid"]


@pytest.fixture
def refusal(tmp_path):
    def message(simulation):
        with pytest.raises(picmi.PicmiError) as error:
            simulation.write_input_file(tmp_path / "deck.toml")
        assert not (tmp_path / "deck.toml").exists()
        return str(error.value)

    return message


@pytest.mark.parametrize("grid_class", ["Cartesian2DGrid", "CylindricalGrid"])
def test_the_script_of_these_tests_is_accepted(grid_class, tmp_path):
    script(grid_class).write_input_file(tmp_path / "deck.toml")
    assert (tmp_path / "deck.toml").exists() and len(CLASSES) == 19


@pytest.mark.parametrize("kind", CLASSES)
@pytest.mark.parametrize("name", ["misspelt", "warpx_new_option", "fbpic_option"])
def test_an_unknown_keyword_is_refused_by_each_class(kind, name, refusal):
    assert f"{kind}: Tonks cannot honour '{name}'" in refusal(script(**{kind: {name: 0}}))


def test_no_argument_of_the_standard_is_ignored(tmp_path):
    """A meaningless value raises an error for each argument of each class, unless the manual exempts the argument."""
    accepted, tried = set(), 0
    for kind in CLASSES:
        base = getattr(standard, f"PICMI_{kind}", getattr(picmi, kind))
        for name in list(inspect.signature(base.__init__).parameters)[1:-1]:
            tried += 1
            try:
                script(**{kind: {name: 1j}}).write_input_file(tmp_path / "deck.toml")
                accepted.add(name)
            except (picmi.PicmiError, AssertionError, TypeError, AttributeError):
                pass
    assert tried > 100
    assert accepted == {"verbose", "load_balancing", "guard_cells", "required_precision", "maximum_iterations",
                        "parallelio"}


def test_the_manual_lists_exactly_the_arguments_without_meaning():
    section = (ROOT / "docs/picmi.md").read_text().split("## Arguments without meaning")[1].split("\n## ")[0]
    listed = {name for row in re.findall(r"^\|.*\|(.*)\|$", section, re.M) for name in re.findall("`(.*?)`", row)}
    assert listed == {name for names in WITHOUT_MEANING.values() for name in names}


CARTESIAN = [
    ("Simulation", "gamma_boost", 2), ("Simulation", "particle_shape", "NGP"), ("Simulation", "time_step_size", None),
    ("Simulation", "max_steps", None), ("Simulation", "warpx_random_seed", "random"),
    ("ElectrostaticSolver", "warpx_magnetostatic", True),
    ("Cartesian2DGrid", "moving_window_velocity", [0, 1]), ("Cartesian2DGrid", "pml_cells", [4, 4]),
    ("Cartesian2DGrid", "upper_bound_particles", [1, 0.5]), ("Cartesian2DGrid", "warpx_potential_lo_x", 5),
    ("Cartesian2DGrid", "warpx_potential_lo_y", 5), ("Cartesian2DGrid", "warpx_potential_hi_z", "x"),
    ("Cartesian2DGrid", "upper_boundary_conditions", ["open", "dirichlet"]),
    ("Cartesian2DGrid", "upper_boundary_conditions", ["periodic", "dirichlet"]),
    ("Cartesian2DGrid", "lower_boundary_conditions", ["absorbing_silver_mueller", "dirichlet"]),
    ("Cartesian2DGrid", "lower_boundary_conditions_particles", ["periodic", "absorbing"]),
    ("Cartesian2DGrid", "warpx_boundary_u_th", {"e": 0.01}),
    ("Species", "method", "Vay"), ("Species", "particle_type", "photon"), ("Species", "particle_type", "#99He"),
    ("Species", "charge_state", 1), ("Species", "name", 'e"]\n[grid'), ("Species", "name", "a"),
    ("Species", "particle_shape", "cubic"), ("Species", "warpx_do_not_deposit", True),
    ("Species", "initial_distribution", "uniform"),
    ("UniformDistribution", "fill_in", True), ("UniformDistribution", "lower_bound", [0, 0.1, 0]),
    ("UniformDistribution", "rms_velocity", [1, 2]), ("UniformDistribution", "density", float("nan")),
    *(("AnalyticDistribution", "density_expression", text) for text in [
        "n0 * z", "t", "jn(0, z)", "1 +", "", "1 cm", "z.real", "__import__('os')", 'z"\n[grid]', "a = 1", "z // 2",
        "1e999", "(" * 500 + "z" + ")" * 500, "+".join("z" * 5000)]),
    ("AnalyticDistribution", "z", 1),
    ("GaussianBunchDistribution", "rms_bunch_size", [1, 0, 1]),
    ("GaussianBunchDistribution", "centroid_position", [9, 0, 0]),
    ("ParticleListDistribution", "z", 2), ("ParticleListDistribution", "weight", 0),
    ("AnalyticFluxDistribution", "surface_flux_position", 0.5), ("AnalyticFluxDistribution", "flux_normal_axis", "y"),
    ("AnalyticFluxDistribution", "directed_velocity", [0, 0, -1]),
    ("GriddedLayout", "n_macroparticle_per_cell", [2, 2, 2]), ("GriddedLayout", "grid", "another"),
    ("MCCCollisions", "ndt_supercycle", 2), ("MCCCollisions", "background_mass", None),
    ("MCCCollisions", "scattering_processes", {"forward": {}}),
    ("MCCCollisions", "species", picmi.Species("electron")), ("CoulombCollisions", "start_step", 3),
    ("EmbeddedBoundary", "stl_file", "body.stl"),
    ("FieldDiagnostic", "data_list", ["E", "B"]), ("FieldDiagnostic", "number_of_cells", [4, 4]),
    ("FieldDiagnostic", "step_max", 3), ("FieldDiagnostic", "warpx_format", "plotfile"),
    ("ParticleDiagnostic", "name", "other"), ("ParticleDiagnostic", "period", "::5"),
    ("ParticleDiagnostic", "warpx_format", "openpmd"),
]
CYLINDRICAL = [
    ("CylindricalGrid", "n_azimuthal_modes", 2), ("CylindricalGrid", "warpx_potential_lo_r", 1),
    ("CylindricalGrid", "lower_boundary_conditions", ["dirichlet", "dirichlet"]),
    ("ConstantAppliedField", "By", 1), ("AnalyticAppliedField", "Ez_expression", "x * t"),
    ("AnalyticDistribution", "density_expression", "x < 0.5"), ("UniformDistribution", "directed_velocity", [1, 0, 0]),
    ("UniformDistribution", "rms_velocity", [1, 2, 1]), ("GaussianBunchDistribution", "centroid_position", [0.1, 0, 0]),
    ("UniformDistribution", "upper_bound", [0.5, 0.4, None]),
    ("AnalyticFluxDistribution", "flux", "1 + y"), ("MCCCollisions", "background_density", "1 + x"),
]


@pytest.mark.parametrize("grid_class, kind, name, value", [
    *(("Cartesian2DGrid", *case) for case in CARTESIAN), *(("CylindricalGrid", *case) for case in CYLINDRICAL)],
    ids=lambda value: repr(value)[:30])
def test_a_value_that_cannot_be_honoured_is_refused_by_name(grid_class, kind, name, value, refusal):
    assert refusal(script(grid_class, **{kind: {name: value}})).startswith(f"{kind}: Tonks cannot honour '{name}'")


def test_an_argument_that_another_argument_would_hide_is_refused(refusal):
    assert "'rms_velocity'" in refusal(script(
        AnalyticDistribution={"rms_velocity": [1, 0, 0], "momentum_spread_expressions": ["z", None, None]}))
    assert "'gaussian_flux_momentum_distribution'" in refusal(script(
        AnalyticFluxDistribution={"rms_velocity": [0, 0, 1]}))
    assert "'warpx_do_not_push'" in refusal(script(
        Species={"warpx_do_not_push": True}, UniformDistribution={"rms_velocity": [1, 1, 1]}))
    with pytest.raises(picmi.PicmiError, match="bc_xmin_particles"):
        script(Cartesian2DGrid={"bc_xmin_particles": "reflect", "lower_boundary_conditions_particles": ["open"] * 2})


def test_a_drift_whose_sign_warpx_reads_differently_is_refused(refusal):
    assert "'directed_velocity'" in refusal(script(AnalyticFluxDistribution={
        "flux_direction": -1, "surface_flux_position": 1, "rms_velocity": [1] * 3,
        "gaussian_flux_momentum_distribution": True}))


def test_an_unknown_key_of_a_process_is_refused(refusal):
    processes = {"elastic": {"cross_section": __file__, "anisotropy": 1}}
    message = refusal(script(MCCCollisions={"scattering_processes": processes}))
    assert "process 'elastic': Tonks cannot honour 'anisotropy'" in message


def test_layouts_that_need_two_weights_in_one_species_are_refused(refusal):
    simulation = script()
    flux = picmi.UniformFluxDistribution(1e10, "z", 0, 1, directed_velocity=[0, 0, 1])
    both = picmi.Species("proton", "p", initial_distribution=[picmi.UniformDistribution(64), flux])
    simulation.add_species(both, [picmi.PseudoRandomLayout(n_macroparticles_per_cell=count) for count in (1, 5)])
    assert "the weights 1 and 0.25" in refusal(simulation)


@pytest.mark.parametrize("name, change", [
    ("add_laser", lambda simulation: simulation.add_laser(object(), None)),
    ("add_interaction", lambda simulation: simulation.add_interaction(object())),
    ("add_diagnostic", lambda simulation: simulation.add_diagnostic(object())),
    ("add_species_through_plane",
     lambda simulation: simulation.add_species_through_plane(picmi.Species("proton"), None, 0, [0, 0, 1])),
    ("refined_regions", lambda simulation: simulation.solver.grid.add_refined_region(1, [0, 0], [1, 1])),
    ("potential_zmax", lambda simulation: setattr(simulation.solver.grid, "potential_zmax", 5)),
])
def test_a_later_change_is_refused_and_leaves_other_simulations_alone(name, change, refusal, tmp_path):
    simulation = script()
    change(simulation)
    assert f"'{name}'" in refusal(simulation)
    script().write_input_file(tmp_path / "deck.toml")


def test_a_multispecies_refuses_a_change_that_would_not_reach_its_species():
    with pytest.raises(picmi.PicmiError, match="'proportions'"):
        picmi.MultiSpecies(["electron", "proton"]).proportions = [1, 2]


def test_a_class_that_tonks_lacks_is_refused_by_name():
    with pytest.raises(AttributeError, match="cannot honour picmi.ElectromagneticSolver"):
        picmi.ElectromagneticSolver
