import { canTestOn, rewriteShaders, testBackendOptions, useSoftwareAdapter, withFastMath } from "@kindling/adapters";
import { createWebGpuBackend } from "@kindling/backend-webgpu";
import { beforeAll, describe, expect, test } from "vitest";
import {
  checkpoint,
  compile,
  definePointwise,
  full,
  manualSeed,
  maxPool1d,
  randn,
  type Tensor,
  tensor,
  useBackend,
} from "../src/index.ts";

describe.runIf(canTestOn("swiftshader"))("on a GPU with fast math and the default limits", () => {
  beforeAll(async () => {
    useSoftwareAdapter("swiftshader");
    const backend = await createWebGpuBackend({ ...testBackendOptions, limits: "default" });
    rewriteShaders(backend.gpuDevice, withFastMath);
    useBackend(backend);
    manualSeed(1);
  });

  const REDUCTIONS: Record<string, (y: Tensor) => Tensor> = {
    amax: (y) => y.amax({ dim: 1 }),
    amin: (y) => y.amin({ dim: 1 }),
    max: (y) => y.max(1)[0],
    topk: (y) => y.topk(1)[0],
    "max pooling": (y) => maxPool1d(y, y.shape[1]),
    "a comparison of one's own": (y) => y.mul(y.eq(y.amax({ dim: 1, keepdim: true }))),
    "a recomputed amax": (y) => checkpoint(() => y.amax({ dim: 1 })),
  };

  test.each(Object.keys(REDUCTIONS))("every row has its gradient from %s", async (name) => {
    for (const shape of [
      [64, 100],
      [8, 40_000],
    ]) {
      const [x, w, b] = [randn(shape, { requiresGrad: true }), randn(shape), randn([shape[1]])];
      compile(() => {
        const h = x.mul(w);
        REDUCTIONS[name](h.add(b)).sum().backward();
        return h;
      })();
      expect(await x.grad?.ne(0).sum({ dim: 1 }).toArray()).toEqual(Array(shape[0]).fill(1));
    }
  });

  test("argmax finds the largest of a long row", async () => {
    const [x, w, b] = [randn([48, 40_000]), randn([48, 40_000]), randn([40_000])];
    const [, found] = compile(() => {
      const h = x.mul(w);
      return [h, h.add(b).argmax({ dim: 1 })];
    })();
    expect(await found.toArray()).toEqual(await x.mul(w).add(b).argmax({ dim: 1 }).toArray());
  });

  test("maximum shares the gradient between a value and the same one that was stored", async () => {
    const [x, w, b] = [randn([500]), randn([500]), randn([500], { requiresGrad: true })];
    const stored = x.mul(w).add(b).detach();
    compile(() => x.mul(w).add(b).maximum(stored).sum().backward())();
    expect(new Set(await b.grad?.data())).toEqual(new Set([0.5]));
  });

  test("softmax of huge products is finite", async () => {
    const [x, scale] = [tensor([[1.1, 2.3, 3.7]]), tensor([1.234567e12])];
    expect(await compile(() => x.mul(scale).softmax(-1))().toArray()).toEqual([[0, 0, 1]]);
  });

  test("NaN and infinity are found", async () => {
    const x = tensor([0, 1, -1, 1e-30]);
    const found = compile(() => {
      const y = x.div(tensor([0, 0, 0, 1]));
      return [y.isnan(), y.isinf(), y.isfinite(), y.nanToNum({ nan: 7, posinf: 8, neginf: 9 }).round(), y.argmax()];
    })();
    expect(await Promise.all(found.map((each) => each.toArray()))).toEqual([
      [1, 0, 0, 0],
      [0, 1, 1, 0],
      [0, 0, 0, 1],
      [7, 8, 9, 0],
      0,
    ]);
  });

  test.each([7, 20])("a formula reads %i tensors", async (count) => {
    const args = Array.from({ length: count }, (_, i) => `x${i}`);
    const weighted = definePointwise(`weighted${count}`, {
      args,
      value: (...values) => values.reduce((sum, value, i) => sum.add(value.mul(i + 1))),
    });
    const operands = args.map((_, i) => {
      if (i % 4 === 1) return tensor([9, i, 2 * i], { dtype: "int32" }).narrow(0, 1, 2);
      if (i % 4 === 2) return tensor([true, false]);
      return i % 4 === 3 ? full([], i) : tensor([i, 0, 1, 2, 3, 4]).reshape([2, 3]).transpose(0, 1);
    });
    const expected = operands.reduce((sum, operand, i) => sum.add(operand.to("float32").mul(i + 1)));
    expect(await weighted(...operands).toArray()).toEqual(await expected.toArray());
  });
});
