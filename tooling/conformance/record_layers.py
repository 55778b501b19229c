"""Writes more-ops/ops/layers.json: the 3-d ops, sampling on grids, bags of embeddings, windows and CTC.

    python record_layers.py
"""

import itertools
import math

import torch
import torch.nn.functional as F

import replay
from recording import case, values, write

replay.SPECIAL.update(
    unfold=torch.Tensor.unfold,
    im2col=F.unfold,
    embeddingBag=lambda x, weight, offsets=None, scales=None, **rest: F.embedding_bag(x, weight, offsets, per_sample_weights=scales, **rest),
)


def named(op, args, trained, note="", **options):
    shapes = ("x".join(map(str, each.shape)) if torch.is_tensor(each) else str(each) for each in args)
    return case(op, " ".join([*shapes, *(f"{key}={value}" for key, value in options.items()), note]).strip(), args, trained, **options)


def volumes():
    every = (0, 1, 2)
    yield named("conv3d", [values(2, 2, 3, 4, 3), values(3, 2, 2, 3, 2), values(3)], every, padding=[1, 0, 1])
    yield named("conv3d", [values(4, 5, 4, 3), values(2, 2, 3, 2, 2)], (0, 1), stride=[2, 3, 1], dilation=[1, 1, 2], padding=1, groups=2)
    yield named("conv3d", [values(1, 2, 3, 3, 4), values(2, 1, 2, 3, 3)], (0, 1), padding="same", groups=2)
    yield named("convTranspose3d", [values(1, 2, 2, 3, 2), values(2, 2, 3, 3, 3), values(2)], every, stride=2, padding=1, outputPadding=[1, 0, 1])
    yield named("convTranspose3d", [values(2, 2, 2, 3), values(2, 1, 2, 1, 2)], (0, 1), stride=[3, 1, 1], dilation=[1, 1, 2], groups=2)
    for op in ("maxPool3d", "avgPool3d"):
        yield named(op, [values(2, 1, 4, 2, 4), 2], (0,))
        yield named(op, [values(2, 4, 5, 3), 3], (0,), stride=2, padding=1, ceilMode=True)
        yield named(op, [values(1, 1, 3, 4, 5), [1, 2, 3]], (0,), stride=1)
    yield named("maxPool3d", [values(1, 2, 4, 3, 4), 2], (), stride=1, dilation=[2, 1, 3], returnIndices=True)
    yield named("avgPool3d", [values(1, 1, 3, 4, 3), 3], (0,), stride=1, padding=1, countIncludePad=False)
    for size in (1, [2, None, 3]):
        yield named("adaptiveAvgPool3d", [values(1, 2, 3, 2, 5), size], (0,))


def grids():
    paddings = ("zeros", "border", "reflection")
    for mode, padding, align in itertools.product(("bilinear", "nearest", "bicubic"), paddings, (False, True)):
        options = {"mode": mode, "paddingMode": padding, "alignCorners": align}
        # Eighths fall on pixels, between two, on the borders and several reflections away.
        edges = torch.tensor([[-1, 1], [1, -0.75], [0, 0.25], [-7.375, 5.125]]).expand(2, 1, 4, 2)
        yield named("gridSample", [values(2, 2, 4, 5), torch.cat([values(2, 2, 4, 2), edges], 1)], (0, 1), **options)
        if mode != "bicubic" and align == (padding == "border"):
            yield named("gridSample", [values(1, 2, 3, 2, 4), values(1, 2, 2, 3, 3)], (0, 1), **options)
    for padding in paddings:
        yield named("gridSample", [values(1, 1, 1, 3), values(1, 1, 5, 2)], (0, 1), paddingMode=padding, alignCorners=True)
    yield named("gridSample", [torch.full((1, 1, 2, 2), math.inf), torch.full((1, 1, 1, 2), 1e12)], (), "far outside")
    for align in (False, True):
        yield named("affineGrid", [values(2, 2, 3), [2, 1, 3, 4]], (0,), alignCorners=align)
        yield named("affineGrid", [values(1, 3, 4), [1, 2, 2, 1, 3]], (0,), alignCorners=align)


def bags():
    indices, offsets = torch.tensor([1, 4, 4, 0, 2, 2, 3, 1, 2]), torch.tensor([0, 0, 4, 6, 9, 9])
    for mode in ("mean", "sum", "max"):
        yield named("embeddingBag", [indices.reshape(3, 3), values(5, 3)], (1,), mode=mode)
        yield named("embeddingBag", [indices, values(5, 3), offsets], (1,), mode=mode)
        yield named("embeddingBag", [indices, values(5, 3), offsets], (1,), mode=mode, paddingIdx=-3, includeLastOffset=True)
        yield named("embeddingBag", [indices[:0], values(5, 3), offsets[:2]], (1,), mode=mode)
    yield named("embeddingBag", [indices, torch.ones(5, 2), offsets], (1,), "ties", mode="max")
    yield named("embeddingBag", [indices, values(5, 3), offsets, values(9)], (1, 3), mode="sum", paddingIdx=4)
    yield named("embeddingBag", [indices.reshape(3, 3), values(5, 3), None, values(3, 3)], (1, 3), mode="sum")


def windows():
    for args in ((0, 2, 1), (-1, 3, 2), (1, 1, 3), (2, 7, 9), (1, 0, 2)):
        yield named("unfold", [values(3, 4, 7), *args], (0,) if args[1] else ())
    yield named("unfold", [torch.arange(9), 0, 4, 2], ())
    yield named("im2col", [values(2, 2, 3, 4), 2], (0,))
    yield named("im2col", [values(2, 5, 6), [3, 2]], (0,), stride=[1, 3], dilation=2, padding=[1, 2])


def alignments():
    logs = lambda *shape: (values(*shape).log_softmax(-1) * 1024).round() / 1024
    padded, frames, counts = torch.tensor([[1, 2, 2], [3, 1, -1], [0, 0, 0]]), torch.tensor([7, 4, 5]), torch.tensor([3, 2, 0])
    for reduction in ("mean", "sum", "none"):
        yield named("ctcLoss", [logs(7, 3, 4), padded, frames, counts], (0,), reduction=reduction)
    joined = torch.tensor([1, 0, 0, 1, 3])
    yield named("ctcLoss", [logs(7, 3, 4), joined, frames, counts], (0,), blank=2)
    yield named("ctcLoss", [logs(7, 3, 4), joined, [7, 0, 1], [4, 0, 1]], (0,), blank=2, reduction="none")
    yield named("ctcLoss", [logs(6, 4), torch.tensor([2, 2]), torch.tensor(6), torch.tensor(2)], (0,), reduction="none")
    yield named("ctcLoss", [logs(3, 2, 3), joined[:0], [3, 2], [0, 0]], (0,))
    for zero in (False, True):
        targets = torch.tensor([[1, 1, 0, 0], [1, 2, 1, 2], [1, 2, 0, 0], [2, 0, 0, 0]])
        yield named("ctcLoss", [logs(3, 4, 3), targets, [2, 3, 2, 0], [2, 4, 2, 1]], (0,), reduction="none", zeroInfinity=zero)
    yield named("ctcLoss", [logs(70, 2, 5), torch.randint(1, 5, (2, 20)), [70, 53], [20, 11]], (0,))


write("more-ops/ops/layers.json", [*volumes(), *grids(), *bags(), *windows(), *alignments()])
