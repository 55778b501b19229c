import { type Access, type Affine, sizeOf } from "@kindling/graph";
import { range } from "../../integers.ts";
import { Axes } from "../../wgsl/axes.ts";
import type { Position, Shader } from "../../wgsl/shader.ts";

/** The lines of a kernel that works along its last axis. */
export class Lines {
  readonly axes: Axes;
  readonly count: number;
  readonly length: number;
  readonly #sizes: readonly number[];

  constructor(sizes: readonly number[], affines: readonly Affine[]) {
    this.#sizes = sizes;
    this.axes = Axes.of(sizes, range(sizes.length - 1), affines);
    this.count = this.axes.count;
    this.length = sizes[sizes.length - 1];
  }

  /** The address of a line's element. */
  address(shader: Shader, access: Access, line: Position, element: string): string {
    return shader.address(access, [...line, { axis: this.#sizes.length - 1, coordinate: `(${element})` }]);
  }

  /** Lines of `length` elements, one after the other. */
  rowMajor(buffer: number, length: number = this.length): Access {
    return { buffer, offset: 0, strides: [...this.#lineStrides(length), 1] };
  }

  /** Lines side by side, so that threads on neighbouring lines touch neighbouring addresses. */
  columnMajor(buffer: number, offset = 0): Access {
    return { buffer, offset, strides: [...this.#lineStrides(1), this.count] };
  }

  #lineStrides(step: number): number[] {
    const outer = this.#sizes.slice(0, -1);
    return outer.map((size, axis) => (size === 1 ? 0 : step * sizeOf(outer.slice(axis + 1))));
  }
}

/** `index / divisor` and `index % divisor`, for a divisor that is given at run time. */
export function divide(shader: Shader, index: string, divisor: number): [quotient: string, remainder: string] {
  const by = shader.param(divisor);
  const quotient = shader.let("quotient", `${index} / ${by}`);
  return [quotient, shader.let("remainder", `${index} - ${quotient} * ${by}`)];
}
