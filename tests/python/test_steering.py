"""Changing constants and adding particles between two steps."""

import subprocess
from pathlib import Path

import numpy as np
import pytest

import tonks

INPUTS = Path(__file__).parents[2] / "inputs"
pytestmark = pytest.mark.filterwarnings("ignore::tonks.TonksWarning")
Q_E, M_E, EPSILON_0 = 1.602176634e-19, 9.1093837e-31, 8.8541878e-12


def gap(**species):
    """A gap of 1 m with 10 V across it, and a species without particles."""
    return {"constants": {"V": 10, "L": 1, "idle": 3, "twice": "2 * V"}, "grid": {"cells": [32], "size": ["L"]},
            "time": {"step": 1e-9, "steps": 1000},
            "boundary": {"x_low": {"field": "conductor"}, "x_high": {"field": "conductor", "potential": "twice / 2"}},
            "species": {"e": {"particle": "electron", "weight": 1, **species}}}


FEW = {"species.electrons.per_cell": 8, "species.ions.per_cell": 8}


# A source acts in the middle of a step, and a field at its ends. So a switch at a quarter of a step serves both.
@pytest.mark.parametrize("name, key, formula, values", [
    ("argon_discharge", "boundary.x_high.potential", "100 * ({})", FEW),
    ("rlc_circuit", "boundary.x_high.potential", "100 * ({})", {}),
    ("sheath", "source.hot_ions.flux", "0.1 * n0 * v_t * ({})", {}),
    ("two_stream", "fields.external_E", ["1e3 * ({}) * sin(x * 100)", 0, 0], {}),
    ("gyration", "fields.external_B", [0, 0, "1e-3 * (1 + ({}))"], {}),
    ("ion_optics", "object.screen.potential", "-25 - 10 * ({})", {}),
])
def test_a_changed_constant_acts_as_a_switch_in_the_formula(name, key, formula, values, device, tmp_path):
    def with_switch(switch):
        own = formula.format(switch) if isinstance(formula, str) else [str(one).format(switch) for one in formula]
        return {**values, key: own, "time.steps": 60, "output.history.every": 1}

    deck = INPUTS / f"{name}.toml"
    with tonks.Simulation(deck, tmp_path / "steered", {**with_switch("level"), "constants.level": 0}, device) as own:
        own.step(21)
        step = own.time / 21
        own.field("potential")
        own.constants["level"] = 1
        own.step(19)
        own.constants["level"] = 0.5
        own.step(20)
    steered = tonks.Run(tmp_path / "steered")
    switched = tonks.run(deck, tmp_path / "switched",
                         with_switch(f"t > {40.25 * step} ? 0.5 : t > {21.25 * step} ? 1 : 0"), device)
    for column, expected in switched.history.items():
        np.testing.assert_allclose(steered.history[column], expected, atol=1e-6 * np.nanmax(np.abs(expected)),
                                   err_msg=column)
    assert "does not repeat this run" in steered.record["warnings"][-1]


def test_a_constant_changes_from_the_next_step_or_not_at_all(device, tmp_path):
    with tonks.Simulation(gap(), tmp_path, device=device) as simulation:
        simulation.step(2)
        for name, value, kind, message in [
                ("L", 2, tonks.DeckError, "grid.size.*fixed for the whole run"), ("W", 1, KeyError, "no 'W'"),
                ("idle", 1, tonks.DeckError, "no effect"), ("V", np.nan, tonks.DeckError, "finite"),
                ("V", "12 V", TypeError, "SI")]:
            with pytest.raises(kind, match=message):
                simulation.constants[name] = value
        simulation.constants["V"] += 2
        assert dict(simulation.constants) == {"V": 12, "L": 1, "idle": 3, "twice": 24}
        assert simulation.field("potential")[-1] == pytest.approx(10)
        simulation.step()
        simulation.constants["V"] = 13
        simulation.constants["twice"] = 0
        assert simulation.field("potential")[-1] == pytest.approx(12)
        simulation.step()
        assert not simulation.field("potential").any() and simulation.constants["V"] == 13


@pytest.mark.parametrize("stop", [10, 13])
def test_changed_constants_go_through_a_checkpoint_also_to_the_command_line(stop, device, build, tmp_path):
    deck, values = INPUTS / "sheath.toml", {"constants.a": 0, "boundary.x_low.potential": "a", "time.steps": 30,
                                            "source.hot_ions.flux": "(1 + a) * n0 * v_t", "output.history.every": 1}
    for name, end in (("whole", 30), ("parts", stop)):
        with tonks.Simulation(deck, tmp_path / name, values, device) as simulation:
            for value in (1, 2):
                simulation.step(5)
                simulation.constants["a"] = value
            simulation.step(end - 10)
    subprocess.run([build / "tonks", "run", tmp_path / "parts/deck.toml", "--output", tmp_path / "parts", "--resume",
                    "--device", device], check=True)
    assert (tmp_path / "parts/history.csv").read_text() == (tmp_path / "whole/history.csv").read_text()
    assert "does not repeat this run" in tonks.Run(tmp_path / "parts").record["warnings"][-1]


@pytest.mark.parametrize("change, stop", [(12, 12), (12, 14), (19, 19), (19, 23)])
def test_a_field_that_changes_within_a_sub_cycle_goes_through_a_checkpoint(change, stop, device, tmp_path):
    values = {"species.e": {"particle": "proton", "density": 1e6, "per_cell": 2, "subcycle": 10}, "time.steps": 30,
              "fields.external_E": ["idle * 1e3", 0, 0]}
    for name, end in (("whole", 30), ("parts", stop)):
        with tonks.Simulation(gap(), tmp_path / name, values, device) as simulation:
            simulation.step(change)
            simulation.constants["idle"] = 15
            simulation.step(end - change)
    tonks.run(gap(), tmp_path / "parts", values, device, resume=True)
    assert (tmp_path / "parts/history.csv").read_text() == (tmp_path / "whole/history.csv").read_text()


def test_a_constant_that_an_ambient_side_would_not_follow_is_refused():
    values = {"constants.a": 1, "boundary.r_low.potential": "a", "species.ions.temperature": "a eV"}
    with tonks.Simulation(INPUTS / "langmuir_probe.toml", set=values) as simulation:
        with pytest.raises(tonks.DeckError, match="would keep its first value"):
            simulation.constants["a"] = 2


def test_a_loop_of_batches_ends_where_a_steady_run_ends():
    values = {"output.cycles.period": 1e-8, "time.until": {"steady": 0.01, "over": 8, "then": 3}}
    with tonks.Simulation(gap(), set=values) as simulation:
        while simulation.steps < simulation.last_step:
            simulation.step(47)
        assert simulation.steps == simulation.last_step < 500


def test_a_constant_of_a_control_is_read_but_not_set():
    values = {"output.cycles.period": 1e-8, "control.c": {"vary": "V", "hold": "x_high_bias", "at": 20}}
    with tonks.Simulation(gap(), set=values) as simulation:
        simulation.step(1000)
        assert 15 < simulation.constants["V"] == pytest.approx(simulation.history["x_high_potential"][-1])
        with pytest.raises(tonks.DeckError, match="control.c varies"):
            simulation.constants["V"] = 1


@pytest.mark.parametrize("precision", ["single", "double"])
def test_an_added_particle_falls_as_newton_says_until_a_wall_takes_it(precision, device):
    with tonks.Simulation(gap(), set={"numerics.precision": precision}, device=device) as simulation:
        simulation.step(7)
        simulation.add_particles("e", position=[0.25], velocity=[[-1e5, 2e5, 3e5]])
        np.testing.assert_allclose(simulation.particles("e").velocity, [[-1e5, 2e5, 3e5]], rtol=1e-6)
        simulation.step(300)
        acceleration, time, found = 10 * Q_E / M_E, 300e-9, simulation.particles("e")
        np.testing.assert_allclose(found.position, [[0.25 - 1e5 * time + acceleration * time**2 / 2, 0, 0]], rtol=1e-5)
        np.testing.assert_allclose(found.velocity, [[-1e5 + acceleration * time, 2e5, 3e5]], rtol=1e-5)
        simulation.step(693)
        assert simulation.history["e_count"][-1] == 0 and simulation.history["e_absorbed_x_high"][-1] == 1


@pytest.mark.parametrize("shape", [1, 3])
def test_added_charge_makes_its_field_in_the_next_step(shape, device):
    """A uniform density between grounded walls has φ = ρ·x·(L − x)/(2·ε0)."""
    deck, count = gap(weight=1e4, mobile=False), 100_000
    with tonks.Simulation(deck, set={"constants.V": 0, "numerics.shape": shape}, device=device) as simulation:
        simulation.add_particles("e", (np.arange(count) + 0.5) / count)
        np.testing.assert_allclose(simulation.field("e_density"), 1e9, rtol=1e-3)
        assert not simulation.field("potential").any() and len(simulation.particles("e").position) == count
        simulation.step()
        x = simulation.coordinates["x"]
        np.testing.assert_allclose(simulation.field("potential"), -Q_E * 1e9 * x * (1 - x) / (2 * EPSILON_0), atol=1e-3)


@pytest.mark.parametrize("name, values", [
    ("landau2d", {"species.electrons.per_cell": 4, "numerics.precision": "double"}), ("argon_discharge", FEW),
    ("brillouin_flow", {"species.electrons.weighting": "radial"})])
def test_a_species_takes_copies_of_its_particles_and_keeps_them_through_a_checkpoint(name, values, device, tmp_path):
    def hash_after(folder, counts, adds_in=0):
        for part, count in enumerate(counts):
            with tonks.Simulation(INPUTS / f"{name}.toml", folder, {**values, "time.steps": 40}, device,
                                  resume=True) as simulation:
                if part == 0:
                    simulation.step(first)
                if part == adds_in:
                    own, before = simulation.particles("electrons"), dict(simulation.history)
                    simulation.add_particles("electrons", own.position, own.velocity, own.weight)
                    for column in ("count", "number", "kinetic_energy"):
                        assert simulation.history[f"electrons_{column}"][-1] == pytest.approx(
                            2 * before[f"electrons_{column}"][-1], rel=1e-5)
                simulation.step(count)
        assert tonks.Run(folder).status == "finished"
        return tonks.Run(folder).record["state_hash"]

    for first in (0, 5):
        whole = hash_after(tmp_path / f"whole{first}", [40 - first])
        assert whole == hash_after(tmp_path / f"later{first}", [11, 29 - first])
        assert whole == hash_after(tmp_path / f"at_once{first}", [0, 0, 40 - first], adds_in=1)


def test_the_energy_of_added_particles_is_no_work_of_the_field(device, tmp_path):
    values = {"constants.V": 0, "output.cycles.period": 1e-8, "time.steps": 30}
    with tonks.Simulation(gap(), tmp_path, values, device) as simulation:
        simulation.step(15)
        simulation.add_particles("e", [0.5], [0, 1e6, 0])
        simulation.step(15)
    assert np.abs(tonks.Run(tmp_path).cycles["e_power"]).max() < 1e-5 * 0.5 * M_E * 1e12 / 1e-8


def test_bad_particles_are_refused_and_none_of_their_batch_is_added():
    values = {"object.slab": {"inside": "x > 0.8", "permittivity": 2}, "numerics.precision": "double"}
    with tonks.Simulation(gap(density=32), set=values) as simulation:
        before = simulation.history["e_count"][-1]
        for message, *arguments in [
                ("particle 1: x = 1.5 m is outside", [0.5, 1.5]), ("inside an object", [0.9]), ("finite", [np.nan]),
                ("thousand cells", [0.5], [1e30, 0, 0]), ("velocity has the shape", [0.1, 0.2], [1, 2]),
                ("position has the shape", [[0.1, 0.2]]), ("equal weights", [0.5], [0, 0, 0], 2),
                ("no room", np.full(5000, 0.5))]:
            with pytest.raises(ValueError, match=message):
                simulation.add_particles("e", *arguments)
        simulation.add_particles("e", [])
        assert simulation.history["e_count"][-1] == before
