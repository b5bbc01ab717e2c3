"""Spreadsheets, .mat and MDF files, each written here by another library."""

import datetime
import gc
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import drivermodel as dm

for library in ("asammdf", "pymatreader", "python_calamine"):
    pytest.importorskip(library)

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
