"""The twins of src/kindling/models."""

import torch
import torch.nn.functional as F
from torch import nn

CLASSES = 10
IMAGENET_CLASSES = 1000
STD = 0.02


def relu():
    return nn.ReLU(inplace=True)


def conv_norm(inputs, outputs, kernel, stride=1, groups=1):
    return nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, groups=groups, bias=False), nn.BatchNorm2d(outputs)


def pooled_head(channels, classes):
    return nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(channels, classes)


def mlp():
    return nn.Sequential(nn.Linear(784, 512), relu(), nn.Linear(512, 512), relu(), nn.Linear(512, CLASSES))


def small_cnn():
    def stage(inputs, outputs):
        return nn.Conv2d(inputs, outputs, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2)

    return nn.Sequential(*stage(1, 16), *stage(16, 32), nn.Flatten(), nn.Linear(1568, 64), nn.ReLU(), nn.Linear(64, CLASSES))


def cnn():
    def block(inputs, outputs):
        return nn.Conv2d(inputs, outputs, 3, padding=1), nn.BatchNorm2d(outputs), relu(), nn.MaxPool2d(2)

    return nn.Sequential(*block(1, 32), *block(32, 64), nn.Flatten(), nn.Linear(3136, 128), relu(), nn.Linear(128, CLASSES))


def separable(channels):
    depthwise, pointwise = conv_norm(channels, channels, 3, groups=channels), conv_norm(channels, 2 * channels, 1)
    return nn.Sequential(*depthwise, relu(), *pointwise, relu(), *pooled_head(2 * channels, CLASSES))


class Residual(nn.Module):
    def __init__(self, inputs, width, stride):
        super().__init__()
        self.body = nn.Sequential(*conv_norm(inputs, width, 3, stride), relu(), *conv_norm(width, width, 3))
        self.shortcut = nn.Identity() if stride == 1 else nn.Sequential(*conv_norm(inputs, width, 1, stride))

    def forward(self, x):
        return self.body(x).add_(self.shortcut(x)).relu_()


def resnet18(classes, stem):
    layers = [*conv_norm(3, 64, 3), relu()] if stem == "cifar" else [*conv_norm(3, 64, 7, 2), relu(), nn.MaxPool2d(3, 2, 1)]
    for inputs, width, stride in (64, 64, 1), (64, 128, 2), (128, 256, 2), (256, 512, 2):
        layers += Residual(inputs, width, stride), Residual(width, width, 1)
    return nn.Sequential(*layers, *pooled_head(512, classes))


class InvertedResidual(nn.Module):
    def __init__(self, inputs, outputs, kernel, stride, expansion):
        super().__init__()
        wide = inputs * expansion
        depthwise = conv_norm(wide, wide, kernel, stride, wide)
        self.body = nn.Sequential(*conv_norm(inputs, wide, 1), relu(), *depthwise, relu(), *conv_norm(wide, outputs, 1))
        self.skips = stride == 1 and inputs == outputs

    def forward(self, x):
        return self.body(x).add_(x) if self.skips else self.body(x)


def mnasnet():
    stages = (24, 3, 2, 3, 3), (40, 5, 2, 3, 3), (80, 5, 2, 6, 3), (96, 3, 1, 6, 2), (192, 5, 2, 6, 4), (320, 3, 1, 6, 1)
    layers = [*conv_norm(3, 32, 3, 2), relu(), *conv_norm(32, 32, 3, groups=32), relu(), *conv_norm(32, 16, 1)]
    channels = 16
    for outputs, kernel, stride, expansion, blocks in stages:
        for i in range(blocks):
            layers.append(InvertedResidual(channels, outputs, kernel, stride if i == 0 else 1, expansion))
            channels = outputs
    return nn.Sequential(*layers, *conv_norm(channels, 1280, 1), relu(), *pooled_head(1280, IMAGENET_CLASSES))


class RecurrentClassifier(nn.Module):
    def __init__(self, layer, features, hidden):
        super().__init__()
        self.recurrent = layer(features, hidden, batch_first=True)
        self.head = nn.Linear(hidden, CLASSES)

    def forward(self, x):
        return self.head(self.recurrent(x)[0][:, -1])


class TextEncoder(nn.Module):
    def __init__(self, layers, width, heads, context, vocab):
        super().__init__()
        self.words = nn.Embedding(vocab, width)
        self.positions = nn.Embedding(context, width)
        options = {"dim_feedforward": 4 * width, "dropout": 0, "activation": "gelu", "batch_first": True}
        blocks = (nn.TransformerEncoderLayer(width, heads, **options) for _ in range(layers))
        self.body = nn.Sequential(nn.LayerNorm(width), *blocks)
        self.head = nn.Linear(width, CLASSES)

    def forward(self, tokens):
        return self.head(self.body(self.words(tokens) + self.positions.weight).mean(1))


def dense(inputs, outputs):
    layer = nn.Linear(inputs, outputs)
    nn.init.normal_(layer.weight, std=STD)
    nn.init.zeros_(layer.bias)
    return layer


class GptBlock(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.heads = heads
        self.qkv = nn.Sequential(nn.LayerNorm(width), dense(width, 3 * width))
        self.project = dense(width, width)
        self.mlp = nn.Sequential(nn.LayerNorm(width), dense(width, 4 * width), nn.GELU("tanh"), dense(4 * width, width))

    def forward(self, x):
        q, k, v = (t.unflatten(-1, (self.heads, -1)).transpose(1, 2) for t in self.qkv(x).chunk(3, -1))
        x = x + self.project(F.scaled_dot_product_attention(q, k, v, is_causal=True).transpose(1, 2).flatten(2))
        return x + self.mlp(x)


class Gpt(nn.Module):
    def __init__(self, layers, width, heads, context, vocab):
        super().__init__()
        self.table = nn.Parameter(STD * torch.randn(vocab, width))
        self.positions = nn.Parameter(STD * torch.randn(context, width))
        self.body = nn.Sequential(*(GptBlock(width, heads) for _ in range(layers)), nn.LayerNorm(width))

    def forward(self, tokens):
        return F.linear(self.body(F.embedding(tokens, self.table) + self.positions), self.table).flatten(0, 1)
