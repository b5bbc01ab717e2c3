"""The committed numbers come from full runs, and the docs quote them."""

import pandas as pd
import pytest

import drivermodel as dm
from experiments import Job, pages
from experiments.saved import COMMITTED, Saved
from experiments.scripts import all_scripts, select


@pytest.mark.parametrize("script", all_scripts(), ids=str)
def test_numbers_come_from_a_full_run(script):
    assert not Saved.read(script, COMMITTED).quick, f"run: python -m experiments {script}"


@pytest.mark.parametrize("page", pages.PAGES, ids=lambda page: page.name)
def test_page_quotes_the_committed_numbers(page):
    text = page.read_text("utf-8")
    assert pages.filled(text) == text, "run: python -m experiments.pages"


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    return tmp_path_factory.mktemp("studies")


@pytest.mark.filterwarnings("ignore:the net .* is unreliable")
@pytest.mark.parametrize("script", select(["paper", "lectures"]), ids=str)
def test_a_quick_run_gives_the_committed_tables_and_figures(script, work, tmp_path):
    if script.name == "digits":
        pytest.importorskip("sklearn")
    Saved(script.module.compute(Job(True, work)), True).write(script, tmp_path)
    quick, full = (Saved.read(script, out).numbers for out in (tmp_path, COMMITTED))
    assert quick.keys() == full.keys()
    for key, value in full.items():
        if isinstance(value, pd.DataFrame):
            assert list(quick[key]) == list(value)
    with dm.plots.style():
        names = list(script.module.draw(quick))
    assert names and all((COMMITTED / script.group / f"{name}.png").exists() for name in names)
