import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
BUILD = Path(os.environ.get("TONKS_BUILD", ROOT / "build"))
sys.path.insert(0, str(ROOT / "tools/python"))


@pytest.fixture
def build():
    return BUILD


@pytest.fixture
def run(tmp_path):
    """Runs a deck of inputs/ with overrides, and returns its folder."""

    def start(deck, *overrides, name="run.out"):
        settings = [word for one in overrides for word in ("--set", one)]
        command = [BUILD / "tonks", "run", ROOT / "inputs" / f"{deck}.toml", "--quiet", "--output", tmp_path / name]
        subprocess.run(command + settings, check=True)
        return tmp_path / name

    return start


@pytest.fixture(params=["cpu", "gpu"])
def device(request):
    """Both back ends. The GPU is skipped where there is none, unless TONKS_REQUIRE_GPU is 1."""
    import tonks
    try:
        tonks.Simulation(ROOT / "inputs/gyration.toml", device=request.param).close()
    except tonks.DeckError as lack:
        (pytest.fail if os.environ.get("TONKS_REQUIRE_GPU") == "1" else pytest.skip)(str(lack))
    return request.param
