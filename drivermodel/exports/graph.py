"""An ONNX graph: one ``Gemm`` and one activation for each layer."""

import json
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from drivermodel import __version__
from drivermodel.base.errors import InputError, import_extra
from drivermodel.exports.code import render
from drivermodel.exports.program import Program
from drivermodel.mapping.mapping import Mapping
from drivermodel.neural.network import Network
from drivermodel.neural.transfer import TRANSFERS

# The oldest operator set whose Relu runtimes have in double, so that most tools can load it.
_OPSET = 14


def onnx_files(program: Program) -> dict[str, bytes]:
    """A graph from ``x``, of shape ``(samples, inputs)``, to ``memberships`` or ``outputs``."""
    model = program.model
    if not isinstance(model, Mapping | Network):
        raise InputError(
            f'ONNX holds a mapping or a network, not a {type(model).__name__}; use "c" or "fmu"'
        )
    network = model.network if isinstance(model, Mapping) else model
    variable = model.variable if isinstance(model, Mapping) else None
    onnx = import_extra("onnx", "onnx", "ONNX export")
    helper, nodes, constants = onnx.helper, [], []

    def constant(name: str, values: ArrayLike) -> str:
        constants.append(onnx.numpy_helper.from_array(np.asarray(values, program.real), name))
        return name

    def node(name: str, operator: str, *inputs: str, **attributes: int) -> str:
        nodes.append(helper.make_node(operator, inputs, [name], name, **attributes))
        return name

    def port(name: str, columns: int) -> Any:
        element = helper.np_dtype_to_tensor_dtype(program.real)
        return helper.make_tensor_value_info(name, element, ["samples", columns])

    p = "x"
    if variable:
        p = node("held", "Clip", p, constant("low", variable.low), constant("high", variable.high))
        p = node("shifted", "Sub", p, "low")
        p = node("scaled", "Div", p, constant("span", variable.high - variable.low))
    earlier = [p]
    for k, ((w, b), transfer) in enumerate(zip(network.layers, network.transfers, strict=True), 1):
        if network.cascade and k > 1:
            p = node(f"p{k}", "Concat", *earlier, axis=1)
        p = node(f"n{k}", "Gemm", p, constant(f"W{k}", w.T), constant(f"b{k}", b))
        operator, *numbers = TRANSFERS[transfer].onnx
        p = node(f"a{k}", operator, p, *(constant(f"c{k}_{i}", c) for i, c in enumerate(numbers)))
        earlier.append(p)
    if variable:
        if nodes[-1].op_type == "Relu":  # Clip covers it, and onnxruntime fails to fuse the two
            p = nodes.pop().input[0]
        node("clipped", "Clip", p, constant("zero", 0), constant("one", 1))
    nodes[-1].output[0] = program.result

    inputs, outputs = [port("x", network.sizes[0])], [port(program.result, network.sizes[-1])]
    graph = helper.make_model_gen_version(
        helper.make_graph(nodes, f"{program.name}_{program.result}", inputs, outputs, constants),
        opset_imports=[helper.make_opsetid("", _OPSET)],
        producer_name="drivermodel",
        producer_version=__version__,
        doc_string=render("about", program),  # which also refuses a model that float cannot hold
    )
    if variable:
        facts = {"name": variable.name, "unit": variable.unit, "terms": variable.names}
        helper.set_model_props(graph, {"variable": json.dumps(facts, ensure_ascii=False)})
    return {f"{program.name}.onnx": graph.SerializeToString()}
