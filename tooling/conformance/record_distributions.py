"""Writes more-ops/distributions.json.

    python record_distributions.py
"""

import math

import torch
from torch import distributions

from recording import values, write
from replay import encode, snake


def case(kind, name, member, parameters, value=None, other=None, trained=True):
    """In float32, as the margin that PyTorch keeps a probability from 0 and 1 depends on the dtype."""
    sides = [{key: each.float().requires_grad_(trained) for key, each in side.items()} for side in (parameters, other) if side]
    p, *rest = (getattr(distributions, kind)(**side) for side in sides)
    out = distributions.kl_divergence(p, *rest) if rest else getattr(p, snake(member))
    if callable(out):
        out = out() if value is None else out(value.float() if value.is_floating_point() else value)
    wide = lambda x: encode(x.double() if x.is_floating_point() else x)
    fields = {"name": f"{kind}/{member}/{name}", "distribution": kind, "member": member, "out": wide(out)}
    fields["parameters"] = [{key: wide(each) for key, each in side.items()} for side in sides]
    fields["args"] = [] if value is None else [wide(value)]
    if out.requires_grad:
        weights = values(*out.shape).abs() + 0.5
        leaves = [each for side in sides for each in side.values()]
        grads = torch.autograd.grad((out * weights).sum(), leaves, allow_unused=True)
        fields.update(gradOut=wide(weights), grads=[None if grad is None else wide(grad) for grad in grads])
    return fields


def chances(*shape):
    return torch.randint(1, 16, shape) / 16


def cases():
    normal = {"loc": values(2, 1), "scale": chances(3)}
    for member in ("mean", "mode", "stddev", "variance", "entropy"):
        yield case("Normal", "broadcast", member, normal)
    yield case("Normal", "samples", "logProb", normal, values(4, 2, 3))
    yield case("Normal", "scalar", "logProb", {"loc": values(), "scale": chances()}, values() * 30)
    yield case("Normal", "broadcast", "klDivergence", normal, other={"loc": values(3), "scale": chances(4, 1, 1)})

    for key, make in (("probs", chances), ("logits", values)):
        given = {key: make(2, 3, 4)}
        for member in ("probs", "logits", "mode", "entropy"):
            yield case("Categorical", key, member, given)
        for shape in ((2, 3), (5, 1, 3), ()):
            yield case("Categorical", f"{key}, {shape}", "logProb", given, torch.randint(4, shape))
        yield case("Categorical", key, "klDivergence", given, other={"logits": values(3, 4)})
        given = {key: make(2, 3)}
        for member in ("probs", "logits", "mean", "variance", "entropy"):
            yield case("Bernoulli", key, member, given)
        yield case("Bernoulli", key, "logProb", given, torch.randint(2, (4, 1, 3)).double())
        yield case("Bernoulli", key, "klDivergence", given, other={"probs": chances(2, 3)})

    masked = {"logits": torch.tensor([[0.5, -math.inf, 1], [-math.inf, -math.inf, 90]])}
    yield case("Categorical", "masked", "logProb", masked, torch.tensor([2, 2]))
    yield case("Categorical", "masked", "entropy", masked, trained=False)
    yield case("Categorical", "masked", "klDivergence", masked, other=masked, trained=False)
    yield case("Categorical", "ruled out", "klDivergence", {"logits": values(3)}, other=masked, trained=False)
    zero = {"probs": torch.tensor([0.0, 1, 3])}
    yield case("Categorical", "zero", "logProb", zero, torch.tensor([0.0, 1, 2]))
    yield case("Categorical", "zero", "entropy", zero)
    yield case("Categorical", "zero", "klDivergence", zero, other={"probs": chances(3)})
    sure = {"probs": torch.tensor([0, 0.5, 1])}
    yield case("Bernoulli", "sure", "mode", sure)
    yield case("Bernoulli", "sure", "logProb", sure, torch.tensor([[0.0], [1]]))
    yield case("Bernoulli", "sure", "entropy", sure, trained=False)
    pairs = [{"probs": each} for each in torch.meshgrid(sure["probs"], sure["probs"], indexing="ij")]
    yield case("Bernoulli", "sure", "klDivergence", pairs[0], other=pairs[1], trained=False)
    large = {"logits": torch.tensor([-200.0, -30, 30, 200])}
    yield case("Bernoulli", "large", "logProb", large, torch.tensor([[0.0], [1]]))
    yield case("Bernoulli", "large", "entropy", large)
    yield case("Bernoulli", "large", "mode", large)


write("more-ops/distributions.json", cases())
