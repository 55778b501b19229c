import { constant, float, int, Operand, product, range, type Size, type Value, wide } from "../graph/value.ts";
import { filled } from "./creation.ts";
import { unfold } from "./indexing.ts";
import type { Row, Rows } from "./row.ts";
import { moved, pad } from "./shapes.ts";

const KINDS = ["fft", "ifft", "rfft", "irfft"] as const;
type Kind = (typeof KINDS)[number];

interface Along {
  readonly n: Size | null;
  readonly dim: number;
  readonly norm: string;
}

interface AlongTwo {
  readonly s: readonly Size[] | null;
  readonly dim: readonly number[];
  readonly norm: string;
}

interface Framing {
  readonly hopLength: Size | null;
  readonly winLength: Size | null;
  readonly window: Operand | null;
  readonly center: boolean;
  readonly padMode: string;
  readonly normalized: boolean;
  readonly onesided: boolean;
}

const sumOfCosines =
  (constant: number, first: number, second: number): Row =>
  (length: Size, { periodic }: { periodic: boolean }) => {
    const angles = float(range(length))
      .mul(2 * Math.PI)
      .div(int(length).sub(periodic ? 0 : 1));
    const values = angles.op("Cos").mul(first).add(angles.mul(2).op("Cos").mul(second)).add(constant);
    return values.where(int(length).op("Greater", 1), 1);
  };

export const FOURIER: Rows = {
  ...Object.fromEntries(
    KINDS.flatMap((kind) => [
      [`fft.${kind}`, (x: Operand, options: Along) => transform(kind, x, options)],
      [`fft.${kind}2`, (x: Operand, options: AlongTwo) => transform2(kind, x, options)],
    ]),
  ),
  "fft.hannWindow": sumOfCosines(0.5, -0.5, 0),
  "fft.hammingWindow": sumOfCosines(0.54, -0.46, 0),
  "fft.blackmanWindow": sumOfCosines(0.42, -0.5, 0.08),
  "fft.stft"(x: Operand, nFft: Size, { hopLength, winLength, window, center, padMode, normalized, onesided }: Framing) {
    const [n, width] = [int(nFft), winLength ?? window?.size(0) ?? nFft];
    const [margin, before] = [center ? n.div(2) : int(0), n.sub(width).div(2)];
    const padded = pad(x, [margin, margin], { mode: padMode, value: 0 });
    const frames = unfold(
      new Operand(padded, x.shape.with(-1, margin.mul(2).add(x.size(-1)))),
      -1,
      n,
      hopLength ?? n.div(4),
    );
    const weighted = frames.mul((window ?? filled([width], 1)).op("Pad", [before, n.sub(width).sub(before)]));
    const options = { n: null, dim: -1, norm: normalized ? "ortho" : "backward" };
    const spectrum = onesided
      ? transform("rfft", new Operand(weighted, frames.shape), options)
      : transform(
          "fft",
          new Operand(weighted.unsqueeze(-1).mul(constant([1, 0], "float32")), [...frames.shape, 2]),
          options,
        );
    return moved(spectrum, [-2], [-3]);
  },
};

/** Only the plain `DFT` of `[lines, points, parts]` is used, which all opsets and runtimes read alike. */
function transform(kind: Kind, x: Operand, { n: given, dim, norm }: Along): Operand {
  const lines = kind === "rfft" ? new Operand(x.unsqueeze(-1), [...x.shape, 1]) : x;
  const axis = dim < 0 ? dim + lines.ndim - 1 : dim;
  const [size, others] = [int(lines.size(axis)), lines.shape.slice(0, -1).toSpliced(axis, 1)];
  const n = given === null ? (kind === "irfft" ? size.sub(1).mul(2) : size) : int(given);
  const half = n.div(2).add(1);
  const used = size.min(kind === "irfft" ? half : n);
  let points = moved(lines, [axis], [-2])
    .reshape([product(others), size, lines.size(-1)])
    .slice(1, 0, used);
  if (kind === "irfft") {
    // Each frequency stands for its mirror image too, unless it is its own.
    const isOwnMirror = range(used).mul(2).op("Mod", n).op("Equal", 0);
    points = points.mul(float(1).where(isOwnMirror, 2).unsqueeze(1));
  }
  const isInverse = kind === "ifft" || kind === "irfft";
  const conjugated = (z: Value): Value => (isInverse ? z.mul(constant([1, -1], "float32")) : z);
  // In float32, ONNX Runtime loses three digits on a length that is no power of two.
  const sums = conjugated(float(wide(conjugated(points).op("Pad", [0, 0, 0, 0, n.sub(used), 0])).op("DFT")));
  const values = sums.div(norm === "ortho" ? float(n).op("Sqrt") : isInverse === (norm === "backward") ? n : 1);
  const length = kind === "rfft" ? half : n;
  const shape = [...others, length, 2];
  const result = moved(new Operand(values.slice(1, 0, length).reshape(shape), shape), [-2], [axis]);
  const sizes = others.toSpliced(axis, 0, length);
  return kind === "irfft" ? new Operand(result.gather(int(0), -1), sizes) : new Operand(result, [...sizes, 2]);
}

function transform2(kind: Kind, x: Operand, { s, dim, norm }: AlongTwo): Value {
  const [outer, inner] = dim.map((each, i) => ({ n: s && s[i] !== -1 ? s[i] : null, dim: each, norm }));
  if (kind === "irfft") return transform(kind, transform("ifft", x, outer), inner);
  return transform(kind === "rfft" ? "fft" : kind, transform(kind, x, inner), outer);
}
