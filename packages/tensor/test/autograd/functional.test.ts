import "../setup.ts";
import { describe, expect, test } from "vitest";
import {
  compile,
  differentiable,
  dropout,
  grad,
  gradcheck,
  noGrad,
  scope,
  type Tensor,
  tensor,
  valueAndGrad,
} from "../../src/index.ts";

const variable = (values: number | number[]) => tensor(values, { requiresGrad: true });
const values = (tensors: (Tensor | null)[]) => tensors.map((item) => item && Array.from(item.dataSync()));

describe("grad", () => {
  test("reaches leaves and results alike, and touches no .grad", () => {
    const x = variable([1, 2]);
    const y = x.mul(3);
    expect(values(grad(y.mul(y).sum(), [x, y, x]))).toEqual([
      [18, 36],
      [6, 12],
      [18, 36],
    ]);
    expect(x.grad).toBeNull();
  });

  test("sums over outputs, weighted by gradOutputs", () => {
    const x = variable([1, 2]);
    expect(values(grad([x.mul(x), x.sum(), x], x, { gradOutputs: [tensor([1, 10]), null, tensor([5, 5])] }))).toEqual([
      [8, 46],
    ]);
  });

  test("gives third derivatives, compiled too", () => {
    const derivatives = (x: Tensor) => {
      const [first] = grad(x.mul(x).mul(x).mul(x), x, { createGraph: true });
      const [second] = grad(first, x, { createGraph: true });
      return [first, second, ...grad(second, x)];
    };
    for (const run of [derivatives, compile(derivatives)]) expect(values(run(variable(2)))).toEqual([[32], [48], [48]]);
  });

  test("frees the graph unless asked not to", () => {
    const x = variable(2);
    const y = x.mul(x);
    grad(y, x, { retainGraph: true });
    expect(grad(y, x)[0].requiresGrad).toBe(false);
    expect(() => grad(y, x)).toThrow("retainGraph");
  });

  test("an unused input is an error, or null", () => {
    const [used, unused] = variable([1, 2]).unbind();
    expect(() => grad(used, [used, unused])).toThrow("do not depend on inputs[1]");
    expect(values(grad(used, [used, unused], { allowUnused: true }))).toEqual([[1], null]);
  });

  test("its results belong to the caller's scope", () => {
    let inner: Tensor[] = [];
    scope(() => {
      const x = variable(1);
      inner = grad(x.exp(), x);
    });
    expect(inner[0].isDisposed).toBe(true);
  });

  test("refuses bad arguments", () => {
    const x = variable([1, 2]);
    expect(() => grad(x.sum(), tensor(1))).toThrow("inputs[0] does not require a gradient");
    expect(() => grad(x.mul(2), x)).toThrow("needs a gradient");
    expect(() => grad(x.sum(), [])).toThrow("inputs must be a tensor");
    expect(() => grad([x, x], x, { gradOutputs: x })).toThrow("2 outputs, but 1 gradOutputs");
    expect(() => grad(x.sum(), x, { retain: true } as object)).toThrow('unknown option "retain"');
  });
});

describe("valueAndGrad", () => {
  const scaledDot = valueAndGrad((a: Tensor, scale: number, b: Tensor, _unused: Tensor) => a.dot(b).mul(scale));

  test("gives a gradient for each tensor argument", () => {
    const x = tensor([1, 2]);
    for (const run of [scaledDot, compile(scaledDot)]) {
      const [value, gradients] = run(x, 2, tensor([3, 4]), x);
      expect(values([value, ...gradients])).toEqual([[22], [6, 8], null, [2, 4], [0, 0]]);
      expect([x.requiresGrad, value.requiresGrad]).toEqual([false, false]);
    }
  });

  test("tells apart a tensor passed twice, and works under noGrad", () => {
    const x = variable([1, 2]);
    for (const [, gradients] of [scaledDot(x, 1, x, x), noGrad(() => scaledDot(x, 1, x, x))]) {
      expect(values(gradients)).toEqual([[1, 2], null, [1, 2], [0, 0]]);
    }
    expect(x.grad).toBeNull();
  });

  test("nests, through arguments and through captured tensors", () => {
    const slope = (fn: (x: Tensor) => Tensor) => (x: Tensor) => valueAndGrad(fn)(x)[1][0];
    expect(slope(slope((x) => x.mul(x).mul(x)))(tensor(2)).itemSync()).toBe(12);
    expect(slope((x) => slope((y) => y.mul(x).mul(x))(tensor(1)))(tensor(3)).itemSync()).toBe(6);
  });

  test("needs one number", () => {
    expect(() => valueAndGrad((x: Tensor) => x)(tensor([1, 2]))).toThrow("one element, not shape [2]");
  });
});

describe("gradcheck", () => {
  const square = (factor: number) =>
    differentiable<[Tensor]>({
      name: "square",
      forward([x], _, { save }) {
        save(x);
        return x.mul(x);
      },
      backward: (gradient, { saved: [x] }) => [gradient.mul(x).mul(tensor([2, factor]))],
    });

  test("accepts right gradients: large, near a kink, random, or of second order", async () => {
    const x = tensor([0.5, -1.25]);
    await expect(gradcheck((a) => square(2)([a]), [x])).resolves.toBe(true);
    await expect(gradcheck((a) => [a.exp().add(5000), a.argmax()], [x])).resolves.toBe(true);
    await expect(gradcheck((a) => a.relu(), [tensor([0.001, -0.001, 300])])).resolves.toBe(true);
    await expect(gradcheck((a) => dropout(a.repeat([8])), [x])).resolves.toBe(true);
    await expect(gradcheck((a) => grad(a.sin().sum(), a, { createGraph: true }), [x])).resolves.toBe(true);
    const index = tensor([1, 1], { dtype: "int32" });
    await expect(gradcheck((i, a) => a.gather(0, i), [index, x])).resolves.toBe(true);
  });

  test("says where a gradient is wrong, even by two percent", async () => {
    await expect(gradcheck((_, a) => square(2.04)([a]), [tensor(1), variable([1, 3])])).rejects.toThrow(
      "gradcheck: the derivative of output 0 at [1] by input 1 at [1], which is 3, is 6.12 by autograd, but 6 by",
    );
    await expect(gradcheck((a) => a.detach(), [tensor(1)])).rejects.toThrow("is 0 by autograd, but 1");
    await expect(gradcheck((a) => a.log(), [tensor(0.001)])).rejects.toThrow("but NaN");
  });

  test("refuses a check that could not fail", async () => {
    await expect(gradcheck((a) => a, [tensor(true)])).rejects.toThrow("nothing to check");
    await expect(gradcheck((a) => a.gt(0), [tensor(1)])).rejects.toThrow("must return a float32 tensor");
  });
});
