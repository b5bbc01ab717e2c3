import csv

import numpy as np
import pytest
from exports.running import random_rules
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy.interpolate import interpn

import drivermodel as dm
from drivermodel.base.model import Quantity

pytestmark = pytest.mark.filterwarnings("ignore:the net for")  # these nets are rough
TRANSFERS = ["tansig", "poslin", "logsig", "purelin"]


def trained(variable):
    u = np.linspace(0, 1, 101)
    targets = variable(variable.low + u * (variable.high - variable.low))
    start = dm.Network.random([1, 12, len(variable.terms)], input_range=(0, 1))
    return dm.Mapping(variable, dm.train(start, u, targets, epochs=30).network)


def table_of(model, folder, **options):
    done = dm.export(model, "table", folder, **options)
    return np.loadtxt(done.files[0], delimiter=",", skiprows=1), done.worst_error


def looked_up(table, x):
    """Linear interpolation in the file's numbers, at rows of inputs."""
    inputs = x.shape[1]
    axes = [np.unique(column) for column in table.T[:inputs]]
    return interpn(axes, table[:, inputs:].reshape(*map(len, axes), -1), x)


def shapes(*terms):
    return dm.Variable("v", 0, 1, [dm.Term(str(k), *term) for k, term in enumerate(terms)])


VARIABLES = {
    "even": dm.Variable.even("v", 0, 1),
    "uneven": dm.Variable.from_peaks("v", [0, 0.013, 0.4, 0.41, 1]),
    "curved": shapes(
        ("gaussmf", [0.1, 0.3]), ("gbellmf", [0.2, 3, 0.5]), ("psigmf", [20, 0.4, -9, 0.5])
    ),
    "vertical": shapes(("trapmf", [0.3, 0.3, 0.6, 0.6]), ("trimf", [0, 0, 0.3])),
}


@pytest.mark.parametrize("rows", [None, 14])
@pytest.mark.parametrize("kind", VARIABLES)
def test_a_mappings_table_states_its_true_worst_error(kind, rows, tmp_path):
    variable = VARIABLES[kind]
    mapping = trained(variable)
    table, stated = table_of(mapping, tmp_path, rows=rows)
    np.testing.assert_array_equal(table[:, 1:], mapping(table[:, 0]))
    assert set(variable.knots) <= set(table[:, 0])
    assert rows in (None, len(table))

    x = np.concatenate([np.linspace(0, 1, 100_001), variable.knots])
    measured = np.abs(looked_up(table, x[:, None]) - variable(x)).max()
    assert measured <= stated <= 1.005 * measured


def test_the_worst_error_of_a_chord_under_tanh_is_its_closed_form(tmp_path):
    net = dm.Network([([[1.0]], [0.0])], ["tansig"])
    _, stated = table_of(net, tmp_path, rows=2, input_range=(0, 2))
    slope = np.tanh(2) / 2
    exact = np.sqrt(1 - slope) - slope * np.arctanh(np.sqrt(1 - slope))
    assert exact <= stated <= 1.002 * exact


def test_a_spike_between_two_rows_is_found(tmp_path):
    edges = [[1e7], [1e7]], [-3_141_500, -3_141_600]
    net = dm.Network([edges, ([[1, -1]], [0])], ["logsig", "purelin"])
    table, stated = table_of(net, tmp_path, input_range=(0, 1))
    assert np.abs(table[:, 1]).max() < 1e-9
    assert stated == pytest.approx(1, rel=0.002)


@settings(max_examples=8)
@given(
    inputs=st.integers(1, 2),
    transfers=st.lists(st.sampled_from(TRANSFERS), min_size=1, max_size=3),
    cascade=st.booleans(),
    seed=st.integers(0, 999),
)
@example(inputs=3, transfers=["logsig"], cascade=False, seed=0)
def test_a_bare_nets_table_states_its_worst_error(
    inputs, transfers, cascade, seed, tmp_path_factory
):
    net = dm.Network.random([inputs, *[3] * len(transfers)], transfers, cascade=cascade, seed=seed)
    folder = tmp_path_factory.mktemp("table")
    table, stated = table_of(net, folder, rows=5, input_range=[(-1, 1)] * inputs)
    x = np.random.default_rng(0).uniform(-1, 1, (20_000, inputs))
    measured = np.abs(looked_up(table, x) - net(x)).max()
    assert measured <= stated <= 1.2 * measured + 1e-9


@pytest.mark.filterwarnings("ignore:no rule fires")
@pytest.mark.parametrize("seed", range(6))
def test_a_rule_bases_table_states_its_worst_error(seed, tmp_path):
    rules = random_rules(seed)
    table, stated = table_of(rules, tmp_path, rows=9)
    count = len(rules.inputs)
    np.testing.assert_array_equal(table[:, count:], rules(table[:, :count]))
    x = np.random.default_rng(1).uniform(table[0, :count], table[-1, :count], (50_000, count))
    measured = np.abs(looked_up(table, x) - rules(x)).max()
    assert measured <= stated + 1e-12
    if rules.defuzzifier in ("centroid", "wtsum") and not rules.holes:
        assert stated <= 1.5 * measured


def test_a_table_of_exact_triangles_has_no_error(tmp_path):
    assert table_of(VARIABLES["uneven"], tmp_path)[1] < 1e-11


def test_a_named_nets_table_takes_its_names_and_ranges(tmp_path):
    net = dm.Network.random([1, 3, 1]).named([Quantity("v", 5, 7, "m/s")], [Quantity("gap")])
    lines = dm.export(net, "table", tmp_path, rows=3).files[0].read_text().splitlines()
    assert lines[0] == "v (m/s),gap"
    assert [float(line.split(",")[0]) for line in lines[1:]] == [5, 6, 7]


def test_even_terms_give_even_steps(tmp_path):
    table, _ = table_of(trained(dm.Variable.even("v", 0, 1, terms=8)), tmp_path)
    np.testing.assert_allclose(np.diff(table[:, 0]), 1 / (len(table) - 1))


def test_names_stay_text_in_a_spreadsheet(tmp_path):
    variable = dm.Variable.even("=1+1", 0, 1, ["-a", 'b,"\nc', "正大"], "m/s")
    file = dm.export(trained(variable), "table", tmp_path).files[0]
    assert file.read_bytes().startswith(b"\xef\xbb\xbf")
    with file.open(encoding="utf-8-sig", newline="") as text:
        assert next(csv.reader(text)) == ["'=1+1 (m/s)", "'-a", 'b,"\nc', "正大"]


@pytest.mark.parametrize(
    ("inputs", "options", "message"),
    [
        (1, {}, "has no range"),
        (2, {"input_range": (0, 1)}, "each of its 2 inputs"),
        (1, {"input_range": (1, 1)}, "a higher high"),
        (1, {"input_range": (0, np.inf)}, "must be finite"),
        (1, {"input_range": (0, 1), "rows": 1}, "at least 2"),
        (2, {"input_range": [(0, 1)] * 2, "rows": 10**6}, "past the limit"),
        (4, {"input_range": [(0, 1)] * 4}, "at most 3 inputs"),
    ],
)
def test_a_table_that_cannot_be_made_is_refused(inputs, options, message, tmp_path):
    with pytest.raises(dm.InputError, match=message):
        dm.export(dm.Network.random([inputs, 2, 1]), "table", tmp_path, **options)
