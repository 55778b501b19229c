"""Writes more-ops/ops/decoders.json: cases long enough to span the tiles and blocks of the fused ops.

    python record_ops.py
"""

import math

import torch
import torch.nn.functional as F

import replay
from recording import case, values, write


def attention(query, key, value, mask=None, is_causal=False, window=None, query_offset=0, segment_ids=None, **rest):
    """PyTorch takes all of these as one mask."""
    back = torch.arange(query.shape[-2])[:, None] + query_offset - torch.arange(key.shape[-2])
    visible = (back.abs() < (window or math.inf)) & ((back >= 0) | (not is_causal))
    if segment_ids is not None:
        visible = visible & (segment_ids[:, None, :, None] == segment_ids[:, None, None, :])
    if mask is not None:
        visible = visible & mask if mask.dtype == torch.bool else mask.masked_fill(~visible, -math.inf)
    return F.scaled_dot_product_attention(query, key, value, visible, **rest)


def rotary(x, cos, sin, interleaved=False):
    """A rotation is a product of complex numbers."""
    end = 2 * cos.shape[-1]
    parts = (x[..., 0:end:2], x[..., 1:end:2]) if interleaved else x[..., :end].chunk(2, -1)
    turned = torch.view_as_real(torch.complex(*parts) * torch.complex(cos, sin))
    return torch.cat([(turned if interleaved else turned.mT).flatten(-2), x[..., end:]], -1)


def linear_cross_entropy(x, weight, target, bias=None, **options):
    losses = F.cross_entropy(F.linear(x, weight, bias).flatten(0, -2), target.flatten(), **options)
    return losses.reshape(target.shape) if losses.ndim else losses


replay.SPECIAL.update(scaledDotProductAttention=attention, rotaryEmbedding=rotary, linearCrossEntropy=linear_cross_entropy)


def heads(queries, keys, batch=1, query_heads=1, features=4):
    return [values(batch, query_heads, queries, features), *(values(batch, 1, keys, features) for _ in range(2))]


def labels(classes, *shape, ignored=-100):
    return torch.randint(classes, shape).masked_fill(torch.rand(shape) < 0.2, ignored)


def cases():
    attend, loss, every = "scaledDotProductAttention", "linearCrossEntropy", (0, 1, 2)
    padding = torch.arange(110) >= torch.tensor([0, 99]).reshape(2, 1, 1, 1)
    segments = torch.tensor([[1] * 70 + [2] * 3 + [3] * 50 + [0] * 7])
    yield case(attend, "causal, grouped", heads(130, 130, query_heads=2), every, isCausal=True, enableGqa=True)
    yield case(attend, "causal, left padding", [*heads(110, 110, batch=2), padding], every, isCausal=True)
    yield case(attend, "window, offset", heads(70, 200), every, isCausal=True, window=60, queryOffset=130)
    yield case(attend, "two-sided window, bias", [*heads(100, 100), values(100)], every, window=9, scale=0.7)
    yield case(attend, "packed", heads(130, 130), every, isCausal=True, segmentIds=segments)
    decoding = [*heads(1, 60, query_heads=3, features=16), torch.arange(60) > 4]
    yield case(attend, "one token", decoding, (), isCausal=True, queryOffset=41, enableGqa=True)
    yield case("rotaryEmbedding", "halves", [values(2, 3, 8), values(3, 4), values(3, 4)], every)
    yield case("rotaryEmbedding", "interleaved part", [values(2, 3, 7), values(3, 2), values(3, 2)], every, interleaved=True)
    for reduction in ("mean", "none"):
        args = [values(2, 5, 4), values(7, 4), labels(7, 2, 5, ignored=3), values(7)]
        yield case(loss, reduction, args, (0, 1, 3), ignoreIndex=3, reduction=reduction)
    yield case(loss, "in blocks", [values(2100, 2), values(4001, 2), labels(4001, 2100)], (0, 1), reduction="sum")


write("more-ops/ops/decoders.json", cases())
