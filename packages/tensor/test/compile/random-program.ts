import type { Tensor } from "../../src/index.ts";
import * as k from "../../src/index.ts";

/** Mulberry32. */
function generator(seed: number) {
  let state = seed;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let t = Math.imul(state ^ (state >>> 15), 1 | state);
    t = (t + Math.imul(t ^ (t >>> 7), 61 | t)) ^ t;
    return ((t ^ (t >>> 14)) >>> 0) / 2 ** 32;
  };
}

const SIZES = [1, 2, 3, 4, 4, 6, 8];

/**
 * A random step function over some state. It makes the same choices on every call, with other numbers and view
 * offsets, so that later calls replay the first one's plan.
 */
export function randomProgram(seed: number, { length = 24, maxElements = 3000, scales = [1, 1, 1] } = {}) {
  const setup = generator(seed);
  const size = () => SIZES[Math.floor(setup() * SIZES.length)];
  const [a, b, c] = scales.map((scale) => scale * size());
  const make = (shape: number[]) =>
    k.tensor(
      Float32Array.from({ length: shape.reduce((x, y) => x * y, 1) }, () => 2 * setup() - 1),
      { shape },
    );
  const parameters = [[a, b, c], [b, c], [c, b], [c], [b, 1]].map((shape) => k.parameter(make(shape)));
  const buffers = [[a, b, c], [b, c], []].map((shape) => k.buffer(make(shape)));
  const table = make([5 * a, b, c]);

  function step(call: number): Tensor[] {
    const random = generator(seed + 1);
    const int = (n: number) => Math.floor(random() * n);
    const pick = <T>(items: T[]) => items[int(items.length)];
    const pool = [...parameters, ...buffers, table.narrow(0, (call + 1) * a, a)];
    const recent = () => (random() < 0.6 ? pool[pool.length - 1 - int(3)] : pick(pool));
    const dimOf = (x: Tensor) => int(x.ndim);
    const number = () => random() + 0.1 * call + 0.25;
    const fits = (x: Tensor, y: Tensor) =>
      x.shape.every((s, d) => [1, s, undefined].includes(y.shape[y.ndim - x.ndim + d]) || s === 1);
    const partner = (x: Tensor) => pick(pool.filter((y) => fits(x, y)));
    const shuffled = (n: number) =>
      Array.from({ length: n }, (_, i) => [random(), i])
        .sort((x, y) => x[0] - y[0])
        .map(([, i]) => i);
    const indices = (count: number, limit: number) =>
      k.tensor(
        Int32Array.from({ length: count }, () => (int(limit) + call) % limit),
        { dtype: "int32" },
      );

    // Every op is smooth and keeps values near 1, so that rounding cannot grow into a real difference.
    const anyRank: ((x: Tensor) => Tensor)[] = [
      (x) => x.tanh(),
      (x) => x.sigmoid(),
      (x) => x.neg(),
      (x) => x.mul(number()),
      (x) => x.add(partner(x)).mul(0.5),
      (x) => x.mul(partner(x)),
      (x) => x.sub(partner(x)),
      (x) => x.mul(x).tanh(),
      (x) => x.tanh().add(x.tanh()),
      (x) => x.add(k.rand([...x.shape])),
      (x) => k.dropout(x, { p: 0.3 }),
      (x) => x.mean(),
      (x) => x.detach(),
      (x) => x.unsqueeze(0).expand([1 + int(3), ...x.shape]),
      (x) => x.flatten(),
      (x) => {
        const divisors = SIZES.filter((s) => x.numel() % s === 0);
        return x.reshape(
          pick([
            [pick(divisors), -1],
            [-1, pick(divisors)],
          ]),
        );
      },
      (x) => k.checkpoint((y: Tensor) => k.dropout(y.tanh(), { p: 0.2 }).mul(y).sigmoid(), x),
      (x) => {
        const target = pick(buffers);
        const value = pool.findLast((y) => String(y.shape) === String(target.shape) && y !== target) ?? x.mean();
        target.assign(pick([() => target.mul(0.5).add(value), () => value.expand([...target.shape])])());
        return target.add(1);
      },
    ];
    const withDims: ((x: Tensor) => Tensor)[] = [
      (x) => x.permute(shuffled(x.ndim)),
      (x) => x.permute(shuffled(x.ndim)).contiguous(),
      (x) => x.flip([dimOf(x)]),
      (x) => x.select(dimOf(x), 0),
      (x) => x.slice(dimOf(x), null, null, 1 + int(2)),
      (x) => x.slice(dimOf(x), -1 - int(3), null, 1),
      (x) => x.mean({ dim: dimOf(x), keepdim: random() < 0.6 }),
      (x) => x.mean({ dim: shuffled(x.ndim).slice(0, 2), keepdim: true }),
      (x) => x.detach().amax({ dim: dimOf(x), keepdim: true }),
      (x) => x.sub(x.mean({ dim: dimOf(x), keepdim: true })),
      (x) => x.div(x.square().mean({ dim: -1, keepdim: true }).add(1).sqrt()),
      (x) => x.softmax({ dim: dimOf(x) }),
      (x) => x.cumsum(dimOf(x)).tanh(),
      (x) => k.cat([x, x.tanh(), x], { dim: dimOf(x) }),
      (x) => k.pad(x, [int(2), int(3)]),
      (x) => x.indexSelect(0, indices(1 + int(4), x.shape[0])),
      (x) => x.sliceScatter(x.narrow(0, 0, 1).tanh(), { dim: 0, start: -1 }),
      (x) =>
        x.matmul(
          pick(pool.filter((y) => y.ndim === 2 && y.shape[0] === x.size(-1))) ?? x.reshape([-1, x.size(-1)]).t(),
        ),
      (x) => {
        const weight = pick(pool.filter((y) => y.ndim === 2 && y.shape[1] === x.size(-1)));
        return weight ? k.linear(x, weight, weight.select(1, 0)).tanh() : x.neg();
      },
    ];

    for (let i = 0; i < length; i++) {
      const x = recent();
      const result = pick(x.ndim > 0 ? [...anyRank, ...withDims] : anyRank)(x);
      pool.push(
        result.numel() > maxElements || result.ndim > 5 ? result.mean() : random() < 0.15 ? result.tanh() : result,
      );
    }
    const outputs = [pool[pool.length - 1], pick(pool), recent()].map((x) => x.detach());
    const loss = [recent(), recent(), parameters[0]].map((x) => x.tanh().mean()).reduce((x, y) => x.add(y));
    loss.backward();
    k.noGrad(() => {
      for (const parameter of parameters) {
        const { grad } = parameter;
        if (grad && random() < 0.8) parameter.assign(parameter.sub(grad.tanh().mul(0.1 * number())));
        if (random() < 0.5) parameter.grad = null;
      }
    });
    return [loss.detach(), ...outputs];
  }

  const state = () => [...parameters, ...buffers, ...parameters.flatMap((parameter) => parameter.grad ?? [])];
  return { step, state, tensors: [...parameters, ...buffers, table] };
}
