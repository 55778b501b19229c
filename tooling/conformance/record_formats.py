"""Records op cases in float16, in bfloat16 and with quantised weights, into more-ops/ops/formats.json.

PyTorch computes them in those dtypes, on the arguments of one golden case for each op.
"""

import json
import math
import warnings
from pathlib import Path
from typing import Any, Iterator

import torch
import torch.nn.functional as F

import replay

HERE = Path(__file__).parent
# Four units in the last place of 1: PyTorch rounds inside its composite ops, and Kindling only their results.
TOLERANCES = {"bfloat16": 2**-5, "float16": 2**-8}
EXACT = {"rtol": 0, "atol": 0}
replay.DTYPES.update(float32=torch.float32, float16=torch.float16, bfloat16=torch.bfloat16)
replay.DTYPE_NAMES.update({dtype: name for name, dtype in replay.DTYPES.items()})
replay.SPECIAL["nanToNum"] = torch.nan_to_num
replay.DIGITS = 9  # Enough to tell every float32 from its neighbours.


def retyped(value: Any, dtype: str) -> Any:
    if isinstance(value, dict) and value["dtype"] == "float32":
        return replay.encode(replay.decode(value).to(replay.DTYPES[dtype]))
    return [retyped(item, dtype) for item in value] if isinstance(value, list) else value


def filled(case: dict[str, Any]) -> dict[str, Any]:
    return {**case, **{key: replay.encode(value) for key, value in replay.replay(case).items()}}


def every_op() -> Iterator[dict[str, Any]]:
    """The ops take turns with the two dtypes."""
    chosen: dict[str, dict[str, Any]] = {}
    for file in sorted((HERE / "golden/ops").glob("*.json")):
        for case in json.loads(file.read_text()):
            if '"float32"' in json.dumps(case["args"]) and "hvp" not in case and case["op"] != "to":
                chosen.setdefault(case["op"], case)
    for turn, (op, case) in enumerate(chosen.items()):
        dtype = list(TOLERANCES)[turn % 2]
        tensors = {key: retyped(case[key], dtype) for key in ("args", "gradOut") if key in case}
        tolerance = dict.fromkeys(EXACT, TOLERANCES[dtype])
        try:
            yield filled({**case, **tensors, "name": f"{op}/{dtype}", "tolerance": tolerance})
        except (NotImplementedError, RuntimeError) as error:
            print(f"PyTorch has no {op} in {dtype}: {error}")


def rounding() -> Iterator[dict[str, Any]]:
    """What is rounded once must agree in every bit."""
    for dtype in TOLERANCES:
        info = torch.finfo(replay.DTYPES[dtype])
        ties = [1 + info.eps * half / 2 + nudge for half in (1, 3) for nudge in (-(2**-23), 0, 2**-23)]
        small = [2**-24 * units for units in (0.25, 0.5, 0.75, 1.5, 2.5, 1023.5)]
        edges = [*ties, *small, 65504, 65519.996, 65520, 3.39e38, 3.4e38, math.inf, math.nan, 0]
        source = torch.tensor([*edges, *(-x for x in edges)])
        x, y, upstream = (replay.encode(torch.randn(3, 7).to(replay.DTYPES[dtype])) for _ in range(3))
        wide, grads = replay.encode(torch.randn(3, 7)), {"gradOut": upstream, "grads": [True, True]}
        cases = [
            {"op": "to", "args": [replay.encode(source), dtype]},
            {"op": "to", "args": [wide, dtype], "gradOut": upstream, "grads": [True, None]},
            {"op": "add", "args": [x, y], **grads},
            {"op": "mul", "args": [x, y], **grads},
            {"op": "mul", "args": [x, wide], **grads, "gradOut": wide},
            {"op": "mul", "args": [x, replay.encode(torch.tensor(2.0))]},
            {"op": "mul", "args": [x, 0.1]},
            {"op": "add", "args": [x, retyped(wide, "float16")]},
            {"op": "eq", "args": [retyped(replay.encode(torch.tensor([0.1, 0.2])), dtype), 0.1]},
            {"op": "nanToNum", "args": [retyped(replay.encode(source), dtype)]},
        ]
        for number, case in enumerate(cases):
            yield filled({"name": f"{case['op']}/{dtype}/exact{number}", "options": {}, "tolerance": EXACT, **case})


def dequantized(weight: torch.Tensor, bits: int) -> torch.Tensor:
    blocks = F.pad(weight.flatten(), (0, -weight.numel() % 32)).reshape(-1, 32)
    low, high = blocks.amin(1, keepdim=True), blocks.amax(1, keepdim=True)
    scale = (torch.where(high > -low, high, low) / -(2 ** (bits - 1))).bfloat16().float()
    codes = (blocks / scale).round().clamp(-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)
    return (codes * scale).flatten()[: weight.numel()].reshape(weight.shape)


def quantized() -> Iterator[dict[str, Any]]:
    """The case holds the weight as it was before it was quantised."""
    for bits in (8, 4):
        for op, shape, weight_shape in [("linear", (9, 32), (10, 32)), ("matmul", (1, 7), (7, 9))]:
            x, weight = torch.randn(shape), torch.randn(weight_shape)
            upstream = torch.randn_like(replay.find_op(op)(x, weight))
            args = [replay.encode(x), replay.encode(dequantized(weight, bits))]
            case = {"name": f"{op}/int{bits}", "op": op, "args": args, "options": {}}
            case = filled({**case, "gradOut": replay.encode(upstream), "grads": [True, None]})
            yield {**case, "args": [args[0], {**replay.encode(weight), "quantization": f"int{bits}"}]}


if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)
    torch.manual_seed(0)
    lines = (json.dumps(case, separators=(",", ":")) for case in [*every_op(), *rounding(), *quantized()])
    (HERE / "more-ops/ops").mkdir(parents=True, exist_ok=True)
    (HERE / "more-ops/ops/formats.json").write_text("[\n" + ",\n".join(lines) + "\n]\n")
