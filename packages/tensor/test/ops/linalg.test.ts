import "../setup.ts";
import { describe, expect, test } from "vitest";
import {
  einsum,
  grad,
  linear,
  memoryUsage,
  ones,
  resetPeakMemory,
  scope,
  type Tensor,
  tensor,
  zeros,
} from "../../src/index.ts";
import { type Draw, forAll, Grid, pointsOf, range, sum, wrapped } from "./linear-maps.ts";

const numeric = (draw: Draw) => draw.oneOf("float32", "float32", "int32", "float32", "uint8");

describe("against a naive reference", () => {
  test("matmul", () =>
    forAll((draw) => {
      const [m, k, n, dtype] = [draw.size(), draw.size(), draw.size(), numeric(draw)];
      const batch = draw.shape(0, 2).map((size) => Math.min(size, 3));
      const partOfBatch = () => batch.slice(draw.int(0, batch.length)).map((size) => draw.oneOf(size, 1));
      const form = draw.oneOf("matrices", "vector on the left", "matrices", "vector on the right", "vectors");
      const [rows, columns] = [
        form === "matrices" || form.endsWith("right"),
        form === "matrices" || form.endsWith("left"),
      ];
      const [left, right] = draw.shuffled([batch, partOfBatch()]);
      const outer = rows && columns ? batch : rows ? left : columns ? right : [];
      return {
        inputs: [draw.input(rows ? [...left, m, k] : [k], dtype), draw.input(columns ? [...right, k, n] : [k], dtype)],
        run: (a, b) => a.matmul(b),
        reference(a, b) {
          const { data } = Grid.from([...outer, rows ? m : 1, columns ? n : 1], (p) => {
            const terms = range(k).map((i) => a.get(p.with(-1, i)) * b.get(columns ? p.with(-2, i) : [i]));
            return wrapped(sum(terms), dtype);
          });
          return new Grid([...outer, ...(rows ? [m] : []), ...(columns ? [n] : [])], data);
        },
      };
    }, 80));

  test("linear", () =>
    forAll((draw) => {
      const [batch, k, n, dtype] = [draw.shape(0, 2), draw.size(), draw.size(), numeric(draw)];
      return {
        inputs: [[...batch, k], [n, k], draw.oneOf([n], [n], [])].map((shape) => draw.input(shape, dtype)),
        run: (x, weight, bias) => linear(x, weight, bias),
        reference: (x, weight, bias) =>
          Grid.from([...batch, n], (p) =>
            wrapped(
              bias.get(p) + sum(range(k).map((i) => x.get(p.with(-1, i)) * weight.get([p[batch.length], i]))),
              dtype,
            ),
          ),
      };
    }));

  test("addmm", () =>
    forAll((draw) => {
      const [m, k, n] = [draw.size(), draw.size(), draw.size()];
      const [alpha, beta] = [draw.oneOf(1, -2, 0.5), draw.oneOf(1, 0, 3)];
      return {
        inputs: [draw.oneOf([n], [m, 1], [m, n], []), [m, k], [k, n]].map((shape) => draw.input(shape)),
        run: (x, a, b) => x.addmm(a, b, { alpha, beta }),
        reference: (x, a, b) =>
          Grid.from(
            [m, n],
            ([i, j]) => beta * x.get([i, j]) + alpha * sum(range(k).map((l) => a.get([i, l]) * b.get([l, j]))),
          ),
      };
    }, 25));

  test("einsum", () =>
    forAll((draw) => {
      const letters = ["a", "Z", "b", "c"];
      const sizes = letters.map(() => draw.oneOf(2, 3, 2, 1, 2, 3, 2, 0, 2));
      const terms = range(draw.int(1, 4)).map(() => range(draw.int(0, 3)).map(() => draw.int(0, 3)));
      const dtype = draw.oneOf("float32", "float32", "int32");
      const shapes = terms.map((term) => {
        const broadcasts = draw.oneOf(-1, -1, ...term);
        return term.map((label) => (label === broadcasts ? 1 : sizes[label]));
      });
      const all = terms.flat();
      const space = letters.map((_, label) => shapes.flat().find((size, i) => all[i] === label && size !== 1) ?? 1);
      const implicit = draw.oneOf(false, false, true);
      const result = implicit
        ? [1, 0, 2, 3].filter((label) => all.filter((other) => other === label).length === 1)
        : draw.shuffled([...new Set(all)]).filter(() => draw.oneOf(true, false));
      const spell = (term: number[]) => term.map((label) => letters[label]).join("");
      const equation = terms.map(spell).join(", ") + (implicit ? "" : ` -> ${spell(result)}`);
      return {
        inputs: shapes.map((shape) => draw.input(shape, dtype)),
        run: (...operands) => einsum(equation, operands),
        reference(...operands) {
          const totals = Grid.from(
            result.map((label) => space[label]),
            () => 0,
          );
          for (const p of pointsOf(space)) {
            const at = (term: number[]) => term.map((label) => p[label]);
            totals.data[totals.position(at(result))] += operands.reduce((a, b, i) => a * b.get(at(terms[i])), 1);
          }
          return totals;
        },
      };
    }, 100));
});

test("einsum lines ellipses up from the right, and sums those that the result lacks", async () => {
  const a = tensor(range(24), { shape: [2, 1, 3, 4] });
  const b = tensor(range(40), { shape: [5, 4, 2] });
  const expected = a.matmul(b);
  expect(await einsum("...ij,...jk", [a, b]).toArray()).toEqual(await expected.toArray());
  expect(await einsum("...ij,...jk->k...i", [a, b]).toArray()).toEqual(await expected.movedim(3, 0).toArray());
  expect(await einsum("...ij,...jk->ik", [a, b]).toArray()).toEqual(await expected.sum({ dim: [0, 1] }).toArray());
  expect(einsum("i...j->j...", [b]).shape).toEqual([2, 4]);
});

test("integer products are exact", () => {
  const vector = tensor([46341, 1], { dtype: "int32" });
  expect(vector.dot(tensor([46339, 2], { dtype: "int32" })).itemSync()).toBe(46341 * 46339 + 2);
});

test("addmm with a beta of 0 ignores NaN", () => {
  expect(
    tensor(Number.NaN)
      .addmm(ones([1, 2]), ones([2, 1]), { beta: 0 })
      .itemSync(),
  ).toBe(2);
});

test("the gradient of a shared weight is one product, in the weight's layout", () => {
  for (const transposed of [false, true]) {
    scope(() => {
      const weight = transposed ? ones([256, 128]).t() : ones([128, 256]);
      weight.requiresGrad = true;
      const y = ones([64, 2, 128]).matmul(weight);
      const gradOutputs = ones(y.shape);
      const before = memoryUsage().usedBytes;
      resetPeakMemory();
      const [gradient] = grad(y, weight, { gradOutputs });
      expect(memoryUsage().peakBytes - before).toBeLessThan(8 * 4 * weight.numel());
      expect(gradient.view.strides).toEqual(weight.view.strides);
      expect(gradient.at(5, 7).itemSync()).toBe(128);
    });
  }
});

test.each<[(x: Tensor) => unknown, string]>([
  [(x) => x.matmul(x), "matmul: shapes [2, 3] and [2, 3] cannot be multiplied: the inner sizes 3 and 2 differ"],
  [() => zeros([2, 1, 1]).matmul(zeros([3, 1, 1])), "[2, 1, 1] and [3, 1, 1] cannot be multiplied: their batch"],
  [(x) => x.matmul(tensor(1)), "Use mul()"],
  [(x) => x.matmul(x.t().to("int32")), "the tensors are float32 and int32"],
  [(x) => x.gt(0).matmul(x.t().gt(0)), "one numeric dtype"],
  [(x) => x.bmm(x), "bmm: both tensors must be 3-dimensional"],
  [() => zeros([1, 1, 1]).bmm(zeros([3, 1, 1])), "batch sizes differ"],
  [(x) => linear(x, zeros([4, 5])), "linear: the input has shape [2, 3], but a weight of shape [4, 5] needs"],
  [(x) => linear(x, x, zeros([3])), "the bias has shape [3], which does not broadcast to [2, 2]"],
  [(x) => einsum("ij,jk", [x]), "is for 2 operands, but there are 1"],
  [(x) => einsum("ijk", [x]), '"ijk" names 3 dimensions, but operands[0] has shape [2, 3]'],
  [(x) => einsum("ij,jk", [x, x]), '"j" has size 2 in operands[1] of shape [2, 3], but size 3 before that'],
  [(x) => einsum("ii", [x]), '"i" has size 3'],
  [(x) => einsum("ij->k", [x]), '"k", which no operand has'],
  [(x) => einsum("ij->ii", [x]), '"i" twice'],
  [(x) => einsum("i1", [x]), "may only hold the letters"],
])("error %#: %s", (call, message) => {
  expect(() => call(zeros([2, 3]))).toThrow(message);
});
