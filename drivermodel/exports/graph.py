"""An ONNX graph: one ``Gemm`` and one activation for each layer."""

import json
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from drivermodel import __version__
from drivermodel.base.errors import import_extra
from drivermodel.exports.subject import Subject

# The oldest operator set whose Relu runtimes have in double, so that most tools can load it.
_OPSET = 14
_ACTIVATIONS = {"tansig": "Tanh", "logsig": "Sigmoid", "poslin": "Relu"}


def onnx_files(subject: Subject) -> dict[str, bytes]:
    """A graph from ``x``, of shape ``(samples, inputs)``, to ``memberships`` or ``outputs``."""
    onnx = import_extra("onnx", "onnx", "ONNX export")
    helper, network, variable = onnx.helper, subject.network, subject.variable
    nodes, constants = [], []

    def constant(name: str, values: ArrayLike) -> str:
        constants.append(onnx.numpy_helper.from_array(np.asarray(values, subject.real), name))
        return name

    def node(name: str, operator: str, *inputs: str, **attributes: int) -> str:
        nodes.append(helper.make_node(operator, inputs, [name], name, **attributes))
        return name

    def port(name: str, columns: int) -> Any:
        element = helper.np_dtype_to_tensor_dtype(np.dtype(subject.real))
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
        if transfer in _ACTIVATIONS:
            p = node(f"a{k}", _ACTIVATIONS[transfer], p)
        earlier.append(p)
    if variable:
        if nodes[-1].op_type == "Relu":  # Clip covers it, and onnxruntime fails to fuse the two
            p = nodes.pop().input[0]
        node("clipped", "Clip", p, constant("zero", 0), constant("one", 1))
    nodes[-1].output[0] = result = "memberships" if variable else "outputs"

    inputs, outputs = [port("x", network.sizes[0])], [port(result, network.sizes[-1])]
    model = helper.make_model_gen_version(
        helper.make_graph(nodes, subject.function, inputs, outputs, constants),
        opset_imports=[helper.make_opsetid("", _OPSET)],
        producer_name="drivermodel",
        producer_version=__version__,
        doc_string="\n".join(subject.description),
    )
    if variable:
        facts = {"name": variable.name, "unit": variable.unit, "terms": variable.names}
        helper.set_model_props(model, {"variable": json.dumps(facts, ensure_ascii=False)})
    return {f"{subject.name}.onnx": model.SerializeToString()}
