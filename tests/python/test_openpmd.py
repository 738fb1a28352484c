import os
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest

from tonks import Run

BOTH = ["output.formats=['vtk', 'openpmd']", "time.steps=4", "output.particles={every=2, sample=50}",
        "output.fields={every=2, moments=['temperature']}", "species.empty={particle='proton', weight=1}"]
CASES = {1: ["landau", "species.electrons.per_cell=16"],
         2: ["thermal2d", "constants.cells=6", "grid.cells=[6, 9]", "grid.lower=['L', '-L']"],
         3: ["thermal3d", "constants.cells=4", "grid.cells=[4, 5, 6]", "numerics.precision=double"]}
VIEWER = """
import sys, numpy, openpmd_viewer
series = openpmd_viewer.OpenPMDTimeSeries(sys.argv[1], backend="h5py")
values, info = series.get_field("E", "x", iteration=4)
order = numpy.argsort([info.axes[k] for k in range(values.ndim)])
x, ux, w = series.get_particle(["x", "ux", "w"], "electrons", iteration=4)
numpy.savez(sys.argv[2], E=values.transpose(order), t=series.t, x=x, ux=ux, w=w,
            phi=series.get_field("phi", iteration=4)[0].transpose(order),
            **{"along_" + axis: getattr(info, axis) for axis in info.axes.values()})
"""


@pytest.mark.parametrize("dimensions", CASES)
def test_the_files_hold_what_vtks_do(run, dimensions):
    folder = run(*CASES[dimensions], *BOTH)
    fields, electrons = Run(folder).fields[-1], Run(folder).particles["electrons"][-1]
    with h5py.File(folder / "openpmd/openpmd_000004.h5") as file:
        step = file["data/4"]
        assert step.attrs["time"] == fields.time
        assert np.array_equal(step["meshes/rho"][()].T, fields["charge_density"])
        assert np.array_equal(step["meshes/E/y"][()].T, fields["E"][..., 1])
        assert [label.decode() for label in step["meshes/phi"].attrs["axisLabels"]] == list(fields.coordinates)[::-1]
        own = step["particles/electrons"]
        assert np.array_equal(own["position/x"], electrons.position[:, 0])
        # The sample stands for the whole species.
        energy = sum((own["momentum"][axis][()].astype(float) ** 2).sum() for axis in "xyz") / 2
        energy *= own["momentum/x"].attrs["unitSI"] * own["weighting"].attrs["value"]
        assert energy == pytest.approx(Run(folder).history["electrons_kinetic_energy"][-1], rel=0.4, abs=0)


ROUND_VIEWER = """
import sys, numpy, openpmd_viewer
series = openpmd_viewer.OpenPMDTimeSeries(sys.argv[1], backend="h5py")
values, info = series.get_field("E", "r", iteration=4)
x, z, w = series.get_particle(["x", "z", "w"], "electrons", iteration=4)
numpy.savez(sys.argv[2], E=values, r=info.r, along_z=info.z, x=x, z=z, w=w)
"""


def test_r_z_is_the_geometry_theta_mode_and_has_the_weights(run, tmp_path):
    folder = run("round_plasma", "grid.cells=[6, 9]", "grid.size=[1e-3, 1e-3]", *BOTH, "output.particles={every=2}")
    results, path = Run(folder), folder / "openpmd/openpmd_000004.h5"
    fields, electrons = results.fields[-1], results.particles["electrons"][-1]
    with h5py.File(path) as file:
        step = file["data/4"]
        assert step["meshes/E"].attrs["geometry"] == b"thetaMode"
        assert np.array_equal(step["meshes/E/z"][0], fields["E"][..., 2])
        assert np.array_equal(step["particles/electrons/weighting"], electrons.weight)
    assert electrons.weight.sum() == pytest.approx(results.history["electrons_number"][-1], rel=1e-12)
    if "TONKS_OPENPMD_TOOLS" in os.environ:
        tools = Path(os.environ["TONKS_OPENPMD_TOOLS"])
        verdict = subprocess.run([tools / "openPMD_check_h5", "-i", path], capture_output=True, text=True).stdout
        assert "Result: 0 Errors" in verdict, verdict
        subprocess.run([tools / "python", "-c", ROUND_VIEWER, path.parent, tmp_path / "seen.npz"], check=True)
        seen = np.load(tmp_path / "seen.npz")
        # The viewer adds the mirror image below the axis.
        assert np.array_equal(seen["E"][7:], fields["E"][..., 0])
        assert np.allclose(seen["along_z"], fields.coordinates["z"])
        assert np.array_equal(seen["z"], electrons.position[:, 2]) and np.array_equal(seen["w"], electrons.weight)


def test_alone_it_writes_no_vtk_fields(run):
    folder = run(*CASES[1], "output.formats='openpmd'", "time.steps=1")
    assert {file.name for file in folder.iterdir()} == {"deck.toml", "history.csv", "openpmd", "run.json"}


@pytest.mark.skipif("TONKS_OPENPMD_TOOLS" not in os.environ, reason="TONKS_OPENPMD_TOOLS names no folder with "
                    "openPMD_check_h5 and a python that has openpmd-viewer")
@pytest.mark.parametrize("dimensions", CASES)
def test_the_standards_own_tools_accept_and_read_them(run, tmp_path, dimensions):
    tools, folder = Path(os.environ["TONKS_OPENPMD_TOOLS"]), run(*CASES[dimensions], *BOTH)
    verdict = subprocess.run([tools / "openPMD_check_h5", "-i", folder / "openpmd/openpmd_000004.h5"],
                             capture_output=True, text=True).stdout
    assert "Result: 0 Errors" in verdict, verdict
    subprocess.run([tools / "python", "-c", VIEWER, folder / "openpmd", tmp_path / "seen.npz"], check=True)
    seen, results = np.load(tmp_path / "seen.npz"), Run(folder)
    fields, electrons = results.fields[-1], results.particles["electrons"][-1]
    assert np.array_equal(seen["t"], results.fields.times)
    assert np.array_equal(seen["E"], fields["E"][..., 0]) and np.array_equal(seen["phi"], fields["potential"])
    for axis, places in fields.coordinates.items():
        assert np.allclose(seen["along_" + axis], places, rtol=0, atol=1e-9 * np.ptp(places))
    assert np.array_equal(seen["x"], electrons.position[:, 0])
    assert np.allclose(seen["ux"] * 299792458, electrons.velocity[:, 0], rtol=1e-5)


def write_as_warpx(path, axes):
    """Two electrons and a staggered field. A missing axis is a constant, and the momenta are of macro-particles."""
    with h5py.File(path, "w") as file:
        file.attrs.update(openPMD="1.1.0", basePath="/data/%T/", particlesPath="particles/", meshesPath="fields/",
                          software="WarpX")

        def record(name, values, unit=1.0):
            if np.ndim(values) == 0:
                file.create_group("data/7/" + name).attrs.update(value=values, shape=[2], unitSI=unit)
            else:
                file.create_dataset("data/7/" + name, data=values).attrs["unitSI"] = unit

        weights = np.array([1e3, 3e3])
        record("particles/e/weighting", weights)
        for axis, place, speed in zip("xyz", [[1, 2], 0, [3, 4]], [1e3, 2e3, 3e3]):
            record(f"particles/e/position/{axis}", place if axis in axes else 0.0, 1e-3)
            record(f"particles/e/momentum/{axis}", speed * weights, 9.1093837015e-31)
        file["data/7/particles/e/momentum"].attrs.update(macroWeighted=1, weightingPower=1.0)
        record("fields/phi", np.arange(4.0))
        file["data/7/fields/phi"].attrs.update(
            axisLabels=["z"], gridSpacing=[2.0], gridGlobalOffset=[-2.0], gridUnitSI=1e-3, position=[0.5],
            unitDimension=[2, 1, -3, -1, 0, 0, 0])


@pytest.mark.parametrize("axes, position, velocity", [("z", [3, 0], [3, 1, 2]), ("xz", [1, 3], [1, 3, -2])])
def test_the_axes_of_warpx_become_those_of_tonks(build, tmp_path, axes, position, velocity):
    write_as_warpx(tmp_path / "warpx.h5", axes)
    (tmp_path / "deck.toml").write_text(f"""
        grid = {{cells = {[4] * len(axes)}, size = {[0.01] * len(axes)}}}
        time = {{step = 1e-12, steps = 0}}
        table.earlier = {{file = "warpx.h5", of = "z"}}
        fields.self_consistent = false
        boundary.x_low = {{field = "conductor", potential = "earlier.phi(0.002)"}}
        boundary.x_high.field = "symmetry"
        species.electrons = {{particle = "electron", file = "warpx.h5"}}
        output.particles = {{}}""")
    subprocess.run([build / "tonks", "run", "deck.toml", "--quiet"], cwd=tmp_path, check=True)
    results = Run(tmp_path / "deck.out")
    electrons = results.particles["electrons"][0]
    light = np.argmin(electrons.weight)
    assert electrons.weight[light] == pytest.approx(1e3)
    assert electrons.position[light, :2] * 1e3 == pytest.approx(position, abs=1e-5)
    assert electrons.velocity[light] / 1e3 == pytest.approx(velocity, rel=1e-5)
    assert results.history["x_low_potential"][0] == pytest.approx(1.5)
