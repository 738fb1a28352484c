import subprocess

from tonks import Run


def test_an_installation_works_after_it_is_moved(build, tmp_path):
    subprocess.run(["cmake", "--install", build, "--prefix", tmp_path / "first"], check=True)
    programs = (tmp_path / "first").rename(tmp_path / "sec ond") / "bin"
    for program, *arguments in (["tonks", "examples", "gyration"], ["tonks", "run", "gyration.toml"],
                                ["tonks-plot", "gyration.out"], ["tonks-verify", "gyration"]):
        subprocess.run([programs / program, *arguments], cwd=tmp_path, check=True)
    assert Run(tmp_path / "gyration.out").status == "finished" and (tmp_path / "gyration.out/report.html").exists()
