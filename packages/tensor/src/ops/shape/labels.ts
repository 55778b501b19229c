export {};

declare module "@kindling/dispatch" {
  interface ArgLabels<T> {
    chunks: [chunks: T];
    destination: [destination: T];
    dim: [dim: T];
    dim0: [dim0: T];
    dim1: [dim1: T];
    dims: [dims: T];
    other: [other: T];
    pad: [pad: T];
    repeats: [repeats: T];
    shape: [shape: T];
    shifts: [shifts: T];
    sizes: [sizes: T];
    source: [source: T];
    splitSizeOrSections: [splitSizeOrSections: T];
    tensors: [tensors: T];
  }
}
