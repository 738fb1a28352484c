"""Runs the scripts of inputs/picmi on Tonks and on WarpX, and compares both with theory and with each other."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

h5py = pytest.importorskip("h5py")
picmi = pytest.importorskip("tonks.picmi", reason="tools/check-picmi installs what tonks.picmi needs")
constants = picmi.constants

ROOT = Path(__file__).parents[2]
IMPORT = "from tonks import picmi\n"


@pytest.fixture(scope="module")
def folders():
    return {}


@pytest.fixture
def files(folders, build, tmp_path):
    """Runs a script once on a code, and returns its openPMD files in the order of time."""

    def run(code, name):
        if (code, name) not in folders:
            script = (ROOT / "inputs/picmi" / f"{name}.py").read_text()
            assert script.count(IMPORT) == 1
            python, path = sys.executable, [str(ROOT / "tools/python"), os.environ.get("PYTHONPATH", "")]
            if code == "warpx":
                python, path = os.environ.get("TONKS_WARPX_PYTHON"), []
                if not python:
                    pytest.skip("TONKS_WARPX_PYTHON does not name a Python with pywarpx; see tools/check-picmi --full")
                script = script.replace(IMPORT, "from pywarpx import picmi\n")
            folder = tmp_path / code
            folder.mkdir()
            (folder / "script.py").write_text(script)
            environment = {**os.environ, "PYTHONPATH": os.pathsep.join(path), "TONKS_BUILD": str(build.absolute()),
                           "OMP_NUM_THREADS": "1"}
            outcome = subprocess.run([python, "script.py"], cwd=folder, env=environment, capture_output=True, text=True)
            assert outcome.returncode == 0, outcome.stderr
            folders[code, name] = folder / "diags" / name
        return sorted(folders[code, name].rglob("*.h5"))

    return run


def record(file, path):
    """The time of a file, and one of its records in SI units."""
    with h5py.File(file) as data:
        (iteration,) = data["data"].values()
        path = path.replace("MESHES/", data.attrs.get("meshesPath", b"").decode())
        return iteration.attrs["time"], iteration[path][()] * iteration[path].attrs["unitSI"]


on_each_code = pytest.mark.parametrize("code", ["tonks", "warpx"])

OMEGA = np.sqrt(1e15 * constants.q_e**2 / (constants.ep0 * constants.m_e))


def two_stream_amplitudes(files, code):
    """ωb·t, and the amplitude of the first mode of E along the grid."""
    records = [record(file, "MESHES/E/" + {"tonks": "x", "warpx": "z"}[code]) for file in files(code, "two_stream")]
    return (np.array([OMEGA * time for time, _ in records]),
            np.array([2 * abs(np.fft.rfft(field[:128])[1]) / 128 for _, field in records]))


def two_stream_theory(times):
    """The linear solution for beams that start with a density ripple of 1e-5, and with no ripple of the velocity.

    With k·v = √3/2 and ωb = 1, the roots of 1 = 1/(ω − kv)² + 1/(ω + kv)² are ω² = −1/4 and ω² = 15/4. The field starts
    with E″ = −(2 + 3/4)·E, which gives the two roots the shares 1/4 and 3/4.
    """
    start = 2e-5 * 1e15 * constants.q_e / (constants.ep0 * np.sqrt(3) / 2 * OMEGA / 1e6)
    return start * np.abs(np.cosh(times / 2) / 4 + 3 * np.cos(np.sqrt(15) / 2 * times) / 4)


def growth_rate(times, amplitudes):
    linear = (times > 11.5) & (times < 17.5)
    return np.polyfit(times[linear], np.log(amplitudes[linear]), 1)[0]


@on_each_code
def test_two_streams_grow_as_the_linear_solution_says(files, code):
    times, amplitudes = two_stream_amplitudes(files, code)
    theory = two_stream_theory(times)
    print(f"{code}: rate {growth_rate(times, amplitudes):.5f}, theory {growth_rate(times, theory):.5f}; "
          f"E at 16: {amplitudes[16]:.2f}, theory {theory[16]:.2f}")
    # The grid and the time step give errors of order (k·dx)² = (ω·dt)² = 0.0025, which 8 e-foldings multiply by 8.
    assert growth_rate(times, amplitudes) == pytest.approx(growth_rate(times, theory), rel=0.0025)
    assert amplitudes[[0, 16]] == pytest.approx(theory[[0, 16]], rel=0.02)


def test_two_streams_grow_alike_on_both_codes(files):
    ours, theirs = (two_stream_amplitudes(files, code)[1] for code in ("tonks", "warpx"))
    print(f"largest difference {np.abs(ours / theirs - 1)[8:18].max():.1e}")
    # The scheme is the same. WarpX averages E to the centres of the cells, which lowers it by (k·dx)²/8 = 3e-4.
    assert ours[8:18] == pytest.approx(theirs[8:18], rel=1e-3)


ION, GAS = 39.948 * constants.m_u, 20.180 * constants.m_u


def swarm_velocities(files, code):
    """The velocities along the script's x, y and z, from the files after 15 µs, which are 5 momentum relaxations."""
    names = {"tonks": [("x", 1), ("z", -1), ("y", 1)], "warpx": [("x", 1), ("y", 1), ("z", 1)]}[code]
    return np.hstack([[sign * record(file, f"particles/ions/momentum/{name}")[1] / ION for name, sign in names]
                      for file in files(code, "ion_swarm")[4:]])


def swarm_theory():
    """The drift, and Wannier's mean energy in eV."""
    friction = ION * GAS / (ION + GAS) * 1e6 / constants.q_e
    drift = np.linalg.solve(friction * np.eye(3) - np.cross(np.eye(3), [0.1, -0.15, 0.05]).T, [100, 200, 400])
    return drift, (1.5 * constants.kb * 300 + (ION + GAS) / 2 * drift @ drift) / constants.q_e


def mean_energy(velocities):
    return ION / 2 * np.mean(np.sum(velocities**2, axis=0)) / constants.q_e


# Of 53,000 samples, each with a spread near half of the drift, the mean has a standard error of 0.2 % of the drift.
SWARM_NOISE = 0.002


@on_each_code
def test_ions_drift_as_the_balance_of_forces_says(files, code):
    velocities = swarm_velocities(files, code)
    drift, energy = swarm_theory()
    print(f"{code}: drift {velocities.mean(axis=1).round()}, theory {drift.round()}; "
          f"energy {mean_energy(velocities):.4f}, theory {energy:.4f}; spread {velocities.std(axis=1).round()}")
    # With one collision in a step at most, the collision rate is too low by ν·dt/2 = 1 %. The energy doubles the error.
    allowed = 0.01 + 3 * SWARM_NOISE
    assert velocities.mean(axis=1) == pytest.approx(drift, abs=allowed * np.linalg.norm(drift))
    assert mean_energy(velocities) == pytest.approx(energy, rel=2 * allowed)


def test_ions_drift_alike_on_both_codes(files):
    ours, theirs = (swarm_velocities(files, code) for code in ("tonks", "warpx"))
    allowed = 3 * np.sqrt(2) * SWARM_NOISE
    assert ours.mean(axis=1) == pytest.approx(theirs.mean(axis=1), abs=allowed * np.linalg.norm(swarm_theory()[0]))
    assert mean_energy(ours) == pytest.approx(mean_energy(theirs), rel=2 * allowed)


def pipe_potential(files, code):
    """The potential at the radii (k + ½)·dr, averaged over the middle half of the pipe."""
    potential = np.squeeze(record(files(code, "beam_in_pipe")[-1], "MESHES/phi")[1])
    with h5py.File(files(code, "beam_in_pipe")[-1]) as data:
        labels = data[f"data/200/{data.attrs['meshesPath'].decode()}phi"].attrs["axisLabels"]
    along_r = (potential if labels[0] == b"z" else potential.T)[8:24].mean(axis=0)
    return (along_r[1:] + along_r[:-1]) / 2 if code == "tonks" else along_r  # Tonks writes nodes, and WarpX cells.


def pipe_theory():
    r = (np.arange(32) + 0.5) / 16  # in beam radii
    speed = 3e7 / np.hypot(1, 3e7 / constants.c)
    unit = -1e-3 / speed / (4 * np.pi * constants.ep0)
    return 2 + unit * np.where(r < 1, 1 - r**2 + 2 * np.log(2), 2 * np.log(2 / r))


# The errors of the grid are of order (dr/a)² = 0.4 % of the well. They are larger than the noise of 50,000 particles.
PIPE_ERROR = (1 / 16)**2 * (2 - pipe_theory()[0])


@on_each_code
def test_a_beam_in_a_pipe_has_the_potential_of_a_charged_cylinder(files, code):
    potential = pipe_potential(files, code)
    print(f"{code}: well {2 - potential[0]:.4f}, theory {2 - pipe_theory()[0]:.4f}; "
          f"largest error {np.abs(potential - pipe_theory()).max():.4f}")
    assert potential == pytest.approx(pipe_theory(), abs=PIPE_ERROR)


def test_a_beam_in_a_pipe_has_the_same_potential_on_both_codes(files):
    ours, theirs = (pipe_potential(files, code) for code in ("tonks", "warpx"))
    print(f"largest difference {np.abs(ours - theirs).max():.4f}")
    assert ours == pytest.approx(theirs, abs=PIPE_ERROR)
