import { type Access, type Affine, sizeOf } from "@kindling/graph";
import { ceilDiv } from "../integers.ts";
import type { Position, Shader } from "./shader.ts";

interface Axis {
  readonly axis: number;
  readonly size: number;
  /** Whether it is counted in steps of four elements. */
  readonly quads?: boolean;
}

/** A position that moves on by a fixed number of steps, with carries in place of divisions. */
export interface Odometer {
  readonly position: Position;
  advance(): void;
}

/** Some of a kernel's axes, outermost first, counted by one index. */
export class Axes {
  readonly #axes: readonly Axis[];
  readonly count: number;

  private constructor(axes: readonly Axis[]) {
    this.#axes = axes;
    this.count = sizeOf(axes.map(({ size }) => size));
  }

  /** Drops axes of size 1, and merges neighbours that all of `affines` cross as one. */
  static of(sizes: readonly number[], axes: readonly number[], affines: readonly Affine[]): Axes {
    const merged: Axis[] = [];
    for (const axis of axes.filter((axis) => sizes[axis] > 1)) {
      const outer = merged.at(-1);
      if (outer && affines.every(({ strides }) => strides[outer.axis] === strides[axis] * sizes[axis])) {
        merged[merged.length - 1] = { axis, size: outer.size * sizes[axis] };
      } else merged.push({ axis, size: sizes[axis] });
    }
    return new Axes(merged);
  }

  /** One axis, kept even if its size is 1. */
  static single(axis: number, size: number): Axes {
    return new Axes([{ axis, size }]);
  }

  get rank(): number {
    return this.#axes.length;
  }

  get innermost(): Axis | undefined {
    return this.#axes.at(-1);
  }

  find(matches: (axis: Axis) => boolean): Axis | undefined {
    return this.#axes.findLast(matches);
  }

  /** The same axes, with one of them taken four elements at a time. */
  inQuads(along: number | undefined): Axes {
    return new Axes(this.#axes.map((a) => (a.axis === along ? { ...a, size: ceilDiv(a.size, 4), quads: true } : a)));
  }

  /** The position of the `index`-th step. */
  locate(shader: Shader, index: string): Position {
    return this.#position(this.#digits(shader, index));
  }

  odometer(shader: Shader, start: string, step: number): Odometer {
    const digits = this.#digits(shader, start).map((digit) => shader.var("digit", digit));
    const advance = (): void => {
      let rest = step;
      for (let i = this.rank - 1; i > 0; i--) {
        const size = this.#size(shader, i);
        shader.line(`${digits[i]} += ${shader.paramOf(this, `${step}:${i}`, rest % this.#axes[i].size)};`);
        shader.line(`if (${digits[i]} >= ${size}) { ${digits[i]} -= ${size}; ${digits[i - 1]}++; }`);
        rest = Math.floor(rest / this.#axes[i].size);
      }
      if (this.rank === 1) shader.line(`${digits[0]} += ${step}u;`);
      else if (this.rank > 1) shader.line(`${digits[0]} += ${shader.paramOf(this, `${step}:0`, rest)};`);
    };
    return { position: this.#position(digits), advance };
  }

  #digits(shader: Shader, index: string): string[] {
    if (this.rank === 0) return [];
    const digits: string[] = [];
    let rest = shader.let("rest", index);
    for (let i = this.rank - 1; i > 0; i--) {
      const quotient = shader.let("rest", `${rest} / ${this.#size(shader, i)}`);
      digits.unshift(shader.let("digit", `${rest} - ${quotient} * ${this.#size(shader, i)}`));
      rest = quotient;
    }
    return [rest, ...digits];
  }

  #position(digits: readonly string[]): Position {
    return this.#axes.map(({ axis, quads }, i) => ({ axis, coordinate: quads ? `${digits[i]} * 4u` : digits[i] }));
  }

  #size(shader: Shader, i: number): string {
    return shader.paramOf(this, i, this.#axes[i].size);
  }
}

/** Whether every step of four along an axis is one aligned vec4. Buffers and shifts are always aligned. */
export function isVectorAlong({ offset, strides }: Access, sizes: readonly number[], along: number): boolean {
  return (
    offset % 4 === 0 &&
    strides.every((stride, axis) => (axis === along ? stride === 1 : sizes[axis] === 1 || stride % 4 === 0))
  );
}

/** How many distinct places an access visits, counting overlapping windows in full. */
export function reachOf({ strides }: Affine, sizes: readonly number[]): number {
  return sizeOf(sizes.filter((_, axis) => strides[axis] !== 0));
}

/** The axis along which an access takes its shortest steps, if it moves at all. */
export function fastestAxis({ strides }: Affine, sizes: readonly number[]): number | undefined {
  let fastest: number | undefined;
  strides.forEach((stride, axis) => {
    if (stride === 0 || sizes[axis] === 1) return;
    if (fastest === undefined || Math.abs(stride) <= Math.abs(strides[fastest])) fastest = axis;
  });
  return fastest;
}

export function movedLast(axes: readonly number[], last: number | undefined): number[] {
  return [...axes.filter((axis) => axis !== last), ...axes.filter((axis) => axis === last)];
}
