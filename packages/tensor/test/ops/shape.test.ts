import "../setup.ts";
import { describe, expect, test } from "vitest";
import { nodesBehind } from "../../src/autograd/engine.ts";
import { cat, pad, stack, type Tensor, tensor, zeros } from "../../src/index.ts";
import { count, forAll, Grid, range, sum } from "./linear-maps.ts";

const modulo = (a: number, b: number) => ((a % b) + b) % b;

describe("against a naive reference", () => {
  test("reshape and contiguous", () =>
    forAll((draw) => {
      const factors = range(draw.int(0, 4)).map(() => draw.oneOf(2, 3, 1, 2));
      const regrouped = () => {
        const shape = [1];
        for (const factor of factors) shape.push(draw.oneOf(true, false) ? factor : factor * (shape.pop() as number));
        return shape;
      };
      const [from, to] = [regrouped(), draw.oneOf(regrouped(), regrouped().reverse())];
      const asked = draw.oneOf(to, to.with(draw.int(0, to.length - 1), -1));
      const packs = draw.oneOf(false, false, true);
      return {
        inputs: [draw.input(from, draw.dtype())],
        run: (x) => (packs ? x.contiguous() : x).reshape(asked),
        reference: (x) => new Grid(to, x.data),
      };
    }, 120));

  test("permute, movedim and flip", () =>
    forAll((draw) => {
      const shape = draw.shape(0);
      const dims = draw.shuffled(range(shape.length));
      const flips = range(shape.length).filter(() => draw.oneOf(true, false));
      const spelled = dims.map((dim) => draw.spelled(dim, shape.length));
      const moves = draw.oneOf(true, false);
      return {
        inputs: [draw.input(shape, draw.dtype())],
        run: (x) =>
          moves ? x.flip(flips).movedim(spelled.slice(1), range(x.ndim).slice(1)) : x.flip(flips).permute(spelled),
        reference: (x) =>
          Grid.from(
            dims.map((dim) => shape[dim]),
            (p) => x.get(shape.map((n, d) => (flips.includes(d) ? n - 1 - p[dims.indexOf(d)] : p[dims.indexOf(d)]))),
          ),
      };
    }));

  test("expand and repeat", () =>
    forAll((draw) => {
      const target = draw.shape(0);
      const shape = target.slice(draw.int(0, target.length)).map((size) => draw.oneOf(size, 1));
      const repeats = target.map(() => draw.oneOf(1, 2, 1, 2, 1, 0, 1));
      return {
        inputs: [draw.input(shape, draw.dtype())],
        run: (x) => [x.expand(target), x.expand(target).repeat([2, ...repeats])],
        reference: (x) => [
          Grid.from(target, (p) => x.get(p)),
          Grid.from([2, ...target.map((n, d) => n * repeats[d])], (p) => x.get(target.map((n, d) => p[d + 1] % n))),
        ],
      };
    }));

  test("cat", () =>
    forAll((draw) => {
      const [shape, dtype] = [draw.shape(1), draw.dtype()];
      const dim = draw.int(0, shape.length - 1);
      const lengths = range(draw.int(1, 4)).map(() => draw.int(0, 3));
      const owners = lengths.flatMap((length, part) => range(length).map((i) => [part, i]));
      return {
        inputs: lengths.map((n, i) => draw.input(shape.with(dim, n), i > 0 ? draw.oneOf(dtype, "bool") : dtype)),
        run: (...parts) => cat(parts, { dim: dim - shape.length }),
        reference: (...parts) =>
          Grid.from(shape.with(dim, sum(lengths)), (p) => parts[owners[p[dim]][0]].get(p.with(dim, owners[p[dim]][1]))),
      };
    }));

  test("stack", () =>
    forAll((draw) => {
      const [shape, dtype] = [draw.shape(0), draw.dtype()];
      const dim = draw.int(0, shape.length);
      return {
        inputs: range(draw.int(1, 3)).map(() => draw.input(shape, dtype)),
        run: (...parts) => stack(parts, { dim }),
        reference: (...parts) =>
          Grid.from(shape.toSpliced(dim, 0, parts.length), (p) => parts[p[dim]].get(p.toSpliced(dim, 1))),
      };
    }));

  test("split and unbind, with outputs left unused", () =>
    forAll((draw) => {
      const shape = draw.shape(1);
      const [dim, length] = [draw.int(0, shape.length - 1), draw.int(1, 3)];
      const starts = range(Math.max(Math.ceil(shape[dim] / length), 1)).map((i) => i * length);
      return {
        inputs: [draw.input(shape, draw.dtype())],
        run: (x) => [...x.split(length, { dim }), ...x.unbind({ dim }).slice(1)],
        reference: (x) => [
          ...starts.map((start) =>
            Grid.from(shape.with(dim, Math.min(length, shape[dim] - start)), (p) => x.get(p.with(dim, p[dim] + start))),
          ),
          ...range(shape[dim])
            .slice(1)
            .map((i) => Grid.from(shape.toSpliced(dim, 1), (p) => x.get(p.toSpliced(dim, 0, i)))),
        ],
      };
    }));

  test.each(["constant", "reflect", "replicate", "circular"] as const)("pad %s", (mode) =>
    forAll((draw) => {
      const shape = draw.shape(1).map((size) => (mode === "constant" ? size : Math.max(size, 1)));
      const padded = draw.int(0, shape.length);
      const widths = shape.map((size, dim) => {
        if (dim < shape.length - padded) return [0, 0];
        const crop = size > 2 ? -1 : 0;
        const most = { constant: 2, replicate: 3, reflect: size - 1, circular: size + crop }[mode];
        return [draw.int(crop, most), draw.int(crop, most)];
      });
      const pairs = widths.toReversed().slice(0, padded).flat();
      const sourceOf = (i: number, size: number, [before, after]: number[]) => {
        const j = i - before;
        const [first, end] = [Math.max(-before, 0), size + Math.min(after, 0)];
        if (mode === "circular") return first + modulo(j - first, end - first);
        if (mode === "reflect") return j < size ? Math.abs(j) : 2 * (size - 1) - j;
        return mode === "replicate" ? Math.min(Math.max(j, 0), size - 1) : j;
      };
      return {
        inputs: [draw.input(shape, draw.dtype())],
        run: (x) => pad(x, pairs, { mode, value: mode === "constant" ? 1 : 0 }),
        reference: (x) =>
          Grid.from(
            shape.map((size, dim) => size + sum(widths[dim])),
            (p) => {
              const source = p.map((i, dim) => sourceOf(i, shape[dim], widths[dim]));
              return source.every((j, dim) => j >= 0 && j < shape[dim]) ? x.get(source) : 1;
            },
          ),
      };
    }, 25),
  );

  test("roll", () =>
    forAll((draw) => {
      const shape = draw.shape(1);
      const dims = range(draw.int(1, 2)).map(() => draw.int(0, shape.length - 1));
      const shifts = dims.map(() => draw.int(-7, 7));
      const total = (dim: number) => sum(shifts.filter((_, i) => dims[i] === dim));
      return {
        inputs: [draw.input(shape, draw.dtype())],
        run: (x) => [x.roll(shifts, { dims }), x.roll(shifts[0])],
        reference: (x) => [
          Grid.from(shape, (p) => x.get(p.map((i, dim) => modulo(i - total(dim), shape[dim])))),
          Grid.from(shape, (p) => x.data[modulo(x.position(p) - shifts[0], count(shape))]),
        ],
      };
    }, 25));

  test("tril, triu and diagonal", () =>
    forAll((draw) => {
      const shape = draw.shape(2);
      const k = draw.oneOf(0, 1, -1, 2, -2, 2 ** 40, -9);
      const [dim1, dim2, ...others] = draw.shuffled(range(shape.length));
      const cells = range(shape[dim1]).flatMap((i) => (i + k >= 0 && i + k < shape[dim2] ? [[i, i + k]] : []));
      const above = (p: number[]) => p[p.length - 1] - p[p.length - 2];
      return {
        inputs: [draw.input(shape, draw.dtype())],
        run: (x) => [x.tril({ diagonal: k }), x.triu({ diagonal: k }), x.diagonal({ offset: k, dim1, dim2 })],
        reference: (x) => [
          Grid.from(shape, (p) => (above(p) <= k ? x.get(p) : 0)),
          Grid.from(shape, (p) => (above(p) >= k ? x.get(p) : 0)),
          Grid.from([...others.map((dim) => shape[dim]), cells.length], (p) => {
            const [i, j] = cells[p[p.length - 1]];
            return x.get(shape.map((_, dim) => (dim === dim1 ? i : dim === dim2 ? j : p[0])));
          }),
        ],
      };
    }));
});

test("shapes of the small conveniences", () => {
  const x = zeros([2, 1, 6]);
  expect(x.unflatten(-1, [-1, 2]).shape).toEqual([2, 1, 3, 2]);
  expect(x.flatten({ endDim: 1 }).shape).toEqual([2, 6]);
  expect(x.squeeze({ dim: [0, 1] }).t().shape).toEqual([6, 2]);
  expect(x.expandAs(zeros([3, 2, 4, 6])).shape).toEqual([3, 2, 4, 6]);
  expect(x.broadcastTo([2, 5, -1]).shape).toEqual([2, 5, 6]);
  expect(x.chunk(4, { dim: 2 }).map((part) => part.size(2))).toEqual([2, 2, 2]);
  expect(zeros([0]).chunk(3)).toHaveLength(3);
  expect(cat([tensor([]), x], { dim: 2 }).shape).toEqual([2, 1, 6]);
  expect(tensor(3).transpose(0, -1).flip(0).squeeze({ dim: 0 }).shape).toEqual([]);
});

test("diag goes both ways", async () => {
  const matrix = tensor([1, 2]).diag({ diagonal: -1 });
  expect(Array.from(await matrix.data())).toEqual([0, 0, 0, 1, 0, 0, 0, 2, 0]);
  expect(await matrix.diag({ diagonal: -1 }).toArray()).toEqual([1, 2]);
});

test("views share storage, and refuse assign even when they had to copy", () => {
  const x = zeros([4, 6]);
  const views = [x.reshape([2, 2, 6]), x.t().reshape([3, 2, 4]), x.flip([0, 1]).flatten(), x.diagonal(), ...x.chunk(2)];
  for (const view of views) expect(view.view.storage).toBe(x.view.storage);
  expect(() =>
    x
      .t()
      .flatten()
      .assign(zeros([24])),
  ).toThrow("is a view");
  for (const own of [x.contiguous(), x.repeat([1, 1]), x.roll(0), pad(x, [0, -1], { mode: "reflect" })]) {
    expect(own.assign(own.add(1)).sum().itemSync()).toBe(own.numel());
  }
  expect(x.sum().itemSync()).toBe(0);
});

test("cat and pad keep channels-last", () => {
  const image = (channels: number) => zeros([2, 4, 5, channels]).permute([0, 3, 1, 2]);
  const channelStride = (result: Tensor) => result.view.strides[1];
  expect(channelStride(cat([image(1), image(3), image(2)], { dim: 1 }))).toBe(1);
  expect(channelStride(pad(image(3), [1, 1, 1, 1]))).toBe(1);
  expect(channelStride(cat([image(3), zeros([2, 3, 4, 5])], { dim: 1 }))).toBe(20);
});

test("a thousand time steps make two autograd nodes", async () => {
  const x = tensor(range(1000), { shape: [1000, 1], requiresGrad: true });
  const reversed = stack(x.unbind().reverse());
  expect(nodesBehind(reversed.cell.edge ? [reversed.cell.edge.node] : [])).toHaveLength(3);
  reversed.backward({ gradient: x.detach() });
  expect(Array.from((await x.grad?.data()) ?? [])).toEqual(range(1000).reverse());
});

test("a caller's arrays are not kept", async () => {
  const x = tensor(range(6), { shape: [2, 3], requiresGrad: true });
  const [dims, shape] = [[1, 0], [6]];
  const y = x.permute(dims).reshape(shape);
  dims.reverse();
  shape[0] = 1;
  y.backward({ gradient: tensor(range(6)) });
  expect(Array.from((await x.grad?.data()) ?? [])).toEqual([0, 2, 4, 1, 3, 5]);
});

test.each<[(x: Tensor) => unknown, string]>([
  [(x) => x.reshape([4, -1]), "reshape: shape [4, -1] does not fit the 6 elements of [2, 3]"],
  [(x) => x.reshape([-1, -1]), "only one size of [-1, -1] can be -1"],
  [(x) => x.reshape([-2, -3]), "size -2 at dimension 0"],
  [() => zeros([0, 3]).reshape([0, -1]), "could be any size"],
  [(x) => x.flatten({ startDim: 1, endDim: 0 }), "startDim 1 comes after endDim 0"],
  [(x) => x.permute([0, -2]), "dim 0 appears more than once in [0, -2]"],
  [(x) => x.permute([0]), "must name each of the 2 dimensions"],
  [(x) => x.unsqueeze(3), "dim 3 is out of range"],
  [(x) => x.unsqueeze(0).t(), "t: shape [1, 2, 3] is not a matrix"],
  [(x) => x.expand([4, 3]), "shape [2, 3] cannot expand to [4, 3]"],
  [(x) => x.expand([-1, 2, 3]), "size -1 at dimension 0"],
  [(x) => x.repeat([2]), "needs a number for each of the 2 dimensions"],
  [(x) => x.split([1, 2]), "the sizes [1, 2] add up to 3, but dimension 0 of [2, 3] has 2"],
  [(x) => x.split(0), "must be 1 or more, not 0"],
  [(x) => x.sum().unbind(), "0 dimensions"],
  [(x) => cat([x, x.t()]), "cat: tensors[1] has shape [3, 2], but tensors[0] has [2, 3]"],
  [(x) => stack([x, x.t()]), "stack: tensors[1] has shape [3, 2], but tensors[0] has [2, 3]"],
  [() => cat([]), "empty"],
  [(x) => pad(x, [1]), "two widths for each padded dimension"],
  [(x) => pad(x, [-2, -2]), "crop more than the 3 elements of dimension 1"],
  [(x) => pad(x, [3, 0], { mode: "reflect" }), 'mode "reflect" allows at most 2'],
  [(x) => pad(x.to("uint8"), [1, 1], { value: 300 }), "300 does not fit uint8"],
  [(x) => x.roll([1, 1]), "2 shifts for 0 dims"],
  [(x) => x.flatten().tril(), "tril: the input needs at least 2 dimensions"],
])("error %#: %s", (call, message) => {
  expect(() => call(zeros([2, 3]))).toThrow(message);
});
