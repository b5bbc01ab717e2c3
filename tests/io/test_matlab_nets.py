"""Made-up nets, in the two forms in which MATLAB hands a net over."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import oracles
import pytest
import scipy.io
from scipy.io.matlab import MatlabObject

import drivermodel as dm
from drivermodel.io.matlab.generated import read_generated_net
from drivermodel.io.matlab.saved import read_saved_net

X = np.random.default_rng(0).uniform(-40, 120, (7, 4))
KEEP, OFFSET, GAIN = [0, 2], np.array([[20.0], [-35.0]]), np.array([[0.02], [0.03]])
B1, IW1 = np.array([[0.1], [-0.2], [0.3]]), np.array([[0.5, -0.4], [0.9, 0.7], [-1.5, 0.25]])
B2, LW2 = np.array([[0.05], [-1e-3]]), np.array([[0.8, 0.6, -0.3], [0.2, -0.9, 0.4]])
IW2 = np.array([[0.3, 0.1], [-0.2, 0.6]])


def by_hand(last="purelin", cascade=False):
    """Inputs 2 and 4 are dropped, and output 2 is always 7. Samples are columns, as in MATLAB."""
    p = (X.T[KEEP] - OFFSET) * GAIN - 1
    a = oracles.TRANSFERS[last](B2 + LW2 @ np.tanh(B1 + IW1 @ p) + cascade * IW2 @ p)
    y = (a - 0.5) / [[0.25], [4]] + [[-90], [3]]
    return np.column_stack([y[0], np.full(len(X), 7), y[1]])


def cell(*rows):
    cells = np.empty((len(rows), len(rows[0])), object)
    for i, j in np.ndindex(cells.shape):
        cells[i, j] = np.zeros((0, 0)) if rows[i][j] is None else rows[i][j]
    return cells


def saved_net(last="purelin", cascade=False, *, weight=(), layer=(), scaling=(), **changes):
    link = {"delays": 0, "weightFcn": "dotprod"}
    minmax = {"xoffset": OFFSET, "gain": GAIN, "ymin": -1, "no_change": False}
    inputs = {
        "fixunknowns": {"unknown": np.zeros((1, 0))},
        "removeconstantrows": {"keep": [1, 3], "remove": [2, 4], "xrows": 4},
    } | (dict(scaling) or {"mapminmax": minmax})
    outputs = {
        "removeconstantrows": {"keep": [1, 3], "remove": 2, "xrows": 3, "constants": 7},
        "mapminmax": minmax | {"no_change": True},
        "mapstd": {"xmean": [[-90], [3]], "xstd": [[8], [0.5]], "ymean": 0.5, "ystd": 2},
    }
    inputs, outputs = (
        {"processFcns": cell([*side]), "processSettings": cell([*side.values()])}
        for side in (inputs, outputs)
    )
    fields = {
        "biasConnect": [[True], [True]],
        "inputConnect": [[True], [cascade]],
        "layerConnect": [[False, False], [True, False]],
        "outputConnect": [[False, True]],
        "inputs": cell([inputs]),
        "layers": cell(
            [{"transferFcn": "tansig", "netInputFcn": "netsum"} | dict(layer)],
            [{"transferFcn": last, "netInputFcn": "netsum"}],
        ),
        "outputs": cell([None, outputs]),
        "inputWeights": cell([link | dict(weight)], [link if cascade else None]),
        "layerWeights": cell([None, None], [link, None]),
        "IW": cell([IW1], [IW2 if cascade else None]),
        "LW": cell([None, None], [LW2, None]),
        "b": cell([B1], [B2]),
    } | changes
    record = np.empty((1, 1), [(name, object) for name in fields])
    record[0, 0] = tuple(fields.values())
    return MatlabObject(record, "network")


@pytest.fixture
def load(tmp_path):
    def load(content):
        if isinstance(content, str):
            (tmp_path / "net.m").write_bytes(content.encode())
            return read_generated_net(tmp_path / "net.m")
        scipy.io.savemat(tmp_path / "net.mat", content, do_compression=True)
        return read_saved_net(tmp_path / "net.mat")

    return load


@pytest.mark.parametrize(("last", "cascade"), [("purelin", False), ("satlins", True)])
def test_a_saved_net_gives_what_its_steps_give_by_hand(load, last, cascade):
    net = load({"results": {"net": saved_net(last, cascade), "note": "run 3"}, "x": X})
    np.testing.assert_allclose(net(X), by_hand(last, cascade), rtol=0, atol=1e-12)


def test_a_layer_may_lack_its_bias(load):
    net = load({"net": saved_net(biasConnect=[[True], [False]], b=cell([B1], [None]))})
    np.testing.assert_allclose(by_hand() - net(X), [[0.05 / 0.25, 0, -1e-3 / 4]] * 7, atol=1e-12)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"net": saved_net(weight={"delays": [1, 2]})}, r"delays \(1, 2\)"),
        ({"net": saved_net(weight={"weightFcn": "dist"})}, "weight function dist"),
        ({"net": saved_net(layer={"netInputFcn": "netprod"})}, "netprod"),
        ({"net": saved_net("softmax")}, "transfer function softmax"),
        ({"net": saved_net(scaling={"processpca": {"xrows": 2}})}, "function processpca"),
        ({"net": saved_net(outputConnect=[[True, True]])}, "outputConnect"),
        ({"net": saved_net(inputs=cell([{"size": 1}], [{"size": 1}]))}, "2 separate inputs"),
        ({"net": saved_net(IW=cell([np.zeros((3, 0))], [None]))}, "train it"),
        ({"net": saved_net(LW=cell([None, None], [LW2[:, :2], None]))}, "layer 2 do not fit"),
        ({"net": saved_net(layers=3.0)}, "is damaged"),
        ({"a": saved_net(), "b": saved_net()}, r"2 networks \(a, b\)"),
        ({"x": X}, "no network object"),
    ],
)
def test_what_a_saved_net_cannot_bring_is_named(load, content, message, monkeypatch):
    monkeypatch.setattr("drivermodel.io.matlab.saved.load_mat", scipy.io.loadmat)  # no new process
    with pytest.raises(dm.InputError, match=message):
        load(content)


@pytest.mark.parametrize(
    ("start", "message"), [(b"MATLAB 7.3 MAT-file", "-v7"), (b"MATLAB 5.0 MAT-file", "damaged")]
)
def test_a_mat_file_that_cannot_be_opened_is_named(tmp_path, start, message):
    (tmp_path / "net.mat").write_bytes(start + bytes(range(200)))
    with pytest.raises(dm.InputError, match=message):
        read_saved_net(tmp_path / "net.mat")


CELLS = """\
function [Y,Xf,Af] = net(X,~,~)
%   Each X{1,ts} = 4xQ matrix, input #1 at timestep ts.
x1_step1.keep = [1 3];
x1_step2.xoffset = [20;-35];
x1_step2.gain = [0.02;0.03];
x1_step2.ymin = -1;
b1 = [0.1;-0.2;0.3];
IW1_1 = [0.5 -0.4;0.9 ...
    0.7;-1.5 0.25];
b2 = [0.05;-1e-3];
LW2_1 = [0.8 0.6 -0.3;0.2 -0.9 0.4];
y1_step2.ymean = 0.5;
y1_step2.gain = [0.25;4];
y1_step2.xoffset = [-90;3];
y1_step1.xrows = 3;
y1_step1.keep = [1 3];
y1_step1.remove = 2;
y1_step1.constants = 7;

isCellX = iscell(X);
if ~isCellX, X = {X}; end;
TS = size(X,2); % timesteps
if ~isempty(X)
    Q = size(X{1},2);
else
    Q = 0;
end
Y = cell(1,TS);
for ts=1:TS
    temp = removeconstantrows_apply(X{1,ts},x1_step1);
    Xp1 = mapminmax_apply(temp,x1_step2);
    a1 = tansig_apply(repmat(b1,1,Q) + IW1_1*Xp1);
    a2 = repmat(b2,1,Q) + LW2_1*a1;
    temp = mapstd_reverse(a2,y1_step2);
    Y{1,ts} = removeconstantrows_reverse(temp,y1_step1);
end
Xf = cell(1,0);
Af = cell(2,0);
if ~isCellX
    Y = cell2mat(Y);
end
end

function y = removeconstantrows_apply(x,s), y = x(s.keep,:); end
function y = mapminmax_apply(x,s), y = (x - s.xoffset) .* s.gain + s.ymin; end
function a = tansig_apply(n), a = tanh(n); end
function x = mapstd_reverse(y,s), x = (y - s.ymean) ./ s.gain + s.xoffset; end
function x = removeconstantrows_reverse(y,s), x(s.keep,:) = y; x(s.remove,:) = s.constants; end
"""
# The older form, with a variable for each setting; here for matrices only, with samples as rows.
MATRICES = """\
function [y1] = net(x1)
%{
b1 = 99;
%}
x1_step1_xoffset = [20;-35]; x1_step1_gain = [0.02;0.03]; x1_step1_ymin = -1;
b1 = [0.1;-0.2;0.3];
IW1_1 = [0.5 -0.4;0.9 0.7;-1.5 0.25];
IW2_1 = [0.3 0.1;-0.2 0.6];
LW2_1 = [0.8 0.6 -0.3;0.2 -0.9 0.4];
Q = size(x1,1); % Längs
x1 = x1';
xp1 = mapminmax_apply(x1,x1_step1_gain,x1_step1_xoffset,x1_step1_ymin);
a1 = tansig_apply(repmat(b1,1,Q) + IW1_1*xp1);
a2 = satlin_apply(IW2_1*xp1 + LW2_1*a1);
y1 = a2;
y1 = y1';
end

function y = mapminmax_apply(x,gain,offset,low), y = (x - offset) .* gain + low; end
function a = tansig_apply(n), a = tanh(n); end
function a = satlin_apply(n), a = max(0, min(n, 1)); end
"""


@pytest.mark.parametrize("text", [CELLS, "\ufeff" + CELLS.replace("\n", "\r\n")])
def test_a_generated_function_gives_what_its_steps_give_by_hand(load, text):
    np.testing.assert_allclose(load(text)(X), by_hand(), rtol=0, atol=1e-12)


@pytest.mark.skipif(not shutil.which("octave-cli"), reason="needs Octave")
@pytest.mark.parametrize(
    ("text", "x", "call"), [(CELLS, X, "net(x')'"), (MATRICES, X[:, KEEP], "net(x)")]
)
def test_a_generated_function_gives_what_octave_gives(load, tmp_path, text, x, call):
    net = load(text)
    np.savetxt(tmp_path / "x.txt", x)
    script = f"x = load('x.txt'); y = {call}; save -ascii -double y.txt y"
    subprocess.run(["octave-cli", "--norc", "--eval", script], cwd=tmp_path, check=True, timeout=60)
    np.testing.assert_allclose(net(x), np.loadtxt(Path(tmp_path, "y.txt")), rtol=0, atol=1e-12)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("x1 = x1';", "x1 = log10(x1');", r'does not write "x1 = log10\(x1\'\)"'),
        ("y1 = a2;", "y1 = 2*a2;", r'does not write "y1 = 2\*a2"'),
        ("y1 = a2;", "y1 = a2; y1(y1 < 0) = 0;", "does not write"),
        ("y1 = a2;", "y1 = a2; y1 = 5;", "does not write"),
        ("y1 = a2;", "if Q > 1\ny1 = a2; end", 'does not write "if Q > 1"'),
        ("IW2_1*xp1", "IW2_1*x1", "does not write"),
        ("satlin_apply(I", "softmax_apply(I", "function softmax"),
        ("= mapminmax_apply(x1,", "= processpca_apply(x1,", "function processpca"),
        ("IW1_1*xp1", "IW1_1*tapdelay1", "uses delays"),
        ("IW1_1*xp1", "IW1_1*xp1 + IW1_2*xp2", "separate inputs"),
        ("0.5 -0.4;", "0.5 - 0.4;", "IW1_1 is not a matrix of plain numbers"),
        ("[0.1;-0.2;0.3]", "[0.1;NaN;0.3]", "is nan"),
        ("function [y1] = net(x1)", "clear all", "does not start a function from genFunction"),
    ],
)
def test_an_edit_or_a_missing_feature_is_named(load, old, new, message):
    with pytest.raises(dm.InputError, match=message):
        load(MATRICES.replace(old, new))
