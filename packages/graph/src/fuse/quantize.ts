import { accessTo, type Read, type Value } from "../flow/dataflow.ts";
import { fixed } from "../flow/size-facts.ts";
import type { Expr } from "../ir/expr.ts";
import { BLOCK, codeBytes, decode, encode, FORMATS } from "../ir/formats.ts";
import type { LoopKernel } from "../ir/kernel.ts";
import { BodyBuilder } from "./body-builder.ts";

/**
 * The kernel that writes a format of blocks, a block to a row. The element furthest from zero gets the lowest code,
 * which has no positive twin. So every code is used, and a result that is quantised again does not change.
 */
export function quantizer(source: Read, { id: buffer, format, length }: Value): LoopKernel {
  const { bits } = FORMATS[format];
  // It does sums of its own with sizes, which is right for these alone.
  for (const size of [length, source.offset, ...source.shape, ...source.strides]) fixed(size);
  const bytes = fixed((BLOCK * bits) / 8);
  const body = new BodyBuilder();
  const { program } = body;
  const elements = Array.from({ length: 8 / bits }, (_, place) => {
    const at = { ...source, offset: fixed(source.offset + place * bytes), strides: [BLOCK, 1] };
    return body.read(accessTo(source.value, at), "f32");
  });
  const extremes = (["min", "max"] as const).map((reducer) => {
    const term = program.apply((...all) => all.reduce((a, b) => a[reducer](b)), ...elements);
    return program.add({ op: "reduce", reducer }, "f32", [term]);
  });
  const scale = program.apply(
    (min, max) =>
      encode(
        "bf16",
        max
          .gt(min.neg())
          .select(max, min)
          .mul(-(2 ** (1 - bits))),
      ),
    ...extremes,
  );
  const byte = program.apply((code, ...all) => packed(all, decode("bf16", code)), scale, ...elements);
  function packed(all: Expr[], unit: Expr): Expr {
    const codes = all.map((x) => encode(format, x.div(unit.eq(0).select(1, unit))));
    return codes.reduce((low, high) => low.or(high.shl(bits)));
  }
  const stores = body.finish([
    { access: { buffer, format: "u8", offset: 0, strides: [bytes, 1] }, result: byte },
    {
      access: { buffer, format: "bf16", offset: fixed(codeBytes(format, length) / 2), strides: [1, 0] },
      result: scale,
    },
  ]);
  return { kind: "loop", sizes: [source.shape[0], bytes], reduced: [false, true], ...stores };
}
