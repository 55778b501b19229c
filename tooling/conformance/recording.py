"""What the recorders share. Importing it seeds PyTorch, and makes float64 its default."""

import json
from pathlib import Path

import torch

import replay

torch.set_default_dtype(torch.float64)
torch.manual_seed(0)


def values(*shape):
    """Exact in float32, and short to print."""
    return (torch.randn(shape) * 8).round() / 8


def weights_for(out):
    return values(*out.shape).abs() + 0.5 if torch.is_tensor(out) else [weights_for(each) for each in out]


def case(op, name, args, trained, **options):
    """An op's case, with the gradients of the arguments at the positions in `trained`."""
    fields = {"name": f"{op}/{name}", "op": op, "args": replay.encode(args)}
    fields["options"] = {key: replay.encode(each) if torch.is_tensor(each) else each for key, each in options.items()}
    if trained:
        fields["gradOut"] = replay.encode(weights_for(replay.replay(fields)["out"]))
        fields["grads"] = [True if i in trained else None for i in range(len(args))]
    return {**fields, **{key: replay.encode(result) for key, result in replay.replay(fields).items()}}


def write(path, cases):
    """One case to a line, at a path from this folder."""
    file = Path(__file__).parent / path
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("[\n" + ",\n".join(json.dumps(each, separators=(",", ":")) for each in cases) + "\n]\n")
