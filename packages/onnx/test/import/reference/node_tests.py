"""Writes ONNX's own node tests into the folder that it is given, as NAME.onnx and cases.json."""
import base64, json, pathlib, sys, warnings
import numpy, onnx
from onnx.backend.test.case.node import collect_testcases


def described(value):
    """Any numbers as float64, which JavaScript reads. Null for a sequence, an optional or text."""
    if isinstance(value, onnx.TensorProto):
        value = onnx.numpy_helper.to_array(value)
    if not isinstance(value, (numpy.ndarray, numpy.generic)) or value.dtype.kind in "OSUc":
        return None
    data = base64.b64encode(numpy.asarray(value).astype("<f8").tobytes()).decode()
    return {"dtype": value.dtype.name, "shape": value.shape, "data": data}


def nodes_in(graph):
    for node in graph.node:
        yield node
        for attribute in node.attribute:
            yield from nodes_in(attribute.g)


folder = pathlib.Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
warnings.simplefilter("ignore")
cases = []
for case in collect_testcases():
    nodes = list(nodes_in(case.model.graph))
    # A test has the first opset of its operator's version. Opset 11 often has the same version.
    for opset in case.model.opset_import:
        if not opset.domain and opset.version < 11:
            if all(onnx.defs.get_schema(node.op_type, 11).since_version <= opset.version for node in nodes):
                opset.version = 11
    onnx.save(case.model, folder / f"{case.name}.onnx")
    [(inputs, outputs)] = case.data_sets
    cases.append({
        "name": case.name,
        "operators": sorted({f"{node.domain}.{node.op_type}".lstrip(".") for node in nodes}),
        "opset": max([each.version for each in case.model.opset_import if not each.domain], default=None),
        "inputs": [described(value) for value in inputs],
        "outputs": [described(value) for value in outputs],
        "rtol": case.rtol,
        "atol": case.atol,
    })
(folder / "cases.json").write_text(json.dumps({"version": onnx.__version__, "cases": cases}))
