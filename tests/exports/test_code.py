"""Each export is run by the program that it is for, and compared with Python."""

import json
import re

import numpy as np
import pytest
from exports.running import STRICT, call, in_c, in_matlab, in_onnx, in_python, inputs_for, octave
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import drivermodel as dm
from drivermodel.base.errors import InputWarning
from drivermodel.base.model import Quantity

pytestmark = pytest.mark.filterwarnings("ignore:the net for")  # these nets are not trained
TRANSFERS = ["tansig", "poslin", "logsig", "purelin"]
AWKWARD = ["de/dt", "*/", "??/", "=1+1", "a\nb\r\\", "横摆角速度", "int", "end", "2nd", "%{ '", ""]


def network(sizes, transfers=None, cascade=False, seed=1):
    return dm.Network.random(sizes, transfers, cascade=cascade, seed=seed, init="uniform")


def mapping(name="yaw_rate", terms=("L", "M", "H"), unit="deg/s", **shape):
    variable = dm.Variable.even(name, -0.1, 33.3, terms, unit)
    net = network([1, 6, 5, 4, len(terms)], TRANSFERS, **shape)
    # Each output runs from -0.2 to 1.2, so that both of its limits are met.
    outputs = net(np.linspace(0, 1, 50))
    *hidden, (weights, biases) = net.layers
    gain = 1.4 / np.ptp(outputs, axis=0)
    last = gain[:, None] * weights, gain * (biases - outputs.min(axis=0)) - 0.2
    return dm.Mapping(variable, dm.Network([*hidden, last], TRANSFERS, net.cascade))


MODELS = {
    "mapping": mapping,
    "cascade mapping": lambda: mapping(cascade=True),
    "poslin last": lambda: dm.Mapping(mapping().variable, network([1, 3], ["poslin"])),
    "satlin last": lambda: dm.Mapping(mapping().variable, network([1, 3], ["satlin"])),
    "awkward names": lambda: mapping("../*/ ??/\n=1+1 车", AWKWARD, "*/\n"),
    "bare": lambda: network([3, 12, 5, 4, 2], TRANSFERS[::-1]),
    "bare cascade": lambda: network([2, 4, 3, 2, 2], TRANSFERS, cascade=True),
    "one neuron": lambda: network([1, 1], ["poslin"]),
}


@pytest.mark.parametrize("kind", MODELS)
@pytest.mark.parametrize("run", [in_c, in_matlab, in_onnx])
def test_an_export_gives_what_python_gives(run, kind, tmp_path, program):
    model = MODELS[kind]()
    x = inputs_for(model)
    np.testing.assert_allclose(run(model, x, tmp_path, program), in_python(model, x), 0, 1e-12)


@pytest.mark.parametrize("kind", ["mapping", "cascade mapping", "bare", "bare cascade"])
@pytest.mark.parametrize("run", [in_c, in_onnx])
def test_single_precision_agrees_to_its_own_digits(run, kind, tmp_path, program):
    model = MODELS[kind]()
    x = inputs_for(model)
    got = run(model, x, tmp_path, program, float32=True)
    np.testing.assert_array_equal(got, got.astype(np.float32))
    np.testing.assert_allclose(got, in_python(model, x), 0, 1e-4)


@st.composite
def models(draw):
    transfers = draw(st.lists(st.sampled_from(TRANSFERS), min_size=1, max_size=4))
    sizes = [draw(st.integers(2, 6)) for _ in range(len(transfers) + 1)]
    shape = transfers, draw(st.booleans()), draw(st.integers(0, 999))
    if draw(st.booleans()):
        return network(sizes, *shape)
    low, span = draw(st.floats(-1e3, 1e3)), draw(st.floats(1e-3, 1e3))
    names = draw(st.lists(st.text(), min_size=sizes[-1], max_size=sizes[-1], unique=True))
    variable = dm.Variable.even(draw(st.text()), low, low + span, names, draw(st.text()))
    return dm.Mapping(variable, network([1, *sizes[1:]], *shape))


@settings(max_examples=6, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(model=models())
def test_exports_agree_for_any_shape_and_any_names(model, tmp_path_factory, program):
    x = inputs_for(model)
    for run in (in_c, in_matlab, in_onnx):
        got = run(model, x, tmp_path_factory.mktemp("export"), program)
        np.testing.assert_allclose(got, in_python(model, x), 0, 1e-12)


def test_c_constants_read_back_exactly(tmp_path):
    model = MODELS["bare"]()
    source = dm.export(model, "c", tmp_path).files[1].read_text()
    tables = " ".join(re.findall(r"= \{(.*?)\};", source, re.DOTALL))
    assert [float(n) for n in re.findall(r"[-+.e\d]+", tables)] == model.weights.tolist()


def test_the_header_declares_the_function_and_each_terms_place(tmp_path):
    header = dm.export(mapping(), "c", tmp_path).files[0].read_text()
    assert "void yaw_rate_memberships(double value, double out[]);" in header
    assert re.findall(r"YAW_RATE_TERM_(\w+)", header) == ["L", "M", "H"]


@pytest.mark.parametrize("name", [*AWKWARD, "../..", "con", "math", "_Bool", "x" * 300, "①²"])
def test_any_name_gives_a_plain_identifier_inside_the_folder(name, tmp_path):
    (file,) = dm.export(mapping(name), "matlab", tmp_path).files
    assert file.parent == tmp_path
    assert re.fullmatch(r"[A-Za-z]\w{,62}", file.stem, re.ASCII)
    assert repr(name) in file.read_text(encoding="utf-8")


def test_two_chinese_names_do_not_share_a_file(tmp_path):
    first, second = (dm.export(mapping(name), "c", tmp_path).files for name in ("车速", "转角"))
    assert not set(first) & set(second)


def test_a_header_does_not_hide_the_c_librarys(tmp_path, program):
    _, source, _ = dm.export(mapping("math"), "c", tmp_path).files
    call(program("cc"), *STRICT, "-I.", "-c", source.name, folder=tmp_path)


def test_onnx_keeps_the_names_as_they_are(tmp_path):
    onnx = pytest.importorskip("onnx")
    (file,) = dm.export(MODELS["awkward names"](), "onnx", tmp_path).files
    assert json.loads(onnx.load(file).metadata_props[0].value)["terms"] == AWKWARD


def test_matlab_takes_integers_and_nothing_and_refuses_columns_as_samples(tmp_path, program):
    dm.export(mapping(), "matlab", tmp_path)
    dm.export(MODELS["bare"](), "matlab", tmp_path)
    script = """
        assert(yaw_rate_memberships(int8([3 7])), yaw_rate_memberships([3; 7]));
        assert(size(yaw_rate_memberships([])), [0 3]);
        try, network_outputs(ones(3, 5)); catch problem, disp(problem.message); end
    """
    assert b"x must be N-by-3" in octave(script, tmp_path, program)


def test_a_named_network_keeps_its_names_units_and_delay(tmp_path):
    inputs = [Quantity("aim angle", -6, 6, "deg"), Quantity("yaw_rate", -30, 30, "deg/s")]
    model = network([2, 3, 1]).named(inputs, [Quantity("steering", unit="deg")], delay=0.2)
    header, *_ = dm.export(model, "c", tmp_path).files
    (function,) = dm.export(model, "matlab", tmp_path).files
    assert (header.name, function.name) == ("steering.h", "steering_outputs.m")
    assert "STEERING_IN_AIM_ANGLE" in header.read_text()
    for text in (header.read_text(), function.read_text()):
        assert "'yaw_rate (deg/s)'" in text
        assert "Delay its outputs by 0.2 s" in text


def test_an_unreliable_net_brings_its_warning(tmp_path):
    with pytest.warns(InputWarning, match="unreliable"):
        header, *_ = dm.export(mapping(), "c", tmp_path).files
    assert "unreliable" in header.read_text()


@pytest.mark.parametrize("to", ["c", "matlab"])
def test_a_model_that_is_too_large_is_refused_with_its_size(to, tmp_path):
    with pytest.raises(dm.InputError, match="stores 1,214,401 numbers"):
        dm.export(network([1, 1100, 1100, 1]), to, tmp_path)
    with pytest.raises(dm.InputError, match=r"needs 60,\d+ on the stack"):
        dm.export(dm.STEERING_RULES.changed(resolution=60_000), to, tmp_path)
    assert not list(tmp_path.iterdir())
