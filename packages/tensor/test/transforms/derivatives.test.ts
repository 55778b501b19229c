import "../setup.ts";
import { expect, test } from "vitest";
import * as k from "../../src/index.ts";
import { grad, jacobian, jvp, randn, type Tensor, vmap } from "../../src/index.ts";
import { expectClose, read } from "../ops/samples.ts";

k.manualSeed(0);
const weight = randn([3, 4], { requiresGrad: true });
const layer = (x: Tensor) => weight.matmul(x).tanh();
const slopes = (x: Tensor) => layer(x).square().neg().add(1).unsqueeze(1).mul(weight);
const [x, v] = [randn([4]), randn([4])];

test("jvp gives the value and the derivative along a direction, in the result's structure", () => {
  const [value, tangent] = jvp((a: Tensor, b: Tensor) => ({ y: layer(a), z: [a.mul(b), b.gt(0)] }), [x, x], [v, x]);
  expectClose(value.y, read(layer(x)));
  expectClose(tangent.y, read(slopes(x).matmul(v)));
  expectClose(tangent.z[0], read(v.mul(x).add(x.square())));
  expect(read(tangent.z[1])).toEqual([0, 0, 0, 0]);
});

test("jvp honours detach and a custom gradient, and refuses one that it cannot follow", () => {
  expectClose(jvp((a: Tensor) => a.mul(a.detach()), [x], [v])[1], read(x.mul(v)));
  const rounded = (backward: (gradient: Tensor) => Tensor) => (a: Tensor) =>
    k.differentiable<[Tensor]>({ name: "rounded", forward: ([b]) => b.round(), backward: (g) => [backward(g)] })([a]);
  const [through, opaque] = [rounded((g) => g.mul(3)), rounded((g) => g.detach().mul(3))];
  expectClose(jvp(through, [x], [v])[1], read(v.mul(3)));
  expect(() => jvp(opaque, [x], [v])).toThrow("rounded backward: this gradient cannot be differentiated");
  expectClose(jacobian(opaque, { mode: "reverse" })(x), read(k.eye(4).mul(3)));
});

test("jvp computes no backward pass", () => {
  const [large, rows] = [randn([32, 32]), randn([8, 32])];
  const { plans } = k.explain(() => jvp((a: Tensor) => a.matmul(large).tanh().matmul(large), [rows], [rows]));
  expect(plans.flatMap(({ kernels }) => kernels).filter(({ kind }) => kind === "contract")).toHaveLength(4);
});

test.each(["forward", "reverse"] as const)("jacobian in %s mode nests with vmap, grad and compile", (mode) => {
  const ofLayer = jacobian(layer, { mode });
  expectClose(ofLayer(x), read(slopes(x)));
  const rows = randn([5, 4]);
  const expected = k.stack(rows.unbind().map(slopes));
  const mapped = k.compile(vmap(ofLayer))(rows);
  expect(mapped.shape).toEqual([5, 3, 4]);
  expectClose(mapped, read(expected));
  expectClose(grad(mapped.square().sum(), weight)[0], read(grad(expected.square().sum(), weight)[0]));
  expectClose(jacobian(vmap(layer), { mode })(rows).sum(2), read(expected));
  expect(k.noGrad(() => ofLayer(x)).requiresGrad).toBe(false);
});

test("second derivatives come from any two transforms", () => {
  const cubes = (a: Tensor) => a.pow(3).sum();
  const hessian = k.diag(x.mul(6));
  for (const outer of ["forward", "reverse"] as const) {
    for (const inner of ["forward", "reverse"] as const) {
      expectClose(jacobian(jacobian(cubes, { mode: inner }), { mode: outer })(x), read(hessian));
    }
  }
  expectClose(jvp((a: Tensor) => k.valueAndGrad(cubes)(a)[1][0], [x], [v])[1], read(hessian.matmul(v)));
  expectClose(jvp((a: Tensor) => jvp(cubes, [a], [v])[1], [x], [v])[1], read(hessian.matmul(v).dot(v)));
});

test("a Jacobian is that of one draw, and 0 where nothing varies", () => {
  let dropped = x;
  const found = jacobian((a) => {
    dropped = k.dropout(a).keep();
    return dropped;
  })(k.ones([32]));
  expect(read(found)).toEqual(read(k.diag(dropped)));
  expect(read(jacobian(() => k.ones([2]))(x))).toEqual(Array(8).fill(0));
});

test("bad arguments are named", () => {
  expect(() => jvp(layer, [x], [])).toThrow("jvp: tangents must be a list of 1");
  expect(() => jvp(layer, [x], [randn([3])])).toThrow("jvp: the tangent has shape [3], but the tensor has [4]");
  expect(() => jacobian(layer)(k.arange(4))).toThrow("jacobian: the first argument must be a tensor of floats");
});
