// The names that editors show for the positional arguments of ops.
export {};

declare module "@kindling/dispatch" {
  interface ArgLabels<T> {
    attnMask: [attnMask: T];
    bias: [bias: T];
    chunks: [chunks: T];
    condition: [condition: T];
    cos: [cos: T];
    destination: [destination: T];
    dim: [dim: T];
    dim0: [dim0: T];
    dim1: [dim1: T];
    dims: [dims: T];
    end: [end: T];
    equation: [equation: T];
    exponent: [exponent: T];
    fillValue: [fillValue: T];
    format: [format: T];
    high: [high: T];
    index: [index: T];
    indices: [indices: T];
    k: [k: T];
    kernelSize: [kernelSize: T];
    key: [key: T];
    length: [length: T];
    mask: [mask: T];
    mat1: [mat1: T];
    mat2: [mat2: T];
    n: [n: T];
    normalizedShape: [normalizedShape: T];
    numGroups: [numGroups: T];
    numSamples: [numSamples: T];
    operands: [operands: T];
    other: [other: T];
    outputSize: [outputSize: T];
    pad: [pad: T];
    posWeight: [posWeight: T];
    query: [query: T];
    repeats: [repeats: T];
    runningMean: [runningMean: T];
    runningVar: [runningVar: T];
    shape: [shape: T];
    shifts: [shifts: T];
    sin: [sin: T];
    size: [size: T];
    sizes: [sizes: T];
    source: [source: T];
    splitSizeOrSections: [splitSizeOrSections: T];
    src: [src: T];
    start: [start: T];
    step: [step: T];
    steps: [steps: T];
    target: [target: T];
    tensors: [tensors: T];
    value: [value: T];
    weight: [weight: T];
    weights: [weights: T];
    x1: [x1: T];
    x2: [x2: T];
  }
}
