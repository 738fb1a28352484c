import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tonks import Run

ROOT = Path(__file__).parents[2]


def blocks_of(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.MULTILINE | re.DOTALL)


@pytest.fixture
def environment(build):
    return {**os.environ, "PATH": f"{build}:{os.environ['PATH']}", "PYTHONPATH": str(ROOT / "tools/python")}


def lines_not_printed(shown, printed):
    """In a page, "..." stands for any text. Timings and memory depend on the machine, so they are not compared."""
    lines = [re.sub(r"^(Finished \S+ steps in|  memory) .*", r"\1 ...", line) for line in shown.splitlines()]
    return [line for line in lines
            if not re.search("^" + ".*".join(map(re.escape, line.split("..."))) + "$", printed, re.MULTILINE)]


def follow(page, environment, folder, compared=lambda text: text):
    """Runs the blocks of a page in order. `compared` gives the part of an output that must be as the page shows it."""
    blocks = blocks_of(page)
    assert blocks
    printed = None
    for language, text in blocks:
        if language == "text":  # the output of the block before it, or a diagram if that output was already shown
            assert printed is None or lines_not_printed(compared(text), compared(printed)) == [], printed
            printed = None
        elif language == "toml":
            with (folder / "mine.toml").open("a") as deck:
                deck.write(text)
        else:
            program = {"sh": ["bash", "-e"], "python": [sys.executable]}[language]
            outcome = subprocess.run([*program, "-c", text], cwd=folder, env=environment, encoding="utf-8",
                                     stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
            assert outcome.returncode == 0, outcome.stdout
            printed = outcome.stdout


@pytest.mark.parametrize("page", ["tutorial.md", "convergence.md", "pictures.md", "python.md"])
def test_a_page_can_be_followed_from_top_to_bottom_and_shows_the_real_output(page, environment, tmp_path):
    follow(page, environment, tmp_path)


def test_the_study_can_be_followed_with_short_runs_and_makes_its_pictures(build, environment, tmp_path):
    """The real runs take minutes. Short runs print other numbers, and their control may miss its target."""
    short = ["time.until={steady=0.5, over=8, then=8}", "species.electrons.per_cell=10", "species.ions.per_cell=10"]
    options = shlex.join(word for override in short for word in ("--set", override))
    wrapper = tmp_path / "bin/tonks"
    wrapper.parent.mkdir()
    wrapper.write_text(f"""#!/bin/sh
        case $1 in run | sweep) set -- "$@" {options} --device cpu --threads 1;; esac
        exec {shlex.quote(str(build / "tonks"))} "$@"
        """)
    wrapper.chmod(0o755)
    environment["PATH"] = f"{wrapper.parent}:{environment['PATH']}"

    def without_results(text):
        return re.sub(r"(?<= )-?\d[\d.,]*(e[+-]\d+)?", "0", text).replace("has NOT reached", "has reached")

    follow("tutorial_study.md", environment, tmp_path, without_results)
    pictures = re.findall(r"<!-- (\S+\.png) -->", (ROOT / "docs/tutorial_study.md").read_text())
    assert pictures and [picture for picture in pictures if not (tmp_path / picture).exists()] == []


@pytest.mark.parametrize("page", ["decks.md", "long_runs.md", "clusters.md"])
def test_the_commands_of_a_page_finish_their_runs(page, build, environment, tmp_path):
    if page == "clusters.md" and not (build / "libtonks-mpi.so").exists():
        pytest.skip("this build has no MPI")
    environment.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1",
                       OMPI_MCA_rmaps_base_oversubscribe="1", OMPI_MCA_mpi_yield_when_idle="1",
                       OMPI_MCA_pml="ob1", OMPI_MCA_btl="self,vader", SLURM_JOB_ID="7")
    # Slurm's stand-in has the time run out once, and starts the script again when it is asked to.
    slurm = """srun() { shift; [ -e my.out ] || set -- "${@/23h45m/0.001s}"; mpirun -n 2 "$@"; }
               scontrol() { [ "$*" = "requeue 7" ] && touch requeued && bash -c "$BASH_EXECUTION_STRING"; }
            """
    scripts = [text for language, text in blocks_of(page) if language == "sh"]
    assert scripts
    for number, script in enumerate(scripts):
        here = tmp_path / str(number)
        here.mkdir()
        (here / "build").symlink_to(build)
        (here / "inputs").symlink_to(ROOT / "inputs")
        (here / "my.toml").write_text((ROOT / "inputs/plasma_oscillation.toml").read_text())
        subprocess.run(["bash", "-c", slurm + script], cwd=here, env=environment, check=True, timeout=120)
        assert {Run(folder).status for folder in here.glob("*.out")} == {"finished"}
        assert (here / "requeued").exists() == ("SBATCH" in script)


def test_the_options_and_cases_of_the_long_commands_exist(build):
    """These take minutes to hours, or a GPU, so each is run only as far as its list or its help."""
    for page, program, stop in [("verification.md", "build/tonks-verify", "--list"),
                                ("performance.md", "tools/benchmark", "--help")]:
        lines = [line.split("#")[0].split() for _, text in blocks_of(page) for line in text.splitlines()]
        assert lines and all(words[0] == program for words in lines)
        for _, *words in lines:
            name = "tonks-" + re.split("[/-]", program)[-1]
            subprocess.run([build / name, *(word for word in words if word != stop), stop], check=True)


def test_every_link_leads_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target, anchor in re.findall(r"\]\(([\w./]*)(?:#([\w-]+))?\)", page.read_text()):
            file = page.parent / (target or page.name)
            assert file.exists(), (page, target)
            if anchor:
                headings = re.findall(r"^#+ (.*)", file.read_text(), re.MULTILINE)
                anchors = [re.sub(r"[^\w-]", "", one.lower().replace(" ", "-")) for one in headings]
                assert anchor in anchors, (page, anchor)


def test_the_gallery_has_every_deck():
    gallery = (ROOT / "docs/gallery.md").read_text()
    assert [deck.stem for deck in (ROOT / "inputs").glob("*.toml") if f"`{deck.stem}`" not in gallery] == []


def test_the_manual_page_and_the_completion_have_every_option(build):
    usage = subprocess.run([build / "tonks", "run", "--help"], capture_output=True, text=True).stdout
    options = set(re.findall(r"--[a-z-]+", usage))
    page = (ROOT / "tools/packaging/tonks.1").read_text().replace("\\-", "-")
    assert options and [option for option in options if option not in page] == []
    script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _tonks "$1"; echo "${COMPREPLY[@]}"'

    def completed(*words):
        command = ["bash", "-c", script, ROOT / "tools/packaging/completion.bash", build / "tonks", *words]
        return set(subprocess.run(command, capture_output=True, text=True).stdout.split())

    assert completed("run", "--") == options
    assert completed("run", "--set", "time.st") == {"time.step", "time.steps"}
    assert completed("examples", "bun") == {"buneman"}


def test_every_deck_and_part_of_one_in_the_manual_has_known_keys(build, tmp_path):
    blocks = [text for page in (ROOT / "docs").glob("*.md") for kind, text in blocks_of(page) if kind == "toml"]
    assert len(blocks) > 5
    for block in blocks:
        (tmp_path / "deck.toml").write_text(block)
        outcome = subprocess.run([build / "tonks", "check", tmp_path / "deck.toml"], capture_output=True, text=True)
        assert not re.search("unknown (key|choice)|is not a unit|not TOML", outcome.stderr), block
        assert outcome.returncode == 0 or "[time]" not in block, outcome.stderr
