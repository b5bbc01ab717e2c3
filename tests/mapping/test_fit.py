import inspect
from dataclasses import fields

import numpy as np
import pytest

import drivermodel as dm

pytestmark = pytest.mark.filterwarnings("ignore:.*is unreliable")

YAW = dm.PRESETS["yaw_rate"]
NINE = dm.Variable.even("x", 0, 1, 9)
SHAPES = {
    "trimf": (1, 2.5, 7),
    "trapmf": (-1, 3, 4, 4.2),
    "linsmf": (6, 12),
    "linzmf": (0.01, 0.02),
    "smf": (2, 3),
    "zmf": (5, 9),
    "pimf": (4, 4.05, 4.03, 4.1),
    "gaussmf": (0.01, 8),
    "gauss2mf": (0.02, 6.01, 1, 6),
    "gbellmf": (1, 0.4, 3),
    "sigmf": (1e4, 7.5),
    "dsigmf": (2000, 8.5, 3, 9),
    "psigmf": (2, 1, -900, 5.5),
}


def shaped(*shapes):
    return dm.Variable("x", 0, 10, [dm.Term(shape, shape, SHAPES[shape]) for shape in shapes])


def measured_error(mapping):
    """On a dense grid in each gap between knots, so without the proof."""
    knots = mapping.variable.knots
    x = np.linspace(knots[:-1], knots[1:], 1001).ravel()
    return abs(mapping(x) - mapping.variable(x)).max()


@pytest.fixture(scope="module")
def mapping():
    return dm.fit()


@pytest.mark.parametrize("seed", range(10))
def test_the_refined_fit_meets_its_tolerance_on_the_papers_net(seed):
    fitted = dm.fit(YAW, seed=seed)
    x = np.linspace(-30, 30, 60_001)
    assert str(fitted.network) == "1-20-7-7, tansig-tansig-purelin"
    assert abs(fitted(x) - YAW(x)).max() <= fitted.worst_error <= 0.001
    assert fitted.run.stop == "goal"


@pytest.mark.parametrize(
    "variable",
    [
        *(dm.Variable.even("x", 0, 1, terms) for terms in (2, 3, 4, 15, 40)),
        *map(shaped, SHAPES),
        shaped(*SHAPES),
        dm.Variable("x", 0, 1, [dm.Term("outside", "trimf", (2, 3, 4))]),
        dm.Variable.even("x", -5, 3, 4, plateau=0.4),
        dm.Variable.from_peaks("x", [0, 0.001, 0.002, 0.5, 0.999, 1]),
        dm.Variable.from_peaks("x", [-100, -2, -0.5, 0, 0.5, 2, 100]),
        dm.Variable(  # corners that differ only by rounding
            "x",
            0,
            1,
            [dm.Term("A", "trimf", (0, 0.3, 0.6)), dm.Term("B", "linsmf", (0.1 + 0.2, 0.2 * 3))],
        ),
        dm.Variable.from_peaks("x", 1e9 + np.array([0, 1, 3])),
    ],
    ids=lambda variable: f"{len(variable.terms)} {variable.terms[0].shape} to {variable.high:g}",
)
def test_the_default_fit_proves_its_tolerance_for_other_variables(variable):
    fitted = dm.fit(variable)
    assert measured_error(fitted) <= fitted.worst_error <= 0.001
    assert fitted.run.stop == "goal" and fitted.run.epochs < 10


@pytest.mark.parametrize("variable", [YAW, shaped(*SHAPES)], ids=["paper", "mixed"])
def test_a_tighter_tolerance_widens_a_default_net(variable):
    loose, tight = dm.fit(variable), dm.fit(variable, tolerance=1e-4)
    assert measured_error(tight) <= tight.worst_error <= 1e-4
    assert tight.network.sizes[1] > loose.network.sizes[1]


@pytest.mark.parametrize(
    "shape",
    [
        {"hidden": (75,)},  # too few to be only solved, so it is trained too
        {"hidden": (121, 12, 9), "cascade": True},
        {"hidden": (400, 400)},  # too many to be trained
        {"transfers": ("logsig", "poslin", "purelin")},
        {"transfers": ("poslin", "logsig", "satlin", "purelin")},
    ],
    ids=str,
)
def test_a_users_shape_is_obeyed(shape):
    fitted = dm.fit(NINE, **shape)
    net = fitted.network
    found = {"hidden": net.sizes[1:-1], "transfers": net.transfers, "cascade": net.cascade}
    assert shape.items() <= found.items()
    assert measured_error(fitted) <= fitted.worst_error <= 0.001


def test_single_precision_adds_little_to_the_error():
    fitted = dm.fit(dm.Variable.from_peaks("x", np.geomspace(0.01, 1, 20)))
    (w1, b1), (w2, b2) = ((w.astype("f4"), b.astype("f4")) for w, b in fitted.network.layers)
    u = np.linspace(0, 1, 20_001)[:, None]
    single = np.tanh(u.astype("f4") * w1.T + b1) @ w2.T + b2
    assert abs(single - fitted.network(u)).max() < 1e-4


def test_a_goal_is_met_as_well_as_the_tolerance():
    assert dm.fit(NINE, goal=1e-11).run.error <= 1e-11


def test_a_default_net_does_not_grow_to_follow_noise():
    noisy = dm.fit(NINE, noise=0.01)
    assert noisy.run.stop == "min_grad" and 0.001 < noisy.worst_error < 0.05
    assert noisy.network.sizes[1] <= dm.fit(NINE).network.sizes[1]


def test_the_limit_on_terms_is_met_and_nothing_past_it_is_tried():
    assert dm.fit(dm.Variable.even("x", 0, 1, 100)).worst_error <= 0.001
    with pytest.raises(dm.InputError, match="101 terms, past the limit of 100"):
        dm.fit(dm.Variable.even("x", 0, 1, 101))


def test_an_unreliable_net_gets_one_warning_with_advice():
    with pytest.warns(dm.InputWarning, match="unreliable.*leave out `trainer=`") as caught:
        dm.fit(trainer="traingd", epochs=5)
    assert [warning.filename for warning in caught] == [__file__]


def test_every_setting_is_a_keyword_that_help_explains():
    keywords = inspect.signature(dm.fit).parameters
    for setting in fields(dm.Settings):
        assert keywords[setting.name].default == setting.default
        assert f"\n{setting.name}  " in inspect.getdoc(dm.fit)


def test_a_rule_base_gets_a_net_behind_each_input_that_has_no_jump(tmp_path):
    gear = dm.Variable("gear", 0, 5, [dm.Term("low", "trapmf", (0, 0, 2, 2))])
    level = dm.SugenoOutput("level", 0, 1, {"on": 1})
    rule = f"if x is {NINE.names[1]} and gear is low then level is on"
    rules = dm.RuleBase([NINE, gear], [level], [rule], defuzzifier="wtsum")
    rules.save(tmp_path / "rules.json")
    with pytest.warns(dm.InputWarning, match='exact terms.*"gear" has a vertical side'):
        controller = dm.fit(tmp_path / "rules.json", tolerance=2e-4)
    assert [net.variable for net in controller.nets] == [NINE] and controller.exact == rules
    x = np.column_stack([np.linspace(0.01, 0.24, 999), np.ones(999)])
    assert 0 < abs(controller(x) - rules(x)).max() <= 2e-4


@pytest.mark.parametrize("name", ["a", ""])
def test_inputs_and_outputs_that_share_a_name_are_each_reported(name, tmp_path):
    pair = [dm.Variable.even(name, 0, high, 2) for high in (1, 2)]
    controller = dm.fit(dm.RuleBase(pair, pair, [dm.Rule((1, 1), (1, 2)), dm.Rule((2, 2), (2, 1))]))
    assert [len(shift.at) for shift in controller.shifts] == [2, 2]
    assert sum(key.endswith("moved") for key in controller.facts()) == 2
    assert tmp_path / "surface.png" in dm.save_fit(controller, tmp_path)


def test_a_named_trainer_runs_exactly_that_on_even_samples():
    u = np.linspace(0, 1, 101)
    net = dm.Network.random([1, 20, 7, 7], input_range=[(0, 1)], seed=3)
    by_hand = dm.train(net, u, YAW(np.linspace(-30, 30, 101)), "traingdx", goal=1e-5)
    assert dm.fit("yaw_rate", trainer="traingdx", seed=3).network == by_hand.network


@pytest.mark.parametrize("settings", [{}, {"trainer": "online"}, {"variable": NINE}])
def test_the_seed_covers_weights_noise_and_order(settings):
    a, b, c = (dm.fit(**settings, noise=0.01, epochs=30, seed=seed) for seed in (1, 1, 2))
    assert a.to_json() == b.to_json()
    assert a != c


def test_a_missed_tolerance_keeps_the_best_round_within_the_budget():
    fitted = dm.fit(hidden=(6, 3), epochs=600)
    run = fitted.run
    assert (run.stop, len(run.errors)) == ("epochs", run.epochs + 1)
    assert run.epochs <= 600 and run.attempts > 1
    assert fitted.worst_error == pytest.approx(run.rounds[:, 1].min(), rel=0.05)


def test_a_fit_continues_from_an_earlier_one(mapping):
    assert dm.fit(start=mapping).run.epochs == 0
    assert dm.fit(start=mapping, trainer="lm", epochs=0).network == mapping.network
    assert dm.fit(start=mapping, tolerance=0.0008).worst_error <= 0.0008
    assert dm.fit(NINE, start=dm.fit(NINE), tolerance=1e-4).worst_error <= 1e-4


def test_a_signal_is_converted_from_its_unit(mapping):
    signal = dm.Signal("yaw", np.radians([12.5]), "rad/s")
    level = dm.SugenoOutput("level", 0, 1, {"off": 0, "on": 1})
    rules = dm.RuleBase([YAW], [level], ["if yaw_rate is PS then level is on"], defuzzifier="wtsum")
    for model in (YAW, mapping, mapping.raw, rules):
        np.testing.assert_allclose(model(signal), model([12.5]), atol=1e-12)
    with pytest.raises(ValueError, match="cannot be converted"):
        mapping(dm.Signal("speed", [1], "km/h"))


def test_a_trainers_options_are_settings_too():
    assert dm.fit(trainer="bp", lr=0.5, epochs=1).origin.settings.trainer == dm.GradientDescent(0.5)


def test_inputs_and_outputs_are_clamped(mapping):
    assert mapping([31, np.inf]).tolist() == [mapping(30).tolist()] * 2
    assert np.isnan(mapping(np.nan)).all()
    assert np.isnan(mapping(np.ma.masked_equal([-9999], -9999))).all()
    x = np.linspace(-40, 40, 1001)
    assert mapping(x).tolist() == mapping.raw(x).clip(0, 1).tolist()
    shapes = [mapping(values).shape for values in (1, [], [1, 2], np.zeros((2, 3), int))]
    assert shapes == [(7,), (0, 7), (2, 7), (2, 3, 7)]


@pytest.mark.parametrize(
    ("settings", "last"), [({"hidden": (20, 7)}, 30), ({"trainer": "traingd"}, 30), ({}, 1)]
)
def test_an_interrupted_fit_hands_over_its_mapping(settings, last):
    def press_ctrl_c(epoch, _):
        if epoch > last:
            raise KeyboardInterrupt

    with pytest.raises(dm.FitInterrupted) as caught:
        dm.fit(**settings, tolerance=1e-6, progress=press_ctrl_c)
    assert '"stop": "interrupted"' in caught.value.mapping.to_json()
    assert caught.value.run.error < caught.value.run.errors[0]


@pytest.mark.parametrize("corners", [(0.5, 0.5, 0.7, 0.9), (1, 1, 2, 2)])
def test_a_vertical_side_inside_the_range_is_refused(corners):
    with pytest.raises(ValueError, match="vertical side"):
        dm.fit(dm.Variable("x", 0, 1, [dm.Term("A", "trapmf", corners)]))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"hiden": 3}, '"hidden"'),
        ({"hidden": (20, 0)}, "hidden size"),
        ({"hidden": (20, 400, 400)}, "GB of memory"),
        ({"hidden": 9000}, "8,000"),
        ({"variable": dm.STEERING_RULES, "start": dm.Network.random([1, 3, 7])}, "one input"),
        ({"variable": dm.Network.random([1, 3, 7])}, "a variable or a rule base"),
        ({"transfers": ["tansig"]}, "3 layers"),
        ({"samples": 1}, "samples"),
        ({"tolerance": 0}, "tolerance"),
        ({"trainer": "refind"}, '"refined"'),
        ({"start": dm.Network.random([1, 3, 2])}, "7 outputs"),
        ({"start": dm.Network.random([1, 3, 7]), "hidden": 4}, "start from"),
    ],
)
def test_bad_settings_name_their_cause(settings, message):
    with pytest.raises(ValueError, match=message):
        dm.fit(**settings)
