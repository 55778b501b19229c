// A page for wide-browser.full.test.ts.
import { ProgramBuilder } from "@kindling/graph";
import { createCpuBackend } from "../src/index.ts";

const SIDE = 256;

/** Multiplies a matrix of threes from before the heap passed 4 GiB by one of twos from after. */
export async function multiplyAcross4GiB() {
  const backend = await createCpuBackend({ threads: 2 });
  const bytes = 4 * SIDE * SIDE;
  const filled = (value: number) => {
    const allocation = backend.allocate(bytes);
    backend.write(allocation, new Float32Array(SIDE * SIDE).fill(value));
    return allocation;
  };
  const builder = new ProgramBuilder();
  const at = (buffer: number, strides: number[]) => ({ buffer, offset: 0, strides });
  const product = {
    kind: "contract",
    sizes: [SIDE, SIDE, SIDE],
    reduced: [false, false, true],
    left: at(0, [SIDE, 0, 1]),
    right: at(1, [0, 1, SIDE]),
    stores: [at(2, [SIDE, 1, 0])],
    program: builder.finish([builder.add({ op: "product" }, "f32")]),
    ...{ loads: [], indices: [], numbers: [], guards: [], float16: false },
  };
  const buffers = [0, 1, 2].map((allocation) => ({ allocation, byteOffset: 0, bytes }));
  const executable = backend.prepare({ kernels: [product], buffers, numberCount: 0 });

  const left = filled(3);
  backend.allocate(backend.limits.maxBytes);
  const allocations = [left, filled(2), filled(0)];
  // Workers start only while the page waits.
  for (let run = 0; run < 5; run++) {
    await new Promise((resolve) => setTimeout(resolve, 50));
    executable.run(allocations, new Int32Array(), {});
  }
  const values = [...new Set(new Float32Array(backend.readSync(allocations[2], 0, bytes)))];
  return { values, isPast4GiB: backend.memory().usedBytes > 2 ** 32, threads: backend.info.threads };
}
