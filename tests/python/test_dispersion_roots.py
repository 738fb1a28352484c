"""tools/dispersion-roots, whose results are the expected values of two reference cases."""

import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SCRIPT = str(ROOT / "tools/dispersion-roots")


def test_the_cases_expect_the_roots_of_the_script(capsys):
    runpy.run_path(SCRIPT, run_name="__main__")
    printed = [tuple(line.split()[1:]) for line in capsys.readouterr().out.splitlines()]
    assert len(printed) == 2
    assert re.findall(r"Root\{(\S+), (\S+)\}", (ROOT / "app/verify/distributions.cpp").read_text()) == printed


def test_kappa_2_has_the_root_of_its_cubic():
    """For f ∝ (1 + v²)⁻², the residues give 1 = (ω + 3ik)/(ω + ik)³."""
    omega = runpy.run_path(SCRIPT)["kappa_root"](2, 0.3)
    assert (omega + 0.9j) / (omega + 0.3j) ** 3 == pytest.approx(1, abs=1e-6)


def test_a_thin_ring_is_unstable_from_the_published_density():
    """Tataronis and Crawford, J. Plasma Phys. 4, 231: the threshold is ωp²/ωc² = 6.62, at k·v/ωc near 4.6."""
    root = runpy.run_path(SCRIPT)["ring_root"]
    growth = [max(root(ratio**-0.5, k / 20, 0.002).imag for k in range(84, 100)) for ratio in (6.4, 6.9)]
    assert growth[0] < 1e-9 < growth[1]
