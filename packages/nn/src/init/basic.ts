import { erf, fullLike, rand, randn, type Tensor, tensor } from "@kindling/tensor";
import { checkOptions, is } from "@kindling/tensor/internal";
import { assertRank, fill } from "./fill.ts";

/** Fills `target` with one value, and returns it. */
export function constant(target: Tensor, value: number): Tensor {
  assertRank("init.constant", target);
  return fill(target, () => fullLike(target, value));
}

/** Fills `target` with zeros, and returns it. */
export function zeros(target: Tensor): Tensor {
  return constant(target, 0);
}

/** Fills `target` with ones, and returns it. */
export function ones(target: Tensor): Tensor {
  return constant(target, 1);
}

/** Draws uniformly between `a` (0) and `b` (1). */
export function uniform(target: Tensor, options?: { readonly a?: number; readonly b?: number }): Tensor {
  assertRank("init.uniform", target);
  const { a, b } = checkOptions("init.uniform", options, { a: is.finite.default(0), b: is.finite.default(1) });
  if (a > b) throw new RangeError(`init.uniform: a (${a}) must not be above b (${b})`);
  // Centring is exact, so a range around zero rounds once, and alike on every device.
  const centred = (): Tensor => rand(target.shape, { device: target.device }).sub(0.5);
  return fill(target, () =>
    centred()
      .mul(b - a)
      .add((a + b) / 2),
  );
}

/** Draws from a normal distribution; by default the standard one. */
export function normal(target: Tensor, options?: { readonly mean?: number; readonly std?: number }): Tensor {
  assertRank("init.normal", target);
  const rules = { mean: is.finite.default(0), std: is.nonNegative.default(1) };
  const { mean, std } = checkOptions("init.normal", options, rules);
  return fill(target, () => randn(target.shape, { device: target.device }).mul(std).add(mean));
}

/** Draws from a normal distribution cut off at `a` (-2) and `b` (2), which are values and not multiples of `std`. */
export function truncNormal(
  target: Tensor,
  options?: { readonly mean?: number; readonly std?: number; readonly a?: number; readonly b?: number },
): Tensor {
  assertRank("init.truncNormal", target);
  const { mean, std, a, b } = checkOptions("init.truncNormal", options, {
    mean: is.finite.default(0),
    std: is.positive.default(1),
    a: is.number.default(-2),
    b: is.number.default(2),
  });
  if (a >= b) throw new RangeError(`init.truncNormal: a (${a}) must be below b (${b})`);
  const { shape, device } = target;
  const scale = std * Math.SQRT2;
  return fill(target, () => {
    const [low, high] = [a, b].map((bound) => erf(tensor((bound - mean) / scale, { device })));
    const between = rand(shape, { device }).mul(high.sub(low)).add(low);
    return inverseErf(between).mul(scale).add(mean).clamp({ min: a, max: b });
  });
}

/** Winitzki's approximation, good to three digits, and then a step of Newton's method. */
function inverseErf(value: Tensor): Tensor {
  const shape = 0.147;
  const y = value.clamp({ min: 2 ** -23 - 1, max: 1 - 2 ** -23 });
  const log = y.square().neg().log1p();
  const t = log.mul(0.5).add(2 / (Math.PI * shape));
  const x = t.square().sub(log.div(shape)).sqrt().sub(t).relu().sqrt().mul(y.sign());
  const slope = x
    .square()
    .neg()
    .exp()
    .mul(2 / Math.sqrt(Math.PI));
  return x.sub(x.erf().sub(y).div(slope));
}
