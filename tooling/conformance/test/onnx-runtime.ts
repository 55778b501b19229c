// Runs exported files in ONNX Runtime. With ONNX_FOLDER set, it leaves each there for `check_onnx.py`.
import assert from "node:assert";
import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { compile, noGrad, Tensor } from "@kindling/tensor";
import ort from "onnxruntime-node";

const TOLERANCE = 1e-4;

export const tensorsIn = (value): Tensor[] =>
  value instanceof Tensor ? [value] : typeof value === "object" && value ? Object.values(value).flatMap(tensorsIn) : [];

export function openOnnx(model: Uint8Array | string) {
  const folder = process.env.ONNX_FOLDER;
  if (folder && typeof model !== "string")
    writeFileSync(join(folder, `${createHash("sha1").update(model).digest("hex")}.onnx`), model);
  return ort.InferenceSession.create(model as never, { intraOpNumThreads: 1, logSeverityLevel: 3 });
}

export async function runOnnx(session: ort.InferenceSession, inputs: unknown) {
  const feeds = {};
  for (const [i, x] of tensorsIn(inputs).entries()) {
    const data = await x.data();
    feeds[session.inputNames[i]] =
      x.dtype === "int32"
        ? new ort.Tensor("int64", BigInt64Array.from(data, BigInt), x.shape)
        : new ort.Tensor(x.dtype as never, data as never, x.shape);
  }
  return session.run(feeds);
}

/** For each list of `forward`'s arguments, the file must give the module's shapes and values. */
export async function assertAgrees(model: Uint8Array | string, module, calls: readonly unknown[][]) {
  const session = await openOnnx(model);
  const problems = new Map<string, string>();
  for (const args of calls) {
    const expected = tensorsIn(compile(() => noGrad(() => module.forward(...args)))());
    const outputs = await runOnnx(session, args);
    assert.equal(session.outputNames.length, expected.length);
    for (const [i, name] of session.outputNames.entries()) {
      const [{ dims, data, type }, { shape, dtype }] = [outputs[name], expected[i]];
      const wanted = await expected[i].data();
      const tolerance = (y: number) =>
        dtype === "float32" && Number.isFinite(y) ? TOLERANCE * Math.max(1, Math.abs(y)) : 0;
      const at = wanted.findIndex(
        (y, k) =>
          !Object.is(y, Number(data[k])) && y !== Number(data[k]) && !(Math.abs(y - Number(data[k])) <= tolerance(y)),
      );
      const [found, meant] = [`${type} [${dims}]`, `${dtype === "int32" ? "int64" : dtype} [${shape}]`];
      const problem = found !== meant ? `${found}, not ${meant}` : at >= 0 && `${data[at]} at ${at}, not ${wanted[at]}`;
      if (problem) problems.set(name, `${name} of ${tensorsIn(args).map((x) => `[${x.shape}]`)} is ${problem}`);
    }
  }
  await session.release();
  assert.ok(problems.size === 0, [...problems.values()].join("\n"));
}
