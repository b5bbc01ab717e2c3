"""Spreadsheets, .mat and MDF files, each written here by another library."""

import datetime
import gc
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import drivermodel as dm

for library in ("asammdf", "pymatreader", "python_calamine"):
    pytest.importorskip(library)

DATA = Path(__file__).parents[1] / "data" / "logs"
TIME = np.arange(40) / 10
YAW = 12 * np.sin(TIME)


@pytest.fixture
def xlsx(tmp_path):
    import openpyxl

    book = openpyxl.Workbook()
    book.active.append(["Notes: a dry track"])
    for name, sign in (("Left", 1), ("Right", -1)):
        sheet = book.create_sheet(name)
        sheet.append(["Slalom", 4])
        sheet.append([])
        sheet.append([None, "Stamp", f"Only {name}", "Yaw Rate"])
        sheet.append([None, None, "s", "°/s"])
        for t, yaw in zip(TIME, YAW, strict=True):
            sheet.append([None, datetime.datetime(2024, 3, 1, 10), t, sign * yaw])
    book.save(tmp_path / "drive.xlsx")
    return tmp_path / "drive.xlsx"


@pytest.fixture
def mat(tmp_path):
    from scipy.io import savemat

    content = {
        "note": "dry",
        "mass": 1500.0,
        "car": {"yaw": {"data": YAW, "unit": "deg/s"}, "gear": np.arange(40, dtype=np.int8)},
        "out": np.column_stack([TIME, YAW]),
        "short": TIME[:5],
    }
    savemat(tmp_path / "drive.mat", content)
    return tmp_path / "drive.mat"


@pytest.fixture
def mdf(tmp_path):
    from asammdf import MDF, Signal

    with MDF(version="4.10") as file:
        invalid = np.arange(40) == 3
        file.append([Signal(YAW, TIME, name="YawRate", unit="°/s", invalidation_bits=invalid)])
        file.append([Signal(np.array([10.0, 30.0]), np.array([0.0, 2.0]), name="v", unit="m/s")])
        return file.save(tmp_path / "drive.mf4")


def test_sheets_of_a_workbook(xlsx):
    assert_allclose(dm.read_log(xlsx, "only right").values, TIME)
    signal = dm.read_log(xlsx, "Right Yaw Rate")
    assert signal.unit == "deg/s"
    assert_allclose(signal.values, -YAW)
    with pytest.raises(dm.InputError, match=r"Left Yaw Rate.*Right Yaw Rate"):
        dm.read_log(xlsx, "Yaw Rate")


def test_structs_and_matrices_of_a_workspace(mat):
    signal = dm.read_log(mat, "yaw")
    assert signal.unit == "deg/s"
    assert_array_equal(signal.values, YAW)
    assert_array_equal(dm.read_log(mat, "out(:,2)").values, YAW)
    assert_array_equal(dm.read_log(mat, "gear").values, range(40))
    with pytest.raises(dm.InputError, match="differ in their number of values"):
        dm.read_logs(mat, ["gear", "short"])


def test_mdf_channels_are_aligned_at_the_first_ones_times(mdf):
    yaw, speed = dm.read_logs(mdf, ["yaw rate", "v"], [None, "km/h"])
    assert yaw.unit == "deg/s"
    assert_array_equal(yaw.values, np.where(np.arange(40) == 3, np.nan, YAW))
    assert_allclose(speed.values, np.where(TIME <= 2, 36 + 36 * TIME, np.nan))
    assert dm.read_log(mdf, "v").values.tolist() == [10, 30]


def test_an_unfinalised_mdf_file_is_read_and_left_as_it_is(mdf):
    data = bytearray(mdf.read_bytes())
    data[:8], data[60] = b"UnFinMF ", 0b101  # counts of records and the last length are due
    mdf.write_bytes(data)
    assert dm.read_log(mdf, "v").values.tolist() == [10, 30]
    assert mdf.read_bytes() == data


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("kind", ["xlsx", "mat", "mdf"])
def test_a_file_that_is_cut_off(request, kind):
    path = request.getfixturevalue(kind)
    path.write_bytes(path.read_bytes()[:700])
    with pytest.raises(dm.InputError, match="damaged or cut off"):
        dm.read_log(path, 0)
    gc.collect()  # a library's failed clean-up would show now


def test_a_missing_extra_names_its_install_command(mat, monkeypatch):
    monkeypatch.setitem(sys.modules, "pymatreader", None)
    with pytest.raises(dm.InputError, match=r"pip install .*\[logs\]"):
        dm.read_log(mat, 0)


def test_names_and_units_under_merged_cells(tmp_path):
    import openpyxl

    signal = dm.read_log(DATA / "merged_header.xlsx", "Run 2 Yaw")
    assert (signal.unit, signal[1], signal.times[1]) == ("deg/s", 1.33, 0.1)
    book = openpyxl.Workbook()
    for row in [["t", "Gyro (deg/s)", None, None], [None, "x", "z", "gear"], [0, 1, 2.5, 3]]:
        book.active.append(row)
    book.active.merge_cells("B1:C1")
    book.save(tmp_path / "a.xlsx")
    assert [c.unit for c in dm.list_channels(tmp_path / "a.xlsx")] == [None, "deg/s", "deg/s", None]


def test_labels_of_a_scope_and_of_struct_arrays(tmp_path):
    from scipy.io import savemat

    signal = dm.read_log(DATA / "scope_with_labels.mat", "yaw_rate")
    assert (signal[1], signal.times[1]) == (1.33, 0.1)
    named = [("yaw", "deg/s", YAW), ("v", "km/h", 60 + TIME)]
    content = {
        "channels": np.array(named, [("Name", "O"), ("Unit", "O"), ("Data", "O")]),
        "runs": np.array([(YAW, TIME), (-YAW, 2 * TIME)], [("r", "O"), ("time", "O")]),
    }
    savemat(tmp_path / "a.mat", content)
    speed, second = dm.read_logs(tmp_path / "a.mat", ["v", "runs.r{2}"])
    assert (speed.unit, speed[1]) == ("km/h", 60.1)
    assert_array_equal(dm.read_log(tmp_path / "a.mat", second.name).times, 2 * TIME)


def test_the_columns_of_version_7_3_have_a_fixed_order():
    names = [channel.name for channel in dm.list_channels(DATA / "version_7_3.mat")]
    assert names == ["speed", "steer", "time", "yaw"]


def test_a_mat_file_that_crashes_scipy(tmp_path):
    from scipy.io import savemat

    savemat(path := tmp_path / "a.mat", {"yaw": YAW})
    data = bytearray(path.read_bytes())
    data[177] = 0x7F  # the numbers' type, which SciPy looks up unchecked
    path.write_bytes(data)
    with pytest.raises(dm.InputError, match="damaged"):
        dm.read_log(path, "yaw")


def test_mdf_codes_gears_and_masters(tmp_path):
    from asammdf import MDF, Signal

    assert len(dm.read_log(DATA / "mdf_code_as_text.mf4", "YawRate").finite) == 194
    assert dm.read_log(DATA / "distance_master.mf4", "curvature").times is None
    with pytest.raises(dm.InputError, match="cannot be aligned"):
        dm.read_logs(DATA / "distance_master.mf4", ["yaw", "curvature"])
    texts = {
        "val_0": 0,
        "text_0": "N",
        "val_1": 2,
        "text_1": "second",
        "val_2": 15,
        "text_2": "SNA",
    }
    with MDF(version="4.10") as file:
        file.append([Signal(YAW, TIME, name="yaw")])
        file.append(
            [Signal(np.uint8([0, 2, 15, 2]), np.arange(4.0), name="gear", conversion=texts)]
        )
        path = file.save(tmp_path / "a.mf4")
    _, gear = dm.read_logs(path, ["yaw", "gear"])
    assert_array_equal(gear[:31], [0] * 10 + [2] * 10 + [np.nan] * 10 + [2])


def test_raw_can_frames_need_decoding(tmp_path):
    from asammdf import MDF, Signal

    with MDF(version="4.10") as file:
        file.append([Signal(np.arange(40), TIME, name="CAN_DataFrame.ID")])
        path = file.save(tmp_path / "a.mf4")
    with pytest.raises(dm.InputError, match="decoding first"):
        dm.list_channels(path)


def test_parquet(tmp_path):
    import polars as pl

    stamps = np.datetime64("2024-03-01", "ms") + 100 * np.arange(40)
    path = tmp_path / "a [1].parquet"
    pl.DataFrame({"note": ["a"] * 40, "at": stamps, "yaw (deg/s)": YAW}).write_parquet(path)
    signal = dm.read_log(path, "yaw")
    assert (signal.unit, list(signal)) == ("deg/s", list(YAW))
    assert_allclose(signal.times, TIME)
    assert [channel.count for channel in dm.list_channels(path)] == [0, 40, 40]
