import { t } from "@kindling/dispatch";
import type { Expr } from "@kindling/graph";
import { formatShape, opError } from "../../core/errors.ts";
import { resolveDim } from "../../core/shape.ts";
import type { Tensor } from "../../core/tensor.ts";
import { coordinate, Formula, map, structural } from "../../primitives/map.ts";
import { input, op, tensorType } from "../op.ts";
import { assertFloat } from "../promotion.ts";
import { dft } from "./dft.ts";

export const FFT_OP = { category: "fft" };

const norm = t.literal("backward", "forward", "ortho").default("backward");
const pair = t.tuple(t.int, t.int);

const ALONG_ONE = {
  args: [input],
  options: { n: t.nullable(t.int).default(null), dim: t.int.default(-1), norm },
  positional: ["n", "dim"],
  returns: tensorType,
  meta: FFT_OP,
} as const;

const ALONG_TWO = {
  ...ALONG_ONE,
  options: { s: t.nullable(pair).default(null), dim: pair.default([-2, -1]), norm },
  positional: ["s", "dim"],
} as const;

type Norm = "backward" | "forward" | "ortho";
type Kind = "fft" | "ifft" | "rfft" | "irfft";

/**
 * The Fourier transform of complex numbers: a last dimension of 2, which `dim` does not count. `n` cuts the input or
 * pads it with zeros.
 */
export const fft = op("fft.fft", ALONG_ONE).implement((x, options) => transform("fft", x, options));

/** The inverse of `fft`. */
export const ifft = op("fft.ifft", ALONG_ONE).implement((x, options) => transform("ifft", x, options));

/** The Fourier transform of real numbers: its first `floor(n / 2) + 1` complex values, of which the others follow. */
export const rfft = op("fft.rfft", ALONG_ONE).implement((x, options) => transform("rfft", x, options));

/** The inverse of `rfft`. `n` is the length of the result, which is even by default. */
export const irfft = op("fft.irfft", ALONG_ONE).implement((x, options) => transform("irfft", x, options));

/** `fft` along two dimensions, whose lengths are `s`. A length of -1 is the default one. */
export const fft2 = op("fft.fft2", ALONG_TWO).implement((x, options) => transform2("fft", x, options));

/** The inverse of `fft2`. */
export const ifft2 = op("fft.ifft2", ALONG_TWO).implement((x, options) => transform2("ifft", x, options));

/** `rfft` along the second of two dimensions, and `fft` along the first. */
export const rfft2 = op("fft.rfft2", ALONG_TWO).implement((x, options) => transform2("rfft", x, options));

/** The inverse of `rfft2`. */
export const irfft2 = op("fft.irfft2", ALONG_TWO).implement((x, options) => transform2("irfft", x, options));

/** Each frequency stands for its mirror image too, unless it is its own, and is then real. */
const multiplicity = new Formula((frequency: Expr, part: Expr, n: Expr): Expr => {
  const isOwnMirror = frequency.eq(0).or(frequency.add(frequency).eq(n));
  return isOwnMirror.select(part.eq(0).select(1, 0), 2);
});

function transform(kind: Kind, x: Tensor, options: { n: number | null; dim: number; norm: Norm }): Tensor {
  const dim = signalDim(kind, x, options.dim);
  const size = x.size(dim);
  const n = options.n ?? (kind === "irfft" ? 2 * (size - 1) : size);
  if (n < 1) throw opError(`a transform needs 1 point or more, not ${n}`, RangeError);
  const half = Math.floor(n / 2) + 1;
  const used = Math.min(size, kind === "irfft" ? half : n);

  let lines = kind === "rfft" ? x.unsqueeze(-1) : x;
  const isLast = dim === lines.ndim - 2;
  if (used < size) lines = lines.narrow(dim, 0, used);
  if (!isLast) lines = lines.movedim(dim, -2);
  if (kind === "irfft") {
    const places = [0, 1].map((axis) => coordinate([used, 2], axis));
    lines = lines.mul(map(multiplicity, [...places, structural(n)], { device: x.device, order: [1, 0] }));
  }
  const isInverse = kind === "ifft" || kind === "irfft";
  const scale = options.norm === "ortho" ? 1 / Math.sqrt(n) : isInverse === (options.norm === "backward") ? 1 / n : 1;
  const [length, parts] = [kind === "rfft" ? half : n, kind === "irfft" ? 1 : 2];
  const values = dft([lines], { n, sign: isInverse ? 1 : -1, scale, length, parts });
  const result = isLast ? values : values.movedim(-2, dim);
  return parts === 1 ? result.squeeze(-1) : result;
}

type Pair = readonly [number, number];

function transform2(kind: Kind, x: Tensor, { s, dim, norm }: { s: Pair | null; dim: Pair; norm: Norm }): Tensor {
  const [outer, inner] = dim.map((each, i) => ({
    n: s && s[i] !== -1 ? s[i] : null,
    dim: signalDim(kind, x, each),
    norm,
  }));
  if (outer.dim === inner.dim) throw opError(`dim ${formatShape(dim)} names one dimension twice`);
  if (kind === "irfft") return transform(kind, transform("ifft", x, outer), inner);
  return transform(kind === "rfft" ? "fft" : kind, transform(kind, x, inner), outer);
}

function signalDim(kind: Kind, x: Tensor, dim: number): number {
  assertFloat({ input: x });
  if (kind !== "rfft" && (x.ndim < 2 || x.size(-1) !== 2)) {
    throw opError(
      `complex numbers are a last dimension of 2, but the input has shape ${formatShape(x.shape)}. ` +
        "For real ones use rfft(), or stack([x, zerosLike(x)], -1).",
    );
  }
  if (x.ndim === 0) throw opError("the input needs a dimension");
  return resolveDim(dim, kind === "rfft" ? x.ndim : x.ndim - 1);
}
