import "../setup.ts";
import type { CpuKernelSource } from "@kindling/backend-cpu";
import { expect, test } from "vitest";
import {
  compile,
  defineOp,
  definePointwise,
  differentiable,
  Expr,
  explain,
  listOps,
  runKernel,
  type Tensor,
  t,
  tensor,
} from "../../src/index.ts";
import { expectClose, read } from "./samples.ts";

const meta = { category: "custom" };

test("a composite is checked, listed and differentiated like a built-in op", () => {
  const centre = defineOp("centre", {
    args: [t.tensor.arg("input")],
    options: { dim: t.int.default(-1) },
    returns: t.tensor,
    meta,
  }).implement((x, { dim }) => x.sub(x.mean({ dim, keepdim: true })));

  const x = tensor([1, 3], { requiresGrad: true });
  expect(read(centre(x))).toEqual([-1, 1]);
  centre(x).backward({ gradient: tensor([1, 0]) });
  expect(read(x.grad)).toEqual([0.5, -0.5]);
  expect(() => centre(x, { dim: 3 })).toThrow(/^centre: dim 3 is out of range/);
  expect(() => centre(x, { dims: 0 } as never)).toThrow(/Did you mean "dim"/);
  expect(listOps().map(({ name }) => name)).toContain("centre");
});

test("a device can have a kernel of its own, with a gradient", () => {
  const kernel: CpuKernelSource = {
    run(output, [input], [factor]) {
      for (let i = 0; i < output.length; i++) output[i] = input[i] * factor;
    },
  };
  const scale = defineOp("scale", {
    args: [t.tensor.arg("input"), t.number.arg("factor")],
    returns: t.tensor,
    meta,
  }).abstract();
  const x = tensor([1, 2, 3, 4], { shape: [2, 2], requiresGrad: true });
  expect(() => scale(x, 2)).toThrow(/^scale: no implementation for "cpu"/);

  const scaled = differentiable<[Tensor], number>({
    name: "scale",
    forward: ([input], factor) => runKernel(kernel, { inputs: [input], numbers: [factor], shape: input.shape }),
    backward: (grad, { attributes: factor }) => [scale(grad, factor)],
  });
  scale.register("cpu", (input, factor) => scaled([input], factor));
  const y = compile(() => scale(x.transpose(0, 1).add(1), 10).neg())();
  expect(read(y)).toEqual([-20, -40, -30, -50]);
  y.sum().backward();
  expect(read(x.grad)).toEqual([-10, -10, -10, -10]);
});

const hypot: (input: Tensor | number, other: Tensor | number) => Tensor = definePointwise("hypot", {
  args: ["input", "other"],
  value: (a, b) => a.mul(a).add(b.mul(b)).sqrt(),
  gradients: [(grad, a, b) => grad.mul(a).div(hypot(a, b)), (grad, a, b) => grad.mul(b).div(hypot(a, b))],
});

test("a pointwise op promotes, broadcasts and has gradients", () => {
  expect(read(hypot(tensor([3], { dtype: "int32" }), 4))).toEqual([5]);
  const [a, b] = [tensor([3, 0], { requiresGrad: true }), tensor(4, { requiresGrad: true })];
  hypot(a, b).add(hypot(a, 4)).sum().backward();
  expectClose(a.grad, [1.2, 0]);
  expectClose(b.grad, [1.8]);
  expect(() => hypot(a, "4" as never)).toThrow(/^hypot: other must be Tensor \| number/);
});

test("a pointwise op fuses with its neighbours", () => {
  const x = tensor([1, 2, 3]);
  expect(explain(compile(() => hypot(x.exp(), 4).mul(2))).plans.flatMap(({ kernels }) => kernels)).toHaveLength(1);
});

test("a pointwise op can keep integers, and one without a gradient says so", () => {
  const complement = definePointwise("complement", {
    args: ["input"],
    promotion: "numeric",
    value: (x) => Expr.constant(1, x.type).sub(x),
  });
  const result = complement(tensor([3], { dtype: "int32" }));
  expect([result.dtype, ...read(result)]).toEqual(["int32", -2]);
  const y = complement(tensor([3], { requiresGrad: true }));
  expect(() => y.backward()).toThrow(/^complement backward: argument 0 has no gradient defined/);
});
