// Narrow storage against the same values in four bytes, on whatever device is the default.
import { beforeEach, describe, expect, test, vi } from "vitest";
import * as k from "../../src/index.ts";
import { nn, optim, type Tensor } from "../../src/index.ts";

const HALVES = ["float16", "bfloat16"] as const;
const BLOCKS = ["int8", "int4"] as const;
const FLOATS = [...HALVES, ...BLOCKS];

const held = (x: Tensor, format) => (format.startsWith("int") ? x.quantize(format) : x.to(format));
/** Through the host, so that it owes nothing to the kernel under test. */
const expanded = async (x: Tensor, dtype = "float32") => k.tensor(await x.data(), { shape: x.shape, dtype });
const integers = (shape: number[]) => k.randint(4, shape, { low: -3, dtype: "float32" });
const listOf = async (x: Tensor) => Array.from(await x.data(), (value) => value + 0);

async function expectClose(actual: Tensor, expected: Tensor, what: string) {
  expect(actual.shape, what).toEqual(expected.shape);
  const [got, wanted] = [await actual.data(), await expected.data()];
  const limit = 1e-5 * wanted.reduce((most, value) => Math.max(most, Math.abs(value)), 1);
  expect(
    got.findIndex((value, i) => !(Math.abs(value - wanted[i]) <= limit)),
    what,
  ).toBe(-1);
}

/** What a code of 16 bits stands for, by the definition of each format. */
function valueOfCode(code: number, exponentBits: number): number {
  const digits = 15 - exponentBits;
  const [exponent, fraction] = [(code & 0x7fff) >> digits, code % 2 ** digits];
  const significand = exponent === 0 ? fraction : fraction + 2 ** digits;
  const size = significand * 2 ** (Math.max(exponent, 1) - (2 ** (exponentBits - 1) - 1) - digits);
  return (code >> 15 ? -1 : 1) * (exponent === 2 ** exponentBits - 1 ? (fraction ? Number.NaN : Infinity) : size);
}

export function describeFormats(): void {
  describe("storage formats", () => {
    beforeEach(() => k.manualSeed(5));

    test.each(HALVES)("every %s is kept, and what lies between two goes to the even one", async (dtype) => {
      const values = Array.from({ length: 2 ** 16 }, (_, code) => valueOfCode(code, dtype === "float16" ? 5 : 8));
      const codes = [...values.keys()].filter(
        (code) => Number.isNaN(values[code]) || Math.abs(values[code]) > 2 ** -126,
      );
      const kept = Float32Array.from(codes, (code) => values[code]);
      expect(String(await k.tensor(kept, { dtype }).data())).toBe(String(kept));

      const pairs = codes.filter((code) => Number.isFinite(values[code] + values[code + 1]));
      const ties = Float32Array.from(pairs, (code) => (values[code] + values[code + 1]) / 2);
      const even = Float32Array.from(pairs, (code) => values[code + (code % 2)]);
      expect(String(await k.tensor(ties).to(dtype).data())).toBe(String(even));
    });

    test("each takes the bytes that it should", async () => {
      const x = k.randn([256, 1024]);
      const bytes = { bool: 1, uint8: 1, float16: 2, bfloat16: 2, int8: 8.5 / 8, int4: 4.5 / 8 };
      for (const [format, each] of Object.entries(bytes)) {
        await k.synchronize();
        const before = k.memoryUsage().usedBytes;
        const stored = held(x, format);
        expect(k.memoryUsage().usedBytes - before, format).toBe(each * x.numel());
        stored.dispose();
      }
    });

    test.each([...HALVES, "uint8", "bool"])(
      "%s is loaded and stored at any stride, without harm to neighbours",
      async (dtype) => {
        const programs: Record<string, (x: Tensor) => Tensor> = {
          copy: (x) => x.clone(),
          transposed: (x) => x.t().contiguous(),
          flipped: (x) =>
            x
              .flip([1])
              .narrow(1, 1, x.shape[1] - 1)
              .contiguous(),
          column: (x) => x.select(1, 1).clone(),
          joined: (x) => k.cat([x.narrow(1, 1, 1), x, x.narrow(1, 0, 3)], 1),
          interleaved: (x) => k.stack([x, x.flip([0])], -1),
          placed: (x) => x.sliceScatter(x.narrow(1, 0, 2), { dim: 1, start: 1, end: 3 }),
          gathered: (x) => x.indexSelect(1, k.tensor([2, 0, 2], { dtype: "int32" })),
          scattered: (x) => x.scatter(1, k.zeros([x.shape[0], 1], { dtype: "int32" }), x.narrow(1, 2, 1)),
          largest: (x) => x.amax({ dim: 1 }),
          sorted: (x) => x.sort({ dim: 1 })[0],
        };
        for (const shape of [
          [3, 5],
          [7, 83],
          [37, 64],
        ]) {
          const x = k.randint(dtype === "bool" ? 2 : 200, shape).to(dtype);
          const wide = await expanded(x, "int32");
          for (const [name, program] of Object.entries(programs)) {
            const result = program(x);
            expect(result.dtype).toBe(dtype);
            expect(await listOf(result), `${name} [${shape}]`).toEqual(await listOf(program(wide)));
          }
          expect(await listOf(x.flatten().narrow(0, 3, 6))).toEqual((await listOf(wide)).slice(3, 9));
        }
      },
    );

    test.each(HALVES)("a compiled function rounds each op's %s as eager ops do", async (dtype) => {
      const [x, w] = [integers([19, 33]).div(3).to(dtype), integers([21, 33]).to(dtype)];
      const program = () => k.linear(x.add(0.01).mul(x), w).add(0.3).mul(1.7).amax({ dim: 1 });
      expect(await listOf(k.compile(program)())).toEqual(await listOf(program()));
    });

    // Rows of the input, then the weight's shape: skinny, ragged, aligned, and past a block of depth and of columns.
    const PRODUCTS = [
      [1, 70, 96],
      [3, 67, 45],
      [7, 96, 160],
      [21, 37, 50],
      [50, 288, 416],
    ];

    test.each(FLOATS)("products read %s where it lies, and gradients reach the input", async (format) => {
      for (const [rows, outputs, inputs] of PRODUCTS) {
        const whole = held(k.randn([outputs + 2, inputs]), format);
        const [weight, plain] = [whole, await expanded(whole)].map((each) => each.narrow(0, 2, outputs));
        const [x, upstream] = [k.randn([rows, inputs], { requiresGrad: true }), k.randn([rows, outputs])];
        const [found, wanted] = [weight, plain].map((w) => {
          const y = k.linear(x, w);
          return [y, k.grad(y.mul(upstream).sum(), [x])[0], w.matmul(x.t())];
        });
        for (const i of found.keys()) await expectClose(found[i], wanted[i], `${i} of ${[rows, outputs, inputs]}`);
      }
    });

    test("mixed-bfloat16 rounds the operands of products and of their gradients, and sums in float32", async () => {
      const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
      const rounded = (x: Tensor) => expanded(x.to("bfloat16"));
      const cases: [(x: Tensor, w: Tensor) => Tensor, number[], number[]][] = [
        ...PRODUCTS.map(([rows, outputs, inputs]) => [k.linear, [rows, inputs], [outputs, inputs]]),
        [k.matmul, [2, 33, 391], [2, 391, 17]],
        [(x, w) => k.conv2d(x, w, { padding: 1 }), [2, 5, 7, 6], [18, 5, 3, 3]],
        [(x, w) => k.conv2d(x, w, { padding: 1, groups: 20 }), [2, 20, 7, 6], [20, 1, 3, 3]],
      ];
      const results = (fn, operands: Tensor[], upstream: Tensor) => {
        for (const operand of operands) operand.requiresGrad = true;
        const y = fn(...operands);
        return [y, ...k.grad(y.mul(upstream).sum(), operands)];
      };
      for (const [fn, ...shapes] of cases) {
        const operands = shapes.map((shape) => k.randn(shape));
        const upstream = k.randnLike(fn(...operands));
        const wanted = results(fn, await Promise.all(operands.map(rounded)), await rounded(upstream));
        const found = k.withPrecision("mixed-bfloat16", () => results(fn, operands, upstream));
        for (const i of found.keys()) await expectClose(found[i], wanted[i], `${i} of ${shapes.join(" by ")}`);
      }
      expect(warn).toHaveBeenCalledTimes(k.deviceInfo().features.bfloat16.enabled ? 0 : 1);
      warn.mockRestore();
    });

    test.each(FLOATS)("convolutions, lookups and maps read %s", async (format) => {
      const weight = held(k.randn([16, 32, 3, 3]), format);
      const [image, rows] = [k.randn([2, 32, 6, 5]), k.tensor([15, 0, 3], { dtype: "int32" })];
      const programs = (w: Tensor) => [
        k.conv2d(image, w, { padding: 1 }),
        k.conv2d(image, w.reshape([-1, 1, 3, 3]).narrow(0, 5, 32), { groups: 32 }),
        k.embedding(rows, w.flatten(1)),
        w.flip([1]).transpose(0, 3).to("float32").add(1).cumsum(0),
      ];
      const wanted = programs(await expanded(weight));
      for (const [i, found] of programs(weight).entries()) await expectClose(found, wanted[i], `program ${i}`);
    });

    test.each(BLOCKS)("%s is within a step of the weight, and quantising again changes nothing", async (format) => {
      const weight = k.cat([k.zeros([32]), k.randn([64]).mul(1e-20), k.randn([77]).mul(1e20)]);
      const [before, once] = [await listOf(weight), weight.quantize(format)];
      const after = await listOf(once);
      for (const [i, value] of before.entries()) {
        const largest = Math.max(...before.slice(i - (i % 32), i - (i % 32) + 32).map(Math.abs));
        expect(Math.abs(after[i] - value)).toBeLessThanOrEqual((largest / (format === "int8" ? 128 : 8)) * 1.51);
      }
      expect(await listOf((await expanded(once)).quantize(format))).toEqual(after);
    });

    test("a quantised weight is never expanded, stays quantised, and cannot be trained", async () => {
      const layer = new nn.Linear(512, 512);
      const original = layer.stateDict();
      layer.weight = nn.parameter(layer.weight.quantize("int4"));
      const x = k.randn([16, 512], { requiresGrad: true });
      await k.synchronize();
      k.resetPeakMemory();
      const before = k.memoryUsage().usedBytes;
      k.compile(() => layer.forward(x).sum().backward())();
      await k.synchronize();
      expect(k.memoryUsage().peakBytes - before).toBeLessThan(512 * 512 * 2);
      expect([layer.weight.grad, layer.bias.grad?.shape, x.grad?.shape]).toEqual([null, [512], [16, 512]]);

      layer.loadStateDict(original);
      expect([layer.weight.quantization, layer.weight.clone().quantization]).toEqual(["int4", "int4"]);
      expect(() => layer.requiresGrad(true)).toThrow("quantised to int4 cannot require a gradient");
    });

    test.each(HALVES)("an optimizer adds up steps that are too small for %s", async (dtype) => {
      const weight = nn.parameter(k.ones([5], { dtype }));
      const train = (optimizer, steps: number) => {
        const step = k.compile(() => {
          optimizer.zeroGrad();
          optimizer.step(() => weight.sum().backward());
        });
        for (let i = 0; i < steps; i++) step();
      };
      const first = new optim.SGD([weight], { lr: 2 ** -13, momentum: 0 });
      train(first, 31);
      const resumed = new optim.SGD([weight], { lr: 1 });
      resumed.loadStateDict(first.stateDict());
      train(resumed, 33);
      expect([weight.dtype, weight.grad?.dtype, ...(await weight.data())]).toEqual([
        dtype,
        dtype,
        ...Array(5).fill(1 - 2 ** -7),
      ]);

      weight.assign(k.full([5], 0.5, { dtype }));
      train(resumed, 16);
      expect((await weight.data())[0]).toBe(0.5 - 2 ** -9);
    });

    test("a module converts in place, and then trains", async () => {
      const model = new nn.Sequential(new nn.Linear(4, 8), new nn.BatchNorm1d(8), new nn.ReLU(), new nn.Linear(8, 1));
      const optimizer = new optim.AdamW(model.parameters(), { lr: 0.03 });
      const saved = model.stateDict();
      model.to("bfloat16").loadStateDict(saved);
      const x = k.randn([32, 4], { dtype: "bfloat16" });
      const step = k.compile(() => {
        optimizer.zeroGrad();
        const loss = k.mseLoss(model.forward(x), x.sum({ dim: 1, keepdim: true }));
        loss.backward();
        optim.clipGradNorm(model.parameters(), 1);
        optimizer.step();
        return loss;
      });
      const losses = Array.from({ length: 40 }, () => step());
      expect(await losses[39].item()).toBeLessThan((await losses[0].item()) / 5);
      const state = model.stateDict();
      expect(new Set(Object.values(state).map(({ dtype }) => dtype))).toEqual(new Set(["bfloat16", "int32"]));
      expect(await listOf(state["1.running_var"])).not.toContain(1);
    });

    test("a custom kernel's bools, and random halves, are as documented", async () => {
      const draws = await k.rand([4096], { dtype: "bfloat16" }).data();
      expect([Math.min(...draws), Math.max(...draws)]).toEqual([0, 255 / 256]);
      const source = {
        run: (output, [input]) => output.set(input.map((value) => 1 - value)),
        wgsl: "fn compute(i: u32) { setOutput(i, !input0(i)); }",
      };
      const flipped = k.runKernel(source, { inputs: [k.tensor([true, false, false])], shape: [3], dtype: "bool" });
      expect(await listOf(flipped)).toEqual([0, 1, 1]);
    });
  });

  test.each(HALVES)("masks, first states and dropped channels leave a layer in %s", (dtype) => {
    const x = k.randn([2, 4]).to(dtype);
    const results = [
      ...new nn.MultiheadAttention(4, 2).to(dtype).forward(x, x, x, { isCausal: true }),
      ...new nn.LSTMCell(4, 3).to(dtype).forward(x),
      new nn.GRUCell(4, 3).to(dtype).forward(x),
      new nn.Dropout2d().forward(x.reshape([2, 4, 1, 1])),
    ];
    expect(new Set(results.map((each) => each.dtype))).toEqual(new Set([dtype]));
  });
}
