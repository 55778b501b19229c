import { createCpuBackend } from "@kindling/backend-cpu";
import { compile, grad, manualSeed, randint, randn, recurrence, stack, useBackend } from "@kindling/tensor";
import { describe, expect, onTestFinished, test } from "vitest";
import { tiers } from "./tiers.ts";

describe.each(await tiers())("native: %s", (native) => {
  /** A lone row is cut into other blocks than a batch, and is not joined with its input. */
  async function run(threads: number, [cell, gates, batch, hidden], byRows: boolean) {
    const backend = await createCpuBackend({ threads, native });
    onTestFinished(() => backend.dispose());
    useBackend(backend);
    manualSeed(1);
    const x = randn([5, batch, 3], { requiresGrad: true });
    const state = Array.from({ length: gates === 4 ? 2 : 1 }, () => randn([batch, hidden]));
    const weights = [
      randn([gates * hidden, 3]),
      randn([gates * hidden, hidden]).div(hidden ** 0.5),
      null,
      randn([gates * hidden]),
    ];
    const lengths = randint(5, [batch]).add(1);
    const rowsFrom = (first: number, count: number) => {
      const options = { cell, reverse: gates !== 4, lengths: lengths.narrow(0, first, count) };
      const rows = state.map((part) => part.narrow(0, first, count));
      return recurrence(x.narrow(1, first, count), rows, ...weights, options)[0];
    };
    const ends = [0, batch >> 1, batch - 1];
    return compile(() => {
      const all = byRows ? undefined : rowsFrom(0, batch);
      const output = stack(ends.map((row) => all?.select(1, row) ?? rowsFrom(row, 1).squeeze(1)));
      return [output, ...grad(output.sin().sum(), [x])];
    })().flatMap((each) => [...each.dataSync()]);
  }

  test.each([
    ["lstm", 4, 7, 101],
    ["gru", 3, 53, 37],
    ["lstm", 4, 101, 70],
    ["lstm", 4, 2, 450],
    ["tanh", 1, 18, 33],
    ["gru", 3, 1, 300],
    ["tanh", 1, 5, 1],
  ])("%s (%i gates) of %i rows by %i is as row by row, and has the same bits on any threads", async (...sizes) => {
    const [alone, shared, byRows] = [await run(1, sizes, false), await run(3, sizes, false), await run(1, sizes, true)];
    expect(shared).toEqual(alone);
    expect(Math.max(...alone.map((value, i) => Math.abs(value - byRows[i]) / (1 + Math.abs(value))))).toBeLessThan(
      1e-4,
    );
  });
});
