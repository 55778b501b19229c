import "../setup.ts";
import { describe, expect, test } from "vitest";
import {
  compile,
  embedding,
  memoryUsage,
  noGrad,
  oneHot,
  type Selector,
  scope,
  type Tensor,
  tensor,
  zeros,
} from "../../src/index.ts";
import { type Draw, forAll, Grid, pointsOf, range, sum, wrapped } from "./linear-maps.ts";

const ints = (values: Parameters<typeof tensor>[0]) => tensor(values, { dtype: "int32" });

/** A shape, and a dimension of it that is not empty. */
function indexable(draw: Draw) {
  const shape = draw.shape(1);
  const dim = draw.int(0, shape.length - 1);
  return { shape: shape.with(dim, shape[dim] || 2), dim, size: shape[dim] || 2 };
}

/** A range, with the positions that Python takes for it. */
function drawRange(draw: Draw, size: number) {
  const [start, end] = [0, 1].map(() => draw.oneOf(null, draw.int(-size - 1, size + 1)));
  const step = draw.oneOf(1, 2, -1, 1, -2, 3);
  const [from, to] = [start, end].map((i) => (i !== null && i < 0 ? i + size : i));
  const inside = (i: number) =>
    step > 0 ? i >= (from ?? 0) && i < (to ?? size) : i <= (from ?? size) && i > (to ?? -1);
  const walked = step > 0 ? range(size) : range(size).reverse();
  return { start, end, step, positions: walked.filter(inside).filter((_, i) => i % step === 0) };
}

describe("against a naive reference", () => {
  test("at with numbers, ranges, an ellipsis and new axes", () =>
    forAll((draw) => {
      const shape = draw.shape(0, 4);
      const picks = shape.map((size): { selector: Selector; positions: number[] } => {
        const kind = draw.oneOf("range", "whole", size > 0 ? "number" : "range");
        if (kind === "whole") return { selector: draw.oneOf(":", null), positions: range(size) };
        if (kind === "number") {
          const position = draw.int(0, size - 1);
          return { selector: draw.spelled(position, size), positions: [position] };
        }
        const { start, end, step, positions } = drawRange(draw, size);
        return { selector: [start, end, step], positions };
      });
      const selectors = picks.map(({ selector }) => selector);
      const skipped = selectors.indexOf(":");
      const written = skipped < 0 ? selectors : selectors.with(skipped, "...");
      const kept = picks.flatMap(({ selector, positions }) => (typeof selector === "number" ? [] : [positions.length]));
      const taken = picks.map(({ positions }) => positions.length);
      return {
        inputs: [draw.input(shape, draw.dtype())],
        run: (x) => x.at("newaxis", ...written, "newaxis"),
        reference: (x) =>
          new Grid([1, ...kept, 1], Grid.from(taken, (p) => x.get(p.map((i, d) => picks[d].positions[i]))).data),
      };
    }, 60));

  test("slice and sliceScatter", () =>
    forAll((draw) => {
      const [{ shape, dim, size }, dtype] = [indexable(draw), draw.dtype()];
      const { positions, ...span } = drawRange(draw, size);
      const part = shape.with(dim, positions.length);
      return {
        inputs: [draw.input(shape, dtype), draw.input(part, dtype)],
        run: (x, src) => [x.slice(dim, span.start, span.end, span.step), x.sliceScatter(src, { dim, ...span })],
        reference: (x, src) => [
          Grid.from(part, (p) => x.get(p.with(dim, positions[p[dim]]))),
          Grid.from(shape, (p) =>
            positions.includes(p[dim]) ? src.get(p.with(dim, positions.indexOf(p[dim]))) : x.get(p),
          ),
        ],
      };
    }));

  test("gather, takeAlongDim and indexSelect", () =>
    forAll((draw) => {
      const { shape, dim, size } = indexable(draw);
      const length = draw.size();
      const smaller = shape.map((n) => draw.oneOf(n, Math.max(n - 1, 0))).with(dim, length);
      const broadcast = shape.map((n) => draw.oneOf(n, 1)).with(dim, length);
      const indices = [smaller, broadcast, [length]].map((of) => draw.input(of, "int32", [0, size - 1]));
      return {
        inputs: [draw.input(shape, draw.dtype()), ...indices],
        run: (x, a, b, c) => [x.gather(dim, a), x.takeAlongDim(b, { dim }), x.indexSelect(dim - x.ndim, c)],
        reference: (x, a, b, c) => [
          Grid.from(smaller, (p) => x.get(p.with(dim, a.get(p)))),
          Grid.from(shape.with(dim, length), (p) => x.get(p.with(dim, b.get(p)))),
          Grid.from(shape.with(dim, length), (p) => x.get(p.with(dim, c.data[p[dim]]))),
        ],
      };
    }));

  test("scatterAdd, scatter and indexAdd", () =>
    forAll((draw) => {
      const [{ shape, dim, size }, dtype] = [indexable(draw), draw.dtype()];
      const slices = shape.with(dim, draw.size());
      const reached = slices.map((n) => draw.oneOf(n, Math.max(n - 1, 0)));
      const alpha = dtype === "float32" ? -2 : 1;
      const updated = (
        x: Grid,
        over: readonly number[],
        at: (p: number[]) => number,
        by: (old: number, p: number[]) => number,
      ) => {
        const data = x.data.slice();
        for (const p of pointsOf(over)) {
          const target = x.position(p.with(dim, at(p)));
          data[target] = wrapped(by(data[target], p), dtype);
        }
        return new Grid(shape, data);
      };
      const indices = [reached, [slices[dim]]].map((of) => draw.input(of, "int32", [0, size - 1]));
      return {
        inputs: [draw.input(shape, dtype), draw.input(slices, dtype), ...indices],
        run: (x, src, index, line) => [
          x.scatterAdd(dim, index, src),
          x.scatter(dim, index, 1),
          x.indexAdd(dim, line, src, { alpha }),
        ],
        reference: (x, src, index, line) => [
          updated(
            x,
            reached,
            (p) => index.get(p),
            (old, p) => old + src.get(p),
          ),
          updated(
            x,
            reached,
            (p) => index.get(p),
            () => 1,
          ),
          updated(
            x,
            slices,
            (p) => line.data[p[dim]],
            (old, p) => old + alpha * src.get(p),
          ),
        ],
      };
    }));

  test("index tensors, side by side and apart", () =>
    forAll((draw) => {
      const [a, b, c] = range(3).map(() => draw.int(1, 3));
      const [m, n] = [draw.size(), draw.size()];
      const last = (size: number, shape: number[]) => draw.input(shape, "int32", [-size, size - 1]);
      const wrap = (x: Grid, p: number[]) => x.get(p.map((i, dim) => (i < 0 ? i + x.shape[dim] : i)));
      return {
        inputs: [draw.input([a, b, c], draw.dtype()), last(a, [m, 1]), last(b, [m, n]), last(c, [n]), last(a, [])],
        run: (x, i, j, k, s) => [x.at(":", j, k), x.at(i, ":", k), x.at(0, ":", k), x.at(s, ":", k), x.at(i, j, k)],
        reference: (x, i, j, k, s) => [
          Grid.from([a, m, n], (p) => wrap(x, [p[0], j.get(p), k.get(p)])),
          Grid.from([m, n, b], ([p, q, r]) => wrap(x, [i.get([p, q]), r, k.get([q])])),
          Grid.from([b, n], (p) => wrap(x, [0, p[0], k.get(p)])),
          Grid.from([b, n], (p) => wrap(x, [s.data[0], p[0], k.get(p)])),
          Grid.from([m, n], (p) => wrap(x, [i.get(p), j.get(p), k.get(p)])),
        ],
      };
    }, 25));

  test("index with a mask", () =>
    forAll((draw) => {
      const [before, masked, after] = [draw.shape(0, 1), draw.shape(0, 2), draw.shape(0, 1)];
      return {
        inputs: [draw.input([...before, ...masked, ...after], draw.dtype()), draw.input(masked, "bool")],
        isAsync: true,
        run: (x, mask) => x.index([...before.map(() => null), mask]),
        reference(x, mask) {
          const chosen = pointsOf(masked).filter((p) => mask.get(p));
          const at = before.length;
          return Grid.from([...before, chosen.length, ...after], (p) => x.get(p.toSpliced(at, 1, ...chosen[p[at]])));
        },
      };
    }));

  test("maskedSelect", () =>
    forAll((draw) => {
      const shape = draw.shape(0);
      const spread = shape.map((size) => draw.oneOf(size, 1));
      return {
        inputs: [draw.input(spread, draw.dtype()), draw.input(shape, "bool")],
        isAsync: true,
        run: (x, mask) => x.maskedSelect(mask),
        reference(x, mask) {
          const data = pointsOf(shape).flatMap((p) => (mask.get(p) ? [x.get(p)] : []));
          return new Grid([data.length], data);
        },
      };
    }, 25));

  test("repeatInterleave", () =>
    forAll((draw) => {
      const shape = draw.shape(1);
      const dim = draw.int(0, shape.length - 1);
      const counts = draw.input(draw.oneOf([shape[dim]], [shape[dim]], []), "int32", [0, 3]);
      const sources = range(shape[dim]).flatMap((i) => range(counts.get([i])).map(() => i));
      const form = draw.oneOf("async", "sized", counts.shape.length === 0 ? "number" : "sized");
      return {
        inputs: [draw.input(shape, draw.dtype()), counts],
        isAsync: form === "async",
        run: (x, repeats) =>
          form === "async"
            ? x.repeatInterleave(repeats, { dim })
            : x.repeatInterleave(form === "number" ? sum(counts.data) : repeats, { dim, outputSize: sources.length }),
        reference: (x) => Grid.from(shape.with(dim, sources.length), (p) => x.get(p.with(dim, sources[p[dim]]))),
      };
    }));

  test("embedding", () =>
    forAll((draw) => {
      const [rows, width, shape] = [draw.int(1, 4), draw.size(), draw.shape(0, 2)];
      return {
        inputs: [draw.input([rows, width]), draw.input(shape, draw.oneOf("int32", "uint8"), [0, rows - 1])],
        run: (table, ids) => embedding(ids, table),
        reference: (table, ids) =>
          Grid.from([...shape, width], (p) => table.get([ids.get(p.slice(0, -1)), p[shape.length]])),
      };
    }, 25));
});

test("the padding row of an embedding is read, but gets no gradient", async () => {
  const table = tensor([[1], [2], [3]], { requiresGrad: true });
  const rows = embedding(ints([2, 0, 2, 0]), table, { paddingIdx: -1 });
  rows.backward({ gradient: tensor([[Number.NaN], [1], [1], [2]]) });
  expect(await rows.toArray()).toEqual([[3], [1], [3], [1]]);
  expect(await table.grad?.toArray()).toEqual([[3], [0], [0]]);
});

test("scatter with a tensor: the last write wins", async () => {
  const [x, src] = [tensor([1, 2, 3], { requiresGrad: true }), tensor([7, 8, 9, 10], { requiresGrad: true })];
  const y = x.scatter(0, ints([2, 0, 2]), src);
  y.backward({ gradient: tensor([1, 2, 3]) });
  expect(await y.toArray()).toEqual([8, 2, 9]);
  expect([await x.grad?.toArray(), await src.grad?.toArray()]).toEqual([
    [0, 2, 0],
    [3, 1, 3, 0],
  ]);
});

test("scalars index as vectors of one", async () => {
  const [x, zero] = [tensor(5), ints(0)];
  const results = [
    x.gather(0, zero),
    x.indexSelect(0, zero),
    x.scatterAdd(0, zero, x),
    x.indexAdd(-1, zero, x),
    x.at(),
  ];
  expect(await Promise.all(results.map((result) => result.toArray()))).toEqual([5, 5, 10, 10, 5]);
});

test("assigning a sliceScatter keeps the address", async () => {
  const cache = zeros([64, 8]);
  const { allocation } = cache.view.storage;
  const write = compile((row: number) => {
    cache.assign(cache.sliceScatter(zeros([1, 8]).add(row), { start: row, end: row + 1 }));
  });
  for (const row of [1, 2, 5]) write(row);
  expect(cache.view.storage.allocation).toBe(allocation);
  expect(await cache.at([0, 7], 3).toArray()).toEqual([0, 1, 2, 0, 0, 5, 0]);
});

describe("results whose shape depends on data", () => {
  test("values and types", async () => {
    expect(
      await (
        await tensor([
          [0, Number.NaN],
          [-0, 2],
        ]).nonzero()
      ).toArray(),
    ).toEqual([
      [0, 1],
      [1, 1],
    ]);
    expect((await tensor(3).nonzero()).shape).toEqual([1, 0]);
    expect(await (await ints([3, 1, 3]).bincount()).toArray()).toEqual([0, 1, 0, 2]);
    expect(await (await ints([1, 1]).bincount(tensor([0.5, 2]), { minlength: 3 })).toArray()).toEqual([0, 2.5, 0]);
    expect(await (await ints([]).bincount({ minlength: 2 })).toArray()).toEqual([0, 0]);
    expect(await (await oneHot(ints(2))).toArray()).toEqual([0, 0, 1]);
  });

  test("they outlive the caller's scope, and leave nothing behind", async () => {
    const calls: ((x: Tensor) => Tensor | Promise<Tensor>)[] = [
      (x) => x.nonzero(),
      (x) => x.maskedSelect(x.gt(0)),
      (x) => x.index([x.gt(0)]),
      (x) => x.bincount(),
      (x) => x.repeatInterleave(x),
      (x) => oneHot(x),
    ];
    const run = async () => {
      const shapes = [];
      for (const call of calls) {
        const result = await scope(() => [call(ints([2, 0, 3]).flip(0))])[0];
        shapes.push(result.shape);
        result.dispose();
      }
      await expect(scope(() => [ints([-1]).bincount()])[0]).rejects.toThrow("bincount: the input holds -1");
      return shapes;
    };
    expect(await run()).toEqual([[2, 1], [2], [2], [4], [5], [3, 4]]);
    const source = ints([2, 0, 3]);
    for (const call of calls) (await call(source)).dispose();
    expect(source.view.storage.references).toBe(1);
    const before = memoryUsage().usedBytes;
    await run();
    expect(memoryUsage().usedBytes).toBeLessThanOrEqual(before);
  });

  test("they see the values and the gradient mode of the call", async () => {
    const x = tensor([1, 2], { requiresGrad: true });
    const mask = tensor([false, true]);
    const [tracked, [untracked]] = [x.maskedSelect(mask), noGrad(() => [x.maskedSelect(mask)])];
    x.assign(tensor([5, 6]));
    mask.dispose();
    expect(await (await tracked).toArray()).toEqual([2]);
    expect([(await tracked).requiresGrad, (await untracked).requiresGrad]).toEqual([true, false]);
  });

  test("they cannot be compiled", () => {
    expect(() => compile((x: Tensor) => [x.nonzero()])(zeros([2]))).toThrow("cannot be part of a compiled function");
  });
});

test.each<[(x: Tensor) => Tensor | Promise<Tensor>, string]>([
  [(x) => embedding(ints([0, 2]), x), "embedding: index 2 is out of range for a table of 2 rows (expected 0 to 1)"],
  [(x) => embedding(ints([-1]), x), "index -1 is out of range for a table of 2 rows"],
  [(x) => embedding(tensor([0]), x), "must be an integer tensor, not float32"],
  [(x) => embedding(ints([0]), x, { paddingIdx: 2 }), "paddingIdx 2 is out of range"],
  [() => embedding(ints([0]), zeros([0, 2])), "no index is valid for a table of 0 rows"],
  [(x) => x.gather(1, ints([[-1]])), "gather: index -1 is out of range for a dimension of size 3 (expected 0 to 2)"],
  [(x) => x.gather(1, ints([0])), "index has shape [1] and the input [2, 3]"],
  [(x) => x.indexSelect(0, ints([5])), "indexSelect: index 5 is out of range"],
  [(x) => x.scatter(0, ints([[2]]), 1), "scatter: index 2 is out of range"],
  [(x) => x.scatterAdd(0, ints([[0]]), ints([[1]])), "src is int32, but the input is float32"],
  [(x) => x.indexAdd(0, ints([0]), x), "source has shape [2, 3], but 1 indices into shape [2, 3] need [1, 3]"],
  [(x) => x.at(":", ints([-4])), "at: index -4 is out of range for a dimension of size 3 (expected -3 to 2)"],
  [(x) => x.at(0, 3), "index 3 is out of range for dimension 1 of shape [2, 3] (expected -3 to 2)"],
  [(x) => x.at(0, 0, 0), "3 dimensions are indexed, but shape [2, 3] has 2"],
  [(x) => x.at("...", "..."), 'only one "..."'],
  [(x) => x.at(0.5), "indices[0]"],
  [(x) => x.at([0, 1, 0]), "must not be 0"],
  [(x) => x.at(x.gt(0)), "await x.index([mask])"],
  [(x) => x.at(x), "must be int32 or bool, not float32"],
  [(x) => x.index([tensor([true])]), "index: a mask of shape [1] does not match [2, 3]"],
  [(x) => x.maskedSelect(x), "the mask must be bool"],
  [(x) => x.narrow(1, 2, 2), "start 2 and length 2 do not fit dimension 1 of [2, 3]"],
  [(x) => x.sliceScatter(x, { end: 1 }), "src has shape [2, 3], but the slice has [1, 3]"],
  [() => oneHot(ints([10]), { numClasses: 10 }), "oneHot: index 10 is out of range for 10 classes (expected 0 to 9)"],
  [(x) => x.repeatInterleave(ints([1, -1]), { dim: 0 }), "repeats must be 0 or more, not -1"],
  [(x) => x.repeatInterleave(ints([1, 2]), { dim: 0, outputSize: 5 }), "outputSize is 5, but the repeats add up to 3"],
])("error %#: %s", async (call, message) => {
  await expect((async () => (await call(zeros([2, 3]))).data())()).rejects.toThrow(message);
});
