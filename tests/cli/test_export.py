import json
import sys
from pathlib import Path

import numpy as np
import pytest

import drivermodel as dm

SPEED = dm.Variable.even("speed", 0, 80, terms=2, unit="km/h")


@pytest.fixture
def export(cli):
    Path("run").mkdir()
    line = dm.Network([([[-1.0], [1.0]], [1, 0])], ["purelin"])
    dm.Mapping(SPEED, line).save("run/model.json")
    dm.Network.random([2, 3, 1]).save("steer.json")
    dm.STEERING_RULES.save("rules.json")
    return lambda *arguments: cli("export", *arguments)


def listed(folder):
    return sorted(file.name for file in Path(folder).iterdir())


@pytest.mark.parametrize(
    ("words", "files"),
    [
        ("run/model.json --to c", ["speed.c", "speed.h", "speed_test.c"]),
        ("run --to C --float --name v", ["v.c", "v.h", "v_test.c"]),
        ("run/model.json --to matlab", ["speed_memberships.m"]),
        ("run/model.json --to table", ["speed_table.csv", "speed_table.txt"]),
        ("speed --to fis", ["speed.fis"]),
        ("steer.json --to matlab", ["steer_outputs.m"]),
        ("yaw_rate --to matlab", ["yaw_rate_memberships.m"]),
        ("rules.json --to c", ["fuzzy_driver.c", "fuzzy_driver.h", "fuzzy_driver_test.c"]),
    ],
)
def test_each_format_writes_its_files(export, words, files):
    done = export(*words.split(), "--out", "导出 here")
    assert (done.returncode, done.stderr) == (0, "")
    assert listed("导出 here") == files
    assert all(file in done.stdout for file in files)


def test_without_out_nothing_is_overwritten(export):
    export("run/model.json", "--to", "c")
    Path("speed_c/speed.c").write_text("edited")
    export("run/model.json", "--to", "c")
    assert Path("speed_c/speed.c").read_text() == "edited"
    assert listed("speed_c-2") == listed("speed_c")


def test_a_bare_nets_table_takes_negative_ranges(export):
    words = "steer.json --to table --range -30,0 30,200 --rows 3 --json"
    result = json.loads(export(*words.split()).stdout)
    table = np.loadtxt(result["files"][0], delimiter=",", skiprows=1)
    assert table[:4, :2].tolist() == [[-30, 0], [-30, 100], [-30, 200], [0, 0]]
    assert result["worst_error"] > 0


def test_fis_takes_a_mapping_a_variable_file_a_preset_and_a_rule_base(export):
    dm.save_variable(SPEED, "v.toml")
    dm.write_fis(SPEED, "rules.fis")
    sources = {"run/model.json": SPEED, "v.toml": SPEED, "rules.fis": SPEED}
    for source, variable in (sources | {"yaw_rate": dm.PRESETS["yaw_rate"]}).items():
        (file,) = json.loads(export(source, "--to", "fis", "--json").stdout)["files"]
        assert list(dm.read_fis(file).inputs) == [variable]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("run/model.json --to matlb", '"matlab"'),
        ("missing.json --to c", "does not exist"),
        ("yaw_rate --to onnx", "a mapping or a network"),
        ("steer.json --to fis", "a variable or a rule base"),
        ("steer.json --to table", "has no range"),
        ("steer.json --to table --range 0,1 x", "--range takes"),
        ("run/model.json --to table --range 0 1", "takes no other"),
        ("run/model.json --to matlab --float", 'applies to "c" and "onnx"'),
        ("run/model.json --to c --rows 9", 'applies to "table"'),
        ("run/model.json --to c --out steer.json", "steer.json"),
    ],
)
def test_bad_input_is_one_message_and_writes_nothing(export, words, message):
    done = export(*words.split())
    assert done.returncode == 2
    assert message in done.stderr
    assert listed(".") == ["rules.json", "run", "steer.json"]


@pytest.mark.parametrize(("extra", "module"), [("onnx", "onnx"), ("fmu", "ziglang")])
def test_a_missing_extra_names_its_install_command(export, monkeypatch, extra, module):
    monkeypatch.setitem(sys.modules, module, None)
    assert f'pip install ".[{extra}]"' in export("run/model.json", "--to", extra).stderr


def test_a_fis_file_is_read_in_the_given_encoding_and_never_replaced(export):
    dm.write_fis(dm.STEERING_RULES.changed(name="руль"), "old.fis")
    Path("old.fis").write_bytes(Path("old.fis").read_text("utf-8").encode("cp1251"))
    export("old.fis", "--to", "c", "--encoding", "cp1251", "--name", "a", "--out", ".")
    assert "'руль'" in Path("a.h").read_text("utf-8")
    done = export("old.fis", "--to", "fis", "--encoding", "cp1251", "--name", "old", "--out", ".")
    assert "is being read" in done.stderr


@pytest.mark.filterwarnings("default:the net for")
def test_an_unreliable_net_is_exported_with_a_warning(export):
    dm.Mapping(SPEED, dm.Network([([[0.0], [0.0]], [0, 0])], ["purelin"])).save("poor.json")
    done = export("poor.json", "--to", "c")
    assert done.returncode == 0
    assert 'warning: the net for "speed" is unreliable' in done.stderr
