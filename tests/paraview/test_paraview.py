"""With ParaView itself. tools/check-paraview runs these."""

import json
import os
import subprocess
import time
from pathlib import Path

import matplotlib.image
import numpy as np
import pytest

from tonks import Run

PARAVIEW = Path(os.environ["TONKS_PARAVIEW"])
ALL = ["time.steps=20", "output.fields.every=10", "output.particles={every=10, sample=1500}", "output.tracks.count=9",
       "output.histograms.h={species='electrons', axes=['x', 'vx'], bins=24, every=10}"]
ROD = "object.rod={inside='(x / L - 0.5)^2 + (y / L - 0.5)^2 < 0.03', potential=30}"
CASES = {
    "1d": ["landau", "species.electrons.per_cell=64", *ALL],
    "2d": ["thermal2d", "constants.cells=24", "grid.lower=['L / 9', 0]", ROD, *ALL],
    "3d": ["thermal3d", "constants.cells=12", ROD, *ALL],
    "rz": ["round_plasma", "constants.cells=24", "output.fields={}", *ALL[:-1], ALL[-1].replace("x'", "r'"),
           "object.ball={inside='r^2 + (z - 6 * debye)^2 < 9 * debye^2', potential=3}"],
}


def seen_by_paraview(folder):
    command = [PARAVIEW / "pvpython", Path(__file__).with_name("probe.py"), folder]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout.splitlines()[-1])


@pytest.mark.parametrize("case", CASES)
def test_all_opens_in_one_place_at_physical_times_and_renders(run, build, case):
    folder = run(*CASES[case], name="é $x.out")
    seen, own = seen_by_paraview(folder), Run(folder)
    potential = own.fields[-1]["potential"]
    assert seen["fields.pvd"]["arrays"]["potential"] == [potential.min(), potential.max()]
    for series in ("fields.pvd", "particles/electrons.pvd", "histograms/h.pvd"):
        assert seen[series]["times"] == pytest.approx(np.linspace(0, own.history["time"][-1], 3), rel=1e-9, abs=0)
    box = np.reshape(seen["fields.pvd"]["bounds"], (3, 2))
    assert np.allclose(np.reshape(seen["particles/electrons.pvd"]["bounds"], (3, 2)), box, 0, 0.02 * np.ptp(box[0]))
    tracks = np.reshape(seen["tracks/electrons.vtp"]["bounds"], (3, 2))
    assert np.all((box[:, :1] <= tracks) & (tracks <= box[:, 1:]))

    picture = PARAVIEW / f"{case}.png"
    outcome = subprocess.run([build / "tonks-view", folder, "--screenshot", picture], capture_output=True, text=True)
    assert outcome.returncode == 0 and "rror" not in outcome.stderr, outcome.stderr
    coloured = np.ptp(matplotlib.image.imread(picture)[..., :3], axis=2) > 0.2
    assert coloured.mean() > 0.05  # a view that has failed is white or grey


def test_a_folder_opens_while_its_run_goes_on(build, tmp_path):
    settings = ["--set", "time.steps=1e9", "--set", "output={fields.every=500}", "--threads", "1", "--quiet"]
    running = subprocess.Popen([build / "tonks", "run", build / "inputs/two_stream.toml", *settings], cwd=tmp_path)
    try:
        while running.poll() is None and not (tmp_path / "two_stream.out/fields.pvd").exists():
            time.sleep(0.1)
        first, second = (seen_by_paraview(tmp_path / "two_stream.out")["fields.pvd"] for _ in range(2))
        assert running.poll() is None and 0 < len(first["times"]) <= len(second["times"])
        assert second["arrays"]["right_density"][1] > 0
    finally:
        running.kill()
