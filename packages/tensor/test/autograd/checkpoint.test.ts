import "../setup.ts";
import { describe, expect, test } from "vitest";
import {
  buffer,
  checkpoint,
  compile,
  dropout,
  grad,
  manualSeed,
  memoryUsage,
  ones,
  parameter,
  rand,
  scope,
  type Tensor,
  tensor,
} from "../../src/index.ts";

const plainly = (fn, ...args) => fn(...args);
const values = (x: Tensor) => [...x.dataSync()];
const leaf = (...numbers: number[]) => tensor(numbers, { requiresGrad: true });

/** Each runs `block` where a user would write `checkpoint`, and gives what must not depend on that. */
const programs = {
  "a closure over a variable that a loop moves on"(block) {
    const x = leaf(0.5, -1);
    let h = x;
    for (let layer = 0; layer < 3; layer++) h = block(() => h.mul(2).sin());
    h.sum().backward();
    return [x.grad];
  },
  "a number and a branch that change before the backward pass"(block) {
    const x = leaf(0.5, -1);
    let [scale, training] = [2, true];
    const y = block(() => (training ? x.mul(scale).sin() : x.cos()));
    [scale, training] = [3, false];
    y.sum().backward();
    return [x.grad];
  },
  "a buffer that the block assigns and reads"(block) {
    const [x, state] = [leaf(0.5, -1), buffer(tensor([1, 2]))];
    const y = block(() => {
      const before = x.mul(state).sin();
      state.assign(state.add(1));
      return before.mul(state).sin();
    });
    y.sum().backward();
    return [x.grad, state];
  },
  "a parameter that is assigned before the backward pass"(block) {
    const w = parameter(tensor([0.5, -1]));
    const y = block(() => w.mul(2).sin().mul(w));
    w.assign(w.detach().add(1));
    y.sum().backward();
    return [w.grad, w.detach()];
  },
  "an input that is freed before the backward pass"(block) {
    const x = leaf(0.5, -1);
    const y = scope(() => {
      const inputs = { hidden: x.exp() };
      return block(
        ({ hidden }) =>
          hidden
            .at([null, null, -1])
            .mul(tensor([2, 3]))
            .sin(),
        inputs,
      );
    });
    y.sum().backward();
    return [x.grad];
  },
  "nested blocks with dropout, several results and a retained graph"(block) {
    const x = leaf(0.5, -1, 2, 3);
    const [a, b] = block(() => {
      const inner = block((h) => dropout(h.sin(), { p: 0.3 }).exp(), x.mul(2));
      return [inner.mul(rand([4])).tanh(), inner.sin(), inner.cos()];
    });
    a.sum().backward({ retainGraph: true });
    a.mul(b).sum().backward();
    return [x.grad, rand([2])];
  },
  "a second derivative, with the first taken inside the block"(block) {
    const x = leaf(0.5, -1);
    const slope = block(() => grad(block(() => x.mul(2).sin().exp()).sum(), x, { createGraph: true })[0].sin());
    const [curvature] = grad(slope.square().sum(), x, { createGraph: true });
    curvature.sum().backward();
    return [curvature.detach(), x.grad];
  },
};

describe.each([
  ["eager", (fn) => () => scope(fn)],
  ["compiled", compile],
])("checkpoint, %s", (_, wrap) => {
  test.each(Object.entries(programs))("changes nothing for %s", (_name, program) => {
    const [actual, expected] = [checkpoint, plainly].map((block) => {
      manualSeed(1);
      return wrap(() => program(block))().flatMap(values);
    });
    expect(actual).toEqual(expected.map((value) => expect.closeTo(value, 4)));
  });

  test("runs the function once, so its side effects happen once", () => {
    const x = leaf(1, 2);
    const seen: Tensor[] = [];
    wrap(() =>
      checkpoint(() => x.sin().sin().mul(seen.push(x)))
        .sum()
        .backward(),
    )();
    expect(seen).toHaveLength(1);
  });

  test("keeps no intermediate value, and leaves nothing behind with or without a backward pass", () => {
    const x = scope(() => parameter(ones([1024])));
    const before = memoryUsage().usedBytes;
    const forward = wrap(() => checkpoint(() => x.sin().sin().sin().sum()));
    const [used, unused] = [forward(), forward()];
    expect(memoryUsage().usedBytes - before).toBeLessThan(4096);
    used.backward();
    x.grad = null;
    const failing = () =>
      checkpoint(() =>
        x
          .exp()
          .sin()
          .add(ones([3])),
      );
    expect(wrap(failing)).toThrow("[1024]");
    for (const result of [used, unused]) result.dispose();
    x.dispose();
    expect(memoryUsage().usedBytes).toBe(before - 4096);
  });
});
