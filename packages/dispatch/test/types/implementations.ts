import { createRegistry, t } from "@kindling/dispatch";
import { exactly } from "./exactly.ts";
import { add, conv } from "./ops.ts";
import { op, type Tensor, tensor } from "./tensor.ts";

conv.register("webgpu", (x, _weight, bias, { stride, mode }) => {
  exactly<Tensor | null>()(bias);
  exactly<number | readonly number[]>()(stride);
  exactly<"same" | "valid">()(mode);
  return x;
});

// @ts-expect-error the result is wrong
add.register("webgpu", () => 1);
// @ts-expect-error the second operand may be a number
add.register("webgpu", (_a: Tensor, b: Tensor) => b);
// @ts-expect-error there is no such option
add.register("webgpu", (a, _b, { beta }) => (beta ? a : a));
// @ts-expect-error there is no fourth parameter
add.register("webgpu", (a: Tensor, _b: unknown, _options: unknown, _more: unknown) => a);
// @ts-expect-error the bias may be null
conv.register("webgpu", (_x, _weight, bias) => bias);

const unary = op("unary", { args: [tensor.arg("input")], returns: tensor, meta: { category: "math" } });
// @ts-expect-error the result is not async
unary.implement(async (x) => x);
// @ts-expect-error a type written by hand must keep within the declared result
unary.typed<(input: Tensor) => string>();
// @ts-expect-error the metadata is required
op("bare", { args: [], returns: tensor });
// @ts-expect-error the metadata is wrong
op("wrong", { args: [], returns: tensor, meta: { category: "other" } });
// @ts-expect-error the default is not of the type
t.literal("mean", "sum").default("none");
// @ts-expect-error an argument needs a name
op("unnamed", { args: [tensor], returns: tensor, meta: { category: "math" } });

class Boxed {
  data: number[] | Float32Array = [];
}
declare const boxOf: (raw: number[] | Float32Array) => Boxed;

const boxed = t.dispatched("Boxed", {
  is: (value) => value instanceof Boxed,
  box: { unwrap: (value: Boxed) => value.data, wrap: boxOf, isRaw: () => true },
});
const { declare } = createRegistry();

export const nested = declare("nested", {
  args: [t.record(t.list(t.nullable(boxed))).arg("input")],
  options: { pair: t.tuple(boxed, t.int) },
  returns: t.promise(t.tuple(boxed, t.string)),
}).abstract();

exactly<Promise<[Boxed, string]>>()(nested({ a: [null, new Boxed()] }, { pair: [new Boxed(), 1] }));
nested.register(Array, async (input, { pair }) => {
  exactly<readonly (number[] | null)[]>()(input.a);
  return [pair[0], ""];
});
nested.register([Array, Float32Array], async (_input, { pair }) => {
  exactly<number[] | Float32Array>()(pair[0]);
  return [pair[0], ""];
});
// @ts-expect-error the result must stay with the backend of the arguments
nested.register(Array, async () => [new Float32Array(), ""]);
// @ts-expect-error implementations return raw values
nested.register(Array, async () => [new Boxed(), ""]);
// @ts-expect-error the implementation is for another class
nested.register(Array, async (_input: Record<string, readonly (Float32Array | null)[]>) => [[], ""]);

type Nested = number | readonly Nested[];
declare const isNested: (value: unknown) => value is Nested;

declare("recursive", { args: [t.custom("numbers", isNested).arg("input")], returns: t.int }).implement((input) => {
  const kept: Nested = input;
  return Number(kept);
});
