"""Every transfer function and every shape, through everything that reads its record."""

import contextlib

import numpy as np
import oracles
import pytest
from exports.running import in_c, in_matlab, in_onnx

import drivermodel as dm
from drivermodel.fuzzy.outline import chord_gap
from drivermodel.fuzzy.shapes import SHAPES
from drivermodel.mapping.enclosure import enclose
from drivermodel.neural.transfer import TRANSFERS

Z = np.linspace(-5, 5, 202)  # no point falls on a corner


def neuron(name, weight=1.0, bias=0.0):
    return dm.Network([([[weight]], [bias])], [name])


@pytest.mark.parametrize("name", TRANSFERS)
def test_a_transfer_functions_formula_slope_start_and_bound(name):
    record, truth, net = TRANSFERS[name], oracles.TRANSFERS[name], neuron(name)
    np.testing.assert_allclose(net(Z)[:, 0], truth(Z), atol=1e-15)
    np.testing.assert_allclose(record.formula(Z), truth(Z), atol=1e-15)
    np.testing.assert_allclose(net([-np.inf, np.inf])[:, 0], record.limits, atol=1e-15)

    slopes = (truth(Z + 1e-6) - truth(Z - 1e-6)) / 2e-6
    by_bias = [dm.loss_and_gradient(net, z, truth(z) - 0.5)[1][0] for z in Z]
    np.testing.assert_allclose(by_bias, slopes, atol=1e-8)
    np.testing.assert_allclose(record.slope(truth(Z)), slopes, atol=1e-8)

    outputs = dm.Network.random([1, 6], [name], input_range=(100, 140))(np.linspace(100, 140, 41))
    assert np.ptp(outputs, axis=0).min() > 0.1 or name == "poslin"  # which may face away

    for width in (1.0, 0.1, 1e-3):
        starts, wide = np.linspace(0, 1 - width, 60), neuron(name, 12.0, -6.0)
        y = enclose(wide, starts, starts + width)
        for t in np.linspace(-1, 1, 41):
            exact = oracles.outputs(wide, starts + width * (t + 1) / 2)
            assert (abs(exact - (y.centre + y.slope * t + y.bend * t * t)) <= y.doubt).all()
    assert np.median(y.doubt) < 1e-6


def terms_of(name, count):
    """With places in any order that is allowed, so some sides are vertical and some cross."""
    random, terms = np.random.default_rng(0), []
    ranges = {"width": (0.1, 2), "slope": (-9, 9), "power": (0.3, 4)}
    while len(terms) < count:
        roles = SHAPES[name].roles
        numbers = [
            random.uniform(*ranges[r]) if r in ranges else random.integers(-3, 4) for r in roles
        ]
        with contextlib.suppress(dm.InputError):
            terms.append(dm.Term(name, name, numbers))
    return terms


@pytest.mark.parametrize("name", SHAPES)
def test_a_shapes_knots_bound_it_and_its_roles_move_it(name):
    shares = np.linspace(0, 1, 201)[:, None]
    for term in terms_of(name, 25):
        variable = dm.Variable("x", -6, 6, [term])
        for cuts in ([], np.linspace(-6, 6, 50)):
            edges = np.union1d(variable.knots, cuts)
            starts, ends = edges[:-1] + 1e-9, edges[1:] - 1e-9  # beside any vertical side
            curve = variable(starts + shares * (ends - starts))[..., 0]
            strays = abs(curve - (curve[0] + shares * (curve[-1] - curve[0]))).max(axis=0)
            assert (strays <= chord_gap(variable, starts, ends)[:, 0] + 1e-12).all(), term
        moved = dm.Variable("x", 10, 46, [term.stretched((-6, 6), (10, 46))])
        np.testing.assert_allclose(moved(28 + 3 * Z), variable(Z), atol=1e-12)


@pytest.mark.parametrize("run", [in_c, in_matlab, in_onnx])
def test_every_transfer_function_in_every_export(run, tmp_path, program):
    count = len(TRANSFERS)
    # In this cascade each layer reads only the input, and the last one lists them all.
    layers = [(np.eye(1, 1 + k), [0]) for k in range(count)]
    last = np.eye(count, 1 + count, 1), np.zeros(count)
    net = dm.Network([*layers, last], [*TRANSFERS, "purelin"], cascade=True)
    truth = np.column_stack([oracles.TRANSFERS[name](Z) for name in TRANSFERS])
    np.testing.assert_allclose(run(net, Z[:, None], tmp_path, program), truth, rtol=0, atol=1e-12)


@pytest.mark.parametrize("run", [in_c, in_matlab])
def test_every_shape_in_every_export(run, tmp_path, program):
    """Rules divide by tiny memberships, so even those must agree in their digits."""
    terms = [term for name in SHAPES for term in terms_of(name, 6)]
    variable = dm.Variable("x", -3, 3, terms, clamp=False)
    x = np.array([*np.linspace(-4, 4, 33), *np.linspace(-200, 200, 31), np.inf, -np.inf, np.nan])
    np.testing.assert_allclose(run(variable, x[:, None], tmp_path, program), variable(x), 1e-11)
