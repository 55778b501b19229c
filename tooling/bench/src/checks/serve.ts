import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { type DType, memoryUsage, serve as serveModel } from "kindling";
import { start } from "../kindling/library.ts";
import { cnn, type Model, mlp, TextEncoder } from "../kindling/models/index.ts";
import type { Options } from "../options.ts";
import type { Check, Finding } from "./finding.ts";

const MOST_ROWS = 64;
const [REQUESTS, SMOKE_REQUESTS] = [1000, 10];

const listOf = <Item>(length: number, item: (index: number) => Item): Item[] =>
  Array.from({ length }, (_, i) => item(i));

/** Each model, and one row of its input. */
const MODELS: Readonly<Record<string, () => [model: Model, row: number[] | number[][][], dtype?: DType]>> = {
  mlp: () => [mlp(), listOf(784, Math.sin)],
  cnn: () => [cnn(), [listOf(28, () => listOf(28, Math.sin))]],
  encoder: () => [
    new TextEncoder({ layers: 2, width: 64, heads: 4, context: 16, vocab: 100 }),
    listOf(16, Number),
    "int32",
  ],
};

/** What the device and JavaScript hold, without garbage. */
function heldBytes(): number {
  setFlagsFromString("--expose-gc");
  runInNewContext("gc")();
  return memoryUsage().reservedBytes + process.memoryUsage().heapUsed;
}

export const serve: Check = {
  summary: "the 99th percentile of the first thousand requests after warm-up against that of later ones, and memory",
  async *run(options: Options): AsyncGenerator<Finding> {
    await start(options);
    const [rows, count] = options.smoke ? [2, SMOKE_REQUESTS] : [MOST_ROWS, REQUESTS];
    for (const [name, make] of Object.entries(MODELS)) {
      const [model, row, dtype] = make();
      const predict = serveModel(model, { dtype });
      const warming = performance.now();
      await predict.warmUp(listOf(rows, () => row));
      yield { subject: `${name}, warm-up`, value: performance.now() - warming, unit: "ms" };

      const round = async (): Promise<{ slow: number; bytes: number }> => {
        const times: number[] = [];
        for (let i = 0; i < count; i++) {
          // Every size in turn, in an order that jumps about.
          const request = listOf(1 + ((i * 37) % rows), () => row);
          const began = performance.now();
          await predict(request);
          times.push(performance.now() - began);
        }
        return { slow: times.sort((a, b) => a - b)[Math.ceil(0.99 * count) - 1], bytes: heldBytes() };
      };
      const [first, , steady] = [await round(), await round(), await round()];
      yield { subject: `${name}, steady`, value: steady.slow, unit: "ms at the 99th percentile" };
      yield { subject: `${name}, first requests`, value: first.slow / steady.slow, unit: "times that", atMost: 2 };
      yield {
        subject: `${name}, at the end`,
        value: steady.bytes / first.bytes,
        unit: "times the memory",
        atMost: 1.05,
      };
    }
  },
};
