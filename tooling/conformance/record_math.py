"""Writes more-ops/ops/fft.json and linalg.json. It needs torchaudio as well.

    python record_math.py
"""

import torch
import torchaudio

import replay
from recording import case, values, write


def on_pairs(name):
    """Complex numbers are a last dimension of 2."""

    def transform(x, **options):
        result = getattr(torch.fft, name)(x if name.startswith("r") else torch.view_as_complex(x), **options)
        return torch.view_as_real(result) if result.is_complex() else result

    return transform


def stft(x, n_fft, **options):
    return torch.view_as_real(torch.stft(x, n_fft, return_complex=True, **options))


def mel_spectrogram(x, window=None, **options):
    given = {} if window is None else {"window_fn": lambda _: window, "win_length": len(window)}
    return torchaudio.transforms.MelSpectrogram(**given, **options)(x)


def signs(columns):
    """PyTorch leaves the sign of each vector open. Kindling makes its largest element positive."""
    return (columns.amax(-2, keepdim=True) + columns.amin(-2, keepdim=True)).sign().detach()


def eigh(a, **options):
    eigenvalues, vectors = torch.linalg.eigh(a, *options.values())
    return eigenvalues, vectors * signs(vectors)


def svd(a, **options):
    u, s, vh = torch.linalg.svd(a, **options)
    sign = signs(vh.mT if a.shape[-2] >= a.shape[-1] else u)
    return u * sign, s, vh * sign.mT


TRANSFORMS = [kind + rank for kind in ("fft", "ifft", "rfft", "irfft") for rank in ("", "2")]
WINDOWS = ["hannWindow", "hammingWindow", "blackmanWindow"]
FACTORS = ["solve", "inv", "cholesky", "solveTriangular", "slogdet", "qr"]
replay.SPECIAL.update({f"fft.{name}": on_pairs(name) for name in TRANSFORMS})
replay.SPECIAL.update({f"fft.{name}": getattr(torch, replay.snake(name)) for name in WINDOWS})
replay.SPECIAL.update({f"linalg.{name}": getattr(torch.linalg, replay.snake(name)) for name in FACTORS})
replay.SPECIAL.update({"fft.stft": stft, "fft.melSpectrogram": mel_spectrogram, "linalg.eigh": eigh, "linalg.svd": svd})


def small(*shape):
    """Long sums of these stay near 1, as the absolute tolerance expects."""
    return values(*shape) / 8


def fft_cases():
    for name, n in [("one point", 1), ("one product", 12), ("two stages", 100), ("a prime", 131)]:
        yield case("fft.fft", name, [small(n, 2)], (0,))
        yield case("fft.rfft", name, [small(n)], (0,))
        yield case("fft.irfft", name, [values(n // 2 + 1, 2)], (0,), n=n)
    yield case("fft.ifft", "batched", [values(2, 3, 5, 2)], (0,))
    yield case("fft.rfft", "three stages, padded", [small(50)], (0,), n=1080)
    yield case("fft.fft", "cut, first dim", [values(7, 3, 2)], (0,), n=4, dim=0, norm="ortho")
    yield case("fft.ifft", "padded to a prime", [small(2, 9, 2)], (0,), n=137, norm="forward")
    yield case("fft.rfft", "middle dim", [values(2, 7, 3)], (0,), dim=-2, norm="forward")
    yield case("fft.irfft", "default length", [values(2, 5, 2)], (0,))
    yield case("fft.irfft", "cut, first dim", [values(6, 2, 2)], (0,), n=5, dim=0, norm="ortho")
    yield case("fft.fft2", "batched", [values(2, 3, 4, 2)], (0,))
    yield case("fft.ifft2", "other dims", [values(3, 2, 4, 2)], (0,), s=[3, 5], dim=[2, 0], norm="ortho")
    yield case("fft.rfft2", "odd", [values(4, 5)], (0,))
    yield case("fft.irfft2", "odd", [values(4, 3, 2)], (0,), s=[4, 5])
    for name in WINDOWS:
        yield case(f"fft.{name}", "periodic", [8], ())
        yield case(f"fft.{name}", "symmetric", [7], (), periodic=False)
    yield case("fft.hannWindow", "one point", [1], ())
    yield case("fft.stft", "defaults", [values(2, 20), 8], (0,))
    yield case("fft.stft", "short window", [values(30), 9], (0,), hopLength=4, winLength=6, window=values(6), normalized=True)
    yield case("fft.stft", "two-sided", [values(21), 8], (0,), hopLength=5, center=False, onesided=False)
    yield case("fft.stft", "zeros around", [values(10), 8], (0,), padMode="constant")
    yield case("fft.melSpectrogram", "defaults", [small(450)], (0,))
    narrow = dict(sampleRate=8000, nFft=32, nMels=5, hopLength=10)
    yield case("fft.melSpectrogram", "slaney", [values(2, 40)], (0,), **narrow, melScale="slaney", norm="slaney", fMin=50, fMax=3500)
    yield case("fft.melSpectrogram", "magnitudes", [values(40)], (0,), **narrow, power=1, normalized=True, window=values(20))


def regular(*shape):
    """Well conditioned, but only for a solver that pivots."""
    n = shape[-1]
    return values(*shape) + (3 * torch.eye(n) * round(n**0.5)).roll(1, 0)


def definite(*shape):
    """The upper triangle is not to be read."""
    a = values(*shape)
    return (a @ a.mT + torch.eye(shape[-1])).tril() + values(*shape).triu(1)


def linalg_cases():
    both = (0, 1)
    yield case("linalg.solve", "vector", [regular(4, 4), values(4)], both)
    yield case("linalg.solve", "batched vectors", [regular(2, 3, 3), values(2, 3)], both)
    yield case("linalg.solve", "broadcast", [regular(2, 1, 3, 3), values(3, 3, 2)], both)
    yield case("linalg.solve", "shared matrix", [regular(3, 3), values(2, 2, 3, 2)], both)
    yield case("linalg.solve", "right", [regular(3, 3), values(2, 3)], both, left=False)
    yield case("linalg.solve", "zero diagonal", [torch.tensor([[0.0, 2], [1, 0]]), values(2, 1)], both)
    yield case("linalg.solve", "in blocks", [regular(70, 70), values(70, 9)], (1,))
    yield case("linalg.inv", "batched", [regular(2, 4, 4)], (0,))
    yield case("linalg.inv", "one element", [torch.tensor([[-4.0]])], (0,))
    for upper in (False, True):
        a = values(2, 4, 4) + 4 * torch.eye(4)
        yield case("linalg.solveTriangular", f"upper {upper}", [a, values(4, 2)], both, upper=upper)
        yield case("linalg.solveTriangular", f"upper {upper}, right, unit", [a, values(2, 3, 4)], both, upper=upper, left=False, unitriangular=True)
    yield case("linalg.cholesky", "batched", [definite(2, 4, 4)], (0,))
    yield case("linalg.cholesky", "upper", [definite(3, 3).mT], (0,), upper=True)
    yield case("linalg.cholesky", "in blocks", [definite(20, 20)], ())
    yield case("linalg.slogdet", "batched", [regular(4, 3, 3) * torch.tensor([1, -1, 1, -1]).reshape(4, 1, 1)], (0,))
    yield case("linalg.slogdet", "singular", [torch.tensor([[1.0, 2], [2, 4]])], ())
    for name, shape in [("square", (2, 3, 3)), ("tall", (5, 3)), ("wide", (3, 5))]:
        yield case("linalg.qr", name, [values(*shape)], (0,))
        yield case("linalg.svd", name, [values(*shape)], (0,), fullMatrices=name == "square")
    yield case("linalg.qr", "complete", [values(4, 2)], (), mode="complete")
    yield case("linalg.eigh", "batched", [values(2, 4, 4)], (0,))
    yield case("linalg.eigh", "upper", [values(5, 5)], (0,), UPLO="U")


write("more-ops/ops/fft.json", fft_cases())
write("more-ops/ops/linalg.json", linalg_cases())
