import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import drivermodel as dm

pytestmark = pytest.mark.filterwarnings("ignore:(?s).*is unreliable")

STORED = Path(__file__).parents[1] / "data" / "mapping-v1.json"


@given(
    name=st.text(),
    weights=st.lists(st.floats(-1e3, 1e3), min_size=12, max_size=12),
    trainer=st.sampled_from(["refined", "trainscg", "trainlm"]),
)
def test_a_mapping_reloads_bit_for_bit(tmp_path_factory, name, weights, trainer):
    path = tmp_path_factory.mktemp("models") / "model.json"
    start = dm.Network.random([1, 2, 2], cascade=True).with_weights(weights)
    mapping = dm.fit(dm.Variable.even(name, 0.1, 0.7, 2), start=start, trainer=trainer, epochs=0)
    mapping.save(path)
    loaded = dm.load(path)
    assert (loaded, loaded.origin) == (mapping, mapping.origin)
    assert loaded.to_json() == path.read_bytes().decode()
    start.save(path)
    assert dm.load(path) == start


def test_a_version_1_file_opens_and_its_weights_can_be_applied_by_hand():
    stored, x = json.loads(STORED.read_bytes()), np.linspace(-2, 12, 15)
    low, high = stored["scaling"]["low"], stored["scaling"]["high"]
    signals = (x.clip(low, high)[:, None] - low) / (high - low)
    for layer in stored["network"]["layers"]:
        signals = signals @ np.transpose(layer["weights"]) + layer["biases"]
        signals = np.tanh(signals) if layer["transfer"] == "tansig" else signals
    mapping = dm.load(STORED)
    np.testing.assert_allclose(mapping(x), signals.clip(0, 1), atol=1e-12)
    assert mapping.worst_error == pytest.approx(stored["worst_error"], rel=0.02)
    assert mapping.origin.settings.seed == 0


def test_an_edited_file_cannot_claim_a_false_bound(tmp_path):
    stored = json.loads(STORED.read_bytes())
    stored["network"]["layers"][-1]["biases"][0] += 0.5
    (tmp_path / "m.json").write_text(json.dumps(stored))
    assert dm.load(tmp_path / "m.json").worst_error > 0.4


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:500], "damaged"),
        (lambda text: "[]", "not a drivermodel model file"),
        (lambda text: text.replace('"version": 1', '"version": 3'), "newer.*upgrade"),
        (lambda text: text.replace('"mapping"', '"pickle"'), "its kind"),
        (lambda text: text.replace('"tansig"', '"tanh"'), "tansig"),
        (lambda text: text.replace('"biases": [', '"biases": [1.0, '), "biases"),
        (lambda text: text.replace('"biases": [', '"biases": [NaN, '), "finite"),
        (lambda text: text.replace('"high": 10.0', '"high": 11.0', 1), "scaling"),
    ],
)
def test_a_damaged_file_gets_one_message(tmp_path, damage, message):
    (tmp_path / "m.json").write_text(damage(STORED.read_text()))
    with pytest.raises(dm.InputError, match=message):
        dm.load(tmp_path / "m.json")
