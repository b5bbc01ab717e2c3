"""Each export is run by the program that it is for, and compared with Python."""

import json
import re
import subprocess

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import drivermodel as dm
from drivermodel.base.errors import InputWarning

STRICT = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "-Wconversion", "-Wshadow"]
TRANSFERS = ["tansig", "poslin", "logsig", "purelin"]
AWKWARD = ["de/dt", "*/", "??/", "=1+1", "a\nb\r\\", "横摆角速度", "int", "end", "2nd", "%{ '", ""]
SPECIAL = [np.nan, np.inf, -np.inf]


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
    "awkward names": lambda: mapping("../*/ ??/\n=1+1 车", AWKWARD, "*/\n"),
    "bare": lambda: network([3, 12, 5, 4, 2], TRANSFERS[::-1]),
    "bare cascade": lambda: network([2, 4, 3, 2, 2], TRANSFERS, cascade=True),
    "one neuron": lambda: network([1, 1], ["poslin"]),
}


def inputs_for(model):
    """Values within the range and beyond it, and NaN and infinity in each column."""
    if isinstance(model, dm.Mapping):
        v = model.variable
        spread = v.low + (v.high - v.low) * np.linspace(-0.2, 1.2, 57)
        return np.array([*spread, v.low, v.high, 1e30, *SPECIAL])[:, None]
    count = model.sizes[0]
    special = [np.where(np.eye(count, dtype=bool), value, 0.5) for value in SPECIAL]
    return np.vstack([np.random.default_rng(0).normal(0, 2, (40, count)), *special])


def in_python(model, x):
    return model(x[:, 0] if isinstance(model, dm.Mapping) else x)


def call(*command, folder, **options):
    done = subprocess.run(command, cwd=folder, capture_output=True, timeout=60, **options)
    assert done.returncode == 0, (done.stdout + done.stderr).decode()
    return done.stdout


def in_c(model, x, folder, program, float32=False):
    header, source, _ = dm.export(model, "c", folder, float32=float32).files
    is_mapping, real = isinstance(model, dm.Mapping), "float" if float32 else "double"
    function = header.stem + ("_memberships(in[0]" if is_mapping else "_outputs(in")
    (folder / "main.c").write_text(
        f'#include "{header.name}"\n#include <stdio.h>\n'
        f"int main(void) {{ double read; {real} in[{x.shape[1]}], out[99]; for (;;) {{\n"
        f'for (int i = 0; i < {x.shape[1]}; ++i) {{ if (scanf("%lf", &read) != 1) return 0;\n'
        f"in[i] = ({real})read; }} {function}, out);\n"
        f"for (int k = 0; k < {in_python(model, x).shape[1]}; ++k)\n"
        'printf("%.17g ", (double)out[k]); } }\n'
    )
    call(program("cc"), *STRICT, "-Wdouble-promotion", "main.c", source.name, "-lm", "-o", "run",
         folder=folder)  # fmt: skip
    printed = call(folder / "run", folder=folder, input=" ".join(map(str, x.ravel())).encode())
    return np.array(printed.split(), dtype=float).reshape(len(x), -1)


def octave(script, folder, program):
    return call(program("octave"), "-qf", "--no-window-system", "--eval", script, folder=folder)


def in_matlab(model, x, folder, program):
    (file,) = dm.export(model, "matlab", folder).files
    literal = "; ".join(", ".join(map(repr, row)) for row in x.tolist())
    printed = octave(f"printf('%.17g ', {file.stem}([{literal}]).')", folder, program)
    return np.array(printed.split(), dtype=float).reshape(len(x), -1)


def in_onnx(model, x, folder, program, float32=False):
    onnx, runtime = pytest.importorskip("onnx"), pytest.importorskip("onnxruntime")
    (file,) = dm.export(model, "onnx", folder, float32=float32).files
    onnx.checker.check_model(file, full_check=True)
    feed = {"x": x.astype(np.float32 if float32 else np.float64)}
    return runtime.InferenceSession(file).run(None, feed)[0]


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


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(model=models())
def test_exports_agree_for_any_shape_and_any_names(model, tmp_path_factory, program):
    x = inputs_for(model)
    for run in (in_c, in_matlab, in_onnx):
        got = run(model, x, tmp_path_factory.mktemp("export"), program)
        np.testing.assert_allclose(got, in_python(model, x), 0, 1e-12)


@pytest.mark.parametrize("float32", [False, True])
@pytest.mark.parametrize("kind", ["mapping", "bare cascade"])
def test_the_test_vectors_pass_and_catch_a_wrong_weight(kind, float32, tmp_path, program):
    _, source, test = dm.export(MODELS[kind](), "c", tmp_path, float32=float32).files
    build = program("cc"), *STRICT, source.name, test.name, "-lm", "-o", "run"
    call(*build, folder=tmp_path)
    assert call(tmp_path / "run", folder=tmp_path).startswith(b"passed")

    source.write_text(source.read_text().replace("sum = neuron[0]", "sum = neuron[0] * 0.99f"))
    call(*build, folder=tmp_path)
    assert subprocess.run(tmp_path / "run", capture_output=True).returncode == 1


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


def test_float_is_refused_or_warned_of_where_it_would_be_wrong(tmp_path):
    def clock(span):
        return dm.Mapping(dm.Variable.even("clock", 1e9, 1e9 + span, 3), mapping().network)

    for model in (clock(1), dm.Network([([[1e40]], [0])], ["tansig"])):
        with pytest.raises(dm.InputError, match="float cannot hold"):
            dm.export(model, "c", tmp_path, float32=True)
    assert not list(tmp_path.iterdir())
    with pytest.warns(InputWarning, match="rounding may move"):
        dm.export(clock(1000), "c", tmp_path, float32=True)
