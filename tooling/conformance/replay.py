"""Replays op cases in PyTorch, to check the golden data or to fill in the results of a new case.

    python replay.py golden/ops/*.json     # compare, and close with "N passed, N failed"
    python replay.py --fill new.json       # print the cases with out, grads, hvp and argsAfter computed
"""

import argparse
import json
import math
import re
import sys
import warnings
from typing import Any, Callable, Iterator

import torch
import torch.nn.functional as F
from torch.nn.attention import SDPBackend, sdpa_kernel

# Like the data, the replay computes in float64 and int64.
DTYPES = {"float32": torch.float64, "int32": torch.int64, "uint8": torch.uint8, "bool": torch.bool}
DTYPE_NAMES = {dtype: name for name, dtype in DTYPES.items()}
NON_FINITE = {"NaN": math.nan, "Infinity": math.inf, "-Infinity": -math.inf}
FLOAT32 = torch.finfo(torch.float32)
DIGITS = 8

# The ops that are not a function of the same name and signature in torch.nn.functional, torch or Tensor.
SPECIAL: dict[str, Callable[..., Any]] = {
    "slice": lambda x, dim, start, end, step: x[(slice(None),) * (dim % x.ndim) + (slice(start, end, step),)],
    "index": lambda x, indices: x[tuple(slice(None) if index is None else index for index in indices)],
    "arange": lambda end, start=0, step=1, **rest: torch.arange(start, end, step, **rest),
    "to": lambda x, dtype: x.to(DTYPES[dtype]),
    "vectorNorm": torch.linalg.vector_norm,
    "rmsNorm": lambda *args, eps=FLOAT32.eps: F.rms_norm(*args, eps=eps),
    "nanToNum": lambda x, nan=0, posinf=FLOAT32.max, neginf=FLOAT32.min: x.nan_to_num(nan, posinf, neginf),
    "binaryCrossEntropyWithLogits": lambda x, target, weight=None, pos_weight=None, **rest: (
        F.binary_cross_entropy_with_logits(x, target, weight, pos_weight=pos_weight, **rest)
    ),
}


def snake(name: str) -> str:
    return re.sub("[A-Z]", lambda match: "_" + match[0].lower(), name)


def find_op(name: str) -> Callable[..., Any]:
    homes = (home for home in (F, torch, torch.Tensor) if hasattr(home, snake(name)))
    return SPECIAL.get(name) or getattr(next(homes, torch), snake(name))


def decode(value: Any) -> Any:
    if isinstance(value, dict):
        return torch.tensor(decode(value["data"]), dtype=DTYPES[value["dtype"]]).reshape(value["shape"])
    if isinstance(value, list):
        return [decode(item) for item in value]
    return NON_FINITE.get(value, value)


def overflow(value: torch.Tensor) -> torch.Tensor:
    """What is too large for float32 becomes infinite."""
    return torch.where(value.float().isinf(), value.float().double(), value)


def encode(value: Any) -> Any:
    if isinstance(value, torch.Tensor):
        data = (overflow(value) if value.is_floating_point() else value).flatten().tolist()
        return {"dtype": DTYPE_NAMES[value.dtype], "shape": list(value.shape), "data": encode(data)}
    if isinstance(value, (list, tuple)):
        return [encode(item) for item in value]
    if isinstance(value, float):
        return float(f"{value:.{DIGITS}g}") if math.isfinite(value) else json.dumps(value)
    return None if value is None else int(value)


def pairs(values: Any, mask: Any) -> Iterator[tuple[Any, Any]]:
    """The entries of two nested lists, wherever `mask` is not None."""
    if isinstance(mask, list):
        for value, entry in zip(values, mask, strict=True):
            yield from pairs(value, entry)
    elif mask is not None:
        yield values, mask


def gradients(outputs: Any, weights: Any, args: list[Any], mask: Any) -> Any:
    total = sum((output * weight).sum() for output, weight in pairs(outputs, decode(weights)))

    def of(arg: Any, entry: Any) -> Any:
        if isinstance(entry, list):
            return [of(*pair) for pair in zip(arg, entry)]
        return None if entry is None else torch.autograd.grad(total, arg, create_graph=True, materialize_grads=True)[0]

    return of(args, mask)


def replay(case: dict[str, Any]) -> dict[str, Any]:
    """A new case marks what it wants with any value but null in `grads`, `hvp` and `argsAfter`."""
    args = decode(case["args"])
    options = {snake(key): DTYPES[value] if key == "dtype" else decode(value) for key, value in case["options"].items()}
    for arg, _ in pairs(args, case.get("grads")):
        arg.requires_grad_()
    with sdpa_kernel(SDPBackend.MATH):  # The only attention with second derivatives.
        results = {"out": find_op(case["op"])(*args, **options)}
    if "grads" in case:
        results["grads"] = gradients(results["out"], case["gradOut"], args, case["grads"])
    if "hvp" in case:
        results["hvp"] = gradients(results["grads"], case["vectors"], args, case["hvp"])
    if "argsAfter" in case:
        results["argsAfter"] = [None if entry is None else arg for arg, entry in zip(args, case["argsAfter"])]
    return results


def check(case: dict[str, Any]) -> bool:
    tolerance = case.get("tolerance", {"rtol": 1e-4, "atol": 1e-5})
    try:
        for key, result in replay(case).items():
            for actual, expected in pairs(result, decode(case[key])):
                if actual.is_floating_point():
                    torch.testing.assert_close(overflow(actual), expected, equal_nan=True, **tolerance)
                else:
                    torch.testing.assert_close(actual, expected)
    except Exception as error:
        print(f"FAIL {case['name']}: {' '.join(str(error).split())}")
        return False
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+", type=argparse.FileType(encoding="utf-8"))
    parser.add_argument("--fill", action="store_true")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)  # The edge cases are on purpose.
    torch.set_default_dtype(torch.float64)
    cases = [case for file in arguments.files for case in json.load(file)]
    if arguments.fill:
        filled = ({**case, **{key: encode(value) for key, value in replay(case).items()}} for case in cases)
        print("[\n" + ",\n".join(json.dumps(case, separators=(",", ":")) for case in filled) + "\n]")
        return 0
    passed = sum(map(check, cases))
    print(f"{passed} passed, {len(cases) - passed} failed")
    return 0 if passed == len(cases) else 1


if __name__ == "__main__":
    sys.exit(main())
