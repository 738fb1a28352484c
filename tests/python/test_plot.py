import re
import subprocess
from pathlib import Path

import PIL.Image
import pytest

from tonks.plot.__main__ import main


def plots(folder):
    return {file.name for file in (folder / "plots").iterdir()} - {"index.txt"}


def test_the_report_stands_alone_and_keeps_a_users_text_as_text(run, build):
    folder = run("two_stream", "time.steps=400", name="<b>$a_^$ é")
    subprocess.run([build / "tonks-plot", folder, "--animate", "histograms/phase_space", "--spectrum"], check=True)
    page = (folder / "report.html").read_text()
    assert "&lt;b&gt;$a_^$ é" in page and "<b>" not in page
    assert len(re.findall('src="data:image/', page)) == page.count("src=") == len(plots(folder))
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


def test_bad_usage_names_its_cause_and_no_file_of_a_users_is_lost(run, build, tmp_path, capsys):
    folder = run("plasma_oscillation", "time.steps=2")
    for arguments, message in [([tmp_path], "has no run.json"), ([folder, "--spectrum"], "16 evenly spaced"),
                               ([folder, "--animate", "maps/a"], "The run has: fields"),
                               ([folder, "--animate", "fields:B"], "Choose potential, E_x")]:
        assert main(list(map(str, arguments))) == 2 and message in capsys.readouterr().err
    (folder / "report.html").write_text("mine")
    assert main([str(folder)]) == 2 and (folder / "report.html").read_text() == "mine"

    (folder / "report.html").unlink()
    assert main([str(folder)]) == 0
    (folder / "plots/mine.png").write_text("")
    subprocess.run([build / "tonks", "run", folder / "deck.toml", "--output", folder, "--overwrite"], check=True)
    assert plots(folder) == {"mine.png"} and not (folder / "report.html").exists()
