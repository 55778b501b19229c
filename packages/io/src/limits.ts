/** Of what is held in memory at once: a file, or all the arrays in it once they are unpacked. */
const MAX_BYTES = 2 ** 32 - 1;
/** How much of a tensor passes between a file and a device at once. */
export const PIECE_ELEMENTS = 2 ** 20;
export const MAX_DIMENSIONS = 32;
/** The format's own limit. */
export const MAX_SAFETENSORS_HEADER_BYTES = 100_000_000;
/** NumPy's own limit. */
export const MAX_NPY_HEADER_BYTES = 10_000;
export const MAX_NPZ_ARRAYS = 65_535;
export const MAX_TORCH_FILES = 100_000;
export const MAX_PICKLE_BYTES = 2 ** 26;
/** What a pickle's values may take, by an estimate. It is enough for 40,000 tensors. */
export const MAX_PICKLE_MEMORY = 2 ** 27;
export const MAX_PICKLE_ITEMS = 2 ** 20;
export const MAX_PICKLE_OBJECTS = 100_000;
export const MAX_PICKLE_DEPTH = 100;

/** Views of one storage each get a copy, so this bounds what a small file can ask for. */
export function mostTorchBytes(fileSize: number): number {
  return 2 ** 26 + 8 * fileSize;
}

export function checkSize(what: string, bytes: number, limit: number = MAX_BYTES): number {
  if (bytes <= limit) return bytes;
  throw new RangeError(`${what} would take ${bytes} bytes, and the limit is ${limit}`);
}
