"""Memberships against scikit-fuzzy, and a trained net against plain NumPy and onnxruntime."""

import math
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import skfuzzy

import drivermodel as dm
from experiments.benchmarks._problems import Floats
from experiments.benchmarks.harness import Result, one_thread, race

_MILLION = 1_000_000


def measure() -> Iterator[Result]:
    yaw = dm.PRESETS["yaw_rate"]
    values = np.random.default_rng(0).uniform(yaw.low, yaw.high, _MILLION)
    gaussians = [dm.Term(t.name, "gaussmf", (4, t.parameters[1])) for t in yaw.terms]
    with one_thread():
        for count in (100, 10_000, _MILLION):
            yield _memberships("7 triangles", yaw, values[:count])
        yield _memberships("11 trapezoids", dm.Variable.even("x", -30, 30, 11, plateau=0.3), values)
        yield _memberships("7 Gaussians", dm.Variable("x", -30, 30, gaussians), values)
        yield from _nets(dm.fit(yaw), values)
        yield from _nets(dm.fit(yaw.respaced(4), hidden=(33,), trainer="lm"), values)


def _memberships(label: str, variable: dm.Variable, values: Floats) -> Result:
    def in_skfuzzy() -> list[Floats]:
        return [
            skfuzzy.gaussmf(values, *term.parameters[::-1])
            if term.shape == "gaussmf"
            else getattr(skfuzzy, term.shape)(values, term.parameters)
            for term in variable.terms
        ]

    np.testing.assert_allclose(variable(values).T, in_skfuzzy(), atol=1e-14)
    ours, theirs = race(partial(variable, values), in_skfuzzy)
    target = 4 if len(values) == _MILLION else math.nan
    return Result(f"{label}, {len(values):,} values", ours, "scikit-fuzzy", theirs, target)


def _nets(mapping: dm.Mapping, values: Floats) -> Iterator[Result]:
    in_numpy, in_onnx = _numpy_net(mapping), _onnx_net(mapping)
    work = f"mapping {'-'.join(map(str, mapping.network.sizes))}"
    for peer in (in_numpy, in_onnx):
        np.testing.assert_allclose(mapping(values[:1000]), peer(values[:1000]), atol=1e-9)
    ours, theirs = race(partial(mapping, 12.5), partial(in_numpy, 12.5))
    yield Result(f"{work}, one value", ours, "NumPy", theirs, target=2)
    for count in (1000, _MILLION):
        ours, numpy, onnx = race(
            *(partial(f, values[:count]) for f in (mapping, in_numpy, in_onnx))
        )
        yield Result(f"{work}, {count:,} values", ours, "NumPy", numpy, target=2)
        yield Result(f"{work}, {count:,} values", ours, "onnxruntime", onnx, target=1)


def _numpy_net(mapping: dm.Mapping) -> Callable[[Any], Floats]:
    low, high = mapping.variable.low, mapping.variable.high
    *hidden, (last, last_biases) = [(w.T.copy(), b) for w, b in mapping.network.layers]

    def memberships(values: Any) -> Floats:
        signals = ((np.minimum(np.maximum(values, low), high) - low) / (high - low))[..., None]
        for weights, biases in hidden:
            signals = np.tanh(signals @ weights + biases)
        return np.minimum(np.maximum(signals @ last + last_biases, 0.0), 1.0)  # type: ignore[no-any-return]

    return memberships


def _onnx_net(mapping: dm.Mapping) -> Callable[[Floats], Floats]:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    with tempfile.TemporaryDirectory() as folder:
        model = dm.export(mapping, "onnx", folder).files[0].read_bytes()
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    entry = session.get_inputs()[0]
    shape = (-1, 1)[: len(entry.shape)]
    return lambda values: session.run(None, {entry.name: values.reshape(shape)})[0]
