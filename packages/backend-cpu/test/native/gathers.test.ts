import { type Expr, ProgramBuilder } from "@kindling/graph";
import { expect, test } from "vitest";
import { gathersInside } from "../../src/native/gathers.ts";

/** Ten rows of eight, each gathered from a buffer of 64 at an offset that follows from the row, or from data. */
function isProved(offsetOf: (row: Expr, data: Expr) => Expr, access = {}) {
  const builder = new ProgramBuilder();
  const leaves = (["index", "load"] as const).map((op) => builder.add({ op, ref: 0 }, "i32"));
  const program = builder.finish([builder.add({ op: "gather", ref: 0 }, "f32", [builder.apply(offsetOf, ...leaves)])]);
  const loads = [{ buffer: 0, offset: 0, strides: [0, 1], ...access }];
  const kernel = { kind: "loop", sizes: [10, 8], program, loads, indices: [{ offset: -1, strides: [1, 0] }] };
  return gathersInside(kernel, () => 4 * 64);
}

const clamped = (row: Expr) => row.max(0).min(7).mul(8);

test("a gather is proved safe where coordinates alone keep it inside its buffer", () => {
  expect([isProved(clamped), isProved((row) => row.add(1).div(2).mul(8))]).toEqual([true, true]);
});

test.each([
  ["may start before it", (row) => row.min(7).mul(8)],
  ["may end after it", (row) => row.max(0).mul(8)],
  ["ends one past it", clamped, { offset: 1 }],
  ["is moved by a number", clamped, { shift: 0 }],
  ["follows data, though clamped", (_, data) => clamped(data)],
  [
    "wraps on its way",
    (row) =>
      row
        .add(1)
        .mul(2 ** 30)
        .div(2 ** 30),
  ],
  ["may divide by zero", (row) => row.max(5).div(row)],
])("it is not if it %s", (_, offsetOf, access = {}) => expect(isProved(offsetOf, access)).toBe(false));
