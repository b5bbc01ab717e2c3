import json

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import drivermodel as dm

GAP = dm.Variable.even("gap", 0, 10, ["near", "远"], "m")
BIASED = dm.Mapping(GAP, dm.Network([([[-1.0], [1.0]], [1.2, -0.2])], ["purelin"]))
SUGENO = dm.RuleBase(
    [GAP],
    [dm.SugenoOutput("brake", 0, 1, [("on", [0.1, 1 / 3]), ("on", 0)], "bar")],
    [dm.Rule(np.array([1]), (1.0,), 0.7), dm.Rule((-1,), (2,), 1, "or")],
    delay=0.2,
    comments=["by hand"],
)


@pytest.mark.parametrize(
    "rules",
    [SUGENO, SUGENO.using(BIASED), dm.STEERING_RULES, dm.STEERING_RULES.changed(resolution=101)],
)
def test_rules_come_back_from_their_file(rules, tmp_path):
    rules.save(tmp_path / "model.json")
    loaded, x = dm.load(tmp_path), np.linspace(0, 5, 12).reshape(-1, len(rules.inputs))
    assert (loaded, loaded.comments) == (rules, rules.comments)
    assert_array_equal(loaded(x), rules(x))


def test_the_delay_is_kept(tmp_path):
    assert SUGENO.using(BIASED).exact == SUGENO
    assert dm.load(dm.write_fis(SUGENO.changed(name="other"), tmp_path / "a.fis")).delay == 0.2


def test_a_rough_net_is_a_reason_for_caution():
    assert SUGENO.caution is None
    assert SUGENO.using(BIASED).caution == BIASED.caution is not None


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda file: file["rules"][0].update(conditions=[3]), "rule 1.*from -2 to 2"),
        (lambda file: file["inputs"][0].pop("scaling"), r"inputs\[0\].*scaling.* is missing"),
        (lambda file: file["outputs"][0].update(low="0"), r"outputs\[0\].*low"),
        (lambda file: file["methods"].update(defuzzifier="mom"), "Sugeno defuzzifier"),
        (lambda file: file.update(delay=-1), "delay"),
    ],
)
def test_damage_is_named(damage, message, tmp_path):
    file = json.loads(SUGENO.using(BIASED).to_json())
    damage(file)
    (tmp_path / "model.json").write_text(json.dumps(file))
    with pytest.raises(dm.InputError, match=message):
        dm.load(tmp_path)
