"""Files that release 0.1.0 wrote open whole, and give the outputs that it gave."""

import json
from pathlib import Path

import pytest
from numpy.testing import assert_allclose

import drivermodel as dm

FOLDER = Path(__file__).parent / "data" / "release-0.1.0"
OUTPUTS = json.loads((FOLDER / "outputs.json").read_bytes())
INPUTS = OUTPUTS.pop("inputs")


@pytest.mark.parametrize("name", OUTPUTS)
def test_a_file_gives_the_same_outputs(name):
    assert_allclose(dm.load(FOLDER / name)(INPUTS), OUTPUTS[name], rtol=0, atol=1e-11)


@pytest.mark.parametrize("name", ["refined.json", "named.json", "network.json"])
def test_a_model_file_loses_nothing_when_saved_again(name):
    old, new = (
        json.loads((FOLDER / name).read_bytes()),
        json.loads(dm.load(FOLDER / name).to_json()),
    )
    assert new.pop("worst_error", 0) == pytest.approx(old.pop("worst_error", 0), rel=0.02)
    assert new == old | {"version": 2}
