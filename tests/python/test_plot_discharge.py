import html
import json
import re

import numpy as np
import pytest

from tonks import Run
from tonks.means import Estimate
from tonks.plot.__main__ import main
from tonks.plot.balances import balances
from tonks.plot.comparison import overlay
from tonks.plot.convergence import convergence_picture
from tonks.plot.discharge import Discharge
from tonks.plot.draw import figure_of
from tonks.units import estimate_text

CHARGE = 1.602176634e-19
# A sine wave of 100 V across an empty gap.
CIRCUIT = ["constants.V=100", "time={step='1 ns', steps=40000, until={over=8, then=8}}", "output.cycles.period=1e-7",
           "boundary.x_high={field='conductor', potential='V * sin(2 * pi * 1e7 * t)', resistance='10 Ohm'}"]
# Test particles of 5 eV cross the gap in 0.3 periods. Their flux is 1e18 m⁻² s⁻¹.
BEAM = ["time={step='1 ns', steps=1200}", "output.cycles.period=1e-7", "fields.self_consistent=false",
        "boundary.x_high={field='conductor'}", "constants.v=3.2e5", "output.fields.average=400",
        "species.ions={charge='q_e', mass='10 * q_e / v^2', weight=1e8}",
        "source.s={species='ions', wall='x_low', flux=1e18, temperature=0, drift=['v', 0, 0]}"]


def page_of(*folders, output=None):
    assert main([*map(str, folders), "--output", str(output or folders[0])]) == 0
    return ((output or folders[0]) / "report.html").read_text()


def cells(page, title):
    row = re.search(f'<th scope="row">{re.escape(title)}</th>(.*?)</tr>', page)[1]
    return list(map(html.unescape, re.findall("<td>(.*?)</td>", row)))


def titles(page):
    return re.findall(r"<h2 id[^>]*>(.*?)</h2>", page)


def by_title(numbers):
    return {(one.column.group, one.column.title): one.estimate.value for one in numbers}


@pytest.mark.parametrize("value, error, text", [
    (-44.5755, 0.1146, "-44.58 ± 0.11 V"), (1.6203e18, 1.99e16, "(1.620 ± 0.020) × 10¹⁸ V"), (0, 0, "0 V"),
    (-1e-9, 2.5e-6, "(0.0 ± 2.5) × 10⁻⁶ V"), (318.19805, 1e-13, "318.2 V"), (2.368e15, np.nan, "2.368 × 10¹⁵ V"),
    (np.nan, np.nan, "not defined")])
def test_a_number_has_the_digits_that_its_error_allows(value, error, text):
    assert estimate_text(Estimate(value, error), "V") == text


def test_a_beam_has_its_energy_its_flux_and_its_density(run):
    folder = run("rlc_circuit", *BEAM)
    discharge = Discharge(Run(folder))
    found = by_title(discharge.numbers() + balances(discharge))
    assert found["Plasma", "Mean energy of ions"] == pytest.approx(5, rel=1e-4)  # single precision
    assert found["Surfaces", "Energy of ions at x_high"] == pytest.approx(5, rel=1e-4)
    # 3,000 macro-particles cross in the averaged periods. The tolerance allows for their shot noise.
    for key, expected in [(("Surfaces", "Flux of ions to x_high"), 1e18),
                          (("Plasma", "Peak density of ions"), 1e18 / 3.2e5),
                          (("Particle balance of ions", "Created"), 1e18),
                          (("Particle balance of ions", "Absorbed by surfaces"), 1e18),
                          (("Power balance of ions", "Gained with new particles"), 5e18 * CHARGE),
                          (("Power balance of ions", "Lost at x_high"), 5e18 * CHARGE)]:
        assert found[key] == pytest.approx(expected, rel=0.06), key
    assert ("Particle balance of ions", "Removed in the volume") not in found
    page = page_of(folder)
    assert page.index("Mean energy of ions") < page.index("<img") and titles(page)[0] == "Fields"
    assert "has not tested for a steady state" in page and "periods 10 to 12." in page
    assert cells(page, "Flux of ions to x_high")[0].endswith(" m⁻² s⁻¹") and cells(page, "Residual") == ["not defined"]


def test_the_balances_have_merging_and_a_surface_of_any_name(run):
    discharge = Discharge(Run(run("rlc_circuit", *BEAM, "object.energy_analyzer.inside=x > 0.007",
                                  "source.s.temperature=3 eV", "species.ions.max_count=150")))
    found = by_title(balances(discharge))
    powers = {title: value for (group, title), value in found.items() if group == "Power balance of ions"}
    assert powers["Lost in merging"] != 0
    assert sum(value * (1 if title.startswith("Gained") else -1) for title, value in powers.items()) == pytest.approx(
        0, abs=1e-9)
    assert found["Particle balance of ions", "Absorbed by surfaces"] == pytest.approx(1e18, rel=0.1)
    units = discharge.run.history.to_xarray()
    assert units.ions_absorbed_energy_analyzer.units == units.ions_created.units


def test_the_means_are_those_of_the_run_and_each_balance_adds_up(run):
    folder = run("argon_metastables", "time.steps=9000", "constants.steps_per_period=200", "output.maps={}",
                 "species.electrons.density=1e14", "species.ions.density=1e14", "output.history={}",
                 "output.cycles.period='1 / f'", "species.ions.subcycle=1",
                 "reaction.recombination={species=['electrons', 'ions'], rate=3e-9}")
    discharge, study = Discharge(Run(folder)), Run(folder).record["cycles"]
    assert (discharge.first, discharge.last) == (study["first"], study["last"]) == (34, 45)
    for name, mean in study["means"].items():
        assert discharge.mean(name).estimate == pytest.approx((mean, study["errors"][name]), rel=1e-6, abs=1e-9), name
    found = by_title(balances(discharge))

    def total(group, *starts):
        return sum(value for (own, title), value in found.items() if own == group and title.startswith(starts))

    for group in ("the field", "electrons", "ions"):
        group = f"Power balance of {group}"
        assert total(group, "Gained") == pytest.approx(total(group, "Lost", "Stored", "Residual"), rel=1e-9)
    # The loss in reactions is the rest of each balance, so this fails if any other term is wrong.
    parts = [found[f"Power balance of {name}", "Lost in reactions"] for name in ("electrons", "ions")]
    assert min(parts) > 0 and sum(parts) == pytest.approx(study["means"]["recombination_loss"], rel=1e-6)
    history = discharge.run.history
    events = np.diff(np.interp([33 / 13.56e6, 45 / 13.56e6], history["time"], history["recombination_events"]))
    assert found["Particle balance of ions", "Removed in the volume"] == pytest.approx(events[0] * 13.56e6 / 12)


def test_a_steady_circuit_has_its_power_and_its_window(run):
    folder = run("rlc_circuit", *CIRCUIT)
    page, study = page_of(folder), Run(folder).record["cycles"]
    assert f"Steady after {study['settled_after']} periods." in page and "NOT" not in page
    reactance = 0.01 / (2 * np.pi * 1e7 * 8.8541878e-12)
    (power,) = cells(page, "Power of the source of x_high")
    assert float(power.split()[0]) == pytest.approx(100**2 / 2 * 10 / (10**2 + reactance**2), rel=0.005)
    assert power.endswith(" W/m²")
    start, end = (study["first"] - 1) * 100, study["last"] * 100
    assert f"Time average from {start:g} to {end:g} ns" in page


def test_a_run_that_is_not_steady_or_misses_its_target_says_so_first(run):
    short = run("rlc_circuit", *BEAM, "time.until={over=8, then=8}", "time.steps=500", name="short")
    page = page_of(short)
    assert "<strong>NOT steady: the run has reached its limit of 5 periods." in page
    assert titles(page)[0] == "Convergence"
    cut = run("rlc_circuit", *CIRCUIT, "time.until.then=1000", name="cut")
    assert "NOT steady: the run has settled after" in page_of(cut)
    (cut / "run.json").write_text(json.dumps({"status": "stopped"}))
    page = page_of(cut)
    assert "NOT known to be steady: the run was stopped." in page and "periods 301 to 400." in page


def test_runs_stand_side_by_side_with_their_colours_and_their_controls(run, tmp_path):
    control = "control.c={vary='V', hold='x_high_source_power', range=[10, 200], at=%g}"
    folders = [run("rlc_circuit", *CIRCUIT, "constants.V='100 V'", control % watts, name=name)
               for watts, name in [(200, "<i>$_^$"), (1e5, "beyond")]]
    page = page_of(*folders, run("rlc_circuit", name="plain"), output=tmp_path / "both")
    assert "<i>" not in page and "plain: It has no numbers here" in page
    assert "The control c has reached its target of 200 W/m²" in page
    assert "<strong>The control c has NOT reached its target of 100000 W/m²" in page
    assert float(cells(page, "Power of the source of x_high")[0].split()[0]) == pytest.approx(200, rel=0.02)
    assert cells(page, "V")[1] == "200 V"

    discharges = [Discharge(Run(folder)) for folder in folders]
    (picture,) = overlay({str(number): [convergence_picture(one)] for number, one in enumerate(discharges)})
    number = [panel.y.name for panel in picture.panels].index("V")
    axes = figure_of(picture.panels, picture.runs).axes[number]
    assert len(axes.lines) == len(axes.patches) == 2
    for colour, line, shade, one in zip([(0.12, 0.47, 0.71), (1, 0.5, 0.05)], axes.lines, axes.patches, discharges):
        study = one.run.record["cycles"]
        assert line.get_ydata()[-1] == pytest.approx(one.run.cycles["V"][-1], rel=0.01)
        assert line.get_color() == f"C{discharges.index(one)}"
        assert shade.get_facecolor()[:3] == pytest.approx(colour, abs=0.01)
        corners = shade.get_patch_transform().transform(shade.get_path().vertices)[:, 0]
        assert (corners.min(), corners.max()) == (study["first"] - 0.5, study["last"] + 0.5)
