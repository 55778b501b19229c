import { describe, expect, test } from "vitest";
import * as k from "../../src/index.ts";
import { nn, optim, type Tensor } from "../../src/index.ts";

const MIB = 2 ** 20;
const ints = (values: number[]) => k.tensor(values, { dtype: "int32" });
/** On a GPU, an error may wait for the next read. */
const reading = (make: () => Tensor) => expect(async () => make().data()).rejects;

export function describeMistakes({ loopSteps }: { loopSteps: number }) {
  describe("mistakes that users make", () => {
    test.each([10, -1])("label %i with 10 classes", async (label) => {
      await reading(() => nn.crossEntropy(k.zeros([2, 10]), ints([3, label]))).toThrow(
        new RegExp(`crossEntropy.*${label} .*0 to 9`),
      );
      expect(await k.ones([2]).sum().item()).toBe(2);
    });

    test("an embedding index past the table", () =>
      reading(() => new nn.Embedding(7, 4).forward(ints([1, 7]))).toThrow(/embedding.* 7 .*0 to 6/));

    test("one NaN pixel through conv, ReLU and max-pool", async () => {
      const pixels = new Float32Array(64).fill(1);
      pixels[27] = Number.NaN;
      const model = new nn.Sequential(
        new nn.Conv2d(1, 4, 3),
        new nn.ReLU(),
        new nn.MaxPool2d(2),
        new nn.Flatten(),
        new nn.Linear(36, 3),
      );
      const loss = () => nn.crossEntropy(model.forward(k.tensor(pixels, { shape: [1, 1, 8, 8] })), ints([0]));
      expect(await loss().item()).toBeNaN();
      expect(await k.compile(loss)().item()).toBeNaN();
    });

    test.each(["int32", "uint8"] as const)("%s times 1/255 is float32", async (dtype) => {
      const scaled = k.tensor([51, 255], { dtype }).mul(1 / 255);
      expect(scaled.dtype).toBe("float32");
      expect(await scaled.toArray()).toEqual([expect.closeTo(0.2, 6), expect.closeTo(1, 6)]);
    });

    test("the sum of a bool tensor is a count", async () => {
      expect(await k.ones([301], { dtype: "bool" }).sum().item()).toBe(301);
    });

    const large = () => ints([2e9, 2e9, -2e9]);
    test.each([
      ["sum", () => large().narrow(0, 0, 2).sum()],
      ["sum", () => k.full([1], 255, { dtype: "uint8" }).expand([12_000, 784]).sum()],
      ["sum", () => ints([-(2 ** 31), -1]).sum()],
      ["cumsum", () => large().cumsum(0)],
      ["prod", () => ints([65_536, 65_536]).prod()],
      ["cumprod", () => ints([1e5, 1e5, 0]).cumprod(0)],
      ["matmul", () => ints([1e5, 1]).matmul(ints([1e5, 1]))],
      ["indexAdd", () => ints([2e9]).indexAdd(0, ints([0]), ints([2e9]))],
    ])("an integer %s that does not fit int32", (op, total) =>
      reading(total).toThrow(`${op}: the result does not fit int32. Convert first`),
    );

    test("integer totals at the edge of int32 are exact", async () => {
      const totals = [
        large().sum(),
        ints([2 ** 31 - 2, 1])
          .cumsum(0)
          .at(1),
        ints([-65_536, 32_768]).prod(),
        ints([1e9, 1e9, 1e9, 1e9, 1e9, 0]).prod(),
        k.full([1], 255, { dtype: "uint8" }).expand([8_421_504]).sum(),
      ];
      expect(await k.stack(totals).toArray()).toEqual([2e9, 2 ** 31 - 1, -(2 ** 31), 0, 2_147_483_520]);
    });

    test("a tensor in JSON", () => {
      expect(() => JSON.stringify({ y: k.ones([2]) })).toThrow("await t.toArray()");
    });

    test("data and shapes that do not fit", () => {
      expect(() => k.tensor([[1, 2], [3]])).toThrow(/values\[1\] is an array of length 1.*length 2/);
      expect(() =>
        k.tensor([
          [1, 2],
          [3, "4"],
        ]),
      ).toThrow(/values\[1\]\[1\] is the text "4"/);
      expect(() => k.tensor([1, 2, 3], { shape: [2, 2] })).toThrow(/\[2, 2\] holds 4 elements, but the data has 3/);
      expect(() => k.zeros([2, -3])).toThrow(/-3 at dimension 1/);
      expect(() => k.zeros([2, 1.5])).toThrow(/\[1\].*1\.5|1\.5 at dimension 1/);
    });

    test("a wrong shape deep in a model", () => {
      class Net extends nn.Module {
        blocks = [new nn.Sequential(new nn.Sequential(new nn.Linear(4, 5), new nn.Linear(6, 2)))];
        forward(x: Tensor) {
          return this.blocks[0].forward(x);
        }
      }
      const usersLine = () => k.compile(() => new Net().forward(k.zeros([3, 4])))();
      expect(usersLine).toThrow(/blocks\.0\.0\.1.*\[3, 5\].*\[2, 6\]/);
      expect(usersLine).toThrow(expect.objectContaining({ stack: expect.stringContaining("usersLine") }));
    });

    test("an integer divided by zero", () =>
      reading(() => ints([4, 5]).floorDivide(ints([2, 0]))).toThrow(/zero.*float/));

    test("assign on a view", () => {
      expect(() =>
        k
          .zeros([4])
          .narrow(0, 0, 2)
          .assign(k.ones([2])),
      ).toThrow(/view.*sliceScatter/);
    });

    test("a tensor used after its scope ended", () => {
      const escaped: Tensor[] = [];
      k.scope(() => void escaped.push(k.ones([2]), k.ones([2]).keep()));
      expect(() => escaped[0].add(1)).toThrow(/keep\(\)/);
      expect(escaped[1].add(1).shape).toEqual([2]);
    });

    test("a tensor too large for the device", async () => {
      await reading(() => k.zeros([2 ** 15, 2 ** 15 + 2 ** 14])).toThrow(
        /(6442450944|6,442,450,944|6(\.0+)? GiB).*limit/,
      );
      expect(() => k.zeros([2 ** 20, 2 ** 20])).toThrow(/1099511627776 elements; the limit/);
      expect(await k.ones([3]).sum().item()).toBe(3);
    });

    test("a compiled step that runs out of memory leaves the state as it was", async () => {
      const initial = k.tensor([1, 2]);
      const [shared, alone] = [nn.parameter(initial), k.tensor([5, 6])];
      const step = k.compile((side: number) => {
        for (const state of [shared, alone]) state.assign(state.add(1));
        return k.zeros([side, side]);
      });
      const values = () => k.cat([initial, shared, alone]).toArray();
      expect(() => step(40_000)).toThrow(/scope/);
      expect(await values()).toEqual([1, 2, 1, 2, 5, 6]);
      step(2);
      expect(await values()).toEqual([1, 2, 2, 3, 6, 7]);
    });

    test("a large weight gradient takes tens of megabytes", async () => {
      const [x, weight] = [k.ones([2048, 256]), nn.parameter(k.ones([256, 4096]))];
      k.resetPeakMemory();
      const before = k.memoryUsage().usedBytes;
      k.scope(() => x.matmul(weight).sum().backward());
      expect(k.memoryUsage().peakBytes - before).toBeLessThan(100 * MIB);
      expect(await weight.grad?.mean().item()).toBe(2048);
    });

    test(`a plain loop of ${loopSteps} steps with no scope runs in bounded memory`, async () => {
      const model = new nn.Sequential(
        new nn.Linear(784, 512),
        new nn.ReLU(),
        new nn.Linear(512, 512),
        new nn.ReLU(),
        new nn.Linear(512, 10),
      );
      const optimizer = new optim.Adam(model.parameters());
      const [x, y] = [k.randn([128, 784]), k.randint(10, [128])];
      k.resetPeakMemory();
      const before = k.memoryUsage().usedBytes;
      const losses = [];
      for (let i = 0; i < loopSteps; i++) {
        optimizer.zeroGrad();
        const loss = nn.crossEntropy(model.forward(x), y);
        loss.backward();
        optimizer.step();
        losses.push(await loss.item());
      }
      expect(losses.at(-1)).toBeLessThan(losses[0]);
      expect(k.memoryUsage().peakBytes - before).toBeLessThan(512 * MIB);
    });
  });
}
