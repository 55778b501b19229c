import "../setup.ts";
import { describe, expect, test } from "vitest";
import {
  compile,
  detectAnomaly,
  differentiable,
  enableGrad,
  grad,
  gradcheck,
  noGrad,
  type Tensor,
  tensor,
} from "../../src/index.ts";
import { within } from "../../src/internal.ts";
import { expectClose, read } from "../ops/samples.ts";

const variable = (values: number | number[]) => tensor(values, { requiresGrad: true });

describe("backward", () => {
  test("accumulates until grad is cleared, and an earlier grad keeps its value", () => {
    const x = variable([1, 2]);
    x.mul(x).sum().backward();
    const first = x.grad;
    x.sum().backward();
    expect([read(first), read(x.grad)]).toEqual([
      [2, 4],
      [3, 5],
    ]);
    x.grad = null;
    x.sum().backward();
    expect(read(x.grad)).toEqual([1, 1]);
  });

  test("stops at detach and noGrad, which enableGrad undoes", () => {
    const x = variable(3);
    const stopped = x.detach().mul(noGrad(() => x.mul(2)));
    expect(() => stopped.backward()).toThrow("depends on none that requires a gradient");
    stopped.mul(noGrad(() => enableGrad(() => x.mul(1)))).backward();
    expect(read(x.grad)).toEqual([18]);
  });

  test("a gradient penalty trains the weight", () => {
    const [w, x] = [variable([1, 2]), variable([3, 4])];
    const [slope] = grad(w.mul(x).square().sum(), x, { createGraph: true });
    slope.sum().backward();
    expect(read(w.grad)).toEqual([12, 32]);
  });
});

describe("a gradient of the user's", () => {
  test("replaces the true one", () => {
    const roundThrough = differentiable<[Tensor]>({
      name: "roundThrough",
      forward: ([x]) => x.round(),
      backward: (gradient) => [gradient],
    });
    const x = variable([0.4, 1.6]);
    compile(() => roundThrough([x]).square().sum().backward())();
    expect(read(x.grad)).toEqual([0, 4]);
  });

  test("may have several outputs, of which an unused one gets zeros, and has a second derivative", async () => {
    const sinCos = differentiable<[Tensor], void, [Tensor, Tensor]>({
      name: "sinCos",
      forward([x], _, { save }) {
        const both: [Tensor, Tensor] = [x.sin(), x.cos()];
        save(...both);
        return both;
      },
      backward: ([dSin, dCos], { saved: [sin, cos] }) => [dSin.mul(cos).sub(dCos.mul(sin))],
    });
    const x = variable(0.5);
    const slope = (at: Tensor) => grad(sinCos([at])[0], at, { createGraph: true })[0];
    expectClose(slope(x), [Math.cos(0.5)]);
    expectClose(grad(slope(x), x)[0], [-Math.sin(0.5)]);
    await expect(gradcheck((at) => sinCos([at]), [x])).resolves.toBe(true);
  });

  test("must have the input's shape", () => {
    const wrong = differentiable<[Tensor]>({ name: "wrong", forward: ([x]) => x.sum(), backward: (g) => [g] });
    expect(() => wrong([variable([1, 2])]).backward()).toThrow(
      "wrong backward: the gradient of input 0 is float32 []; expected float32 [2]",
    );
  });
});

describe.each([
  ["eager", (fn: () => unknown) => fn()],
  ["compiled", (fn: () => unknown) => compile(fn)()],
])("detectAnomaly, %s", (_, run) => {
  const inLayer = <R>(path: string, fn: () => R) => within("layer", { path: () => path }, fn);
  const nested = <R>(depth: number, fn: () => R): R => (depth === 0 ? fn() : nested(depth - 1, fn));
  const blame = (where: string, caller: string) =>
    expect.objectContaining({
      message: `${where}: the result holds the first NaN`,
      stack: expect.stringContaining(`at ${caller} `),
    });

  test("names the op and the layer of the first NaN, and its stack reaches a distant caller", () => {
    const body = () => inLayer("body.0", () => nested(20, () => tensor([1, -1]).log()));
    const model = () => inLayer("head", () => body().exp());
    expect(() => run(() => detectAnomaly(model))).toThrow(blame("log (in body.0)", "model"));
  });

  test("blames a NaN gradient on the call that it is the gradient of", () => {
    const root = () => variable([0, 1]).sqrt();
    const step = () => inLayer("norm", root).mul(0).sum().backward();
    expect(() => run(() => detectAnomaly(step))).toThrow(blame("sqrt backward (in norm)", "root"));
  });

  test("names the op that makes an infinity from finite inputs, forward or backward", () => {
    const detect = (fn: () => unknown) => expect(() => run(() => detectAnomaly(fn)));
    detect(() => tensor([1, 0]).log().add(1)).toThrow("log: the result holds -Infinity");
    detect(() => tensor([1e30]).square()).toThrow("square: the result holds Infinity");
    detect(() => variable([0]).sqrt().sum().backward()).toThrow("sqrt backward: the result holds Infinity");
  });

  test("lets the infinities of a mask pass, and ends with its function", () => {
    const x = variable([1, 2]);
    const attend = () => {
      const weights = x
        .maskedFill(tensor([true, false]), -Infinity)
        .add(tensor([-Infinity, 0]))
        .mul(2)
        .softmax(0);
      weights.sum().backward();
      return weights;
    };
    expect(read(run(() => detectAnomaly(attend)) as Tensor)).toEqual([0, 1]);
    expect(read(run(() => tensor([-1]).log()) as Tensor)).toEqual([Number.NaN]);
  });
});
