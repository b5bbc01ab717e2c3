"""FMUs, validated and run by FMPy."""

import re
import struct
import zipfile
from pathlib import Path

import numpy as np
import pytest
from exports.running import STRICT, behind_net, call, in_python, inputs_for

import drivermodel as dm
from drivermodel.base.model import Quantity

fmpy = pytest.importorskip("fmpy")
pytest.importorskip("ziglang")

AWKWARD = ['<a & "b">', "横摆角速度", "a\nb\x00", "", "--> ]]>"]
MODELS = {
    "rules": dm.STEERING_RULES.using(behind_net(dm.PRESETS["yaw_rate"])).changed(delay=0.2),
    "variable": dm.Variable.even("横摆角速度", 1, 3, AWKWARD, "<µ&>"),
    "network": dm.Network.random([1, 3, 1]).named([Quantity("v", unit="m/s")], [Quantity("v")]),
}


@pytest.fixture(scope="module")
def fmus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fmus")
    return {kind: dm.export(model, "fmu", folder).files[0] for kind, model in MODELS.items()}


@pytest.mark.parametrize("kind", MODELS)
def test_an_fmu_is_valid_and_gives_what_python_gives(kind, fmus, tmp_path):
    from fmpy.validation import validate_fmu

    assert validate_fmu(str(fmus[kind])) == []
    model, description = MODELS[kind], fmpy.read_model_description(fmus[kind])
    fmu = fmpy.instantiate_fmu(fmpy.extract(fmus[kind], tmp_path), description)
    references = [one.valueReference for one in description.modelVariables]
    inputs, outputs = references[: len(model.inputs)], references[len(model.inputs) :]
    fmu.enterInitializationMode()
    starts = [float(one.start) for one in description.modelVariables[: len(inputs)]]
    np.testing.assert_allclose(fmu.getReal(outputs), model.compute(np.array([starts]))[0], 0, 1e-9)
    fmu.exitInitializationMode()
    saved, x, got = fmu.getFMUstate(), inputs_for(model), []
    for step, row in enumerate(x):
        fmu.setReal(inputs, row)
        fmu.doStep(step, 1)
        got.append(fmu.getReal(outputs))
    np.testing.assert_allclose(got, in_python(model, x), 0, 1e-9)
    fmu.setFMUstate(saved)
    assert fmu.getReal(inputs) == starts
    fmu.freeFMUstate(saved)
    with pytest.raises(fmpy.fmi1.FMICallException):
        fmu.setReal(outputs[:1], [0.0])
    fmu.freeInstance()


@pytest.mark.parametrize(("interface", "lag"), [("ModelExchange", 0), ("CoSimulation", 0.1)])
def test_a_simulation_follows_its_inputs(interface, lag, fmus):
    columns = [(name, float) for name in ("time", "aim_angle", "yaw_rate")]
    ramp = np.array([(0, -5, 20), (1, 5, -10)], columns)
    options = {"input": ramp, "stop_time": 1, "output_interval": 0.1, "solver": "Euler"}
    result = fmpy.simulate_fmu(fmus["rules"], fmi_type=interface, **options)
    t = np.maximum(result["time"] - lag, 0)
    expected = MODELS["rules"](np.column_stack([10 * t - 5, 20 - 30 * t]))[:, 0]
    np.testing.assert_allclose(result["steering_wheel_angle"], expected, 0, 1e-9)


def test_names_units_and_the_delay_are_the_models_own(fmus):
    def variables(kind):
        return [(v.name, v.unit) for v in fmpy.read_model_description(fmus[kind]).modelVariables]

    assert fmus["rules"].name == "fuzzy_driver.fmu"
    assert variables("rules") == [
        ("aim_angle", "deg"), ("yaw_rate", "deg/s"), ("steering_wheel_angle", "deg"),
    ]  # fmt: skip
    assert "Delay its outputs by 0.2 s" in fmpy.read_model_description(fmus["rules"]).description
    assert variables("network") == [("v", "m/s"), ("v_2", None)]
    (name, unit), *terms = variables("variable")
    assert (name, unit) == ("横摆角速度", "<µ&>")
    assert [name for name, _ in terms] == [
        AWKWARD[0],
        "横摆角速度_3",
        r"a\nb\x00",
        "_5",
        AWKWARD[4],
    ]


def test_an_importer_can_convert_the_units(tmp_path):
    inputs = [Quantity(unit, unit=unit) for unit in ("deg/s", "km/h", "bar", "degC", "V", "%", "?")]
    model = dm.Network.random([7, 1]).named(inputs, [Quantity("y")])
    (file,) = dm.export(model, "fmu", tmp_path).files
    *units, unknown = (unit.baseUnit for unit in fmpy.read_model_description(file).unitDefinitions)
    assert unknown is None
    keys = "kg", "m", "s", "A", "K", "rad", "factor", "offset"
    assert [{key: getattr(unit, key) for key in keys if getattr(unit, key)} for unit in units] == [
        {"rad": 1, "s": -1, "factor": pytest.approx(np.pi / 180)},
        {"m": 1, "s": -1, "factor": pytest.approx(1 / 3.6)},
        {"kg": 1, "m": -1, "s": -2, "factor": 1e5},
        {"K": 1, "factor": 1, "offset": 273.15},
        {"kg": 1, "m": 2, "s": -3, "A": -1, "factor": 1},
        {"factor": 0.01},
    ]


def test_each_platform_has_a_library_with_every_function_of_the_standard(fmus):
    header = (Path(fmpy.__file__).parent / "c-code" / "fmi2Functions.h").read_text("utf-8")
    functions = set(re.findall(r"fmi2FullName\((fmi2\w+)\)", header))
    assert len(functions) == 44
    with zipfile.ZipFile(fmus["rules"]) as archive:
        files = "win64/fuzzy_driver.dll", "linux64/fuzzy_driver.so", "darwin64/fuzzy_driver.dylib"
        windows, linux, mac = (archive.read(f"binaries/{file}") for file in files)
    assert (windows[:2], linux[:4], mac[:8].hex()) == (b"MZ", b"\x7fELF", "cafebabe00000002")
    slices = {
        cpu: mac[at : at + size] for cpu, _, at, size, _ in struct.iter_unpack(">5I", mac[8:48])
    }
    assert set(slices) == {0x01000007, 0x0100000C}  # x86-64 and ARM64
    assert all(part.startswith(b"\xcf\xfa\xed\xfe") for part in slices.values())
    for library in (windows, linux, *slices.values()):
        assert all(name.encode() + b"\0" in library for name in functions)


def test_the_sources_compile_strictly_under_a_prefix(fmus, tmp_path, program):
    sources = Path(fmpy.extract(fmus["rules"], tmp_path), "sources")
    prefix = "-DFMI2_FUNCTION_PREFIX=fuzzy_driver_"
    call(program("cc"), *STRICT, prefix, "-c", "fuzzy_driver_fmu.c", "-o", "a.o", folder=sources)
    assert b"fuzzy_driver_fmi2DoStep" in (sources / "a.o").read_bytes()
