"""Each page of the docs runs from top to bottom, in a folder that holds only ``examples``."""

import re
import shlex
import shutil
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import drivermodel as dm

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]


def blocks(page):
    return re.findall(r"^```(python|sh|toml)\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


@pytest.mark.parametrize("page", [*filter(blocks, PAGES)], ids=lambda page: page.name)
def test_examples_run_as_written(page, cli):
    shutil.copytree(ROOT / "examples", "examples")
    namespace = {}
    for language, code in blocks(page):
        if language == "python":
            exec(compile(code, page.name, "exec"), namespace)
        elif name := re.match(r"# (\S+\.toml)\n", code):
            Path(name[1]).write_text(code, "utf-8")
        else:
            for line in re.findall(r"^drivermodel (.*)", code.replace("\\\n", " "), re.M):
                done = cli(*shlex.split(line, comments=True))
                assert done.returncode == 0, f"{line}\n{done.stderr}"
    plt.close("all")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_tutorial_runs_in_a_real_kernel(tmp_path):
    nbclient, nbformat = map(pytest.importorskip, ("nbclient", "nbformat"))
    notebook = nbformat.read(ROOT / "examples" / "tutorial.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=str(tmp_path), timeout=600)
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        shown = [kind for output in cell.outputs for kind in output.get("data", ())]
        assert shown.count("image/png") == cell.source.count("dm.plots."), cell.source


def test_the_reference_names_everything_public():
    reference = (ROOT / "docs" / "api.md").read_text("utf-8")
    public = [*dm.__all__, *dm.plots.__all__, *dm.classic.__all__]
    assert [name for name in public if not re.search(rf"[`.]{name}\b", reference)] == []
