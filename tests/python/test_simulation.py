"""Running and stepping decks from Python."""

import filecmp
import os
import signal
import subprocess
import sys
import threading
import warnings
from pathlib import Path

import numpy as np
import pytest

import tonks
from tonks.arguments import overrides_of

INPUTS = Path(__file__).parents[2] / "inputs"
pytestmark = pytest.mark.filterwarnings("ignore::tonks.TonksWarning")

FEW = {"species.electrons.per_cell": 8, "species.ions.per_cell": 8}
DECKS = {
    "two_stream": {},
    "landau2d": {"species.electrons.per_cell": 4, "numerics.shape": 2, "numerics.precision": "double"},
    "sheath": {"numerics.shape": 3},
    "rlc_circuit": {},
    "argon_discharge": FEW,
    "argon_reactor": {"species.electrons.per_cell": 1, "species.ions.per_cell": 1},
    "dielectric_barrier": {},
    "boltzmann_sheath": {},
    "langmuir_probe": {"species.electrons.per_cell": 20, "species.ions.per_cell": 20},
    "ion_optics": {},
}


def command_line(build, deck, output, values, *options):
    settings = [f"--set={one}" for one in overrides_of(values)]
    return subprocess.run([build / "tonks", "run", deck, "--quiet", "--output", output, *settings, *options],
                          capture_output=True, encoding="utf-8")


def results_in(folder):
    return sorted(str(file.relative_to(folder)) for file in folder.rglob("*")
                  if file.is_file() and file.name != "run.json" and "checkpoints" not in file.parts)


def assert_same_results(one, other):
    assert tonks.Run(one).record["state_hash"] == tonks.Run(other).record["state_hash"]
    assert results_in(one) == results_in(other)
    assert filecmp.cmpfiles(one, other, results_in(one), shallow=False)[1] == []


@pytest.mark.parametrize("name", DECKS)
def test_steps_and_looks_between_them_give_the_files_of_the_command_line(name, device, build, tmp_path):
    """The run also stops with a checkpoint just after a look, and goes on from there."""
    deck, values = INPUTS / f"{name}.toml", {**DECKS[name], "time.steps": 70, "output.history.every": 4}
    whole, stepped = tmp_path / "whole", tmp_path / "stepped"
    assert command_line(build, deck, whole, values, "--device", device).returncode == 0
    for counts in ([0, 1, 2, 9, 20, 3], [1, 34]):
        with tonks.Simulation(deck, stepped, values, device, resume=True) as simulation:
            for count in counts:
                simulation.step(count)
                assert simulation.history["step"][-1] == simulation.steps
                assert np.isfinite(simulation.field("E")).all()
                for species in tonks.Run(whole).species:
                    assert len(simulation.particles(species).position) == simulation.history[f"{species}_count"][-1]
        assert tonks.Run(stepped).status == ("finished" if simulation.steps == 70 else "stopped")
    assert_same_results(whole, stepped)


@pytest.mark.parametrize("name, values", [("landau3d", {"species.electrons.per_cell": 1}), ("brillouin_flow", {})])
def test_the_present_state_is_that_of_the_files(name, values, device, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    deck = INPUTS / f"{name}.toml"
    values = {**values, "time.steps": 9, "output": {"fields": {"every": 6, "moments": ["temperature", "velocity"]},
                                                    "particles": {"every": 6}, "history": {"every": 1}}}
    with tonks.Simulation(deck, set=values, device=device) as simulation:
        simulation.step(6)
        assert list(tmp_path.iterdir()) == []
        run = tonks.run(deck, set=values, device=device)
        assert run.folder.name == f"{name}.out" and simulation.device == run.record["device"] == device
        fields, particles = run.fields[1], run.particles["electrons"][1]
        assert simulation.time == pytest.approx(fields.time, rel=1e-12, abs=0)
        for array, expected in fields.arrays.items():
            np.testing.assert_array_equal(simulation.field(array), expected)
        for axis, nodes in fields.coordinates.items():
            np.testing.assert_allclose(simulation.coordinates[axis], nodes, atol=1e-15)
        for part in ("position", "velocity", "weight"):
            if getattr(particles, part) is not None:
                np.testing.assert_allclose(getattr(simulation.particles("electrons"), part), getattr(particles, part),
                                           rtol=1e-6)
        for column, expected in run.history.items():
            np.testing.assert_array_equal(simulation.history[column], expected[:7])


def test_a_dict_is_a_deck_and_its_texts_stay_texts(tmp_path):
    deck = {"grid": {"cells": np.array([8]), "size": ("1 cm",)}, "time": {"step": np.float32(1e-9), "steps": 2},
            "boundary": {"x_low": {"field": "conductor"}, "x_high": {"field": "conductor", "potential": "3 V"}},
            "output": {"particles": {}}, "species": {
                name: {"particle": "electron", "density": 1.0, "per_cell": 1} for name in ("zeta", "alpha")}}
    run = tonks.run(deck, tmp_path / "a 'µ\" b", {"boundary.x_low.potential": np.int64(-2)})
    assert run.fields[-1]["potential"][[0, -1]].tolist() == pytest.approx([-2, 3])
    assert run.species == ["zeta", "alpha"] == sorted(run.particles, reverse=True)
    with pytest.raises(tonks.DeckError, match="time.step"):
        tonks.check(deck, {"time.step": '1"\nsteps = "7'})
    with pytest.raises(tonks.DeckError, match="time.end: None is no value"):
        tonks.check({"time": {"end": None}})


def test_errors_are_exceptions_with_the_message_of_the_command_line(build, tmp_path):
    deck, mistake = INPUTS / "two_stream.toml", {"time.stpe": 3}
    for call in (tonks.run, tonks.Simulation, tonks.check):
        with pytest.raises(tonks.DeckError) as caught:
            call(deck, set=mistake)
        assert f"tonks: {caught.value}\n" == command_line(build, deck, tmp_path / "o", mistake).stderr
    with pytest.raises(tonks.DeckError, match="nowhere.toml"):
        tonks.run(tmp_path / "nowhere.toml")
    with tonks.Simulation(deck, tmp_path / "o", {"time.steps": 5}) as simulation:
        with pytest.raises(tonks.DeckError, match="another run is writing"):
            tonks.run(deck, tmp_path / "o", overwrite=True)
        for kind, message, call in [
                (ValueError, "5 are left", lambda: simulation.step(6)),
                (TypeError, "integer", lambda: simulation.step(1.5)),
                (ValueError, "cannot go back", lambda: simulation.step(-1)),
                (ValueError, "The fields are: potential", lambda: simulation.field("phi")),
                (ValueError, "The species are: right, left", lambda: simulation.particles("ions")),
                (KeyError, "only step, time", lambda: simulation.history["energy"])]:
            with pytest.raises(kind, match=message):
                call()
        simulation.step(5)
    assert tonks.Run(tmp_path / "o").status == "finished" and simulation.history["step"][-1] == 5
    with pytest.raises(tonks.RunError, match="closed"):
        simulation.field("E")
    with pytest.raises(tonks.DeckError, match="--overwrite"):
        tonks.run(deck, tmp_path / "o")
    assert tonks.run(deck, tmp_path / "o", {"time.steps": 5}, resume=True).status == "finished"
    with pytest.raises(tonks.RunError, match="finished already"):
        tonks.Simulation(deck, tmp_path / "o", {"time.steps": 5}, resume=True).step(1)


def test_the_results_of_a_later_run_are_not_taken_for_those_of_an_earlier_one(tmp_path):
    first, second = (tonks.run(INPUTS / "gyration.toml", tmp_path, {"time.steps": steps}, overwrite=True)
                     for steps in (1, 2))
    assert second.history["step"][-1] == 2
    with pytest.raises(tonks.ReadError, match="has replaced"):
        first.history


def test_a_failed_run_raises_and_says_so_in_its_folder(device, tmp_path):
    values = {"time.steps": 50, "boundary.x_high.potential": "V * V * V", "constants.V": 1, "output.history.every": 1}
    with tonks.Simulation(INPUTS / "rlc_circuit.toml", tmp_path, values, device) as simulation:
        simulation.step(10)
        simulation.constants["V"] = 1e200
        with pytest.raises(tonks.RunError, match="not a finite number"):
            simulation.step(20)
        with pytest.raises(tonks.RunError, match="has failed"):
            simulation.step(1)
        assert np.isfinite(simulation.history["field_energy"][:11]).all()
    assert tonks.Run(tmp_path).status == "failed"


def test_the_warnings_of_a_deck_are_python_warnings():
    deck, values = INPUTS / "landau.toml", {"species.electrons.per_cell": 4, "time.step": "1.5 / omega_p"}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        tonks.Simulation(deck, set=values).close()
    assert [str(one.message) for one in caught] == tonks.check(deck, values) != []


def test_ctrl_c_leaves_a_whole_step_and_a_checkpoint(device, build, tmp_path):
    deck, values = INPUTS / "sheath.toml", {"time.steps": 10**9, "output.fields.enabled": False}
    with pytest.raises(KeyboardInterrupt), tonks.Simulation(deck, tmp_path / "o", values, device) as simulation:
        simulation.step(1)
        threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
        simulation.step(10**9 - 1)
    assert tonks.Run(tmp_path / "o").status == "stopped"
    values["time.steps"] = simulation.steps + 7
    with tonks.Simulation(deck, tmp_path / "o", values, device, resume=True) as later:
        assert later.steps == simulation.steps > 0
        later.step(7)
    resumed = tonks.Run(tmp_path / "o").record
    assert resumed["state_hash"] == tonks.run(deck, tmp_path / "whole", values, device).record["state_hash"]


def test_simulations_in_turn_and_in_threads_keep_their_bits(device, tmp_path):
    decks = [(INPUTS / f"{name}.toml", {**DECKS[name], "time.steps": 60}) for name in ("landau2d", "argon_discharge")]
    alone = [tonks.run(deck, tmp_path / deck.stem, values, device).history["total_energy"][-1]
             for deck, values in decks]
    both = [tonks.Simulation(deck, set=values, device=device) for deck, values in decks]
    for simulation in both * 10:
        simulation.step(3)
    threads = [threading.Thread(target=simulation.step, args=(30,)) for simulation in both]
    for action in (threading.Thread.start, threading.Thread.join):
        list(map(action, threads))
    assert [simulation.history["total_energy"][-1] for simulation in both] == alone


def test_a_script_that_forgets_to_close_leaves_a_complete_folder_and_the_history_needs_no_vtk(tmp_path):
    def python(text):
        subprocess.run([sys.executable, "-c", f"import sys; sys.modules['vtkmodules'] = None; import tonks; {text}",
                        INPUTS / "gyration.toml"], check=True, cwd=tmp_path,
                       env={**os.environ, "PYTHONPATH": str(Path(tonks.__file__).parents[1])})

    python("own = tonks.Simulation(sys.argv[1], 'o'); own.step(3)")
    python("run = tonks.Run('o'); assert (run.status, run.history.to_xarray().step[-1]) == ('stopped', 3)")


def test_a_sweep_gives_its_runs_and_one_of_them_fails_alone(device, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    deck = {"constants": {"V": 0}, "grid": {"cells": [4], "size": [1]}, "time": {"step": 1, "steps": 2}, "boundary": {
        "x_low": {"field": "conductor"}, "x_high": {"field": "conductor", "potential": "t > 0 ? V^3 : 0"}}}
    with pytest.warns(tonks.TonksWarning, match="failed"):
        runs = tonks.sweep(deck, {"constants.V": np.array([-1, 1e100, 2])}, device=device)
    assert runs.statuses == ["finished", "failed", "finished"] == [run.status for run in runs]
    assert runs[2].history["x_high_potential"][-1] == pytest.approx(8)
    table = runs.to_xarray()
    assert table.x_high_potential.sel(run=runs.names[0]) == pytest.approx(-1) and table.x_high_potential.units == "V"
    assert [file.name for file in tmp_path.iterdir()] == ["deck.sweep"]
    with pytest.warns(tonks.TonksWarning):
        assert tonks.sweep(deck, {"constants.V": [-1.0, 1e100, 2.0]}, device=device, resume=True).names == runs.names
    with pytest.raises(tonks.DeckError, match="time.stpe"):
        tonks.sweep(deck, {"time.stpe": [1, 2]}, "other")
    with pytest.raises(tonks.DeckError, match="give a list"):
        tonks.sweep(deck, {"constants.V": "123"}, "other")
