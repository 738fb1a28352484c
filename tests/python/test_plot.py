import io
import json
import re
import subprocess
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

from tonks import Run
from tonks.plot.__main__ import main
from tonks.plot.animation import animate, frames_of, gif_of
from tonks.plot.comparison import overlay
from tonks.plot.draw import figure_of
from tonks.plot.fields import field_panels
from tonks.plot.history import TIME, history_pictures
from tonks.plot.images import image_pictures
from tonks.plot.picture import Graph, Line, Picture
from tonks.plot.view import View
from tonks.plot.waveforms import as_waveforms
from tonks.units import Quantity


def plots(folder):
    return {file.name for file in (folder / "plots").iterdir()} - {"index.txt"}


def test_the_report_stands_alone_and_keeps_a_users_text_as_text(run, build):
    folder = run("two_stream", "time.steps=400", name="<b>$a_^$ é")
    subprocess.run([build / "tonks-plot", folder, "--animate", "histograms/phase_space", "--spectrum"], check=True)
    page = (folder / "report.html").read_text()
    assert "&lt;b&gt;$a_^$ é" in page and "<b>" not in page
    # The counts are constant, so their picture is only a file.
    assert len(re.findall('src="data:image/', page)) == page.count("src=") == len(plots(folder)) - 1
    assert {"energies.png", "modes.png", "fields.png", "spectrum.png", "histogram_phase_space.png"} <= plots(folder)
    assert PIL.Image.open(folder / "plots/histograms_phase_space.gif").n_frames == 21


@pytest.mark.parametrize("deck, overrides, expected", [
    ("argon_reactor", ["time.steps=30", "output.particles.sample=300", "output.tracks.count=3"],
     {"electrodes.png", "map_axis.png", "particles_ions.png", "tracks_electrons.png"}),
    ("argon_discharge", ["time.steps=0"], {"histogram_eepf.png", "histogram_ions_at_ground.png"}),
    ("thermal3d", ["constants.cells=4", "output.history.probes.p=[0, 0, 0]"], {"fields.png", "probes.png"}),
    ("coaxial", [], {"fields.png"}),
    ("round_plasma", ["time.steps=2", "output={particles.sample=300, tracks.count=3, history.probes.p=[0, 0]}"],
     {"fields.png", "probes.png", "particles_electrons.png", "tracks_electrons.png"}),
    ("langmuir_blodgett", ["time.steps=16", "output.fields.every=2"], {"potential_in_time.png"}),
])
def test_it_draws_whatever_a_run_has(run, deck, overrides, expected):
    folder = run(deck, *overrides)
    assert main([str(folder)]) == 0
    assert expected <= plots(folder)


def test_runs_are_overlaid_in_a_folder_of_their_own(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folders = [run("plasma_oscillation", f"constants.n0={n}e15", name=f"_${n}^$") for n in (1, 4)]
    assert main([folder.name for folder in folders]) == 0
    notes = re.findall(r"frequency (\S+) rad/s", Path("comparison/report.html").read_text())
    assert [float(note) for note in notes] == pytest.approx([1.784e9, 3.568e9], rel=0.01)
    assert not (folders[0] / "report.html").exists()


def test_a_run_keeps_its_colour_and_is_named_where_it_is_missing(run):
    folders = {"quiet": run("plasma_oscillation", "time.steps=40", "output.history={}", name="a"),
               "beams": run("two_stream", "time.steps=40", name="b")}
    pictures = {one.name: one for one in overlay(
        {label: [one for one in history_pictures(Run(folder)) if one.panels] for label, folder in folders.items()})}
    assert "quiet is not in this picture, because it has no such output." in pictures["modes"].notes
    for picture in pictures.values():
        figure = figure_of(picture.panels, picture.runs)
        figure.draw_without_rendering()
        for axes, panel in zip(figure.axes, picture.panels):
            for drawn, line in zip(axes.lines, panel.lines):
                assert line.is_fit or drawn.get_color() == f"C{line.run}"
            if legend := axes.get_legend():
                assert not legend.get_window_extent().overlaps(axes.get_window_extent())


def test_the_report_leads_with_the_phase_space_and_lists_what_is_constant(run):
    folder = run("two_stream", "time.steps=40")
    assert main([str(folder), "--format", "pdf", "--format", "svg"]) == 0
    page = (folder / "report.html").read_text()
    titles = re.findall(r"<h2[^>]*>(.*?)</h2>", page)
    assert titles[0] == "Histogram: phase space" and "Particles" not in titles
    assert f"right {Run(folder).history['right_count'][0]:.0f}" in page
    assert "counts.png" in plots(folder)
    assert (folder / "plots/fields.pdf").read_bytes().startswith(b"%PDF")
    assert "<svg" in (folder / "plots/fields.svg").read_text()


def test_three_planes_show_an_object_that_the_middle_of_z_misses(run):
    folder = run("thermal3d", "species={}", "time.steps=0", "grid={cells=[8, 8, 20], size=[0.008, 0.008, 0.02]}",
                 "boundary={z_low.field='conductor', z_high.field='conductor'}", "output={}",
                 "object.o={inside='x < 0.0045 && abs(z - 0.004) < 0.0015', potential=700}")
    image = Run(folder).fields[-1]
    planes = field_panels(image, View())[:3]
    assert [one.title for one in planes] == [f"Potential, {place} mm" for place in ("z = 10", "y = 4", "x = 4")]
    assert [one.objects.any() for one in planes] == [False, True, True]
    assert all(one.limits == pytest.approx((0, 700)) for one in planes)
    moved = field_panels(image, View(slices={"z": 0.0041}, ranges={"potential": (1, 10)}, logarithmic=("potential",)))
    assert moved[0].values.max() == pytest.approx(700)
    assert (moved[0].limits, moved[0].scale, moved[3].scale) == ((1, 10), "logarithmic", "linear")
    assert main([str(folder), "--slice", "z=0.004", "--log", "E_z", "--animate", "fields"]) == 0


def test_a_slice_of_a_plane_is_a_profile_and_a_time_selects_its_file(run):
    folder = run("coaxial")
    image = Run(folder).fields[-1]
    row = len(image.coordinates["y"]) // 2 + 1
    profile = field_panels(image, View(slices={"y": image.coordinates["y"][row]}))[0]
    assert np.array_equal(profile.lines[0].y, image["potential"][:, row]) and profile.objects

    folder = run("two_stream", "time.steps=40", "output.fields.every=10", name="beams")
    time = Run(folder).fields.times[2]
    assert main([str(folder), "--time", str(1.1 * time)]) == 0
    assert f"the file of t = {1e12 * time:.4g} ps." in (folder / "report.html").read_text()


@pytest.mark.parametrize("samples", [7.3, 40, 201.7])
def test_many_periods_become_the_last_three_and_a_running_mean(samples):
    time = np.arange(int(60 * samples)) / samples
    bias = -50 * (1 - np.exp(-time / 5))

    def shown(signal):
        return as_waveforms(Picture("e", "E", [Graph(TIME, Quantity("V"), [Line("a", time, signal)])])).panels

    last, means = shown(bias + 60 * np.sin(2 * np.pi * time) + 100 * np.cos(4 * np.pi * time))
    assert np.ptp(last.lines[0].x) == pytest.approx(3, abs=1.5 / samples)
    assert means.lines[0].y == pytest.approx(np.interp(means.lines[0].x, time, bias), abs=0.3)
    pulsed = shown(250 * np.sin(2 * np.pi * time) * (time % 20 < 10))[1].lines[0]
    assert pulsed.band[1].max() == pytest.approx(250, rel=0.01) and pulsed.band[1][-1] == 0
    assert len(shown(bias + np.random.default_rng(0).normal(size=len(time)))) == 1
    assert len(shown(np.sin(2 * np.pi * time / 6))) == 1


def test_bad_usage_names_its_cause_and_no_file_of_a_users_is_lost(run, build, tmp_path, capsys):
    folder = run("plasma_oscillation", "time.steps=2")
    for arguments, message in [([tmp_path], "has no run.json"), ([folder, "--spectrum"], "16 evenly spaced"),
                               ([folder, "--animate", "maps/a"], "The run has: fields"),
                               ([folder, "--animate", "fields:B"], "Choose potential, E_x"),
                               ([folder, "--log", "n"], "The fields and the maps have: potential"),
                               ([folder, "--log", "E_x", "--range", "E_x=0:1"], "must start above 0"),
                               ([folder, "--time", "20"], "is outside the run"),
                               ([folder, "--slice", "r=0"], "the grid has the axes: x"),
                               ([folder, "--slice", "x=36"], "is outside the grid")]:
        assert main(list(map(str, arguments))) == 2 and message in capsys.readouterr().err
    (folder / "report.html").write_text("mine")
    assert main([str(folder)]) == 2 and (folder / "report.html").read_text() == "mine"

    (folder / "report.html").unlink()
    assert main([str(folder)]) == 0
    (folder / "plots/mine.png").write_text("")
    subprocess.run([build / "tonks", "run", folder / "deck.toml", "--output", folder, "--overwrite"], check=True)
    assert plots(folder) == {"mine.png"} and not (folder / "report.html").exists()


def test_a_picture_of_an_average_has_its_window(run):
    folder = run("rlc_circuit", "time.end='100 ns'", "constants.n=20", "output.fields={every=100, average='2 * n'}",
                 "output.maps.short={period='10 ns', periods=3}", "output.maps.long={period='10 ns', periods=50}",
                 "output.maps.odd={period='10 ns', periods='floor(n / 7)'}")
    assert {one.name: one.heading for one in image_pictures(Run(folder), View())} == {
        "fields": "Time average from 80 to 100 ns", "map_short": "Average at each phase from 70 to 100 ns",
        "map_long": "Average at each phase from 0 to 100 ns",
        "map_odd": "Average at each phase over at most floor(n / 7) periods, up to t = 100 ns"}
    assert main([str(folder), "--time", "5e-8", "--format", "svg"]) == 0
    assert "Time average from 30 to 50 ns" in (folder / "plots/fields.svg").read_text()

    both = "species='ions', axes=['energy'], bins=4, range=[0, '9 eV'], every=20"
    sheath = Run(run("sheath", "time={step='100 ps', steps=60}", "output.fields={}",
                     f"output.histograms.wall={{{both}, surface='x_high'}}",
                     f"output.histograms.long={{{both}, average=50}}",
                     f"output.histograms.short={{{both}, average=5}}", name="sheath"))
    assert {one.name: one.heading for one in image_pictures(sheath, View())} == {
        "fields": "", "histogram_wall": "Impacts from 4 to 6 ns", "histogram_long": "Time average from 4 to 6 ns",
        "histogram_short": "Time average from 5.5 to 6 ns"}


def test_the_animations_of_several_runs_share_one_scale(run, tmp_path):
    folders = [run("rlc_circuit", "time.steps=2", "output.fields.every=1",
                   f"boundary.x_high={{field='conductor', potential={volts}}}", name=f"v{volts}") for volts in (1, 5)]
    each = frames_of({str(folder): Run(folder) for folder in folders}, "fields", View())
    assert [[frame.limits for frame in frames] for frames in each] == [[pytest.approx((0, 5))] * 3] * 2
    assert [frames[0].lines[0].y.max() for frames in each] == pytest.approx([1, 5])
    assert main([*map(str, folders), "--animate", "fields", "--output", str(tmp_path / "both")]) == 0
    assert (tmp_path / "both/plots/fields_1.gif").read_bytes() == gif_of(each[0])


def test_a_failed_run_ends_at_its_last_row(run):
    folder = run("rlc_circuit", "time.steps=40", "output.fields.every=10", "output.cycles.period='5 ns'")
    rows = (folder / "history.csv").read_text().splitlines(keepends=True)
    (folder / "history.csv").write_text("".join(rows[:1 + 21]))
    for status, last in [("running", 20), ("failed", 10)]:
        (folder / "run.json").write_text(json.dumps({"status": status}))
        assert main([str(folder)]) == 0
        page = (folder / "report.html").read_text()
        assert f"From the file of t = {last} ns." in page and f"periods {last // 5} to {last // 5}." in page
        assert ("leaves out 2 files and 2 table rows" in page) == (status == "failed")


def test_few_rows_in_a_known_period_are_shown_against_the_phase():
    time = np.arange(3000) * 181 / 600

    def shown(signal, times=time):
        return as_waveforms(Picture("e", "E", [Graph(TIME, Quantity("V"), [Line("a", times, signal)])]), (1, 700))

    (graph,) = shown(np.cos(4 * np.pi * time) + (time < 700)).panels
    assert graph.x.name == "phase" and len(graph.lines[0].x) == 100
    assert graph.lines[0].y == pytest.approx(np.cos(4 * np.pi * graph.lines[0].x), abs=0.002)  # the bins' curvature
    assert shown(np.random.default_rng(0).normal(size=3000)).panels[0].x == TIME
    assert shown(np.sin(np.arange(3000.0)), np.arange(3000.0)).panels[0].x == TIME  # all rows have one phase


def test_a_script_gets_an_animation_with_a_frame_for_each_file(run):
    gif = animate(Run(run("two_stream", "time.steps=20", "output.fields.every=10")), "fields:E_x")
    assert PIL.Image.open(io.BytesIO(gif)).n_frames == 3
