// The most that WebAssembly SIMD can do: a product's multiply-adds in a register tile, on operands that stay in L1.
import { once } from "node:events";
import { availableParallelism } from "node:os";
import { setFlagsFromString } from "node:v8";
import { Worker } from "node:worker_threads";
import wabt from "wabt";
import type { Job, Library } from "../library.ts";
import type { ProductSize } from "../workloads.ts";

/** x86 has 16 vector registers, and Arm 32. */
const ROWS = process.arch === "arm64" ? 8 : 6;
const COLUMNS = 8;
const DEPTH = 256;
const RIGHT = 4 * ROWS * DEPTH;
const SUMS = RIGHT + 4 * COLUMNS * DEPTH;

function eachRow(text: (row: number) => string): string {
  return Array.from({ length: ROWS }, (_, row: number): string => text(row)).join("\n");
}

function eachSum(row: number, text: (name: string, half: number) => string): string {
  return [0, 1].map((half: number): string => text(`$sum${row}_${half}`, half)).join("\n");
}

const STEP = `(local.set $b0 (v128.load (local.get $right)))
  (local.set $b1 (v128.load offset=16 (local.get $right)))
  ${eachRow(
    (row) => `(local.set $factor (v128.load32_splat offset=${4 * row} (local.get $left)))
    ${eachSum(row, (sum, half) => `(local.set ${sum} (f32x4.relaxed_madd (local.get $factor) (local.get $b${half}) (local.get ${sum})))`)}`,
  )}
  (local.set $right (i32.add (local.get $right) (i32.const ${4 * COLUMNS})))
  (local.set $left (i32.add (local.get $left) (i32.const ${4 * ROWS})))`;

// In any other form of loop, Node 20 runs out of registers or computes addresses in each step.
const SOURCE = `(module
  (memory (export "memory") 1)
  (func (export "tile") (param $left i32) (param $right i32) (local $factor v128) (local $b0 v128) (local $b1 v128)
    ${eachRow((row) => eachSum(row, (sum) => `(local ${sum} v128)`))}
    ${STEP}
    (block $done (loop $depth (br_if $done (i32.eq (local.get $left) (i32.const ${RIGHT}))) ${STEP} (br $depth)))
    ${eachRow((row) => eachSum(row, (sum, half) => `(v128.store (i32.const ${SUMS + 32 * row + 16 * half}) (local.get ${sum}))`))}))`;

const WORKER = `const { parentPort, workerData } = require("node:worker_threads");
const { memory, tile } = new WebAssembly.Instance(workerData).exports;
const floats = new Float32Array(memory.buffer).fill(0.5);
parentPort.on("message", (tiles) => {
  for (let i = 0; i < tiles; i++) tile(0, ${RIGHT});
  parentPort.postMessage(floats[${SUMS / 4}]);
});`;

export async function start(): Promise<Library> {
  if (Number.parseInt(process.versions.v8, 10) <= 11) setFlagsFromString("--experimental-wasm-relaxed-simd");
  const { buffer } = (await wabt()).parseWat("micro-kernel", SOURCE, { relaxed_simd: true }).toBinary({});
  const workerData = new WebAssembly.Module(Uint8Array.from(buffer));
  const workers = Array.from(
    { length: availableParallelism() },
    (): Worker => new Worker(WORKER, { eval: true, workerData, execArgv: [] }),
  );

  async function product({ matrices, rows, depth, cols }: ProductSize): Promise<Job> {
    const tilesEach = (matrices * rows * depth * cols) / (ROWS * COLUMNS * DEPTH * workers.length);
    return {
      async step(): Promise<void> {
        for (const worker of workers) worker.postMessage(tilesEach);
        const sums = await Promise.all(workers.map((worker: Worker) => once(worker, "message")));
        if (sums.flat().some((sum: number): boolean => sum !== DEPTH / 4)) throw new Error(`wrong sums: ${sums}`);
      },
      finish: async (): Promise<undefined> => undefined,
    };
  }
  return { builders: { product } };
}
