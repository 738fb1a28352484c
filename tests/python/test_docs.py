import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("page", ["tutorial.md", "pictures.md"])
def test_a_page_can_be_followed_from_top_to_bottom(page, build, tmp_path):
    environment = {**os.environ, "PATH": f"{build}:{os.environ['PATH']}", "PYTHONPATH": str(ROOT / "tools/python")}
    blocks = re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.MULTILINE | re.DOTALL)
    assert blocks
    for language, text in blocks:
        if language == "toml":
            with (tmp_path / "mine.toml").open("a") as deck:
                deck.write(text)
        else:
            program = {"sh": ["bash", "-e"], "python": [sys.executable]}[language]
            subprocess.run([*program, "-c", text], cwd=tmp_path, env=environment, check=True)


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
    blocks = [block for page in (ROOT / "docs").glob("*.md")
              for block in re.findall(r"^```toml\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)]
    assert len(blocks) > 5
    for block in blocks:
        (tmp_path / "deck.toml").write_text(block)
        outcome = subprocess.run([build / "tonks", "check", tmp_path / "deck.toml"], capture_output=True, text=True)
        assert not re.search("unknown (key|choice|unit)|not TOML", outcome.stderr), block
        assert outcome.returncode == 0 or "[time]" not in block, outcome.stderr
