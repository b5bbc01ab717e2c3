"""Text logs: units, column names, numbers, and rows that are not as they should be."""

import math
import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import drivermodel as dm
from drivermodel.base.errors import InputWarning

pytestmark = pytest.mark.filterwarnings("error")

NAN = math.nan
HEAD = "t,yaw,v\n"
ROWS = "".join(f"0.{k},{k}.25,60.5\n" for k in range(6))
YAW = [k + 0.25 for k in range(6)]


@pytest.fixture
def log(tmp_path):
    def write(text, encoding="utf-8"):
        path = tmp_path / "drive.csv"
        path.write_bytes(text.encode(encoding))
        return path

    return write


def test_unit_converts_and_does_not_relabel(log):
    signal = dm.read_log(log("t,yaw (rad/s)\n0,0.5\n1,-1\n"), "yaw", "°/s")
    assert signal.unit == "deg/s"
    assert_allclose(signal.values, [math.degrees(0.5), math.degrees(-1)], rtol=1e-15)


def test_unit_states_what_the_file_does_not(log):
    path = log(HEAD + ROWS)
    assert dm.read_log(path, "yaw").unit is None
    stated = dm.read_log(path, "yaw", "dps")
    assert (stated.unit, stated.values.tolist()) == ("deg/s", YAW)
    with pytest.raises(dm.InputError, match="`unit=`"):
        dm.read_log(path, "yaw").to("deg/s")


def test_an_impossible_yaw_rate_is_doubted_until_its_unit_is_corrected(log):
    path = log("t,Yaw Rate (rad/s)\n0,26\n1,-3\n")
    with pytest.warns(InputWarning, match="26 rad/s, and no car"):
        dm.read_log(path, "yaw rate")
    corrected = dm.read_log(path, "yaw rate", "rad/s", file_unit="deg/s")
    assert_allclose(corrected.values, [math.radians(26), math.radians(-3)])


@pytest.mark.parametrize("unit", ["km/h", "counts"])
def test_a_unit_that_cannot_be_converted_is_refused(log, unit):
    with pytest.raises(dm.InputError, match=unit):
        dm.read_log(log(f"t,yaw [{unit}]\n0,1.5\n"), "yaw", "deg/s")


@pytest.mark.parametrize(
    ("label", "name", "unit"),
    [
        ("yaw_rate_deg_s", "yaw_rate", "deg/s"),
        ("Yaw Rate Deg S", "Yaw Rate", "deg/s"),
        ("ay_m_s2", "ay", "m/s^2"),
        ("ay_g", "ay", "g"),
        ("speed_km_h", "speed", "km/h"),
        ("time_ms", "time", "ms"),
        ("Speed (km/h) [GPS]", "Speed [GPS]", "km/h"),
        ("stiffness (kN/rad)", "stiffness", "kN/rad"),
        ("gear [-]", "gear", None),
        *((name, name, None) for name in ("speed_ms", "vel_N", "delta_psi", "v_min", "gyro[2]")),
    ],
)
def test_units_in_labels(log, label, name, unit):
    signal = dm.read_log(log(f"t,{label}\n0,1.5\n"), 1)
    assert (signal.name, signal.unit) == (name, unit)


@pytest.mark.parametrize("column", ["yawrate", "YAW_RATE", " Yaw  Rate ", "yaw_rate_deg_s", 2, "2"])
def test_names_match_whatever_their_case_spacing_or_unit(log, column):
    path = log("t,Yaw,Yaw Rate (°/s)\n0,1.5,2.5\n")
    assert dm.read_log(path, column).values.tolist() == [2.5]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("t;yaw\n0,1;2,5\n", [2.5]),
        (HEAD + ROWS.rstrip(), YAW),
        (HEAD + ROWS + "\0" * 500, YAW),
        (HEAD + ROWS + "\ufeff" + HEAD + ROWS, YAW * 2),
        (HEAD + ROWS + "# lap 2\n\n,,\n" + ROWS, YAW * 2),
        (HEAD + "0,,1\n1,NaN,1\n2,n/a,1\n3,#DIV/0!,1\n4,-inf,1\n5,1.5,1\n", [NAN] * 5 + [1.5]),
        ("yaw\n1.5\n\n2.5\n3.5\n", [1.5, NAN, 2.5, 3.5]),
        ('yaw\n""\n1.5\n2.5\n', [NAN, 1.5, 2.5]),
        ("yaw (deg/s)\n#DIV/0!\n1.5\n2.5\n", [NAN, 1.5, 2.5]),
        ("yaw\n1.5\n\n2.5\n\n3.5\n", [1.5, 2.5, 3.5]),
        (HEAD + "0,−1.5,1\n1,+.5,1\n2,5.,1\n3,1.5D+01,1\n4,1E-2,1\n", [-1.5, 0.5, 5, 15, 0.01]),
        (HEAD + '0,"1,234.5",1\n1,999.5,1\n', [1234.5, 999.5]),
        (HEAD + "0,1,2\n0.1,1,2\n0.2,1,2\n0.3,1,2\n", [1] * 4),
        pytest.param(HEAD + "1,False,2\n2,TRUE,2\n" * 4000, [0, 1] * 4000, id="true and false"),
        ("who,t,yaw,gear\nAnn,0,1.5,N\n" + "Ann,1,2.5,2\n" * 3, [1.5, 2.5, 2.5, 2.5]),
        ("t;yaw\n0,1;1.5\n0,2;2.5\n", [1.5, 2.5]),
        (HEAD + "0,1,2\n0.1,1.5,2\n0.2,2,2\n1,3,2\n", [1, 1.5, 2, 3]),
        pytest.param("t\tyaw\n" + "1\t0\n" * 9000 + "2\t0,5\n", [0] * 9000 + [0.5], id="late mark"),
        pytest.param(HEAD + "1,,2\n" * 9000 + "2,0.5,2\n", [NAN] * 9000 + [0.5], id="late value"),
    ],
)
def test_rows_that_are_read_without_remark(log, text, values):
    assert_array_equal(dm.read_log(log(text), "yaw").values, values)


@pytest.mark.parametrize(
    ("rest", "values", "remark"),
    [
        ("0.6,6.", [], "line 8.*cut off"),
        ("0.6,6.25,6", [], "line 8.*cut off"),
        ("Mean,2.75,60.5\n", [], "line 8.*not data"),
        ("GPS fix lost\n" + ROWS, YAW, "line 8.*not data"),
        ("0.6,60.5\n" + ROWS, [NAN, *YAW], "line 8.*does not fit"),
        ("0.6,6.2560.5\n" + ROWS, [NAN, *YAW], "line 8.*does not fit"),
        ("0.6,ERR,60.5\n" + ROWS, [NAN, *YAW], "line 8.*text in place of a number"),
    ],
)
def test_rows_that_are_reported(log, rest, values, remark):
    with pytest.warns(InputWarning, match=remark):
        signal = dm.read_log(log(HEAD + ROWS + rest), "yaw")
    assert_array_equal(signal.values, YAW + values)


def test_more_names_than_cells_are_reported(log):
    with pytest.warns(InputWarning, match="matched from the left"):
        assert dm.read_log(log("t,yaw,v,note\n" + ROWS), "yaw").values.tolist() == YAW


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        (HEAD, "no rows of numbers"),
        ("\1\0\0\0" * 99 + "\2", "not text|no rows of numbers"),
        (ROWS, "no row above the data has a name for each of its 3 columns"),
        ("t,yaw rte\n0,1.5\n", 'the nearest is "yaw rte"'),
        ("t,yaw,yaw\n" + ROWS, '1 is "yaw", 2 is "yaw"; pick one by its number'),
        (HEAD + "0,,1\n1,,1\n", '"yaw" is empty'),
        (HEAD + "0,left,1\n1,left,1\n", 'text such as "left"'),
        (HEAD + ROWS + "0.6,6,25,60.5\n" + ROWS, "line 8 has 4 cells"),
        (HEAD + ROWS + "0.6,6.2.5,60.5\n", '"6.2.5" on line 8'),
        ("yaw\n1.5\n2.5\n(3.5)\n4.5\n", '"(3.5)" on line 4'),
        (HEAD + ROWS + "t,v,yaw\n" + ROWS, "second table starts at line 8"),
        (HEAD + "0.0,1.5,60\nt,v,yaw\n" + ROWS, "second table starts at line 3"),
        (HEAD + '0,"1,234",1\n1,"2,345",1\n', "decimals or thousands"),
        ("t;yaw\n0,1;1,5\n0,2;2.5\n0,3;3,5\n", '"2.5" on line 3'),
        ("1,5\n2,25\n3,5\n", "may be two columns"),
        ("a.png, -0,25, 0, 11,25\n" * 4, "decimal comma"),
        ("t,yaw\n" + '"0.5,""imu"",1.5"\n' * 4, "quotes around whole rows"),
        ("t,signal,value\n" + "0,yaw,1.5\n0,v,60\n" * 3, "a row for each value"),
        (
            "".join(",".join(f"{k + n / 99}" for n in range(30)) + "\n" for k in (0, 5)),
            "in each row",
        ),
        ("(1.5) can0 1A0#0011223344556677\n" * 4, "need decoding first"),
        ("Time Stamp,ID,Extended,Bus,LEN,D1,D2\n" + "1,0A0,false,0,2,10,20\n" * 4, "decoding"),
        ("t,yaw\n0,1.5deg\n1,2.5deg\n2,0.1rad\n", '"0.1rad" on line 4'),
        ("t yaw v\n" + "0.1 1.5 60\n0.2 1.5 60\n0.3     60\n" * 4, "do not show which"),
    ],
)
def test_refusals_name_the_cause(log, text, cause):
    with pytest.raises(dm.InputError, match="|".join(map(re.escape, cause.split("|")))):
        dm.read_log(log(text), "yaw")


def test_skipped_cells_are_still_counted(log):
    row = '0,1.5,a,"b, c",a very long remark indeed,1,2\n'
    text = "t,yaw,p,q,r,s,u\n" + row * 200
    assert dm.read_log(log(text), "u").values.tolist() == [2] * 200
    with pytest.raises(dm.InputError, match="line 202 has 8 cells"):
        dm.read_log(log(text + row.replace("1.5", "1,5") + row), "yaw")


def test_encoding_covers_what_is_not_detected(log):
    path = log("時間,ヨーレート(deg/s)\n0,1.5\n", "shift_jis")
    assert dm.read_log(path, "ヨーレート", encoding="shift_jis").unit == "deg/s"
    with pytest.raises(dm.InputError, match="unknown encoding"):
        dm.read_log(path, 1, encoding="klingon")


def test_channels_are_listed_with_unit_and_range(log):
    channels = dm.list_channels(log("t (s),yaw (°/s),note\n0,-1.5,a\n1,,b\n2,4,c\n"))
    assert [tuple(vars(channel).values()) for channel in channels] == [
        (0, "t", "s", 3, 0, 2),
        (1, "yaw", "deg/s", 2, -1.5, 4),
        (2, "note", None, 0, None, None),
    ]


def test_a_long_log_reads_as_python_reads_each_number(log):
    rng = random.Random(0)
    formats = ["{!r}", "{:.3f}", "{:.18e}", "{:.25f}", "{:g}"]
    cells = [
        rng.choice(formats).format(rng.gauss(0, 1) * 10 ** rng.randint(-12, 12))
        for _ in range(20_000)
    ]
    path = log("a,b\n" + "".join(f"{cell},{k}\n" for k, cell in enumerate(cells)))
    second, first = dm.read_logs(path, ["b", "a"])
    assert_array_equal(second.values, range(len(cells)))
    assert_array_equal(first.values, [float(cell) for cell in cells])


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1), st.booleans())
def test_any_floats_read_back_exactly(tmp_path_factory, values, german):
    text = "t,x\n" + "".join(f"0.5,{value!r}\n" for value in values)
    path = tmp_path_factory.getbasetemp() / "floats.csv"
    path.write_text(text.replace(",", ";").replace(".", ",") if german else text)
    assert dm.read_log(path, "x").values.tolist() == values
