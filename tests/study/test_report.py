"""A study's tables, figures and page."""

import html
import os
import re
import subprocess

import matplotlib.pyplot as plt
import numpy as np
import pytest

import drivermodel as dm
from drivermodel.plots.fonts import has_chinese

NAME = r"a_y & <i>50%$ #1 {x}^2 \b~"
GRID = {"hidden": [2, 4], "trainer": ["traingd", "trainlm"], "lr": [1e-5, 1], "noise": [0, 0.01]}


@pytest.fixture(scope="module")
def results():
    return dm.Study(terms=3, seeds=3, epochs=20, goal=1e-2, grid=GRID).run(jobs=1)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    variables = [dm.Variable.even(name, 0, 1, k) for k, name in enumerate([NAME, "b"], 2)]
    trainers = [{"name": "traingd", "lr": 1e-5}, {"name": "traingd", "lr": 2e-5}, "trainlm"]
    study = dm.Study(
        seeds=2, epochs=9, goal=1e-2, grid={"variable": variables, "trainer": trainers}
    )
    return study.run(tmp_path_factory.mktemp("study"), jobs=1, format="png").files[0].parent


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def test_the_table_has_a_column_for_each_varied_setting_and_no_inf(results):
    table = results.table()
    assert list(table)[:5] == ["Rank", "Hidden neurons", "Trainer", "Learning rate", "Noise"]
    assert table.index.tolist() == results.ranking["setting"].tolist()
    assert "never" in table.to_numpy() and not re.search("inf|nan", table.to_string())


def test_results_display_briefly(results):
    assert "\n" not in repr(results) and results.ranking["label"].iloc[0] in results._repr_html_()
    assert results._repr_html_().count("<tr>") <= 6


def test_each_setting_keeps_one_role_in_the_curves(results):
    figure = dm.plots.bands(results).figure
    assert len({ax.get_title() for ax in figure.axes}) == len(figure.axes) == 4
    looks = {}
    for k, row in results.summary.fillna(0).iterrows():
        median = results.band(k)["median"]
        (ax,) = (
            ax
            for ax in figure.axes
            if ax.get_title().endswith(f"{row.hidden}\nNoise {row.noise:g}")
        )
        (line,) = (line for line in ax.lines if np.array_equal(line.get_ydata(), median))
        looks.setdefault(row.trainer, set()).add((line.get_color(), line.get_marker()))
        looks.setdefault(row.lr, set()).add(line.get_linestyle())
    assert all(len(used) == 1 for used in looks.values())
    assert len(set.union(*looks.values())) == len(looks)
    figure.draw_without_rendering()
    assert not any(figure.legends[0].get_window_extent().overlaps(ax.bbox) for ax in figure.axes)


def test_the_plots_show_the_measure_that_ranks(results):
    ax = dm.plots.ranking(results)
    assert ax.get_xlabel() == "Epochs to goal" and ax.get_xticklabels()[-1].get_text() == "missed"
    assert ax.get_yticklabels()[0].get_text() == results.ranking["label"].iloc[0]
    assert dm.plots.trend(results, by="lr").get_ylabel() == "Worst error"  # no traingd run arrives
    assert len(dm.plots.trend(results, by="trainer").get_xticks()) == 2
    assert "missed" in [text.get_text() for text in dm.plots.heat_map(results).texts]
    with pytest.raises(dm.InputError, match='the nearest is "noise"'):
        dm.plots.trend(results, by="nose")


def test_a_setting_may_be_true_or_false():
    grid = {"hidden": [1, 2, 3], "cascade": [False, True]}
    results = dm.Study(terms=2, seeds=1, trainer="bp", epochs=1, grid=grid).run(jobs=1)
    assert len(dm.plots.heat_map(results).texts) == 6
    assert len(dm.plots.trend(results, by="hidden").containers) == 2


def test_bands_take_chosen_tables_too(results):
    assert dm.plots.bands({"mine": results.band(0)}).lines[0].get_label() == "mine"
    with pytest.raises(dm.InputError, match="results of a study"):
        dm.plots.ranking(results.ranking)


def test_the_ranking_figure_says_how_often_and_keeps_a_name_with_its_value(results):
    with dm.plots.style(width=85):
        ax = dm.plots.ranking(results)
    ax.figure.draw_without_rendering()
    counts = [tick.get_text() for tick in ax.child_axes[0].get_yticklabels()]
    assert counts == results.table()["Reached goal"].tolist()
    names = "|".join(tick.get_text() for tick in ax.get_yticklabels())
    assert "\n" in names and not re.search(r"\n[\d\[]", names)


def test_the_goal_does_not_look_like_a_setting(results):
    *settings, goal = dm.plots.bands(results).figure.legends[0].get_lines()
    assert goal.get_linewidth() > 2 * max(line.get_linewidth() for line in settings) - 0.1


def test_a_trend_marks_the_values_that_were_tried(results):
    ax = dm.plots.trend(results, by="lr")
    low, high = ax.get_xlim()
    assert ax.get_xticks().tolist() == [1e-5, 1] and 0 <= low < 1e-5 and 1 < high < 10


@pytest.mark.skipif(not has_chinese(None), reason="no Chinese font")
def test_run_takes_a_language_and_the_ranking_follows_it(tmp_path):
    study = dm.Study(terms=2, seeds=1, trainer="bp", epochs=1, grid={"noise": [0, 0.1]})
    study.run(tmp_path, jobs=1, format="svg", lang="zh")
    drawing = (tmp_path / "ranking.svg").read_text("utf-8")
    assert "噪声 0.1" in drawing and "noise" not in drawing


def test_the_latex_table_compiles_and_keeps_names_as_text(folder, program):
    (folder / "thesis.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{ranking}\end{document}"
    )
    command = [program("pdflatex"), "-halt-on-error", "-no-shell-escape", "thesis.tex"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=120)
    text = subprocess.check_output([program("pdftotext"), folder / "thesis.pdf", "-"]).decode()
    assert "& <i>50%$ #1 {x}" in text and "never" in text and "e-05" not in text


def test_the_table_for_word_is_typeset_and_escaped(folder):
    page = (folder / "ranking.html").read_text(encoding="utf-8")
    assert html.escape(NAME) in page and "2 × 10<sup>−5</sup>" in page and "inf" not in page


def test_the_report_sorts_and_filters_in_a_browser(folder, program, tmp_path):
    clicks = """<script>
        const trainers = document.querySelectorAll("#filters select")[1];
        trainers.value = "traingd";
        trainers.dispatchEvent(new Event("change"));
        for (const _ of "ab") document.querySelectorAll("#all th button")[3].click();
        document.body.textContent = [...document.querySelectorAll("#all td:nth-child(4)")]
            .map(cell => cell.dataset.text);
    </script>"""
    page = tmp_path / "page.html"
    page.write_bytes((folder / "report.html").read_bytes() + clicks.encode())
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync --dump-dom"
    flags += " --disable-background-networking --disable-component-update"
    flags += " --no-sandbox" if hasattr(os, "geteuid") and os.geteuid() == 0 else ""
    command = [
        program("chromium"),
        *flags.split(),
        f"--user-data-dir={tmp_path / 'u'}",
        page.as_uri(),
    ]
    shown = subprocess.run(command, capture_output=True, check=True, timeout=120).stdout
    assert b"<body>2e-05,2e-05,1e-05,1e-05" in shown
