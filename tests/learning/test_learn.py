import itertools
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import drivermodel as dm
from drivermodel.learning.splits import most_cautious


def wandering(rows, columns, seed=0):
    """Smooth signals, in which neighbouring rows are near copies."""
    x = np.random.default_rng(seed).normal(size=(rows + 200, columns))
    for _ in range(2):
        x = lfilter([1], [1, -0.95], x, axis=0)
    return x[200:] / x.std(axis=0)


def drive(rows=1000, seed=0):
    a, b = wandering(rows, 2, seed).T
    noise = np.random.default_rng(seed).normal(0, 0.05, rows)
    x = pd.DataFrame({"aim (deg)": a, "speed (km/h)": 60 + 10 * b})
    return x, pd.Series(a * (2 + np.tanh(b)) + noise, name="steer (deg)")


def rmse(model, x, y):
    return np.sqrt(np.mean((model(x)[:, 0] - y) ** 2))


def test_plain_least_squares_gives_the_error_that_matlab_prints():
    x = np.linspace(0, 10, 101)
    y = np.sin(2 * x) / np.exp(x / 5)
    rules = dm.learn(x, y, terms=5, shape="gbellmf", penalty=0, steps=0, held_out=0)
    assert rmse(rules, x, y) == pytest.approx(0.0694086, abs=5e-8)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"terms": (2, 4)},
        {"shape": "gaussmf"},
        {"shape": "gbellmf"},
        {"terms": 5, "conclusions": "constant"},
        {"clusters": 5},
        {"hidden": 5},
    ],
    ids=str,
)
def test_each_kind_of_model_predicts_another_drive_and_survives_a_file(options, tmp_path):
    (x, y), (unseen, expected) = drive(2000), drive(seed=1)
    model = dm.learn(x, y, **options)
    line = np.linalg.lstsq(x.assign(one=1), y)[0]
    assert rmse(model, unseen, expected) < 0.5 * np.std(unseen.assign(one=1) @ line - expected)
    assert model.validation.beats_line == (True,)
    assert [one.label for one in model.inputs + model.outputs] == [*x.columns, y.name]
    assert (model.inputs[1].low, model.inputs[1].high) == (x.iloc[:, 1].min(), x.iloc[:, 1].max())
    model.save(tmp_path / "model.json")
    np.testing.assert_array_equal(dm.load(tmp_path / "model.json")(x.iloc[:, ::-1]), model(x))
    assert dm.learn(x, y, **options) == model


def test_learnt_rules_mean_the_same_in_a_fis_file_also_beyond_the_data(tmp_path):
    x, y = drive()
    dm.write_fis(rules := dm.learn(x, y), tmp_path / "learnt.fis")
    np.testing.assert_allclose(dm.read_fis(tmp_path / "learnt.fis")(3 * x), rules(3 * x))


@pytest.mark.parametrize("options", [{}, {"clusters": 4}, {"hidden": 3}], ids=str)
def test_nothing_about_held_out_rows_reaches_the_tested_model(options):
    x, y = drive(400)
    first = dm.learn(x, y, refit=False, **options)
    held = first.validation.held_out
    assert np.count_nonzero(np.diff(held)) == 8
    assert first.validation.rmse[0] == pytest.approx(rmse(first, x[held], y[held]))
    assert dm.learn(x, y, **options).validation.rmse == first.validation.rmse
    x[held], y[held] = 5 * x[held] + 1, -y[held]
    assert dm.learn(x, y, refit=False, **options) == first
    assert dm.learn(x, y, held_out=held, **options) == first


@pytest.mark.parametrize("options", [{"steps": 0}, {"hidden": 3}], ids=str)
def test_the_final_model_is_learnt_from_all_rows_with_the_tested_penalty(options):
    x, y = drive(400)
    (penalty,) = dm.learn(x, y, refit=False, **options).validation.penalties
    expected = dm.learn(x, y, held_out=0, penalty=penalty, **options)
    np.testing.assert_allclose(dm.learn(x, y, **options)(x), expected(x), atol=1e-7)


def test_rules_stay_near_a_line_where_a_slalom_goes_far_beyond_their_data():
    log = Path(__file__).parents[2] / "examples" / "drive.csv"
    *x, y = dm.read_logs(log, ["Speed", "Yaw Rate", "Steering Wheel Angle"])
    for quarter in range(4):
        scores = dm.learn(x, y, held_out=np.arange(len(y)) * 4 // len(y) == quarter).validation
        assert scores.rmse[0] < 1.25 * scores.line_rmse[0]


def test_one_wild_fold_does_not_hide_what_all_folds_gain():
    errors = {1.0: [2, 2, 2, 2, 1000], 0.1: [1, 1, 1, 1, 1002]}
    assert most_cautious(list(errors), errors.get) == 0.1


@pytest.mark.parametrize("seed", range(4))
def test_an_unrelated_signal_is_not_memorised(seed):
    table = wandering(1500, 4, seed)
    scores = dm.learn(table[:, :3], table[:, 3]).validation
    assert 0.5 < scores.rmse[0] < 1.25 * scores.line_rmse[0]


def test_a_line_is_called_a_line_and_holds_where_no_data_were():
    a, b = wandering(600, 2).T
    x = np.column_stack([a, a + 0.1 * b])
    rules = dm.learn(x, x @ [2, -1] + 3)
    assert "no better than a line" in rules.facts()["RMSE of y"]
    assert {3, 7} <= set(rules.validation.unsupported)
    np.testing.assert_allclose(rules([[50, -50]]), [[153]])


def test_a_net_follows_the_plane_beyond_its_data():
    x = wandering(400, 2)
    net = dm.learn(x, x @ [2, -1] + 0.1 * np.sin(3 * x[:, 0]), hidden=(4, 3))
    np.testing.assert_allclose(net([[50, -50]]), [[150]], rtol=0.05)


def test_terms_move_to_a_kink():
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 10, 600)
    rules = dm.learn(x, np.abs(x - 7) + rng.normal(0, 0.1, 600), conclusions="constant")
    assert rules.inputs[0].terms[1].parameters[1] == pytest.approx(7, abs=0.1)


def test_a_sorted_map_is_shuffled_but_joined_logs_are_not():
    grid = np.array(list(itertools.product(np.linspace(0, 3, 12), np.linspace(0, 2, 40))))
    scores = dm.learn(grid, np.sin(2 * grid[:, 0]) * grid[:, 1], terms=4).validation
    assert scores.shuffled and scores.rmse[0] < 0.03
    logs = np.column_stack([np.repeat([50, 60, 70], 200), wandering(600, 1)])
    for x in (logs, logs.round(2)):
        assert not dm.learn(x, x[:, 0] * x[:, 1]).validation.shuffled


def test_many_inputs_get_a_few_rules_and_no_holes():
    x = np.random.default_rng(0).normal(size=(800, 7))
    rules = dm.learn(x, np.abs(x[:, 0]) + x[:, 1], steps=5)
    assert len(rules.rules) == 8 and rules.validation.beats_line == (True,)
    assert np.isfinite(rules.infer(np.array(list(itertools.product([-99.0, 99], repeat=7))))).all()


def test_each_target_is_learnt_as_if_alone():
    x, y = drive()
    both = dm.learn(x, {"steer": y, "other": 1e6 * x.iloc[:, 0] ** 2}, steps=0)
    np.testing.assert_allclose(both(x)[:, :1], dm.learn(x, y, steps=0)(x))


@pytest.mark.parametrize("options", [{}, {"clusters": 4}, {"hidden": 3}], ids=str)
def test_units_change_nothing(options):
    (x1, y1), (x2, y2) = drive(300), drive(300, seed=1)
    other_x = {"aim (rad)": np.radians(x2.iloc[:, 0]), "Speed (m/s)": x2.iloc[:, 1] / 3.6}
    other_y = np.radians(y2).rename("steer (rad)")
    expected = dm.learn([x2, x1], [y2, y1], **options)(x1)
    in_radians = dm.learn([other_x, x1.iloc[:, ::-1]], [other_y, y1], **options)(x1)
    np.testing.assert_allclose(np.degrees(in_radians), expected, atol=1e-6)


def test_the_delay_crosses_neither_a_gap_nor_the_end_of_a_log():
    times = np.r_[0:100, 90_000:90_100] / 10
    logs = [dm.Signal("x", np.sin(times + k), times=times) for k in (0, 2)]
    targets = [dm.Signal("y", 2 * np.sin(times + k - 0.3), times=times) for k in (0, 2)]
    rules = dm.learn([[log] for log in logs], targets, delay=0.3)
    assert (rules.delay, rules.validation.rows["left_out"]) == (0.3, 12)
    assert rules.validation.training_rmse[0] < 1e-9
    assert dm.learn(logs[0].values, targets[0].values, delay=0.3, time=times).delay == 0.3


def test_rows_with_gaps_are_left_out_and_counted():
    x, y = drive(300)
    x.iloc[5, 0], y[7], y[9] = np.nan, np.inf, np.nan
    rules = dm.learn(x, y)
    assert "3 left out" in rules.facts()["rows"]
    assert rules == dm.learn(x.drop([5, 7, 9]), y.drop([5, 7, 9]))


@pytest.mark.parametrize("code", [-9999, 65535, 3.4e38])
@pytest.mark.parametrize("rows", [slice(40, 41), slice(20, 220)], ids=["once", "mostly"])
def test_error_codes_are_gaps_even_between_two_rows_of_a_delay(code, rows):
    x, y = (part.to_numpy(copy=True) for part in drive(300))
    options = {"delay": 0.15, "time": np.arange(300) / 10, "steps": 0}
    x[rows, 1], y[250] = np.nan, np.nan
    expected = dm.learn(x, y, **options)
    x[rows, 1], y[250] = code, code
    rules = dm.learn(x, y, **options)
    assert (rules, rules.validation.rows) == (expected, expected.validation.rows)
    assert f'{code:g} in 1 row of "y"' in rules.facts()["error codes"]
    assert y[250] == code


def test_rare_or_widely_spaced_values_are_not_error_codes():
    rng = np.random.default_rng(0)
    parking = rng.normal(size=3000)
    parking[100:120] = 400 * np.sin(np.linspace(0, 3, 20))
    x = np.column_stack([parking, rng.choice([1, 10, 100, 1000], 3000), np.arange(3000) % 99 == 0])
    assert dm.learn(x, rng.lognormal(size=3000), steps=0).validation.rows["left_out"] == 0


def test_a_column_can_hold_the_times():
    (x, y), seconds = drive(300), np.arange(300) / 10
    expected = dm.learn(x, y, delay=0.2, time=seconds)
    clock = pd.Timestamp("2024-05-01", tz="UTC") + pd.to_timedelta(100 * np.arange(300), unit="ms")
    for label, times in {"time": seconds, "Time (ms)": 1000 * seconds, "TIME": clock}.items():
        assert dm.learn(x.assign(**{label: times}), y, delay=0.2) == expected
    assert dm.learn([x.assign(stamp=seconds)], [y], delay=0.2, time="stamp") == expected


def test_memory_grows_by_about_one_copy_of_the_data():
    x = np.random.default_rng(0).normal(size=(400_000, 3))
    y = x[:, 0] * x[:, 1]
    dm.learn(x[:100], y[:100], steps=0)
    tracemalloc.start()
    dm.learn(x, y, steps=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.7 * (x.nbytes + y.nbytes)  # a table of all features would take 27


def own_rules(kind):
    e, rate = dm.Variable.even("e", -1, 1, 3, "deg"), dm.Variable.even("rate", -1, 1, 3)
    names = ["hard", "soft", "off", "slow", "fast"]
    output = dm.Variable.even("u", -2, 2, names)
    if kind == "sugeno":
        output = dm.SugenoOutput(
            "u", -2, 2, dict(zip(names, [-2, -1, [0, 0, 0], 1, 2], strict=True))
        )
    return dm.RuleBase.from_table(e, rate, output, [names[k : k + 3] for k in range(3)])


@pytest.mark.parametrize("kind", ["mamdani", "sugeno"])
def test_own_rules_are_tuned_and_keep_their_form(kind):
    start, rng = own_rules(kind), np.random.default_rng(0)
    teacher = start.changed(
        inputs=[dm.Variable.from_peaks("e", [-1, 0.4, 1], "deg"), start.inputs[1]]
    )
    x = rng.uniform(-1, 1, (600, 2))
    named = {"rate": x[:, 1], "e (rad)": np.radians(x[:, 0])}
    tuned = dm.learn(named, teacher(x) + rng.normal(0, 0.02, (600, 1)), start=start)
    assert tuned.validation.rmse[0] < 0.025 < 0.1 < tuned.validation.start_rmse[0]
    assert tuned.inputs[0].terms[1].parameters[1] == pytest.approx(0.4, abs=0.05)
    assert (tuned.sentences, tuned.name, tuned.holes) == (start.sentences, start.name, ())
    assert [t.shape for t in tuned.outputs[0].terms] == [t.shape for t in start.outputs[0].terms]


@pytest.mark.parametrize("noise", [0, 0.2])
@pytest.mark.parametrize("kind", ["mamdani", "sugeno"])
def test_own_rules_that_are_right_come_back_unchanged(kind, noise):
    start, rng = own_rules(kind), np.random.default_rng(0)
    x = rng.uniform(-1, 1, (600, 2))
    tuned = dm.learn(x, start(x) + rng.normal(0, noise, (600, 1)), start=start)
    assert tuned == start and "unchanged" in tuned.facts()["tuning"]


X, Y = drive(100)
AIM = X.iloc[:, 0]


@pytest.mark.parametrize(
    ("x", "y", "options", "message"),
    [
        (X.assign(gear=3), Y, {}, '"gear" is constant at 3'),
        (X, 0 * Y, {}, '"steer" is constant'),
        (X.assign(copy=np.radians(AIM)), Y, {}, '"aim" and "copy" are duplicates'),
        ([AIM, AIM], Y, {}, '"aim" is given twice'),
        (X.assign(steer=Y + 1), Y, {}, '"steer" is also an input'),
        (X.assign(wheel=Y), Y, {"delay": 0}, '"steer" is also an input'),
        (X[:12], Y[:12], {}, "too few rows"),
        (X[:0], Y[:0], {}, "too few rows"),
        (X, Y, {"delay": 200, "time": np.arange(100)}, "too few rows"),
        (X, Y[:50], {}, "100 rows and y has 50"),
        (X, Y, {"time": np.r_[0:60, 0:40]}, "backwards at row 61"),
        (X, Y, {"delay": 0.2}, "needs the times"),
        (X, Y, {"time": "stamp"}, 'no column "stamp"'),
        (X.assign(dead=np.nan), Y, {}, '"dead" has no values'),
        (X, Y, {"delay": -1}, "`delay=` must be"),
        (X, Y, {"terms": 40}, "1,600 rules are past the limit of 1,066"),
        (X, Y, {"terms": [3, 3, 3]}, "one for each of the 2"),
        (X, Y, {"shape": "gauss"}, "gaussmf"),
        (X, Y, {"clusters": 3, "shape": "trimf"}, "shape for clusters"),
        (X, Y, {"hidden": 3, "terms": 3}, "do not go together"),
        (X, Y, {"start": "mine.fis"}, "needs a rule base"),
        (X, Y, {"held_out": [True]}, "each of 100 rows"),
        ([X, X], Y, {}, "list of 2 logs"),
        ([X, X.iloc[:, :1]], [Y, Y], {}, 'log 2: no column is named "speed"'),
        (X.assign(note="a"), Y, {}, '"note" must hold real numbers'),
        (1e200 * X, Y, {}, "size of"),
    ],
)
def test_bad_input_gets_one_message(x, y, options, message):
    with pytest.raises(dm.InputError, match=message):
        dm.learn(x, y, **options)
