// Runs ONNX's own node tests, which $PYTHON's onnx package writes into a folder. A folder that is given is used again.
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { createCpuBackend } from "@kindling/backend-cpu";
import { tensor, useBackend } from "@kindling/tensor";
import { decodeModel } from "../../../src/format/schema.ts";
import { OPERATORS } from "../../../src/import/operators/table.ts";
import { load } from "../../../src/index.ts";

type Described = { dtype: string; shape: number[]; data: string };
type Case = { name: string; operators: string[]; opset: number | null; rtol: number; atol: number } & Record<
  "inputs" | "outputs",
  Described[]
>;

const [given, only = ""] = process.argv.slice(2);
const folder = given ?? mkdtempSync(`${tmpdir()}/kindling-onnx-`);
if (!existsSync(`${folder}/cases.json`)) {
  execFileSync(process.env.PYTHON ?? "python3", [`${import.meta.dirname}/node_tests.py`, folder], { stdio: "inherit" });
}
const { version, cases }: { version: string; cases: Case[] } = JSON.parse(readFileSync(`${folder}/cases.json`, "utf8"));
useBackend(await createCpuBackend());

const numbersOf = ({ data }: Described) => new Float64Array(new Uint8Array(Buffer.from(data, "base64")).buffer);
const dtypeOf = ({ dtype }: Described) =>
  /float/.test(dtype) ? "float32" : /^int/.test(dtype) ? "int32" : (dtype as "bool" | "uint8");

const LISTED_TYPES = ["float32", "int32", "int64", "uint8", "bool"];
const OTHER_FLOATS = ["float16", "bfloat16", "float64"];
const LISTED = "Of the listed operators and types";
/** The tests of those that cannot pass. Any other failure among them fails the command. */
const EXCEPTIONS: [RegExp, string][] = [
  [/^test_dft_inverse(_opset19)?$/, "it asks for 1e-7 beside numbers of 100, which is finer than float32"],
  [/^test_training_dropout(_default)?(_mask)?$/, "it needs NumPy's random numbers"],
  [
    /^test_averagepool_3d_dilations_large_count_include_pad_is_1_ceil_mode_is_True$/,
    "ONNX Runtime gives Kindling's answer",
  ],
];

/** Null if the test has an operator, a type or an opset that is refused. */
function groupOf({ name, operators, opset, inputs, outputs }: Case): string | null {
  const areAmong = (types: string[]) => [...inputs, ...outputs].every((each) => types.includes(each?.dtype));
  const isKnown = operators.every((each) => each === "Constant" || OPERATORS.has(each)) && (opset ?? 11) >= 11;
  if (!isKnown || !areAmong([...LISTED_TYPES, ...OTHER_FLOATS])) return null;
  if (/_expanded/.test(name)) return "Of ONNX's definitions of operators by other operators";
  return areAmong(LISTED_TYPES) ? LISTED : "Of floats that are computed as float32";
}

async function run({ name, inputs, outputs, rtol, atol }: Case) {
  const bytes = readFileSync(`${folder}/${name}.onnx`);
  const names = decodeModel(bytes).graph?.input.map((input) => input.name) ?? [];
  const model = await load(bytes);
  const given = inputs.map((each, i) => [
    names[i],
    tensor(numbersOf(each), { shape: each.shape, dtype: dtypeOf(each) }),
  ]);
  const results = model.forward(Object.fromEntries(given));
  for (const [i, expected] of outputs.entries()) {
    const result = results[model.outputNames[i]];
    const [got, wanted] = [`${result.dtype} [${result.shape}]`, `${dtypeOf(expected)} [${expected.shape}]`];
    if (got !== wanted) throw new Error(`output ${i} is ${got}, not ${wanted}`);
    // As in ONNX's own runner, bfloat16 gets two units in its last place.
    const relative = expected.dtype === "bfloat16" ? Math.max(rtol, 2 ** -6) : rtol;
    const [values, answers] = [await result.data(), numbersOf(expected)];
    const isClose = (answer: number, value: number) =>
      Number.isFinite(answer)
        ? Math.abs(value - answer) <= atol + relative * Math.abs(answer)
        : Object.is(answer, value);
    const at = answers.findIndex((answer, j) => !isClose(answer, values[j]));
    if (at >= 0) throw new Error(`element ${at} of output ${i} is ${values[at]}, not ${answers[at]}`);
  }
}

const chosen = cases.filter(({ name }) => new RegExp(only).test(name));
const untested = new Set(OPERATORS.keys());
let isSound = chosen.some(groupOf);
console.log(`onnx ${version} has ${chosen.length} node tests.`);
console.log(
  `Not run, for an operator, type or opset that is not listed: ${chosen.filter((each) => !groupOf(each)).length}`,
);
for (const group of new Set([LISTED, ...chosen.flatMap((each) => groupOf(each) ?? [])])) {
  const members = chosen.filter((each) => groupOf(each) === group);
  const failures: string[] = [];
  for (const each of members) {
    const exception = EXCEPTIONS.find(([pattern]) => pattern.test(each.name))?.[1];
    try {
      await run(each);
      for (const name of each.operators) untested.delete(name);
    } catch (error) {
      failures.push(`  ${each.name}: ${exception ?? (error as Error).message.split("\n").at(-1)?.trim()}`);
      if (group === LISTED && !exception) isSound = false;
    }
  }
  console.log([`${group}: ${members.length - failures.length} of ${members.length} pass`, ...failures].join("\n"));
}
if (!only) console.log(`Operators that ONNX has no test for: ${[...untested].join(", ")}`);
if (!given) rmSync(folder, { recursive: true });
process.exit(isSound ? 0 : 1);
