import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

from tonks import Sweep
from tonks.plot.__main__ import main
from tonks.plot.draw import figure_of
from tonks.plot.sweep_pictures import sweep_pictures
from tonks.plot.sweep_points import Points
from tonks.units import Quantity

INPUTS = Path(__file__).parents[2] / "inputs"


@pytest.fixture
def sweep(build, tmp_path):
    def start(deck, *arguments):
        subprocess.run([build / "tonks", "sweep", INPUTS / f"{deck}.toml", "--quiet", "--output", tmp_path / "s",
                        *arguments])
        return tmp_path / "s"

    return start


def written(folder, keys, rows, flags=()):
    """A sweep.csv without the folders of its runs. A row has its values, its status, its flags and its means."""
    means = ["w_bias", "w_power", "w_current", "w_rms_potential", "w_rms_current"]
    lines = [["run", *keys, "status", *flags, "cycles", *means, *(f"{name}_error" for name in means)]]
    for number, (values, status, *rest) in enumerate(rows):
        cells = [*rest[:len(flags)], 9, *rest[len(flags):], 60, 8, 0.2, 0.1, 0.01, 0, 0] if rest else []
        lines.append([f"run_{number}", *values, status, *(cells or ["nan"] * (len(flags) + 11))])
    (folder / "sweep.csv").write_text("".join(",".join(map(str, line)) + "\n" for line in lines))
    return folder


def pictures_of(folder):
    return sweep_pictures(Points(Sweep(folder)))[0]


def page_of(folder, *options):
    assert main([str(folder), *options]) == 0
    return (folder / "report.html").read_text()


def test_a_clear_change_of_the_bias_leads_and_noise_has_no_panel(tmp_path):
    rows = [([90], "finished", 27, 31, 0.01), ([0], "finished", -27, 31, -0.01), ([45], "finished", 0, 29, 0)]
    lead, others = pictures_of(written(tmp_path, ["constants.phase"], rows))
    (line,) = lead.panels[0].lines
    assert (lead.panels[0].x.name, lead.panels[0].y) == ("phase", Quantity("bias", "V"))
    assert (list(line.x), list(line.y)) == ([0, 45, 90], [-27, 0, 27])
    (bars,) = figure_of(lead.panels).axes[0].collections
    assert np.allclose(bars.get_segments()[0], [[0, -27.2], [0, -26.8]])
    assert [panel.title for panel in others.panels] == ["Power from w"]
    assert "Current into w: from -0.01 to 0.01, which is within three standard errors" in page_of(tmp_path)

    # The bias changes its sign again, but it is small beside the amplitude.
    rows = [([1], "finished", -1, 20, 0), ([10], "finished", 0, 30, 0), ([100], "finished", 1, 50, 0)]
    (graph,) = pictures_of(written(tmp_path, ["pressure"], rows))[0].panels
    assert graph.title == "Power from w" and figure_of([graph]).axes[0].get_xscale() == "log"

    # A constant that is the potential of a probe.
    rows = [([volts], "finished", volts, 0, current) for volts, current in [(-10, -1), (0, 1), (5, 2)]]
    assert pictures_of(written(tmp_path, ["constants.V"], rows))[0].title == "Current into w"


def test_doubtful_points_are_marked_and_no_run_drops_out(tmp_path):
    rows = [(["<b>", "$_^$"], "finished", 1, 1, -9, 1, 0), (["<b>", "b"], "finished", 0, 1, -5, 1, 0),
            (["c", "$_^$"], "finished", 1, 0, 7, 1, 0), (["c", "b"], "stopped"),
            (["d", "$_^$"], "waiting"), (["d", "b"], "running")]
    (lead,) = pictures_of(written(tmp_path, ["gas", "<i>"], rows, ["steady", "p_reached"]))
    assert lead.runs == ["gas = <b>", "gas = c"] and lead.panels[0].ticks == ["$_^$", "b"]
    axes = figure_of(lead.panels, lead.runs).axes[0]
    assert {line.get_marker(): list(line.get_ydata()) for line in axes.lines if line.get_color() == "red"} == {
        "o": [-5], "x": [7]}
    page = page_of(tmp_path)
    assert "<b>" not in page and "<i>" not in page and "3 of 6 runs have finished" in page
    top = page[:page.index("<img")]
    for text in ["run_1: Marked in red: NOT steady", "run_2: Marked in red: the control p has NOT reached",
                 "run_3: No point, because the run was stopped", "run_4: No point, because the run has not started",
                 "run_5: No point, because the run is still running", "run_0, run_1, run_2: Only the values"]:
        assert text in top

    page = page_of(written(tmp_path, ["k"], [([1], "failed"), ([2], "waiting")]))
    assert "0 of 2 runs" in page and "<img" not in page and not (tmp_path / "plots/sweep.png").exists()
    assert "<img" in page_of(written(tmp_path, ["k"], [([1], "finished", 3, 4, 0), ([2], "waiting")]))


def test_a_sweep_without_cycles_leads_with_the_current_against_the_voltage(sweep, capsys):
    # Through 1 kΩ, the gap of 0.885 nF is still almost empty after 10 ns, so that I = V/R within 2 %.
    folder = sweep("rlc_circuit", "--set", "time.steps=20", "--set", "boundary.x_high={field='conductor'}",
                   "--vary", "boundary.x_high.resistance=['1 kOhm', -1, 2000]",
                   "--vary", "boundary.x_high.potential=['2 kV', -1000, 500]")
    lead = pictures_of(folder)[0]
    (graph,) = lead.panels
    assert lead.runs == [f"boundary.x_high.resistance = {ohms} Ω" for ohms in (1000, 2000)]
    assert (graph.x.unit, graph.y, graph.title) == ("V", Quantity("current", "A/m²"), "Current into x_high")
    for line, resistance in zip(graph.lines, (1000, 2000), strict=True):
        assert line.y == pytest.approx(np.array([-1000, 500, 2000]) / resistance, rel=0.02)
    page = page_of(folder, "--format", "pdf")
    assert re.search(r"<li>(resistance_-1_\w+\S+ ){3}No point, because the run has failed", page)
    assert "last row of the history" in page and (folder / "plots/sweep.pdf").read_bytes().startswith(b"%PDF")
    for arguments, message in [(["--time", "0"], "--time is for the files of a run"), ([str(folder)], "Name it alone")]:
        assert main([str(folder), *arguments]) == 2 and message in capsys.readouterr().err


def test_the_folders_of_the_runs_add_mean_energies(sweep):
    folder = sweep("rlc_circuit", "--set", "time.steps=8", "--set", "output.cycles.period='1 ns'",
                   "--set", "boundary.x_high={field='conductor'}",
                   "--set", "species.ions={charge='q_e', mass='40 amu', density=1e6, per_cell=1000}",
                   "--vary", "species.ions.temperature=['2 eV', '0.004 keV']")
    (graph,) = [one for picture in pictures_of(folder) for one in picture.panels if one.title == "Mean energy of ions"]
    assert graph.y.unit == "eV" and len(graph.lines[0].errors) == 2
    assert graph.lines[0].y == pytest.approx([3, 6], rel=0.03)  # 3T/2, with the noise of 16,000 particles
