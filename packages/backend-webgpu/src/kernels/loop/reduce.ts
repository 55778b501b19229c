import { identityOf, type LoopKernel, type Reducer, type Stages, stagesOf } from "@kindling/graph";
import { ceilDiv, powerOfTwo, range } from "../../integers.ts";
import { Point } from "../../wgsl/point.ts";
import { accumulate, component, constant, type Value, widen } from "../../wgsl/scalar.ts";
import { type Launch, type Position, Shader, THREADS } from "../../wgsl/shader.ts";
import type { Target } from "../target.ts";
import { combineLanes } from "./combine-lanes.ts";
import { partBounds } from "./parts.ts";
import { HELD_STEPS, type RowLayout, rowLayout } from "./row-layout.ts";

/** A step that a lane takes along its row. */
interface Visit {
  readonly point: Point;
  /** Which of its elements belong to the row, if not all do. */
  readonly valid?: string;
}

interface Reduction {
  readonly instruction: number;
  readonly reducer: Reducer;
  readonly operand: number;
  readonly identity: string;
  readonly accumulator: Value;
}

/** Maps around reductions: the lanes of each row pass over it once for each stage, and combine what they found. */
export function reduceLaunch(kernel: LoopKernel, target: Target): Launch {
  return new RowWriter(kernel, target).write();
}

class RowWriter {
  readonly #shader = new Shader();
  readonly #kernel: LoopKernel;
  readonly #target: Target;
  readonly #layout: RowLayout;
  readonly #stages: Stages;
  readonly #totals: Value[] = [];
  readonly #part: string;
  readonly #lane: string;
  /** Threads past the last row repeat it, so that they reach the barriers, but store nothing. */
  readonly #live: string;
  readonly #position: Position;
  readonly #bounds: { begin: string; end: string };
  readonly #row: Point;

  constructor(kernel: LoopKernel, target: Target) {
    this.#kernel = kernel;
    this.#target = target;
    this.#layout = rowLayout(kernel, target);
    this.#stages = stagesOf(kernel);
    const shader = this.#shader;
    const { rows, lanes, blocks, across, vectorAxis, cut } = this.#layout;
    const rowsInBlock = THREADS / lanes;
    const blockCount = shader.param(blocks);
    this.#part = kernel.parts ? shader.let("part", `group / ${blockCount}`) : "0u";
    this.#lane = shader.let("lane", across ? `thread / ${rowsInBlock}u` : `thread % ${lanes}u`);
    const rowInBlock = across ? `thread % ${rowsInBlock}u` : `thread / ${lanes}u`;
    const row = shader.let("row", `(group - ${this.#part} * ${blockCount}) * ${rowsInBlock}u + ${rowInBlock}`);
    const lastRow = shader.param(rows.count - 1);
    this.#live = shader.let("live", `${row} <= ${lastRow}`);
    this.#position = rows.locate(shader, `min(${row}, ${lastRow})`);
    this.#bounds = partBounds(shader, cut, this.#part);
    this.#row = new Point(shader, kernel, {
      position: this.#position,
      vectorAxis: across ? vectorAxis : undefined,
      inherited: (instruction) => this.#totals[instruction],
      live: this.#live,
    });
  }

  write(): Launch {
    const shader = this.#shader;
    const { steps, lanes, blocks, cut } = this.#layout;
    const { passes, storesPerPoint } = this.#stages;
    const held = passes > 1 && steps <= lanes * HELD_STEPS ? this.#heldVisits() : undefined;
    for (const pass of range(passes)) {
      this.#evaluate(this.#row, false, (stage) => stage === pass);
      const reductions = this.#startReductions(pass);
      if (held) this.#visit(held, pass, reductions);
      else this.#stream(pass, reductions);
      for (const reduction of reductions) this.#totals[reduction.instruction] = this.#finish(reduction);
    }
    this.#evaluate(this.#row, false, (stage) => stage === passes);
    const { parts } = this.#kernel;
    const offset = parts && `${this.#part} * ${shader.param(parts.stride)}`;
    shader.when([this.#live, `${this.#lane} == 0u`], () => {
      for (const [store, perPoint] of storesPerPoint.entries()) if (!perPoint) this.#row.store(store, { offset });
    });
    return shader.finish(blocks * cut.parts);
  }

  /** All of a lane's steps side by side, so that later passes reuse what earlier ones loaded and computed. */
  #heldVisits(): Visit[] {
    const shader = this.#shader;
    const { steps, lanes, points } = this.#layout;
    const last = shader.param(steps - 1);
    return range(powerOfTwo(ceilDiv(steps, lanes))).map((i) => {
      const step = shader.let("step", `${this.#lane} + ${i * lanes}u`);
      const point = this.#pointAt(points.locate(shader, `min(${step}, ${last})`));
      return { point, valid: this.#overhangMask(step) ?? shader.let("valid", `${step} <= ${last}`) };
    });
  }

  #stream(pass: number, reductions: readonly Reduction[]): void {
    const shader = this.#shader;
    const { lanes, points } = this.#layout;
    const { begin, end } = this.#bounds;
    const inQuads = this.#pointsAreVectors();
    const first = shader.let("first", `${begin}${inQuads ? " / 4u" : ""} + ${this.#lane}`);
    const stop = shader.let("stop", `select(0u, ${inQuads ? `(${end} + 3u) / 4u` : end}, ${this.#live})`);
    const odometer = points.odometer(shader, first, lanes);
    shader.loop("step", first, stop, lanes, (step) => {
      this.#visit([{ point: this.#pointAt(odometer.position), valid: this.#overhangMask(step) }], pass, reductions);
      odometer.advance();
    });
  }

  #visit(visits: readonly Visit[], pass: number, reductions: readonly Reduction[]): void {
    const shader = this.#shader;
    const { results } = this.#kernel.program;
    const { stage, storesPerPoint } = this.#stages;
    const stores = range(results.length).filter((store) => storesPerPoint[store] && stage[results[store]] === pass);
    for (const { point, valid } of visits) {
      this.#evaluate(point, true, (stage, op) => stage === pass && op === "guard");
      for (const store of stores) point.value(results[store]);
      for (const { reducer, operand, identity, accumulator } of reductions) {
        const { code } = widen(point.value(operand), accumulator.wide);
        shader.line(
          accumulate(reducer, accumulator, shader.let("term", valid ? `select(${identity}, ${code}, ${valid})` : code)),
        );
      }
    }
    for (const { point, valid } of stores.length > 0 ? visits : []) {
      shader.when([this.#live, valid], () => {
        for (const store of stores) point.store(store);
      });
    }
  }

  #evaluate(point: Point, perPoint: boolean, wanted: (stage: number, op: string) => boolean): void {
    for (const [i, { op }] of this.#kernel.program.instructions.entries()) {
      if (this.#stages.perPoint[i] === perPoint && wanted(this.#stages.stage[i], op)) point.value(i);
    }
  }

  #startReductions(pass: number): Reduction[] {
    const wide = this.#layout.vectorAxis !== undefined;
    return this.#kernel.program.instructions.flatMap((node, instruction) => {
      if (node.op !== "reduce" || this.#stages.stage[instruction] !== pass + 1) return [];
      const { reducer, type, args } = node;
      const identity = this.#shader.let("identity", widen(constant(identityOf(reducer, type), type), wide).code);
      const accumulator = { code: this.#shader.var("total", identity), type, wide };
      return { instruction, reducer, operand: args[0], identity, accumulator };
    });
  }

  #finish({ reducer, accumulator }: Reduction): Value {
    const shader = this.#shader;
    const { lanes, across } = this.#layout;
    let total = accumulator;
    if (this.#pointsAreVectors()) {
      total = { ...accumulator, code: shader.var("total", component(accumulator, 0)), wide: false };
      for (const e of [1, 2, 3]) shader.line(accumulate(reducer, total, component(accumulator, e)));
    }
    combineLanes(shader, this.#target, { count: lanes, stride: across ? THREADS / lanes : 1 }, reducer, total);
    return total;
  }

  #pointAt(position: Position): Point {
    return new Point(this.#shader, this.#kernel, {
      position: [...this.#position, ...position],
      vectorAxis: this.#layout.vectorAxis,
      inherited: (instruction) => (this.#stages.perPoint[instruction] ? undefined : this.#row.value(instruction)),
      live: this.#live,
    });
  }

  #pointsAreVectors(): boolean {
    return this.#layout.vectorAxis !== undefined && !this.#layout.across;
  }

  #overhangMask(step: string): string | undefined {
    if (!this.#layout.overhang) return undefined;
    const { begin, end } = this.#bounds;
    return this.#shader.let("valid", `${step} * 4u + vec4u(0, 1, 2, 3) - ${begin} < vec4(${end} - ${begin})`);
  }
}
