import itertools
import pickle
import warnings
from functools import reduce

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import drivermodel as dm

GAP = dm.Variable.even("gap", 0, 10, ["near", "fair", "far"], "m")
PACE = dm.Variable.even("pace", 0, 10, ["slow", "easy", "fast"])
BRAKE = dm.Variable.even("brake", -4, 6, ["off", "soft", "hard"])
HORN = dm.Variable.even("horn", 0, 1, ["no", "yes"])
SENTENCES = (
    "if gap is near and pace is not easy then brake is hard (0.5)",
    "if gap is fair or pace is fast then brake is soft and horn is no",
    "if pace is slow then brake is off and horn is yes",
    "if gap is far then brake is not hard and horn is yes (0.8)",
    "if gap is not far and pace is easy then brake is soft and horn is no (0.3)",
)
X = np.random.default_rng(0).uniform(0, 10, (25, 2))
OPERATORS = {
    "min": np.minimum,
    "max": np.maximum,
    "prod": np.multiply,
    "sum": np.add,
    "probor": lambda a, b: 1 - (1 - a) * (1 - b),
}


def mixed(**methods):
    return dm.RuleBase([GAP, PACE], [BRAKE, HORN], SENTENCES, **methods)


def textbook_strengths(both, either):
    (near, fair, far), (slow, easy, fast) = GAP(X[:, 0]).T, PACE(X[:, 1]).T
    return np.column_stack(
        [0.5 * both(near, 1 - easy), either(fair, fast), slow, 0.8 * far, 0.3 * both(1 - far, easy)]
    )


@pytest.mark.parametrize(
    ("both", "either", "implication", "aggregation"),
    list(
        itertools.product(
            ["min", "prod"], ["max", "probor", "sum"], ["min", "prod"], ["max", "sum", "probor"]
        )
    ),
)
def test_mamdani_follows_the_textbook(both, either, implication, aggregation):
    rules = mixed(
        and_method=both, or_method=either, implication=implication, aggregation=aggregation
    )
    strengths = textbook_strengths(OPERATORS[both], OPERATORS[either])
    grid = np.linspace(-4, 6, 101)
    off, soft, hard = BRAKE(grid).T
    implied = [
        OPERATORS[implication](strength[:, None], curve)
        for strength, curve in zip(strengths.T, [hard, soft, off, 1 - hard, soft], strict=True)
    ]
    heights = reduce(OPERATORS[aggregation], implied)
    assert_allclose(rules.strengths(X), strengths, atol=1e-14)
    assert_allclose(rules(X)[:, 0], heights @ grid / heights.sum(axis=1), atol=1e-12)


@pytest.mark.parametrize("defuzzifier", ["centroid", "bisector", "mom", "som", "lom"])
def test_defuzzifiers(defuzzifier):
    """MATLAB's manual gives the three maxima of this set: they go by absolute value."""
    x = np.linspace(-10, 10, 10**5)
    outline = np.interp(
        x, [-10, -8, -2, -2 / 9, 2, 3.6, 8, 9], [0, 0.9, 0.9, 0.5, 0.5, 0.1, 0.1, 0]
    )
    halfway = x[outline.cumsum().searchsorted(outline.sum() / 2)]
    centre = np.average(x, weights=outline)
    expected = {"centroid": centre, "bisector": halfway, "mom": -5, "som": -2, "lom": -8}
    corners = [[-10, -8, -2, 2], [-5, -3, 2, 4], [2, 3, 8, 9]]
    output = dm.Variable("y", -10, 10, [dm.Term("t", "trapmf", p) for p in corners])
    weights = [0.9, 0.5, 0.1]
    rules = dm.RuleBase(
        [GAP],
        [output],
        [dm.Rule((1,), (k,), weight) for k, weight in enumerate(weights, 1)],
        implication="prod",
        defuzzifier=defuzzifier,
        resolution=20_001,
    )
    assert rules(0)[0, 0] == pytest.approx(expected[defuzzifier], abs=2e-3)


def test_the_centroid_converges_on_the_integral():
    rules = dm.RuleBase([GAP], [HORN], "if gap is near then horn is yes")
    errors = [rules.changed(resolution=n)(0)[0, 0] - 2 / 3 for n in (101, 10_001)]
    assert_allclose(errors, [1 / 300, 1 / 30_000])


def test_sugeno_by_hand():
    output = dm.SugenoOutput("brake", 0, 1, {"hold": 2, "follow": [1, -2, 3]})
    sentences = "if gap is near then brake is hold\nif pace is fast then brake is follow (0.5)"
    rules = dm.RuleBase([GAP, PACE], [output], sentences)
    total = 0.8 * 2 + 0.3 * (1 - 16 + 3)
    assert_allclose(rules([1, 8]), [[total / 1.1]])
    assert_allclose(rules.changed(defuzzifier="wtsum")([1, 8]), [[total]])
    assert rules([-np.inf, 0])[0, 0] == 2


@pytest.mark.parametrize("output", [BRAKE, dm.SugenoOutput("brake", -4, 6, {"hard": 5})])
def test_no_rule_gives_the_middle_and_never_the_previous_output(output):
    rules = dm.RuleBase([GAP], [output], "if gap is near then brake is hard")
    with pytest.warns(dm.InputWarning, match='"brake" at 1 of 2 inputs'):
        fired, silent = rules([0, 9])[:, 0]
    with pytest.warns(dm.InputWarning):
        assert rules(9)[0, 0] == silent == 1 < fired


def test_nan_gives_nan_in_its_row_only():
    outputs = mixed()([[np.nan, 1], [2, 1]])
    assert np.isnan(outputs[0]).all()
    assert_array_equal(outputs[1], mixed()([2, 1])[0])


def test_a_batch_equals_its_rows():
    x = np.tile(X, (1000, 1))
    assert_array_equal(mixed()(x), np.tile([mixed()(row)[0] for row in X], (1000, 1)))
    assert mixed()([]).shape == (0, 2)
    with pytest.raises(dm.InputError, match="transpose"):
        mixed()(X.T)


def test_a_table_is_its_sentences():
    table = dm.RuleBase.from_table(GAP, PACE, BRAKE, "- - hard\n soft - -\n - - -")
    assert table.sentences == (
        "if gap is near and pace is fast then brake is hard",
        "if gap is fair and pace is slow then brake is soft",
    )
    with pytest.raises(dm.InputError, match=r"3 rows of 3 cells.*\[3, 2\]"):
        dm.RuleBase.from_table(GAP, PACE, BRAKE, "off off off\noff off")


def test_sentences_read_back():
    assert mixed().sentences == SENTENCES
    odd = dm.Variable.even("de/dt (°)", 0, 1, ["very far", "and", 'a"b', "负大"])
    rules = dm.RuleBase([odd], [HORN], [dm.Rule((k,), (1,)) for k in (1, -2, 3, 4)])
    assert dm.RuleBase([odd], [HORN], rules.sentences) == rules


def test_sentences_as_matlab_shows_them():
    shown = "2. If (gap is fair) or (pace is fast) then (brake is soft)(horn is no) (1)"
    assert dm.RuleBase([GAP, PACE], [BRAKE, HORN], shown).sentences == SENTENCES[1:2]


@pytest.mark.parametrize(
    ("sentence", "message"),
    [
        ("if gapp is near then brake is off", 'nearest is "gap"'),
        ("if gap is neer then brake is off", 'nearest is "near"'),
        ("if gap is near and gap is far then brake is off", "twice"),
        ("if gap is near and pace is slow or pace is fast then brake is off", "cannot mix"),
        ("if gap is near then brake is off (2)", "weight"),
        ("gap near, brake off", "write it like"),
        (dm.Rule((4, 0), (1,)), "from -3 to 3"),
        (dm.Rule((1,), (1,)), "2 input and 1 output"),
    ],
)
def test_a_bad_rule_is_named(sentence, message):
    with pytest.raises(dm.InputError, match=f"rule 2, .*{message}"):
        dm.RuleBase([GAP, PACE], [BRAKE], [SENTENCES[0], sentence])


@pytest.mark.parametrize(
    "options", [{"defuzzifier": "wtaver"}, {"and_methd": "min"}, {"resolution": 1}]
)
def test_bad_options_are_refused(options):
    with pytest.raises(dm.InputError, match=next(iter(options))):
        mixed(**options)


def test_a_mapping_stands_in_for_its_variable():
    gap = dm.Variable.even("gap", 0, 10, ["near", "far"], "m")
    output = dm.SugenoOutput("brake", 0, 1, {"on": 1, "off": 0})
    rules = dm.RuleBase([gap], [output], [dm.Rule((1,), (1,)), dm.Rule((2,), (2,))])
    biased = dm.Mapping(gap, dm.Network([([[-1.0], [1.0]], [1.1, -0.1])], ["purelin"]))
    assert_allclose([rules(5), rules.using(biased)(5)], [[[0.5]], [[0.6]]])
    assert rules.using(biased).input("gap") == gap


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (dm.Variable.even("gap", 0, 10, 5, "m"), "need 3 terms"),
        (dm.Variable.even("gap", 0, 30, 3, "ft"), "in m, not in ft"),
        (HORN, 'no input "horn"'),
    ],
)
def test_a_stand_in_must_fit(other, message):
    with pytest.raises(dm.InputError, match=message):
        mixed().using(other)


def test_terms_are_matched_by_name_or_else_by_shape():
    reverse = dm.Variable("gap", 0, 10, GAP.terms[::-1], "m")
    renamed = [dm.Term(f"t{k}", t.shape, t.parameters) for k, t in enumerate(reverse.terms)]
    for other in reverse, dm.Variable("gap", 0, 10, renamed), dm.Variable.even("gap", 0, 10, 3):
        with warnings.catch_warnings(action="error"):
            assert_allclose(mixed().using(other)(X), mixed()(X), atol=1e-14)
    assert mixed().using(reverse).sentences == SENTENCES


def test_a_stand_in_without_a_unit_keeps_the_inputs():
    bare, feet = dm.Variable("gap", 0, 10, GAP.terms), {"gap (ft)": [10], "pace": [4]}
    assert_allclose(mixed().using(bare)(feet), mixed()([3.048, 4]))
    assert_allclose(mixed().using(dm.fit(bare))(feet), mixed()([3.048, 4]), atol=0.01)


@pytest.mark.parametrize(
    "other", [GAP.respaced(high=12), dm.Variable.even("gap", 0, 10, GAP.names[::-1])]
)
def test_other_terms_bring_a_warning(other):
    with pytest.warns(dm.InputWarning, match="terms differ"):
        mixed().using(other)


@pytest.mark.parametrize("method", ["__call__", "strengths"])
def test_columns_are_matched_by_name_and_converted(method):
    call = getattr(mixed(), method)
    expected = call([[3.048, 4], [np.nan, 5]])
    frame = pd.DataFrame({"pace": [4, 5], "gap (ft)": pd.array([10, pd.NA], dtype="Float64")})
    signals = [dm.Signal("pace", [4, 5]), dm.Signal("gap", [10, np.nan], "ft")]
    assert_allclose(call(frame), expected)
    assert_allclose(call(signals), expected)


def test_a_gap_reaches_only_the_rules_that_read_it():
    assert np.isnan(mixed().strengths([np.nan, 1])[0]).tolist() == [True, True, False, True, True]
    sentences = ["if gap is near then brake is off", "if pace is slow then horn is no"]
    assert np.isnan(mixed().changed(rules=sentences)([np.nan, 1])).tolist() == [[True, False]]


@pytest.mark.parametrize("seed", range(10))
def test_skipping_misses_no_rule(seed):
    random = np.random.default_rng(seed)
    inputs = [dm.Variable.even(name, 0, 10, 4) for name in "abc"]
    terms = [row for row in random.choice([-2, 0, 1, 2, 3, 4], (150, 3)) if row.any()]
    either, levels = random.random(len(terms)) < 0.1, random.normal(size=len(terms))
    rules = dm.RuleBase(
        inputs,
        [dm.SugenoOutput("y", 0, 1, [("t", level) for level in levels])],
        [dm.Rule(t, (k + 1,), 1, "or" if either[k] else "and") for k, t in enumerate(terms)],
        or_method="max",
    )
    x = random.uniform(0, 10, (100, 3))

    def strength(row, is_or):
        degrees = [
            (k < 0) + np.sign(k) * inputs[j](x[:, j])[:, abs(k) - 1] for j, k in enumerate(row) if k
        ]
        return np.max(degrees, axis=0) if is_or else np.prod(degrees, axis=0)

    strengths = np.column_stack(list(map(strength, terms, either)))
    assert_allclose(rules.strengths(x), strengths, atol=1e-14)
    assert_allclose(rules(x)[:, 0], strengths @ levels / strengths.sum(axis=1), atol=1e-12)


def test_holes_are_found():
    assert dm.STEERING_RULES.holes == ()
    (hole,) = dm.RuleBase.from_table(GAP, PACE, BRAKE, "off - -\n off - -\n off off off").holes
    assert hole.share == pytest.approx(0.25, abs=0.02)
    assert hole.spans == {"gap": (0, 5), "pace": (5, 10)}
    (point,) = dm.RuleBase([GAP], [BRAKE], "if gap is not fair then brake is off").holes
    assert str(point) == "at single values, such as where gap is 5"


def test_rules_can_go_to_a_worker():
    assert_array_equal(pickle.loads(pickle.dumps(mixed()))(X), mixed()(X))


def test_a_hole_at_the_end_of_a_range_takes_no_share_of_it():
    (end,) = dm.RuleBase([GAP], [BRAKE], "if gap is not far then brake is off").holes
    assert (end.share, end.spans) == (0, {"gap": (10, 10)})
