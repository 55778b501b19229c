import { type Backend, Expr, ProgramBuilder } from "@kindling/graph";

/** Prepares a kernel that fills a buffer. The result runs it, and tells whether it did. Each value has code of its own. */
export function prepareFill(backend: Backend, value: number, length: number): () => boolean {
  const builder = new ProgramBuilder();
  const program = builder.finish([builder.addExpr(Expr.constant(value))]);
  const body = {
    program,
    stores: [{ buffer: 0, offset: 0, strides: [1] }],
    loads: [],
    indices: [],
    numbers: [],
    guards: [],
  };
  const executable = backend.prepare({
    kernels: [{ kind: "loop", sizes: [length], reduced: [false], ...body }],
    buffers: [{ allocation: 0, byteOffset: 0, bytes: 4 * length }],
    numberCount: 0,
  });
  return () => {
    const result = backend.allocate(4 * length);
    backend.write(result, new Float32Array(length).fill(Number.NaN));
    executable.run([result], new Int32Array(), {});
    const values = new Float32Array(backend.readSync(result, 0, 4 * length));
    backend.free(result);
    return values.every((each) => each === value);
  };
}
