import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import drivermodel as dm


def test_a_held_input_leaves_a_curve():
    ax = dm.plots.surface(dm.STEERING_RULES, dm.plots.figure().add_subplot(), hold={"yaw_rate": 5})
    aim, steering = ax.lines[0].get_data()
    assert_allclose(steering, dm.STEERING_RULES([(x, 5) for x in aim])[:, 0])
    assert ax.get_title() == "yaw_rate = 5"


@pytest.mark.parametrize("projection", [None, "3d"])
def test_names_stay_text_on_a_surface(projection):
    aim, _ = dm.STEERING_RULES.inputs
    rules = dm.STEERING_RULES.changed(inputs=[aim, dm.Variable.even(r"$\x$", -1, 1)])
    ax = dm.plots.surface(rules, dm.plots.figure().add_subplot(projection=projection))
    assert dm.plots.render(ax.figure).startswith(b"\x89PNG")
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("aim_angle (deg)", r"\$\x\$")


def test_data_is_matched_by_name_and_sets_the_further_inputs():
    inputs = [dm.Variable.even(name, 0, 30, 2, "deg") for name in "abc"]
    rules = dm.RuleBase(inputs, inputs[:1], [dm.Rule((1, 1, 1), (1,))])
    data = pd.DataFrame({"c": [1, 2, 6, 0], "b": 5, "a (rad)": [0.1, 0.2, 0.3, pd.NA]})
    ax = dm.plots.surface(rules, dm.plots.figure().add_subplot(), data=data)
    assert_allclose(ax.lines[-1].get_xdata(), np.degrees([0.1, 0.2, 0.3]))
    assert ax.get_title() == "c = 2"


def test_a_hole_is_hatched():
    kept = [rule for rule in dm.STEERING_RULES.rules if min(rule.conditions) < 6]
    ax = dm.plots.surface(dm.STEERING_RULES.changed(rules=kept), dm.plots.figure().add_subplot())
    (hole,) = ax.collections[-1].get_paths()
    assert_allclose(hole.get_extents().extents, [4, 20, 6, 30], atol=0.3)
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["no rule fires"]
