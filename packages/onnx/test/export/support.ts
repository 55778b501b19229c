import { createCpuBackend } from "@kindling/backend-cpu";
import { assertAgrees, tensorsIn } from "@kindling/conformance/onnx-runtime";
import { Module } from "@kindling/nn";
import { manualSeed, useBackend } from "@kindling/tensor";
import { beforeEach } from "vitest";
import { decodeModel } from "../../src/format/schema.ts";
import * as onnx from "../../src/index.ts";

useBackend(await createCpuBackend({ threads: 1 }));
beforeEach(() => manualSeed(1));

export const moduleOf = (forward, fields = {}) =>
  Object.assign(new (class extends Module {})(), { forward, ...fields });

/** One model whose outputs are those of all the functions, under their names. */
export const allOf = (cases: Record<string, (...args) => unknown>, fields = {}) =>
  moduleOf((...args) => Object.fromEntries(Object.entries(cases).map(([name, fn]) => [name, fn(...args)])), fields);

/** Exports at the first sizes, and compares with ONNX Runtime at all. The file must load back and agree too. */
export async function agrees(
  module,
  inputsAt: (...sizes: number[]) => unknown[],
  dynamicAxes,
  sizes: number[][],
  loadsBack = true,
) {
  const bytes = await onnx.export(module, inputsAt(...sizes[0]), { dynamicAxes });
  const [calls, graph] = [sizes.map((each) => inputsAt(...each)), graphOf(bytes)];
  await assertAgrees(bytes, module.eval(), calls);
  if (!loadsBack) return graph;
  const loaded = await onnx.load(bytes);
  const forward = (...args) =>
    loaded.forward(Object.fromEntries(tensorsIn(args).map((x, i) => [graph.input[i].name, x])));
  await assertAgrees(bytes, { forward }, calls.slice(-1));
  return graph;
}

export const graphOf = (bytes: Uint8Array) => decodeModel(bytes).graph;
export const opsIn = (graph) => graph.node.map(({ opType }) => opType).filter((op) => op !== "Constant");
