import { runInNewContext } from "node:vm";
import { describe, expect, test } from "vitest";
import { createRegistry, type Type, t } from "../src/index.ts";
import { anything, cpu, tensor, untyped } from "./fixtures.ts";

const echo = (...seen: unknown[]) => seen;
const { declare } = createRegistry();
const input = tensor.arg("input");
const conv = declare("conv", {
  args: [input, tensor.arg("weight"), tensor.optional("bias")],
  options: { stride: t.union(t.int, t.list(t.int)).default(1), ceilMode: t.boolean.default(false) },
  returns: anything,
}).implement(echo);
const relu = declare("relu", { args: [input], returns: tensor }).implement((x) => x);
const defaults = { stride: 1, ceilMode: false };

describe("positional arguments", () => {
  test("an optional one that is left off, undefined or null arrives as null", () => {
    for (const seen of [
      conv(cpu, cpu),
      conv(cpu, cpu, undefined),
      conv(cpu, cpu, null),
      conv(cpu, cpu, null, undefined),
    ]) {
      expect(seen).toEqual([cpu, cpu, null, defaults]);
    }
  });

  test("keep their order for any number of required and optional ones", () => {
    for (let count = 0; count <= 7; count++) {
      for (let required = 0; required <= count; required++) {
        const args = Array.from({ length: count }, (_, at) => t.int[at < required ? "arg" : "optional"](`a${at}`));
        const options = { k: t.int.default(-1) };
        const f = untyped(createRegistry().declare("f", { args, options, returns: anything }).implement(echo));
        for (let given = required; given <= count; given++) {
          const values = Array.from({ length: given }, (_, at) => at);
          const padded = args.map((_, at) => (at < given ? at : null));
          expect(f(...values)).toEqual([...padded, { k: -1 }]);
          expect(f(...values, { k: 9 })).toEqual([...padded, { k: 9 }]);
        }
      }
    }
  });

  test("a missing or surplus one is refused", () => {
    expect(() => untyped(conv)(cpu)).toThrow("conv: weight must be Tensor, got undefined");
    expect(() => untyped(conv)({ input: cpu })).toThrow(
      "conv: input must be Tensor, got {input: an instance of Tensor}",
    );
    expect(() => untyped(conv)(cpu, null)).toThrow("conv: weight must be Tensor, got null");
    expect(() => untyped(relu)(cpu, true)).toThrow("relu: too many arguments, ending in true");
    expect(() => untyped(relu)(cpu, 0, [1])).toThrow("relu: too many arguments");
    expect(() => untyped(conv)(cpu, cpu, null, {}, 1)).toThrow("conv: too many arguments");
  });

  test("a function of one argument is a callback for map", () => {
    expect([cpu, cpu].map(relu)).toEqual([cpu, cpu]);
  });

  test("an object goes to an optional argument that accepts it, before the options", () => {
    const f = declare("tagged", {
      args: [t.record(t.string).optional("tags")],
      options: { k: t.int.default(1) },
      returns: anything,
    }).implement(echo);
    expect(f({ a: "b" })).toEqual([{ a: "b" }, { k: 1 }]);
    expect(f({ k: 2 })).toEqual([null, { k: 2 }]);
  });
});

describe("options", () => {
  test("follow an optional argument or stand in for it", () => {
    const seen = { stride: [2, 3], ceilMode: false };
    expect(conv(cpu, cpu, { stride: [2, 3] })).toEqual([cpu, cpu, null, seen]);
    expect(conv(cpu, cpu, null, { stride: [2, 3] })).toEqual([cpu, cpu, null, seen]);
    expect(conv(cpu, cpu, cpu, { stride: [2, 3] })).toEqual([cpu, cpu, cpu, seen]);
  });

  test("undefined takes the default, other falsy values do not, and the caller's object is left alone", () => {
    expect(conv(cpu, cpu, Object.freeze({ stride: undefined }))).toEqual([cpu, cpu, null, defaults]);
    expect(conv(cpu, cpu, { stride: 0 })).toEqual([cpu, cpu, null, { ...defaults, stride: 0 }]);
    expect(() => untyped(conv)(cpu, cpu, { stride: null })).toThrow(
      "conv: stride must be integer | integer[], got null",
    );
  });

  test("calls without options share one frozen object", () => {
    const [first, second] = [conv(cpu, cpu), conv(cpu, cpu, cpu)].map((seen) => (seen as unknown[])[3]);
    expect(first).toBe(second);
    expect(Object.isFrozen(first)).toBe(true);
  });

  test("may have no prototype or come from another realm", () => {
    for (const options of [Object.assign(Object.create(null), { stride: 2 }), runInNewContext("({ stride: 2 })")]) {
      expect(conv(cpu, cpu, options)).toEqual([cpu, cpu, null, { ...defaults, stride: 2 }]);
    }
  });

  test.each([
    ["strides", ' Did you mean "stride"?'],
    ["ceil_mode", ' Did you mean "ceilMode"?'],
    ["x", ""],
    ["constructor", ""],
    ["__proto__", ""],
  ])("the unknown option %s is refused", (name, guess) => {
    expect(() => untyped(conv)(cpu, cpu, { [name]: 2 })).toThrow(
      `conv: unknown option "${name}".${guess} The options are stride, ceilMode`,
    );
  });

  test("must be an object", () => {
    expect(() => untyped(conv)(cpu, cpu, null, 2)).toThrow("conv: options must be an object, got 2");
  });

  test("one without a default is required", () => {
    const softmax = declare("softmax", { args: [input], options: { dim: t.int }, returns: anything }).implement(echo);
    expect(softmax(cpu, { dim: 0 })).toEqual([cpu, { dim: 0 }]);
    for (const rest of [[], [{}], [{ dim: undefined }]]) {
      expect(() => untyped(softmax)(cpu, ...rest)).toThrow("softmax: the option dim is required");
    }
  });
});

describe("types", () => {
  const taking = (type: Type) =>
    createRegistry()
      .declare("f", { args: [type.arg("x")], returns: anything })
      .implement((x) => x);
  const even = t.custom("an even number", (value) => typeof value === "number" && value % 2 === 0);

  test.each<[Type, unknown, unknown, string]>([
    [t.number, Number.NaN, "1", 'x must be number, got "1"'],
    [t.int, -3, 1.5, "x must be integer, got 1.5"],
    [t.int, 0, 1n, "x must be integer, got 1n"],
    [t.string, "", Symbol("s"), "x must be string, got Symbol(s)"],
    [t.boolean, false, 0, "x must be boolean, got 0"],
    [t.literal("mean", "sum"), "sum", "avg", 'x must be "mean" | "sum", got "avg"'],
    [t.nullable(t.int), null, undefined, "x must be integer | null, got undefined"],
    [t.union(tensor, t.number), 2, [2], "x must be Tensor | number, got [2]"],
    [t.union(t.int, t.list(t.int)), [], [1, 0.5], "x[1] must be integer, got 0.5"],
    [t.list(t.int), [1], new Array(2), "x[0] must be integer, got undefined"],
    [t.list(t.int), [1], new Int32Array(1), "x must be integer[], got an instance of Int32Array"],
    [t.list(t.nullable(tensor)), [null, cpu], [null, 3], "x[1] must be Tensor | null, got 3"],
    [t.tuple(t.int, t.string), [1, "a"], [1], "x must be [integer, string], got [1]"],
    [t.record(t.tuple(t.int, t.string)), { a: [1, ""] }, { a: [1, 2] }, 'x["a"][1] must be string, got 2'],
    [t.record(t.int), {}, new Map(), "x must be Record<string, integer>, got an instance of Map"],
    [even, 2, 3, "x must be an even number, got 3"],
  ])("%# accepts one value and explains another", (type, good, bad, message) => {
    expect(taking(type)(good)).toBe(good);
    expect(() => taking(type)(bad)).toThrow(new TypeError(`f: ${message}`));
  });

  test("a huge or circular value gives a short message", () => {
    const circular: Record<string, unknown> = {};
    circular.self = circular;
    for (const value of [circular, new Array(1e6).fill(0), "x".repeat(1e6)]) {
      expect(() => taking(t.int)(value)).toThrow(/^f: x must be integer, got .{1,80}$/);
    }
  });
});

test("a faulty declaration is refused", () => {
  const declaring = (spec: object) => () => untyped(declare)("bad", { args: [], returns: t.int, ...spec });
  expect(declaring({ args: [t.int] })).toThrow("bad: args[0] needs a type and a name");
  expect(declaring({ args: [t.int.optional("a"), t.int.arg("b")] })).toThrow("bad: b is required but follows");
  expect(declaring({ options: { k: 1 } })).toThrow("bad: k needs a type");
  expect(declaring({ returns: undefined })).toThrow("bad: the result needs a type");
  expect(declaring({ options: { k: t.int.default(0.5) } })).toThrow("bad: the default of k must be integer, got 0.5");
  expect(declaring({ options: { k: tensor.default(cpu) } })).toThrow("bad: the default of k cannot hold");
});

describe("options by position", () => {
  const flatten = declare("flatten", {
    args: [input],
    options: { start: t.int, end: t.int.default(-1), copy: t.boolean.default(false) },
    positional: ["start", "end"],
    returns: anything,
  }).implement(echo);

  test("arrive as if they had been named", () => {
    expect(flatten(cpu, 1)).toEqual(flatten(cpu, { start: 1 }));
    expect(flatten(cpu, 1, { end: 2 })).toEqual([cpu, { start: 1, end: 2, copy: false }]);
    expect(flatten(cpu, 1, 2, { copy: true })).toEqual([cpu, { start: 1, end: 2, copy: true }]);
  });

  test("are checked, and refused when there are too many or one is also named", () => {
    expect(() => untyped(flatten)(cpu, "1")).toThrow('flatten: start must be integer, got "1"');
    expect(() => untyped(flatten)(cpu, 1, 2, true)).toThrow("too many arguments, ending in true");
    expect(() => untyped(flatten)(cpu, 1, { start: 2 })).toThrow("too many arguments, ending in {start: 2}");
  });
});
