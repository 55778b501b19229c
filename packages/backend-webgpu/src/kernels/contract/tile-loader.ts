import { range } from "../../integers.ts";
import { Axes, fastestAxis, isVectorAlong, type Odometer } from "../../wgsl/axes.ts";
import type { Position, Shader } from "../../wgsl/shader.ts";
import { readQuad, roundToBfloat16 } from "./operand.ts";
import type { Problem, Side } from "./problem.ts";
import type { Tile } from "./tiles.ts";

/** The part of one operand that a workgroup reads. */
export interface Panel {
  readonly side: Side;
  readonly batch: Position;
  /** Its first row or column, and how many it has. */
  readonly first: string;
  readonly extent: number;
  /** Its range of depths, and the multiple of 4 at which the first slice starts. */
  readonly begin: string;
  readonly end: string;
  readonly start: string;
}

/** Four neighbouring elements of a slice, held by one thread. */
export interface Quad {
  /** The row or column, and the depth, of its first element within the slice. */
  readonly outer: string;
  readonly depth: string;
  readonly register: string;
}

/**
 * Reads an operand slice by slice into registers, in the direction its memory runs. A thread keeps its rows or
 * columns, so their addresses are worked out once, and all its quads are at one depth, which an odometer tracks.
 * Rows and columns past the end repeat the last; depths outside the range read as 0.
 */
export class TileLoader {
  /** Whether a quad's elements differ in depth, and not in row or column. */
  readonly alongDepth: boolean;
  readonly extent: number;
  readonly #shader: Shader;
  readonly #panel: Panel;
  readonly #quads: Quad[];
  /** For each quad, the addresses at depth 0: one, or one for each element. */
  readonly #origins: string[][];
  readonly #odometers: Odometer[];
  /** Set if a quad's elements are evenly spaced along this axis. */
  readonly #quadAxis: number | undefined;
  readonly #isVector: boolean;
  readonly #rounds: boolean;
  readonly #isRagged: boolean;
  readonly #isLoading: string | undefined;

  constructor(shader: Shader, { kernel: { sizes, bfloat16 }, depthAxes, cut }: Problem, tile: Tile, panel: Panel) {
    const { access, axes } = panel.side;
    const outer = Axes.of(sizes, axes, [access]);
    const depth = Axes.of(sizes, depthAxes, [access]);
    this.#shader = shader;
    this.#panel = panel;
    this.#rounds = Boolean(bfloat16) && access.format !== "bf16";
    this.extent = panel.extent;
    this.alongDepth = depthAxes.some((axis) => axis === fastestAxis(access, sizes));
    this.#isRagged = cut.length % tile.depth !== 0 || cut.total % tile.depth !== 0;

    const along = this.alongDepth ? depth : outer;
    const inner = along.innermost;
    const isAligned = inner !== undefined && isVectorAlong(access, sizes, inner.axis);
    const isEven = inner !== undefined && (inner.size % 4 === 0 || (isAligned && along.rank === 1));
    this.#quadAxis = isEven ? inner.axis : undefined;
    this.#isVector = isEven && isAligned;

    const quadCount = (panel.extent * tile.depth) / 4;
    const loaders = Math.min(tile.threads, quadCount);
    this.#isLoading = loaders < tile.threads ? `thread < ${loaders}u` : undefined;
    this.#quads = this.#assignQuads(tile.depth, loaders, quadCount / loaders);

    const elements = range(isEven ? 1 : 4);
    const last = shader.param(!this.alongDepth && isEven ? (outer.count - 1) & ~3 : outer.count - 1);
    this.#origins = this.#quads.map((quad) =>
      (this.alongDepth ? [0] : elements).map((e) => {
        const position = outer.locate(shader, `min(${panel.first} + ${quad.outer} + ${e}u, ${last})`);
        return shader.let("origin", shader.address(access, [...panel.batch, ...position]));
      }),
    );
    this.#odometers = (this.alongDepth ? elements : [0]).map((e) =>
      depth.odometer(shader, `${panel.start} + ${this.#quads[0].depth} + ${e}u`, tile.depth),
    );
  }

  /** Reads the next slice, which starts at depth `slice`. */
  fetch(slice: string): void {
    const shader = this.#shader;
    const { side, begin, end } = this.#panel;
    shader.when([this.#isLoading], () => {
      const depth = shader.let("depth", `${slice} + ${this.#quads[0].depth}`);
      const offsets = this.#odometers.map(({ position }, e) => {
        const offset = shader.steps(side.access, position).join(" + ") || "0u";
        return shader.let("offset", this.#isRagged ? `select(0u, ${offset}, ${depth} + ${e}u < ${end})` : offset);
      });
      const depths = this.alongDepth ? `${depth} + vec4u(0, 1, 2, 3)` : `vec4(${depth})`;
      const valid = this.#isRagged && shader.let("valid", `${depths} - ${begin} < vec4(${end} - ${begin})`);
      for (const [i, { register }] of this.#quads.entries()) {
        const bits = this.#read(this.#origins[i], offsets);
        const values = `bitcast<vec4f>(${this.#rounds ? roundToBfloat16(shader, bits) : bits})`;
        shader.line(`${register} = ${valid ? `select(vec4f(), ${values}, ${valid})` : values};`);
      }
      for (const odometer of this.#odometers) odometer.advance();
    });
  }

  /** Hands over the quads of the slice that was fetched last. */
  deliver(receive: (quad: Quad) => void): void {
    this.#shader.when([this.#isLoading], () => this.#quads.forEach(receive));
  }

  /** Neighbouring threads take neighbouring quads in memory. */
  #assignQuads(sliceDepth: number, loaders: number, each: number): Quad[] {
    const shader = this.#shader;
    const width = this.alongDepth ? sliceDepth / 4 : loaders / sliceDepth;
    const depth = shader.let("depth", this.alongDepth ? `thread % ${width}u * 4u` : `thread / ${width}u`);
    return range(each).map((i) => {
      const outer = this.alongDepth
        ? `thread / ${width}u + ${(i * loaders) / width}u`
        : `(thread % ${width}u + ${i * width}u) * 4u`;
      return { outer: shader.let("outer", outer), depth, register: shader.var("quad", "vec4f()") };
    });
  }

  #read(origins: readonly string[], offsets: readonly string[]): string {
    const shader = this.#shader;
    const { access } = this.#panel.side;
    if (this.#isVector) return readQuad(shader, access, [`${origins[0]} + ${offsets[0]}`]);
    const elements = range(4).map((e) => {
      const within =
        this.#quadAxis === undefined ? [] : shader.steps(access, [{ axis: this.#quadAxis, coordinate: `${e}u` }]);
      return [origins[e] ?? origins[0], offsets[e] ?? offsets[0], ...within].join(" + ");
    });
    return readQuad(shader, access, elements);
  }
}
