/** The size of each dimension; empty for a scalar. */
export type Shape = readonly number[];

/** Where each element of a tensor lies in its storage. */
export interface Layout {
  readonly shape: Shape;
  readonly strides: readonly number[];
  readonly offset: number;
}

/** The number of elements in a shape. */
export function sizeOf(shape: Shape): number {
  let size = 1;
  for (let i = 0; i < shape.length; i++) size *= shape[i];
  return size;
}

/** Whether two lists, such as shapes or strides, are equal. */
export function sameNumbers(a: ArrayLike<number>, b: ArrayLike<number>): boolean {
  if (a === b) return true;
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}

/** Whether two layouts are equal in every number. */
export function sameLayout(a: Layout, b: Layout): boolean {
  return a.offset === b.offset && sameNumbers(a.shape, b.shape) && sameNumbers(a.strides, b.strides);
}

/** Strides without gaps. `order` lists the dimensions from outermost to innermost; the default is row-major. */
export function denseStrides(shape: Shape, order?: readonly number[]): number[] {
  const strides = shape.slice();
  let stride = 1;
  for (let i = shape.length - 1; i >= 0; i--) {
    const dim = order ? order[i] : i;
    strides[dim] = stride;
    stride *= shape[dim] || 1;
  }
  return strides;
}

/** The dimensions from outermost to innermost in memory. Those that do not move in memory keep their place. */
export function memoryOrder(shape: Shape, strides: readonly number[]): number[] {
  const order = shape.map((_, dim) => dim);
  let previous = Infinity;
  let rowMajor = true;
  const moving: number[] = [];
  for (let dim = 0; dim < shape.length; dim++) {
    if (shape[dim] === 1 || strides[dim] === 0) continue;
    moving.push(dim);
    rowMajor &&= Math.abs(strides[dim]) <= previous;
    previous = Math.abs(strides[dim]);
  }
  if (rowMajor) return order;
  moving
    .toSorted((a, b) => Math.abs(strides[b]) - Math.abs(strides[a]))
    .forEach((dim, i) => {
      order[moving[i]] = dim;
    });
  return order;
}

/** Whether the two stride lists visit the same addresses. */
export function sameStrides(shape: Shape, a: readonly number[], b: readonly number[]): boolean {
  for (let dim = 0; dim < shape.length; dim++) if (shape[dim] !== 1 && a[dim] !== b[dim]) return false;
  return true;
}

/** Whether the elements lie densely, the last dimension fastest. Dimensions of size 1 may have any stride. */
export function isRowMajor(shape: Shape, strides: readonly number[]): boolean {
  let expected = 1;
  for (let dim = shape.length - 1; dim >= 0; dim--) {
    if (shape[dim] !== 1 && strides[dim] !== expected) return false;
    expected *= shape[dim];
  }
  return true;
}

/** The strides that repeat a layout over `shape`, aligned at the last dimension. */
export function broadcastStrides(layout: Layout, shape: Shape): number[] {
  const added = shape.length - layout.shape.length;
  return shape.map((_, dim) => (dim < added || layout.shape[dim - added] === 1 ? 0 : layout.strides[dim - added]));
}
