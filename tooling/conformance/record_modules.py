"""Records PyTorch's results for the layers and options that golden/modules.json lacks, into more-modules/."""

import json
from typing import Any, Callable

import torch

from recording import write
from replay import encode, snake


def floats(*shape: int) -> torch.Tensor:
    """Exact in float32, and short in JSON."""
    return (torch.randn(shape) * 64).round() / 64


def blocked(*shape: int) -> torch.Tensor:
    """A mask that leaves the first source open to every target."""
    return (torch.rand(shape) < 0.4) & (torch.arange(shape[-1]) > 0)


def nested(fn: Callable[..., Any], *values: Any) -> Any:
    if isinstance(values[0], (list, tuple)):
        return [nested(fn, *items) for items in zip(*values)]
    return None if values[0] is None else fn(*values)


def to_json(values: dict[str, Any]) -> dict[str, Any]:
    return {key: encode(value) if isinstance(value, torch.Tensor) else value for key, value in values.items()}


def packed(module: torch.nn.RNNBase) -> Callable[..., Any]:
    def forward(x: torch.Tensor, *state: Any, lengths: Any) -> Any:
        first = module.batch_first
        out, last = module(torch.nn.utils.rnn.pack_padded_sequence(x, lengths, first, enforce_sorted=False), *state)
        return torch.nn.utils.rnn.pad_packed_sequence(out, first, total_length=x.size(int(first)))[0], last

    return forward


def record(name: str, options: dict[str, Any], inputs: list[Any], training: bool = True, **call: Any) -> dict[str, Any]:
    module = getattr(torch.nn, name)(**{snake(key): value for key, value in options.items()}).train(training)
    for parameter in module.parameters():
        parameter.data = floats(*parameter.shape) / 2
    state = to_json(module.state_dict())
    nested(lambda x: x.requires_grad_(x.is_floating_point()), inputs)
    out = (packed(module) if "lengths" in call else module)(*inputs, **{snake(key): value for key, value in call.items()})
    grad_out = nested(lambda y: floats(*y.shape), out)
    nested(lambda y, grad: y.backward(grad, retain_graph=True), out, grad_out)
    result = {
        "out": encode(out),
        "inputGrads": encode(nested(lambda x: x.grad, inputs)),
        "grads": to_json({key: parameter.grad for key, parameter in module.named_parameters()}),
        "buffers": to_json(dict(module.named_buffers())),
    }
    shapes = json.dumps(nested(lambda x: "x".join(map(str, x.shape)), inputs), separators=(",", ":")).replace('"', "")
    return {
        "name": "/".join([name, shapes, ",".join([*(f"{key}={value}" for key, value in options.items()), *call])]),
        "module": name,
        "options": options,
        "stateDict": state,
        "calls": [{"training": training, "inputs": encode(inputs), "options": to_json(call), "gradOut": encode(grad_out)}],
        "results": [result],
    }


def image() -> list[torch.Tensor]:
    return [floats(1, 2, 4, 5)]


def volume() -> list[torch.Tensor]:
    return [floats(1, 2, 2, 3, 4)]


def sequence() -> list[torch.Tensor]:
    return [floats(2, 2, 5)]


def sources() -> list[torch.Tensor]:
    return [floats(3, 2, 4), floats(5, 2, 4), floats(5, 2, 4)]


CONV = {"inChannels": 2, "outChannels": 2}
RNN = {"inputSize": 3, "hiddenSize": 2}
DEEP = {"numLayers": 2, "bidirectional": True}
HEADS = {"embedDim": 4, "numHeads": 2}
LAYER = {"dModel": 4, "nhead": 2, "dimFeedforward": 3, "dropout": 0}
CAUSAL = torch.ones(3, 3).triu(1).bool()
LABELS = torch.tensor([2, 0, 1])
PLAIN = "ReLU ReLU6 Sigmoid Tanh SiLU Mish LogSigmoid Hardsigmoid Hardswish LeakyReLU ELU GELU Softplus Hardtanh GLU"

CASES = [
    *(record(name, {}, [floats(2, 4) * 4]) for name in [*PLAIN.split(), "PReLU", "Identity"]),
    *(record(name, {"dim": 0}, [floats(2, 3)]) for name in ["Softmax", "LogSoftmax"]),
    record("PReLU", {"numParameters": 2}, sequence()),
    record("Flatten", {}, sequence()),
    record("Unflatten", {"dim": -1, "unflattenedSize": [-1, 2]}, [floats(2, 6)]),
    record("Dropout", {}, sequence(), training=False),
    record("Conv1d", {**CONV, "kernelSize": 2, "stride": 2, "padding": 1, "groups": 2}, sequence()),
    record("Conv1d", {**CONV, "kernelSize": 4, "padding": "same", "paddingMode": "circular"}, sequence()),
    record("Conv2d", {**CONV, "kernelSize": 3, "padding": [1, 2], "paddingMode": "reflect"}, image()),
    record("Conv2d", {**CONV, "kernelSize": [2, 3], "padding": "same", "paddingMode": "replicate"}, image()),
    record("ConvTranspose2d", {**CONV, "outChannels": 1, "kernelSize": 3, "stride": 2, "padding": 1, "outputPadding": 1}, image()),
    *(record(f"{kind}Pool1d", {"kernelSize": 2, "ceilMode": True}, sequence()) for kind in ["Max", "Avg"]),
    *(record(f"{kind}Pool2d", {"kernelSize": 3, "stride": 2, "padding": 1}, image()) for kind in ["Max", "Avg"]),
    record("AdaptiveAvgPool1d", {"outputSize": 3}, sequence()),
    record("AdaptiveAvgPool2d", {"outputSize": [3, 2]}, image()),
    record("Upsample", {"scaleFactor": 2}, sequence()),
    record("Upsample", {"size": [5, 3], "mode": "bilinear", "alignCorners": True}, image()),
    record("BatchNorm1d", {"numFeatures": 3}, [floats(4, 3)]),
    record("BatchNorm1d", {"numFeatures": 2, "momentum": None}, sequence()),
    record("GroupNorm", {"numGroups": 2, "numChannels": 4}, [floats(2, 4, 3)]),
    record("RMSNorm", {"normalizedShape": [2, 5], "eps": 1e-3}, sequence()),
    record("Embedding", {"numEmbeddings": 3, "embeddingDim": 2, "paddingIdx": -1}, [LABELS]),
    record("RNN", {**RNN, "numLayers": 2, "bidirectional": True, "batchFirst": True}, [floats(2, 3, 3), floats(4, 2, 2)]),
    record("RNN", {**RNN, "nonlinearity": "relu", "bias": False}, [floats(3, 2, 3)]),
    record("LSTM", {**RNN, "batchFirst": True}, [floats(4, 3), (floats(1, 2), floats(1, 2))]),
    record("GRU", {**RNN, "numLayers": 2, "dropout": 0.5}, [floats(4, 3)], training=False),
    record("RNNCell", RNN, [floats(2, 3)]),
    record("LSTMCell", RNN, [floats(2, 3), (floats(2, 2), floats(2, 2))]),
    record("GRUCell", RNN, [floats(3), floats(2)]),
    record("MultiheadAttention", HEADS, sources(), attnMask=blocked(4, 3, 5), keyPaddingMask=blocked(2, 5)),
    record("MultiheadAttention", HEADS, sources(), attnMask=floats(4, 3, 5), needWeights=False),
    record("MultiheadAttention", HEADS, [floats(3, 4), floats(5, 4), floats(5, 4)], keyPaddingMask=blocked(5)),
    record("MultiheadAttention", {**HEADS, "batchFirst": True}, [floats(3, 4) for _ in range(3)], attnMask=blocked(2, 3, 3), averageAttnWeights=False),
    record("TransformerEncoderLayer", {**LAYER, "bias": False}, [floats(3, 2, 4)], srcMask=CAUSAL, isCausal=True),
    record("TransformerDecoderLayer", LAYER, sources()[:2], tgtMask=CAUSAL, memoryKeyPaddingMask=blocked(2, 5)),
    record("TransformerDecoderLayer", {**LAYER, "normFirst": True, "batchFirst": True, "activation": "gelu"}, [floats(2, 3, 4), floats(2, 2, 4)], memoryMask=blocked(3, 2), tgtKeyPaddingMask=blocked(2, 3)),
    record("CrossEntropyLoss", {"labelSmoothing": 0.1, "ignoreIndex": 0}, [floats(3, 4), LABELS]),
    record("NLLLoss", {"reduction": "none"}, [floats(3, 4), LABELS]),
    record("BCELoss", {}, [floats(4).abs() / 4 + 1 / 64, floats(4).abs() / 4]),
    record("BCEWithLogitsLoss", {"reduction": "sum"}, [floats(4), floats(4).abs() / 4]),
    *(record(name, {}, [floats(5), floats(5)]) for name in ["MSELoss", "L1Loss", "SmoothL1Loss", "HuberLoss"]),
    record("KLDivLoss", {"reduction": "batchmean", "logTarget": True}, [floats(2, 3), floats(2, 3)]),
    record("RNN", {**RNN, **DEEP}, [floats(5, 3, 3)], lengths=[2, 4, 1]),
    record("RNN", {**RNN, "nonlinearity": "relu", "batchFirst": True}, [floats(2, 3, 3), floats(1, 2, 2)], lengths=[3, 1]),
    record("GRU", {**RNN, **DEEP, "hiddenSize": 3}, [floats(6, 3, 3), floats(4, 3, 3)], lengths=torch.tensor([6, 1, 4])),
    record("LSTM", {**RNN, **DEEP, "batchFirst": True}, [floats(3, 6, 3), (floats(4, 3, 2), floats(4, 3, 2))], lengths=torch.tensor([3, 6, 5])),
    record("LSTM", {**RNN, "hiddenSize": 5, "bias": False}, [floats(9, 15, 3)], lengths=[1 + 4 * i % 9 for i in range(15)]),
    record("Conv3d", {**CONV, "kernelSize": [2, 3, 2], "padding": [0, 1, 2], "paddingMode": "circular"}, volume()),
    record("ConvTranspose3d", {**CONV, "kernelSize": 2, "stride": [2, 1, 1], "outputPadding": [1, 0, 0], "groups": 2}, volume()),
    *(record(f"{kind}Pool3d", {"kernelSize": 2, "ceilMode": True}, volume()) for kind in ["Max", "Avg"]),
    record("AdaptiveAvgPool3d", {"outputSize": [None, 2, 3]}, volume()),
    record("BatchNorm3d", {"numFeatures": 2}, volume()),
    record("Unfold", {"kernelSize": [2, 3], "padding": 1}, image()),
    record("EmbeddingBag", {"numEmbeddings": 3, "embeddingDim": 2, "paddingIdx": -1}, [LABELS[None]]),
    record("EmbeddingBag", {"numEmbeddings": 3, "embeddingDim": 2, "mode": "sum", "includeLastOffset": True}, [LABELS, torch.tensor([0, 2, 3]), floats(3)]),
    record("CTCLoss", {"blank": 3}, [floats(5, 2, 4).log_softmax(-1), LABELS, torch.tensor([5, 4]), torch.tensor([2, 1])]),
]

write("more-modules/modules.json", CASES)
