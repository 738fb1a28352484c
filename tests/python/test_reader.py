import numpy as np
import pytest

from tonks import ReadError, Run, Sweep
from tonks.deck import Deck
from tonks.means import mean_of, ratio_of
from tonks.waves import fit_wave, spectrum

PLASMA_FREQUENCY = 1.78399e9  # at 1e15 m^-3


def test_arrays_are_indexed_by_x_y_z_and_have_their_coordinates(run):
    walls = [f"boundary.{side}={{field='conductor', potential='x + 10 * y + 100 * z'}}"
             for side in ("x_low", "x_high", "y_low", "y_high", "z_low", "z_high")]
    results = Run(run("thermal3d", "grid={cells=[3, 4, 5], size=[1, 2, 3], lower=[7, 0, 0]}", "species={}",
                      "fields={}", "time.steps=1", *walls))
    fields = results.fields[-1]
    x, y, z = np.meshgrid(*fields.coordinates.values(), indexing="ij")
    assert results.dimensions == 3 and x[0, 0, 0] == 7
    assert np.allclose(fields["potential"], x + 10 * y + 100 * z, rtol=1e-4)
    assert np.allclose(fields["E"][1, 2, 2], [-1, -10, -100], rtol=1e-3)


def test_a_round_grid_is_indexed_by_r_z_and_its_vectors_by_r_theta_z(run):
    walls = [f"boundary.{side}={{field='conductor', potential='r^2 - 2 * z^2'}}"
             for side in ("r_high", "z_low", "z_high")]
    results = Run(run("manufactured_round", "grid.cells=[3, 5]", "grid.lower=[0, 2]", "species={}", *walls))
    fields = results.fields[-1]
    r, z = np.meshgrid(fields.coordinates["r"], fields.coordinates["z"], indexing="ij")
    assert (results.geometry, results.dimensions, z[0, 0]) == ("cylindrical", 2, 2)
    assert np.allclose(fields["potential"], r**2 - 2 * z**2)
    assert np.allclose(fields["E"][:-1, 1:-1], np.stack([-2 * r, 0 * r, 4 * z], axis=2)[:-1, 1:-1])


def test_histograms_particles_and_the_history_agree(run):
    results = Run(run("two_stream", "time.steps=0", "output.particles={}", "output.tracks.count=2"))
    bins, right = results.histograms["phase_space"].at(0), results.particles["right"][0]
    assert results.species == ["right", "left"] and len(right.velocity) == results.history["right_count"][0]
    fullest = np.argsort(bins["particles"].sum(axis=0))[-2:]
    assert np.allclose(np.abs(bins.coordinates["vx"][fullest]), right.velocity[0, 0], rtol=0.03)
    assert len(results.tracks["left"]["x"]) == 2


def test_a_cut_row_is_left_out_and_a_damaged_file_is_named(run):
    folder = run("two_stream", "time.steps=2")
    with (folder / "history.csv").open("a") as history:
        history.write("3,1e-1")
    (folder / "fields/fields_000002.vti").write_text("<VTK")
    assert list(Run(folder).history["step"]) == [0, 1, 2]
    with pytest.raises(ReadError, match="fields_000002.vti"):
        Run(folder).fields[-1]


@pytest.mark.parametrize("deck, frequency, rate", [("landau", 1.4157, -0.15336), ("two_stream", 0, 0.35355),
                                                   ("plasma_oscillation", None, 0)])
def test_the_fit_finds_what_theory_says(run, deck, frequency, rate):
    results = Run(run(deck, "constants.n0=1e15"))
    wave = fit_wave(results.history["time"], next(iter(results.modes.values())))
    assert wave.frequency / PLASMA_FREQUENCY == pytest.approx(1 if frequency is None else frequency, abs=0.02)
    assert wave.rate / PLASMA_FREQUENCY == pytest.approx(rate, rel=0.05, abs=0.002)


def test_the_fit_finds_random_waves_in_noise_and_none_in_noise_alone():
    random = np.random.default_rng(1)
    time = np.arange(500) * 0.1
    for _ in range(20):
        frequency, rate = random.uniform(0.7, 3), random.uniform(-0.06, 0.03)
        noise = random.normal(size=500) + 1j * random.normal(size=500)
        wave = fit_wave(time, np.exp(rate * time + 2j) * np.cos(frequency * time) + 0.003 * noise)
        assert (wave.frequency, wave.rate) == pytest.approx((frequency, rate), abs=0.003)
        assert fit_wave(time, noise) is None


def test_a_wave_that_runs_forward_has_a_positive_k():
    x, time = np.arange(32) * np.pi / 16, np.arange(64) * np.pi / 32
    k, omega, power = spectrum(time, x, np.cos(3 * x[:, None] - 5 * time))
    peak = np.unravel_index(power.argmax(), power.shape)
    assert (k[peak[0]], omega[peak[1]]) == pytest.approx((3, 5))


def test_cycles_have_one_row_for_each_period_and_are_empty_without_the_file(run):
    cycles = Run(run("rlc_circuit", "output.cycles.period='100 ns'")).cycles
    assert list(cycles["cycle"]) == list(range(1, 11)) and cycles["time"] == pytest.approx(1e-7 * cycles["cycle"])
    assert Run(run("rlc_circuit", name="plain")).cycles == {}


def test_a_sweep_has_numbers_texts_and_unfinished_runs(tmp_path):
    (tmp_path / "sweep.csv").write_text('run,a.b,c,status,x\none,1e-3,"""p, q""",finished,7\ntwo,2,3,waiting,nan\n')
    sweep = Sweep(tmp_path)
    assert (len(sweep), sweep.names, sweep.statuses) == (2, ["one", "two"], ["finished", "waiting"])
    assert list(sweep.parameters["a.b"]) == [0.001, 2] and list(sweep.parameters["c"]) == ["p, q", "3"]
    assert np.array_equal(sweep.results["x"], [7, np.nan], equal_nan=True)
    with pytest.raises(ReadError, match="two' has no run.json"):
        sweep.run(1)
    for text in ["", "a,b\n1,2\n", "run,k,status\n", "run,k,status,x\na,1,finished\n", "run,k,status,x\na,1,failed,b"]:
        (tmp_path / "sweep.csv").write_text(text)
        with pytest.raises(ReadError, match="not as Tonks wrote it"):
            Sweep(tmp_path)


def test_arithmetic_in_a_deck_has_a_number_and_any_other_formula_has_none():
    deck = Deck('[constants]\nf = "2 MHz"\nn = 3\nloop = "loop"\n\n[t]\na = "n^2 / f"\nb = "round(n)"\nc = "1 / 0"\n')
    assert deck.number("t.a") == pytest.approx(4.5e-6)
    assert [deck.number(key) for key in ("t.b", "t.c", "t.d", "constants.loop")] == [None] * 4


def test_the_error_of_a_ratio_knows_that_its_parts_are_correlated():
    below = np.random.default_rng(0).uniform(1, 2, 800)
    assert ratio_of(3 * below, below) == pytest.approx((3, 0), abs=1e-12)
    assert ratio_of(below, np.full(800, 2.0)) == pytest.approx(np.array(mean_of(below)) / 2)


def test_the_copy_of_a_track_that_a_resume_keeps_is_no_track(run):
    folder = run("gyration")
    (folder / "tracks/electron_before_000100.csv").write_text("step,time\n1,damaged\n")
    assert list(Run(folder).tracks) == ["electron"]
