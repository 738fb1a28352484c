"""Each notebook runs in a real kernel. Its last cell compares its result with theory."""

from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("name", ["landau_damping", "probe_curve", "feedback"])
def test_a_notebook_runs_and_draws(name, tmp_path, monkeypatch):
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "tools/python"))
    notebook = nbformat.read(ROOT / "docs/notebooks" / f"{name}.ipynb", 4)
    assert "assert" in notebook.cells[-1].source
    nbclient.NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/png" in output.get("data", {}) for output in outputs)
    assert name == "feedback" or any("100%|" in output.get("text", "") for output in outputs)
