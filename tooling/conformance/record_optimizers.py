"""Writes more-optimizers/optimizers.json.

    python record_optimizers.py
"""

import torch

from recording import values, write
from replay import encode, snake


def case(name, shapes, steps=3, **options):
    """In float32, as Muon rounds to bfloat16."""
    params = [values(*shape).float().requires_grad_() for shape in shapes]
    wide = lambda tensors: encode([each.detach().double() for each in tensors])
    fields = {"name": f"{name}/{options}", "optimizer": name, "options": options, "params": wide(params)}
    fields.update(groups=[{"params": list(range(len(params))), "options": {}}], grads=[], paramsAfter=[])
    optimizer = getattr(torch.optim, name)(params, **{snake(key): value for key, value in options.items()})
    for _ in range(steps):
        for param in params:
            param.grad = values(*param.shape).float()
        fields["grads"].append(wide(param.grad for param in params))
        optimizer.step()
        fields["paramsAfter"].append(wide(params))
    return fields


SHAPES = [(3, 5), (6, 2), (3, 3), (1, 4)]
CASES = [
    case("Muon", SHAPES),
    case("Muon", SHAPES, lr=0.1, nesterov=False, momentum=0.5, weightDecay=0),
    case("Muon", SHAPES, lr=0.1, adjustLrFn="match_rms_adamw", weightDecay=0.5),
    case("Muon", SHAPES, lr=0.1, adjustLrFn="original", nsSteps=2, nsCoefficients=[2, -1.5, 0.5], eps=1),
]
write("more-optimizers/optimizers.json", CASES)
