import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tonks import Run

ROOT = Path(__file__).parents[2]


@pytest.fixture
def prefix(build, tmp_path):
    """An installation that has been moved."""
    subprocess.run(["cmake", "--install", build, "--prefix", tmp_path / "first"], check=True)
    return (tmp_path / "first").rename(tmp_path / "sec ond")


def test_the_programs_and_the_module_of_an_installation_work(prefix, tmp_path):
    for program, *arguments in (["tonks", "examples", "gyration"], ["tonks", "run", "gyration.toml"],
                                ["tonks-plot", "gyration.out"], ["tonks-verify", "gyration"]):
        subprocess.run([prefix / "bin" / program, *arguments], cwd=tmp_path, check=True)
    assert (tmp_path / "gyration.out/report.html").exists()
    subprocess.run([sys.executable, "-c", "import tonks; tonks.run('gyration.toml', 'python.out')"], cwd=tmp_path,
                   env={**os.environ, "PYTHONPATH": prefix / "share/tonks/python", "TONKS_BUILD": "none"}, check=True)
    assert Run(tmp_path / "python.out").record["state_hash"] == Run(tmp_path / "gyration.out").record["state_hash"]


def test_the_program_of_the_manual_builds_outside_the_clone_and_agrees_with_theory(prefix, tmp_path):
    blocks = dict(re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / "docs/library.md").read_text(), re.MULTILINE | re.DOTALL))
    (tmp_path / "CMakeLists.txt").write_text(blocks["cmake"])
    (tmp_path / "oscillation.cpp").write_text(blocks["cpp"])
    for command in (["cmake", "-B", "own", f"-DCMAKE_PREFIX_PATH={prefix}"], ["cmake", "--build", "own"]):
        subprocess.run(command, cwd=tmp_path, check=True)
    assert subprocess.check_output([tmp_path / "own/oscillation"], text=True) == "1.00\n"


def with_programs(folder, **scripts):
    """An environment in which these scripts stand for programs."""
    for name, text in scripts.items():
        (folder / name.replace("_", "-")).write_text(f"#!/bin/sh\n{text}\n")
        (folder / name.replace("_", "-")).chmod(0o755)
    return {**os.environ, "PATH": f"{folder}:{os.environ['PATH']}", "CUDA_PATH": str(folder)}


@pytest.mark.parametrize("cards, nvcc, cause", [
    ("9.0", "echo Cuda compilation tools, release 11.8, V11.8.89", "CPU only, because nvcc is from CUDA 11.8"),
    ("6.1", None, "CPU only, because the GPU has the architecture 61"),
    ("9.9", None, "CPU only, because CUDA .* cannot build for the architecture 99 .*Unsupported"),
    ("9.9\\n8.0", None, "a GPU is left out, because .* 99.*GPU architecture 80\n")])
def test_a_build_leaves_out_the_gpus_that_its_nvcc_cannot_serve(cards, nvcc, cause, tmp_path):
    if not nvcc and not shutil.which("nvcc"):
        pytest.skip("there is no nvcc")
    environment = with_programs(tmp_path, nvidia_smi=f"printf '{cards}\\n'",
                                nvcc=nvcc or f'exec {shutil.which("nvcc")} "$@"')
    (tmp_path / "CMakeLists.txt").write_text("cmake_minimum_required(VERSION 3.25)\nproject(Probe LANGUAGES CXX)\n"
                                             f"include({ROOT}/kernels/backend/cuda/toolchain.cmake)\n")
    printed = subprocess.check_output(["cmake", "-B", "own"], cwd=tmp_path, env=environment, text=True,
                                      stderr=subprocess.STDOUT)
    assert re.search(cause, printed, re.DOTALL), printed


def test_a_system_without_the_packages_is_sent_to_conda(tmp_path):
    environment = with_programs(tmp_path, dpkg_query="exit 1", id="echo 0", apt_get='[ "$2" = update ]')
    outcome = subprocess.run([ROOT / "tools/quickstart"], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert outcome.returncode == 1 and "'With conda' in" in outcome.stderr
    assert "\n## With conda\n" in (ROOT / "docs/install.md").read_text()
