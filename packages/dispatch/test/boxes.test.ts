import fc from "fast-check";
import { expect, test } from "vitest";
import { createRegistry, type Type, t } from "../src/index.ts";
import { untyped } from "./fixtures.ts";

type Raw = Float32Array | Int32Array;

class Boxed {
  data: Raw;
  constructor(data: Raw) {
    this.data = data;
  }
}

const boxed = t.dispatched<Boxed, Raw>("Boxed", {
  is: (value) => value instanceof Boxed,
  box: { unwrap: (value) => value.data, wrap: (raw) => new Boxed(raw), isRaw: ArrayBuffer.isView },
});
const data = Float32Array.of(1, 2);
const box = new Boxed(data);

test("the raw value's class is the key, in options too, and a raw argument is refused", () => {
  const f = createRegistry()
    .declare("f", { args: [boxed.optional("input")], options: { or: t.nullable(boxed).default(null) }, returns: boxed })
    .abstract();
  f.register(Float32Array, (input, { or }) => input ?? or?.subarray(1) ?? new Float32Array());
  expect(f(box).data).toBe(data);
  expect(f({ or: box })).toStrictEqual(new Boxed(Float32Array.of(2)));
  expect(() => f(new Boxed(new Int32Array()))).toThrow("f: no implementation for Int32Array. Registered: Float32Array");
  expect(() => untyped(f)(data)).toThrow("f: input must be Boxed, got an instance of Float32Array");
});

test("an async result is wrapped", async () => {
  const f = createRegistry()
    .declare("f", { args: [], returns: t.promise(t.list(boxed)) })
    .implement(async () => [data]);
  expect(await f()).toStrictEqual([box]);
});

/** A type, with one value of it as callers and as implementations have it. */
type Sample = { type: Type; outer: unknown; raw: unknown };

const { sample } = fc.letrec<{ sample: Sample }>((tie) => {
  const inner = tie("sample");
  const around = (type: (item: Type) => Type, value: (item: unknown) => unknown) =>
    inner.map((item) => ({ type: type(item.type), outer: value(item.outer), raw: value(item.raw) }));
  return {
    sample: fc.oneof(
      { maxDepth: 5 },
      fc.constantFrom<Sample>({ type: boxed, outer: box, raw: data }, { type: t.int, outer: 7, raw: 7 }),
      around(t.list, (item) => [item, item]),
      around(t.list, () => []),
      around(t.record, (item) => ({ a: item, ["__proto__"]: item })),
      around(t.nullable, (item) => item),
      around(t.nullable, () => null),
      fc
        .tuple(inner, inner)
        .map(([a, b]) => ({ type: t.tuple(a.type, b.type), outer: [a.outer, b.outer], raw: [a.raw, b.raw] })),
      fc.tuple(inner, inner).map(([a, b]) => ({ ...b, type: t.union(a.type, b.type) })),
    ),
  };
});

test("any nesting is unwrapped and wrapped again", () => {
  const roundTrips = fc.property(sample, ({ type, outer, raw }) => {
    const f = createRegistry()
      .declare("f", { args: [boxed.arg("key"), type.arg("value")], returns: type })
      .implement((_key, value) => {
        expect(value).toStrictEqual(raw);
        return value;
      });
    expect(f(box, outer)).toStrictEqual(outer);
  });
  fc.assert(roundTrips, { seed: 1, numRuns: 500 });
});
