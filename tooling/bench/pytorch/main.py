"""The process that PyTorch runs one workload in. It answers the requests of src/protocol.ts, a line of JSON each."""

import json
import os
import sys
from time import perf_counter

import torch

from builders import builders


def sample(step, steps, count, ms):
    samples = []
    end = perf_counter() + ms / 1000
    while True:
        start = perf_counter()
        for _ in range(steps):
            out = step()
        loss = out.item() if out.ndim == 0 else None
        samples.append(1000 * (perf_counter() - start) / steps)
        if len(samples) >= count or perf_counter() >= end:
            return {"samples": samples} | ({} if loss is None else {"loss": loss})


def start(library, setup, workload):
    if "threads" in setup:
        torch.set_num_threads(setup["threads"])
    torch.manual_seed(1)
    wrap = {"eager": lambda f: f, "compiled": torch.compile}[library]
    return builders(wrap)[workload["kind"]](**workload["sizes"])


def describe():
    return f"{torch.backends.cpu.get_cpu_capability()}, {torch.get_num_threads()} threads, PyTorch {torch.__version__}"


# Whatever PyTorch or its compiler prints goes to standard error.
replies = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)
for line in sys.stdin:
    request = json.loads(line)
    kind = request.pop("type")
    try:
        if kind == "start":
            step = start(**request)
            reply = sample(step, 1, 1, 0) | {"description": describe()}
        else:
            reply = sample(step, **request) if kind == "sample" else {"samples": []}
        # JSON has no NaN, so a loss that is not finite becomes an error here.
        text = json.dumps(reply, allow_nan=False)
    except Exception as error:
        text = json.dumps({"error": f"{type(error).__name__}: {error}"})
    print(text, file=replies, flush=True)
