"""The twins of src/kindling/builders.ts. Each takes a workload's sizes, and returns a function that takes one step."""

import torch
import torch._inductor.config
import torch.nn.functional as F
from torch import nn, randint, randn

import models
from models import CLASSES, IMAGENET_CLASSES

ENCODER_LR = 2e-5


def images(*shape):
    """In the layout that oneDNN prefers."""
    return randn(shape).contiguous(memory_format=torch.channels_last)


def tinyop(n, count):
    x, y = randn(n), randn(n)

    @torch.inference_mode()
    def step():
        total = x
        for _ in range(count):
            total = total + y
        return total

    return step


def builders(wrap):
    """`wrap` is `torch.compile`, or leaves a function as it is."""

    def op(f, *inputs):
        f = wrap(f)
        return lambda: f(*inputs)

    def infer(model, x):
        # Lets the compiler fold batch norms and pack the weights once.
        torch._inductor.config.freezing = True
        return torch.inference_mode()(op(model.to(memory_format=torch.channels_last).eval(), x))

    def train(model, x, y, lr=1e-3):
        model.to(memory_format=torch.channels_last)
        optimizer = torch.optim.Adam(model.parameters(), lr, fused=True)
        loss_of = wrap(lambda x, y: F.cross_entropy(model(x), y))

        def step():
            optimizer.zero_grad()
            loss = loss_of(x, y)
            loss.backward()
            optimizer.step()
            return loss.detach()

        return step

    def classify(model, x, classes=CLASSES, inference=False, lr=1e-3):
        return infer(model, x) if inference else train(model, x, randint(classes, (len(x),)), lr)

    def product(matrices, rows, depth, cols, layout):
        def operand(height, width, stored):
            return randn(matrices, width, height).mT if stored == "t" else randn(matrices, height, width)

        return op(torch.bmm, operand(rows, depth, layout[0]), operand(depth, cols, layout[1]))

    def gradients(loss, *shapes):
        inputs, loss = [randn(shape, requires_grad=True) for shape in shapes], wrap(loss)
        return lambda: torch.autograd.grad(loss(*inputs), inputs)[0]

    def attention(heads, context, features):
        def causal(query, key, value):
            return F.scaled_dot_product_attention(query, key, value, is_causal=True).square().sum()

        return gradients(causal, *3 * [(1, heads, context, features)])

    def decode(layers, heads, keyHeads, context, features):
        caches = [tuple(randn(2, 1, keyHeads, context, features)) for _ in range(layers)]

        def attend(x):
            for keys, values in caches:
                x = F.scaled_dot_product_attention(x, keys, values, enable_gqa=True)
            return x

        return torch.inference_mode()(op(attend, randn(1, heads, 1, features)))

    def vocabulary(rows, depth, cols):
        labels = randint(cols, (rows,))
        return gradients(lambda x, weight: F.cross_entropy(F.linear(x / depth, weight), labels), (rows, depth), (cols, depth))

    def sample_gradients(rows, each=False):
        model = models.small_cnn()
        weights = {name: weight.detach() for name, weight in model.named_parameters()}
        of_batch = torch.func.grad(lambda weights, x, y: F.cross_entropy(torch.func.functional_call(model, weights, x), y))
        step = torch.vmap(lambda weights, x, y: of_batch(weights, x[None], y[None]), (None, 0, 0)) if each else of_batch
        return op(lambda x, y: step(weights, x, y)["0.weight"], randn(rows, 1, 28, 28), randint(CLASSES, (rows,)))

    def fft(rows, n, real=False):
        return op(torch.fft.rfft, randn(rows, n)) if real else op(torch.fft.fft, randn(rows, n, dtype=torch.complex64))

    def recurrent(layer):
        def build(batch, length, features, hidden):
            return classify(models.RecurrentClassifier(layer, features, hidden), randn(batch, length, features))

        return build

    def imagenet(batch, model, pixels, inference=False):
        network = {"resnet18": lambda: models.resnet18(IMAGENET_CLASSES, "imagenet"), "mnasnet": models.mnasnet}[model]()
        return classify(network, images(batch, 3, pixels, pixels), IMAGENET_CLASSES, inference)

    def encoder(batch, inference=False, **size):
        tokens = randint(size["vocab"], (batch, size["context"]))
        return classify(models.TextEncoder(**size), tokens, CLASSES, inference, ENCODER_LR)

    def gpt(batch, **size):
        vocab, context = size["vocab"], size["context"]
        return train(models.Gpt(**size), randint(vocab, (batch, context)), randint(vocab, (batch * context,)))

    return {
        "product": product,
        "matmul": lambda n: op(torch.mm, randn(n, n), randn(n, n)),
        "chain": lambda n: op(lambda x, a, b: F.gelu(torch.addcmul(b, x, a), approximate="tanh"), *randn(3, n)),
        "softmax": lambda rows, cols: op(lambda x: x.softmax(-1), randn(rows, cols)),
        "fft": fft,
        "solve": lambda n, cols: op(torch.linalg.solve, randn(n, n), randn(n, cols)),
        "gradients": sample_gradients,
        "tinyop": tinyop,
        "attention": attention,
        "decode": decode,
        "vocabulary": vocabulary,
        "mlp": lambda batch: classify(models.mlp(), randn(batch, 784)),
        "cnn": lambda batch: classify(models.cnn(), images(batch, 1, 28, 28)),
        "resnet18": lambda batch: classify(models.resnet18(CLASSES, "cifar"), images(batch, 3, 32, 32)),
        "separable": lambda batch, channels, side: classify(models.separable(channels), images(batch, channels, side, side)),
        "lstm": recurrent(nn.LSTM),
        "gru": recurrent(nn.GRU),
        "imagenet": imagenet,
        "encoder": encoder,
        "gpt": gpt,
    }
