/** A custom kernel for the CPU: plain JavaScript that runs on the calling thread. */
export interface CpuKernelSource {
  /**
   * Fills all of `output`. The arrays are dense, row-major views of device memory, valid only during the call: a
   * `Float32Array` for floats, and an `Int32Array` for integers and bools (0 or 1). `inputs` must not be changed.
   */
  run(
    output: Float32Array | Int32Array,
    inputs: readonly (Float32Array | Int32Array)[],
    numbers: readonly number[],
    shapes: { readonly output: readonly number[]; readonly inputs: readonly (readonly number[])[] },
  ): void;
}
