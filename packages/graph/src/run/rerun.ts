import type { Storage } from "../record/storage.ts";
import { execute } from "./execute.ts";
import { Run } from "./run.ts";
import type { Stream } from "./stream.ts";

/**
 * A run with one result and no guard, to make again on like inputs without recording a tape or building its key.
 * It holds no storage, and is only for a device whose runs have finished when they return.
 */
export class Rerun extends Run {
  readonly #stream: Stream;
  readonly #op: string;
  readonly #evictions: number;
  readonly #numbers: { readonly words: Int32Array };
  /** For each of the tape's inputs, its place among the sources. */
  readonly #places: readonly number[];

  private constructor(stream: Stream, run: Run, places: readonly number[]) {
    super(run.plan, [], false, null);
    this.#stream = stream;
    this.#op = run.nodes[0].origin.op;
    this.#evictions = stream.plans.evictions;
    this.#numbers = { words: stream.tape.numbers.copy() };
    this.#places = places;
  }

  /** For an observer of `run`. Null unless the run is of that kind, and reads nothing but `sources`. */
  static of(stream: Stream, run: Run, sources: readonly Storage[]): Rerun | null {
    const { outputs, checkingKernels } = run.plan;
    const places = stream.tape.inputs.map((input) => sources.indexOf(input));
    const isPlain = outputs.length === 1 && checkingKernels === 0 && !places.includes(-1);
    return isPlain && !stream.inFlight ? new Rerun(stream, run, places) : null;
  }

  /** False once its plan may have left the cache. */
  get isCurrent(): boolean {
    return this.#evictions === this.#stream.plans.evictions;
  }

  /** Fills `result`, which is new and like the first run's. */
  again(sources: readonly Storage[], result: Storage): void {
    const places = this.#places;
    const inputs = new Array<Storage>(places.length);
    for (let i = 0; i < places.length; i++) {
      inputs[i] = sources[places[i]];
      this.#stream.makeReady(inputs[i]);
    }
    const { node } = this.plan.outputs[0];
    const results = new Array<Storage>(node + 1);
    results[node] = result;
    execute(this, { inputs, results, numbers: this.#numbers }, this.#stream);
  }

  override describe(): string {
    return this.#op;
  }
}
