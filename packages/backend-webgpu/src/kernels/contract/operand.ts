import {
  type Access,
  decode,
  decodeScaled,
  type Expr,
  locate,
  programOf,
  round,
  ScalarFunction,
} from "@kindling/graph";
import { range } from "../../integers.ts";
import { Point } from "../../wgsl/point.ts";
import { fromBits, toBits } from "../../wgsl/scalar.ts";
import type { Shader } from "../../wgsl/shader.ts";

/** Four elements of an operand, decoded to the bits of floats. One address stands for an aligned vector of them. */
export function readQuad(shader: Shader, access: Access, addresses: readonly string[]): string {
  const { buffer, format, scales } = access;
  if (!format) return loadQuad(shader, access, addresses);
  if (!scales) return evaluate(shader, (code) => decode(format, code), loadQuad(shader, access, addresses));

  const isVector = addresses.length === 1;
  const elements = shader.let("elements", `vec4u(${addresses})`);
  const gather = (what: "byte" | "scale", start: Access, count: number): string => {
    const places = shader.let(
      "places",
      evaluate(shader, (at) => locate(format, at)[what], elements),
    );
    return loadQuad(
      shader,
      start,
      range(count).map((e) => `${shader.address(start)} + ${places}[${e}]`),
    );
  };
  const bytes = gather("byte", { buffer, format: "u8", offset: 0, strides: [] }, isVector ? 1 : 4);
  const scale = gather("scale", { buffer, format: "bf16", offset: scales / 2, strides: [] }, 4);
  const element = (at: Expr, byte: Expr, unit: Expr): Expr =>
    decodeScaled(format, byte, locate(format, at).isHigh, unit);
  return evaluate(shader, element, elements, bytes, scale);
}

export function roundToBfloat16(shader: Shader, bits: string): string {
  return evaluate(shader, (x) => round("bf16", x.bitcast()), bits);
}

function loadQuad(shader: Shader, access: Access, addresses: readonly string[]): string {
  if (addresses.length === 1) return `${shader.accessor("load4", access)}(${addresses[0]})`;
  return `vec4(${addresses.map((address) => shader.load(access, address))})`;
}

/** The bits of a function of vectors of integers. */
function evaluate(shader: Shader, build: (...args: Expr[]) => Expr, ...inputs: string[]): string {
  const program = programOf(
    new ScalarFunction(
      inputs.map(() => "i32"),
      build,
    ),
  );
  const args = inputs.map((bits) => fromBits(shader.let("bits", bits), "i32", true));
  const body = { program, sizes: [], loads: [], stores: [], indices: [], numbers: [], guards: [] };
  const point = new Point(shader, body, {
    position: [],
    inherited(position) {
      const instruction = program.instructions[position];
      return instruction.op === "number" ? args[instruction.ref] : undefined;
    },
  });
  return toBits(point.value(program.results[0]));
}
