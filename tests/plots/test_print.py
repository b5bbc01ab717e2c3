"""Figures are fit to print: their width, fonts, greys and labels, read from the saved files."""

import io
import pickle
import re
import shutil
from pathlib import Path

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.image import imread

import drivermodel as dm
from drivermodel import plots
from drivermodel.plots.fonts import families, has_chinese

NARROW = dm.Variable.from_peaks("yaw_rate", [-30, -0.2, 0, 0.2, 30], unit="deg/s")
STIX = Path(mpl.get_data_path(), "fonts/ttf/STIXGeneral.ttf")
needs_chinese = pytest.mark.skipif(not has_chinese(None), reason="no Chinese font")


@pytest.fixture(scope="module")
def fitted():
    return dm.fit("lateral_acceleration", trainer="trainlm", epochs=40)


def drawn(plot, subject):
    return plot(subject, plots.figure(height=4.6).add_subplot()).figure


def wordy():
    figure = plots.figure(8, 9)
    for ax in plots.panels(figure, 3, columns=2):
        ax.plot(
            [1e-5, 2e-5], label="a label that is far longer than one column of a journal is wide"
        )
        ax.set(title="a title that goes on and on " * 3, ylabel="a long name for an axis " * 2)
        ax.set_xticks(np.linspace(0, 1, 9), [f"setting {k}" for k in range(9)])
        plots.legend(ax)
    figure.suptitle("a title over all of the panels, which is too long for one line as well")
    return figure


@pytest.fixture(params=["error", "mapping", "narrow", "path", "surface", "wordy"])
def make(request, fitted):
    return {
        "error": lambda: drawn(plots.error, fitted),
        "mapping": lambda: drawn(plots.mapping, fitted),
        "narrow": lambda: drawn(plots.variable, NARROW),
        "path": lambda: plots.drive(dm.follow_path([[0, 0], [60, 3]], "preview"), plots.figure()),
        "surface": lambda: drawn(plots.surface, dm.STEERING_RULES),
        "wordy": wordy,
    }[request.param]


def fonts_in(pdf):
    return set(re.findall(rb"/BaseFont /\w+\+([\w-]+)", pdf))


def test_one_column_is_85_mm_with_no_colour_and_nothing_cut_off(make):
    with plots.style(width=85, grey=True):
        figure = make()
    pixels = imread(io.BytesIO(plots.render(figure)))[..., :3]
    assert pixels.shape[1] == int(85 / 25.4 * 300)
    assert np.ptp(pixels, axis=2).max() == 0
    assert pixels[[0, -1]].min() == pixels[:, [0, -1]].min() == 1


@pytest.mark.parametrize("font", ["STIXGeneral", STIX], ids=["name", "file"])
@pytest.mark.parametrize("plot", [plots.error, plots.mapping])
def test_a_font_reaches_all_text_wherever_the_figure_is_saved(fitted, plot, font):
    with plots.style(width=85, font=font):
        figure = pickle.loads(pickle.dumps(drawn(plot, fitted)))
    with mpl.rc_context({"savefig.bbox": "tight"}):
        figure.savefig(file := io.BytesIO(), format="pdf")
    assert fonts_in(pdf := file.getvalue()) == {b"STIXGeneral-Regular"} and b"/Type3" not in pdf
    assert float(re.search(rb"/MediaBox \[ 0 0 (\S+)", pdf)[1]) == pytest.approx(85 / 25.4 * 72)


def test_a_font_file_is_used_though_its_family_is_installed(tmp_path):
    file = shutil.copy(STIX.with_name("DejaVuSerif-Bold.ttf"), tmp_path / "my, 字体-1.ttf")
    with plots.style(font=file):
        assert fonts_in(plots.render(wordy(), "pdf")) == {b"DejaVuSerif-Bold"}


def test_a_figure_of_the_users_own_turns_grey():
    with plots.style(grey=True):
        ax = plots.variable(NARROW, Figure().add_subplot())
    assert all(len(set(mpl.colors.to_rgb(line.get_color()))) == 1 for line in ax.lines)


@pytest.mark.parametrize(
    ("look", "message"),
    [
        ({"width": 3.3}, "millimetres"),
        ({"width": "85"}, "number"),
        ({"font": "DejaVu Serf"}, '"DejaVu Serif"'),
        ({"font": "missing.ttf"}, "name or file"),
        ({"font": __file__}, "not a font"),
    ],
)
def test_a_wrong_look_is_refused_at_once(look, message):
    with pytest.raises(dm.InputError, match=message):
        plots.style(**look)


def test_styles_nest_travel_and_leave_nothing_behind():
    before = dict(mpl.rcParams)
    with plots.style(width=85, grey=True), plots.style(font="serif", grey=False):
        sent = pickle.dumps(plots.figure())
    assert dict(mpl.rcParams) == before and plots.figure().look.width is None
    look = pickle.loads(sent).look
    assert (look.width, look.font, look.grey) == (85, "serif", False)


def test_units_and_powers_are_typeset_and_names_are_not():
    assert plots.axis_label("x^2 1e-05 $", "m/s^2") == r"x^2 1e-05 \$ (m/s²)"
    assert plots.typeset("at 2.5e-05, run1e-05") == r"at 2.5×10$\mathdefault{^{-5}}$, run1e-05"
    assert plots.typeset("目标 1e-05") == "目标 10⁻⁵"  # mathematics would lose the Chinese
    figure = drawn(plots.variable, dm.Variable.even("x", 0, 3e-7))
    plots.render(figure)
    assert "10^{" in figure.axes[0].xaxis.get_offset_text().get_text()


@needs_chinese
def test_chinese_names_every_preset():
    with plots.style("zh"):
        names = [
            plots.axis_label(v.name) for v in (*dm.PRESETS.values(), *dm.STEERING_RULES.inputs)
        ]
        assert not re.search("[a-z]", "".join(names)) and plots.axis_label("gap") == "gap"


@pytest.mark.skipif("CJK" not in families(None)[-1], reason="no Noto CJK")
def test_postscript_outlines_are_not_embedded_as_truetype(fitted):
    with plots.style("zh"):
        pdf = plots.render(drawn(plots.error, fitted), "pdf")
    assert b"/Type3" in pdf and b"CIDFontType2" not in pdf


@pytest.mark.parametrize(
    ("peaks", "views"),
    [
        (np.linspace(0, 1, 7), 0),
        (np.linspace(0, 1, 30), 0),
        (np.linspace(0, 1, 50), 0),
        ([-30, -0.2, 0, 0.2, 30], 1),
        ([0, 1, 50, 99, 100], 2),
        ([0, 1e-3, 2e-3, 0.5, 1, 100], 2),
    ],
)
def test_narrow_terms_are_enlarged_until_each_is_named(peaks, views):
    variable = dm.Variable.from_peaks("x", peaks)
    axes = drawn(plots.variable, variable).axes
    assert len(axes) == 1 + views
    if len(peaks) < 10:
        assert sorted(text.get_text() for ax in axes for text in ax.texts) == sorted(variable.names)


def test_the_error_of_a_mapping_is_that_of_its_run(fitted, tmp_path):
    for subject in (fitted, fitted.run):
        curve = drawn(plots.error, subject).axes[0].lines[0]
        assert curve.get_ydata().tolist() == fitted.run.errors.tolist()
    fitted.save(tmp_path / "model.json")
    with pytest.raises(dm.InputError, match="a model file keeps none"):
        plots.error(dm.load(tmp_path / "model.json"))
