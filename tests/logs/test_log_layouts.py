"""One synthetic drive, written in many loggers' layouts. Each must read back the same."""

# ruff: noqa: E501
from typing import NamedTuple

import numpy as np
import pytest

import drivermodel as dm

pytestmark = pytest.mark.filterwarnings("error")


class Layout(NamedTuple):
    head: str
    row: str  # t: time, r: yaw rate, v: speed, n: row number
    column: str | int
    unit: str | None
    decimal: str = "."
    encoding: str = "utf-8"


ROW = "{t},{r},{v}\n"
SEMI, TAB, SPACE = (ROW.replace(",", separator) for separator in ";\t ")
QUOTED = '"{t}","{r}","{v}"\n'
WIDE = "{t:>12}{r:>12}{v:>12}\n"
# fmt: off
LAYOUTS = {
    "plain": Layout("t,yaw,v\n", ROW, "yaw", None),
    "lone column": Layout("yaw_rate\n", "{r}\n", "yaw_rate", None),
    "lone column, spaced name": Layout("Yaw Rate\n", "{r}\n", "yaw rate", None),
    "lone column, unit row": Layout("Yaw Rate\ndeg/s\n", "{r}\n", "yaw rate", "deg/s"),
    "lone column, title": Layout("Run 4\n\nYaw Rate (deg/s)\n", "{r}\n", "yaw rate", "deg/s"),
    "lone column, decimal comma": Layout("Gierrate [°/s]\n", "{r}\n", "Gierrate", "deg/s", ","),
    "lone column, no name": Layout("", "{r}\n", 0, None),
    "no names, commas": Layout("", ROW, 1, None),
    "no names, decimal comma": Layout("", SEMI, 1, None, ","),
    "no names, title": Layout("Exported by the logger\n", ROW, 1, None),
    "no names, title of three words": Layout("# Test drive data\n\n", ROW, 1, None),
    "tabs, decimal comma": Layout("Zeit\tGierrate\tv\ns\tGrad/s\tkm/h\n", TAB, "gierrate", "deg/s", ","),
    "spaces, decimal comma": Layout("Zeit Gierrate v\n", SPACE, "gierrate", None, ","),
    "quoted decimal comma": Layout("t,yaw,v\n", QUOTED, "yaw", None, ","),
    "semicolons, decimal point": Layout("t;yaw;v\n", SEMI, "yaw", None),
    "pipes": Layout("t | yaw | v\n", "{t} | {r} | {v}\n", "yaw", None),
    "markdown": Layout("| t | yaw | v |\n|---|---|---|\n", "| {t} | {r} | {v} |\n", "yaw", None),
    "sep line": Layout("sep=;\nt;yaw;v\n", SEMI, "yaw", None, ","),
    "CR LF": Layout("t,v,yaw\r\n", "{t},{v},{r}\r\n", "yaw", None),
    "CR alone": Layout("t,v,yaw\r", "{t},{v},{r}\r", "yaw", None),
    "CR CR LF": Layout("t,v,yaw\r\r\n", "{t},{v},{r}\r\r\n", "yaw", None),
    "trailing separator": Layout("t;yaw;v;\n", "{t};{r};{v};\n", "yaw", None, ","),
    "trailing separator in rows": Layout("t,yaw,v\n", "{t},{r},{v},\n", "yaw", None),
    "trailing separator in names": Layout("t,yaw,v,\n", ROW, "yaw", None),
    "empty first column": Layout(",t,yaw,v\n", "," + ROW, "yaw", None),
    "pandas index": Layout(",t,yaw,v\n", "{n}," + ROW, "yaw", None),
    "R row names": Layout('"t" "yaw" "v"\n', '"{n}" ' + SPACE, "yaw", None),
    "single quotes": Layout("'t','yaw','v'\n", ROW, "yaw", None),
    "names over two lines": Layout('"Time\n(s)","Yaw Rate\n(deg/s)","Speed\n(km/h)"\n', ROW, "yaw rate", "deg/s"),
    "comma in a name": Layout('t,"Yaw rate, deg/s",v\n', ROW, "yaw rate", "deg/s"),
    "commas in names, semicolons": Layout("Time, s;Yaw rate, deg/s;Speed, km/h\n", SEMI, "yaw rate", "deg/s", ","),
    "unit after a slash": Layout("t / s;Gierrate / °/s;v / km/h\n", SEMI, "gierrate", "deg/s", ","),
    "unit after in": Layout("Zeit in s;Gierrate in Grad/s;v in km/h\n", SEMI, "gierrate", "deg/s", ","),
    "unit after a bar": Layout('"Time"|"s","Yaw"|"deg/s","Speed"|"kph"\n', ROW, "yaw", "deg/s"),
    "unit and limits after bars": Layout('"Interval"|"ms"|0|0|1,"Yaw"|"Deg/Sec"|-120|120|25,"Speed"|"MPH"|0.0|150.0|10\n', ROW, "yaw", "deg/s"),
    "names of single letters": Layout("Day,Monday,dry\nt,v,a\ns,deg/s,m/s2\n", ROW, "v", "deg/s"),
    "numbered columns": Layout("0,1,2\n", ROW, 1, None),
    "unit in braces": Layout("t{s},yaw{rad/s},v{m/s}\n", ROW, "yaw", "rad/s"),
    "unit suffix in words": Layout("t,yaw_rate_deg_per_s,v\n", ROW, "yaw rate", "deg/s"),
    "unit before a source": Layout("Time (s),Yaw rate (deg/s) *gyro,Speed (m/s) *gps\n", ROW, "Yaw rate", "deg/s"),
    "unit with a power": Layout("t [s],yaw [rad s^-1],v [m s^-1]\n", ROW, "yaw", "rad/s"),
    "unknown unit in brackets": Layout("t [s],yaw [counts],v [km/h]\n", ROW, "yaw", "counts"),
    "remark in brackets": Layout("t,Yaw (filtered),v\n", ROW, "Yaw (filtered)", None),
    "units in brackets below": Layout("t,yaw,v\n[s],[deg/s],[km/h]\n", ROW, "yaw", "deg/s"),
    "units above": Layout("s,deg/s,km/h\nTime,Yaw,Speed\n", ROW, "yaw", "deg/s"),
    "one unit below": Layout("Time,Yaw,Gear\n,deg/s,\n", ROW, "yaw", "deg/s"),
    "short row of units": Layout("Time,Yaw,Gear\ns,deg/s\n", ROW, "yaw", "deg/s"),
    "unit 1 below": Layout("Time,Yaw,Gear\ns,deg/s,1\n", ROW, "yaw", "deg/s"),
    "unknown units below": Layout("Time,Yaw,Speed\nticks,counts,raw\n", ROW, "yaw", None),
    "names that are units": Layout("s,r,v\n", ROW, "r", None),
    "names that are units, units below": Layout("s,g,v\nm,deg/s,m/s\n", ROW, "g", "deg/s"),
    "names that start with digits": Layout("1_time,2_yaw,3_speed\n", ROW, "2_yaw", None),
    "numbers for names": Layout("time,1,2\n", ROW, 1, None),
    "types below": Layout("time,yaw,speed\nfloat64,float32,uint16\ns,deg/s,km/h\n", ROW, "yaw", "deg/s"),
    "descriptions below": Layout("time,yaw,speed\nTime since start,Rate about z,Over ground\ns,deg/s,km/h\n", ROW, "yaw", "deg/s"),
    "serial numbers below": Layout("Time,Yaw,Speed\ns,°/s,km/h\nNo. A1,No. A2,No. A3\n", ROW, "yaw", "deg/s"),
    "units of the rates": Layout("t,yaw,v\nHz,Hz,Hz\ns,deg/s,km/h\n", ROW, "yaw", "deg/s"),
    "setting below the names": Layout("t,yaw,v\nTarget speed,80,km/h\n", ROW, "yaw", None),
    "name that is a unit, title": Layout("Car,Golf\nrpm,yaw\n", "{t},{r}\n", "yaw", None),
    "groups above": Layout(",IMU,GPS\ntime,yaw,speed\n", ROW, "yaw", None),
    "channel numbers above": Layout("1,2,3\ntime,yaw,speed\ns,deg/s,km/h\n", ROW, "yaw", "deg/s"),
    "labelled rows": Layout("Name,yaw,speed\nUnit,deg/s,km/h\nRate,100,10\nOffset,0,0\n", ROW, "yaw", "deg/s"),
    "labelled comments": Layout("#Name,yaw,v,Time\n#Unit,deg/s,km/h,s\n", ",{r},{v},{t}\n", "yaw", "deg/s"),
    "labels without a column": Layout("#Name,t,yaw,v\n#Unit,s,deg/s,km/h\n", ROW, "yaw", "deg/s"),
    "labels with colons": Layout("# Columns: t, yaw, v\n# Units: s, deg/s, km/h\n", ROW, "yaw", "deg/s"),
    "labels with colons, spaces": Layout("# Columns: t yaw v\n# Units: s deg/s km/h\n", SPACE, "yaw", "deg/s"),
    "comment below the names": Layout("t,yaw,v\n# started by hand\n", ROW, "yaw", None),
    "comment with commas below": Layout("t,yaw,v\n# dry, warm, no wind\n", ROW, "yaw", None),
    "comment as wide, spaces": Layout("t yaw v\n# logging starts here\n", SPACE, "yaw", None),
    "percent comments": Layout("% Drive 4, 100 Hz\n% t yaw v\n", SPACE, "yaw", None),
    "savetxt": Layout("# t,yaw,v\n", SPACE, "yaw", None),
    "names with commas above tabs": Layout("t,yaw,v\n", TAB, "yaw", None),
    "names with spaces above commas": Layout("# t yaw_rate v\n", ROW, "yaw rate", None),
    "ROS": Layout("%time,field.header.frame_id,field.angular_velocity.z\n", "16000000{n:011},base_link,{r}\n", "angular_velocity.z", None),
    "dates and times": Layout("stamp,yaw,v\n", "2024-03-01T10:00:00.{n:03}Z,{r},{v}\n", "yaw", None),
    "dates in words": Layout("stamp,yaw,v\n", "Fri Mar 01 10:00:00 GMT 2024,{r},{v}\n", "yaw", None),
    "German dates": Layout("Datum;Uhrzeit;Gierrate\n", "01.03.2024;10:00:00,{n:03};{r}\n", "gierrate", None, ","),
    "date and time under one name": Layout("time yaw v\n", "2024-03-01 10:00:00 {r} {v}\n", "yaw", None),
    "durations": Layout("Time,yaw,v\n", "{t} sec,{r},{v}\n", "yaw", None),
    "text first": Layout("driver,yaw,v\n", "Driver A,{r},{v}\n", "yaw", None),
    "text first, title": Layout("Rate,100,Hz\nMass,1500,kg\n\ndriver,yaw,v\n", "A,{r},{v}\n", "yaw", None),
    "text with commas": Layout("t,note,yaw\n", '{t},"left, then ""hard""\nright",{r}\n', "yaw", None),
    "text with an inch mark": Layout("t,wheel,yaw\n", '{t},17" rim,{r}\n', "yaw", None),
    "flags and hex": Layout("id,ok,yaw\n", "0x1A0,True,{r}\n", "yaw", None),
    "empty columns": Layout("t,a,yaw,b,c\n", "{t},,{r},,\n", "yaw", None),
    "NaN columns": Layout("t,a,yaw,b\n", "{t},NaN,{r},NaN\n", "yaw", None),
    "thousands": Layout("n;yaw;rpm\n", "1.{n:03};{r};3.500,5\n", "yaw", None, ","),
    "fixed width": Layout("        Time    Yaw Rate       Speed\n           s       deg/s        km/h\n", WIDE, "yaw rate", "deg/s"),
    "fixed width, ruled": Layout("Time   Yaw   Speed\n-----  ----  -----\n", WIDE, "yaw", None),
    "fixed width, double rule": Layout("Time   Yaw   Speed\n==================\n", WIDE, "yaw", None),
    "spaces, units in brackets": Layout("Time [s] Yaw [deg/s] Speed [km/h]\n", SPACE, "yaw", "deg/s"),
    "spaces, long names with units": Layout("Time (s) Yaw Rate (deg/s) Speed (km/h)\n", SPACE, "yaw rate", "deg/s"),
    "spaces, quoted names": Layout('"Time" "Yaw Rate" "Speed"\n', SPACE, "yaw rate", None),
    "tabs to line up": Layout("t\t\tyaw\tv\n", "{t}\t{r}\t{v}\n", "yaw", None),
    "padded title": Layout("Test 12,,\nDate,2024-03-01,\nRate,100,\n,,\nt,yaw,v\n", ROW, "yaw", None),
    "title of two columns": Layout("Rate,100\nMass,1500\nWheelbase,2.7\nt,yaw\n", "{t},{r}\n", "yaw", None),
    "title as wide": Layout("Vehicle,Golf,Mk7\nDriver,A,B\ntime,yaw,speed\n", ROW, "yaw", None),
    "title with a table": Layout("Lap,Time\n1,62.1\n2,61.7\n3,61.9\n4,61.2\n\nt,yaw,v\n", ROW, "yaw", None),
    "title with a matrix": Layout("Rotation\n1,0,0\n0,1,0\n0,0,1\n\nt,yaw,v\n", ROW, "yaw", None),
    "title in another separator": Layout("Dry, warm, calm\nRate: 100,5 Hz\nt;yaw;v\n", SEMI, "yaw", None, ","),
    "title with an open quote": Layout('Wheels: "17\nt,yaw,v\n', ROW, "yaw", None),
    "long title": Layout("".join(f"parameter {k},{k}.5\n" for k in range(100)) + "t,yaw,v\n", ROW, "yaw", None),
    "JSON title": Layout('{"rate": 100, "car": "A", "axes": [1, 2, 3]}\nt,yaw,v\n', ROW, "yaw", None),
    "marker before the data": Layout("t,yaw,v\ns,deg/s,km/h\n[DATA]\n", ROW, "yaw", "deg/s"),
    "race logger": Layout('"Format","CSV File",,,"Workbook",""\n"Sample Rate","20.000","Hz"\n"Beacon Markers","61.2 122.9"\n\n\n"Time","Yaw Rate","Speed"\n"s","deg/s","km/h"\n\n\n', QUOTED, "yaw rate", "deg/s"),
    "names twice, then indices": Layout('"Time","YawRate","Speed"\n"Time","YawRate","Speed"\n"sec","deg/s","km/h"\n"","1","2"\n\n', QUOTED, "yawrate", "deg/s"),
    "names twice, indices and a trailing separator": Layout('"Time","Yaw","v",\n"sec","deg/s","km/h",\n"","1","2",\n\n', '"{t}","{r}","{v}",\r\n', "yaw", "deg/s", ","),
    "Simulink's inspector": Layout("time,yaw,v\n,Unit: deg/s,Unit: km/h\n,Interp: linear,Interp: linear\n", ROW, "yaw", "deg/s"),
    "padded on both sides": Layout("t , yaw , v\n", "{t:<8}, {r:<9} , {v} \n", "yaw", None),
    "quoted cells among spaces": Layout("t note yaw\n", '  {t} "turn 1"  {r} \r\n', "yaw", None),
    "lap timer": Layout("Session title,Track\nFormat,3\n\ntimestamp,z_rate_of_rotation,speed\nunix time,deg/s,m/s\n,101: gyro,100: gps\n", ROW, "z rate of rotation", "deg/s"),
    "lab software": Layout("Measurement\t\nSeparator\tTab\n***End_of_Header***\t\n\nChannels\t2\t\t\nSamples\t60\t60\t\nY_Unit_Label\tdeg/s\tkm/h\t\nX_Dimension\tTime\tTime\t\nX0\t0.0\t0.0\t\nDelta_X\t0.1\t0.1\t\n***End_of_Header***\t\t\t\nX_Value\tYaw\tSpeed\tComment\n", "{t}\t{r}\t{v}\t\n", "yaw", "deg/s"),
    "data logger": Layout('"TOA5","Car","CR1000","1234","OS","prog","99","Fast"\n"TIMESTAMP","RECORD","Yaw"\n"TS","RN","deg/s"\n"","","Smp"\n', '"2024-03-01 10:00:00",{n},{r}\n', "yaw", "deg/s"),
    "calibration tool": Layout("ASCIIFile\ttab\ntime\tYawRate\\CAN:1\tv\\CAN:1\ns\tdeg/s\tkm/h\n", TAB, "YawRate", "deg/s"),
    "bus signals": Layout("Time[s];ESP::YawRate[deg/s];ESP::Speed[km/h]\n", SEMI, "YawRate", "deg/s"),
    "vbo": Layout("File created on 01/03/2016 @ 14:26\n\n[header]\ntime\nYawRate\nvelocity kmh\n\n[comments]\n(c) 2001 - 2003\nLog Rate (Hz) : 10.00\n\n[laptiming]\nStart +0001.5 +3000.1 +0001.6 +3000.2 ¬ Start / Finish\n\n[column names]\ntime YawRate velocity \n\n[data]\n", "{t} {r} {v} \r\n", "YawRate", None, ".", "cp1252"),
    "vbo, unit in the list of channels": Layout("[header]\ntime\nyaw rate deg/s\nvelocity kmh\n\n[column names]\ntime yaw velocity\n\n[data]\n", SPACE, "yaw", "deg/s"),
    "vbo, list of units": Layout("[header]\ntime\nvelocity kmh\nYawRate\n\n[channel units]\n°/s\n\n[column names]\ntime velocity YawRate\n\n[data]\n", "{t} {v} {r}\n", "YawRate", "deg/s"),
    "vbo, last channel without a unit": Layout("[header]\ntime\nYawRate\nLamp\n\n[channel units]\n°/s\n\n\n[column names]\ntime YawRate Lamp\n\n[data]\n", SPACE, "YawRate", "deg/s"),
    "unit in each cell": Layout("t;yaw;v\n", "{t}s;{r} °/s;{v}km/h\n", "yaw", "deg/s", ","),
    "a long list of channels": Layout("".join(f"Channel : c{k}\nID : {k}\nLimits : 9,-9\n" for k in range(120)), "10:00:00.{n:03},{v},{r}" + ",0" * 118 + "\n", 2, None),
    "GBK, only a degree sign": Layout("t,Yaw(°/s),v\n", ROW, "yaw", "deg/s", ".", "gbk"),
    "cp1252 that is valid GBK": Layout("t,Größe,v\n", ROW, "Größe", None, ".", "cp1252"),
    "Chinese, degree in brackets": Layout("时间/s,横摆角速度/((°)/s),v\n", ROW, "横摆角速度", "deg/s"),
    "Chinese, degree and a power": Layout("时间/s,横摆角速度/(°)·s-1,v\n", ROW, "横摆角速度", "deg/s"),
    "vbo, only a list of channels": Layout("[header]\ntime\nYawRate\nvelocity kmh\n\n[data]\n", SPACE, "YawRate", None),
    "GBK": Layout("时间(s),横摆角速度(度/秒),车速(km/h)\n", ROW, "横摆角速度", "deg/s", ".", "gbk"),
    "GBK, wide brackets": Layout("试验：蛇行\n时间（秒）,横摆角速度（°/s）,车速（千米/小时）\n", ROW, "横摆角速度", "deg/s", ".", "gbk"),
    "Chinese, unit after a slash": Layout("时间/s,横摆角速度/(°/s),车速/(km·h-1)\n", ROW, "横摆角速度", "deg/s"),
    "Chinese, unit joined": Layout("时间s,横摆角速度deg/s,车速km/h\n", ROW, "横摆角速度", "deg/s"),
    "Chinese, wide commas in names": Layout("时间，横摆角速度，车速\n", ROW, "横摆角速度", None),
    "cp1252": Layout("Zeit [s];Gierrate [°/s];Länge [m]\n", SEMI, "gierrate", "deg/s", ",", "cp1252"),
    "UTF-16": Layout("t\tyaw (°/s)\tv\r\n", TAB, "yaw", "deg/s", ".", "utf-16"),
    "UTF-8 with a mark": Layout('"yaw",t\n', "{r},{t}\n", "yaw", None, ".", "utf-8-sig"),
}
# fmt: on


@pytest.mark.parametrize("rows", [4, 900])
@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_gives_the_same_values(tmp_path, monkeypatch, name, rows):
    monkeypatch.setattr("drivermodel.logs.bulk._PIECE", 8000)  # the long log has several pieces
    layout = LAYOUTS[name]
    yaw = np.round(4 * np.sin(np.arange(rows) / 7 + 0.1), 3)
    lines = []
    for n, r in enumerate(yaw):
        cells = {"t": f"{n / 10:.1f}", "r": f"{r:.3f}", "v": f"{60 + n / 100:.2f}"}
        cells = {key: cell.replace(".", layout.decimal) for key, cell in cells.items()}
        lines.append(layout.row.format(n=n % 1000, **cells))
    path = tmp_path / "drive.csv"
    path.write_bytes((layout.head + "".join(lines)).encode(layout.encoding))

    signal = dm.read_log(path, layout.column)

    assert signal.values.tolist() == yaw.tolist()
    assert signal.unit == layout.unit
