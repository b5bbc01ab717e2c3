import pytest

nbclient = pytest.importorskip("nbclient")
nbformat = pytest.importorskip("nbformat")

CELLS = [
    "import drivermodel as dm\nwith dm.plots.style(grey=True): dm.plots.variable(dm.load('speed'))",
    "dm.plots.variable(dm.load('yaw_rate'))",
    "import matplotlib.pyplot as plt\nplt.plot([1, 2])",
    "dm.plots.drive(dm.step_steer())",
    "figure = dm.plots.figure()\nfigure.add_subplot()\nfigure",
]


def test_each_figure_appears_once_and_so_do_the_users_own(monkeypatch):
    monkeypatch.delenv("MPLBACKEND", raising=False)
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS)))
    nbclient.NotebookClient(notebook, timeout=300).execute()
    pictures = [sum("image/png" in o.get("data", {}) for o in c.outputs) for c in notebook.cells]
    assert pictures == [1] * len(CELLS)
