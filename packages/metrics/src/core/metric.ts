/// <reference lib="esnext.disposable" preserve="true" />

import {
  type Communicator,
  compile,
  type Device,
  defaultDevice,
  noGrad,
  type Stateful,
  Tensor,
  tensor,
  withPrecision,
} from "@kindling/tensor";
import { checkOptions, is, isHalf, moveState, onRollback, stateFields, stateMoved } from "@kindling/tensor/internal";
import { Accumulator } from "./accumulator.ts";
import {
  assertChecksPassed,
  type Input,
  type MetricDefinition,
  measureBatch,
  type Pair,
  slotsOf,
} from "./definition.ts";
import { defining, named } from "./options.ts";
import { assertLoadable, type MetricState } from "./state-dict.ts";
import { acrossProcesses } from "./sync.ts";

export interface ComputeOptions {
  /** Whose processes to combine; by default the metric's own `communicator`. With null the value is local. */
  readonly communicator?: Communicator | null;
}

/** A metric of any inputs and any value. */
export type AnyMetric = Metric<never, unknown>;

/** @internal Makes an update take effect. Whatever can fail has happened before, so a refused batch changes nothing. */
export type Commit = () => void;

/** What a metric holds on the host. Each change makes a new one, so that a failed step can put the old one back. */
interface State {
  readonly accumulator: Accumulator;
  readonly updateCount: number;
  /** Null until it is moved or sees data. */
  readonly device: Device | null;
}

/** Accumulates batches on a device, and gives their value as plain numbers. Extend it to write your own. */
export class Metric<Inputs extends readonly (Input | undefined)[] = Pair, Value = number> implements Stateful {
  /** Its name in messages, and its key in a collection made from a list. */
  readonly name: string;
  /** Whether a larger value is a better one; null if neither is. */
  readonly higherIsBetter: boolean | null;
  /** If set, `compute` combines all of its processes, each of which must call it. */
  communicator: Communicator | null = null;
  /** What `forward` last returned; null after `reset`. */
  lastValue: Promise<Value> | null = null;
  /** @internal The metrics that a wrapper or a collection holds. */
  parts = new Map<string, AnyMetric>();
  /** @internal False if its state depends on the order of the batches. */
  isMergeable = true;
  readonly #definition: MetricDefinition<Value>;
  #state: State;

  /** `definition` may be a function, so that errors about options get the metric's name. */
  constructor(name: string, definition: MetricDefinition<Value> | (() => MetricDefinition<Value>)) {
    this.name = name;
    this.#definition = typeof definition === "function" ? defining(this, definition) : definition;
    this.higherIsBetter = this.#definition.higherIsBetter ?? null;
    const accumulator = new Accumulator(named(name, () => slotsOf(this.#definition)));
    accumulator.owners++;
    this.#state = { accumulator, updateCount: 0, device: null };
  }

  /** Where its state is, and where plain arrays are put. */
  get device(): Device {
    return this.#placement() ?? defaultDevice();
  }

  /** The number of batches since the last `reset`. */
  get updateCount(): number {
    return this.#state.updateCount;
  }

  /** Adds a batch. It reads nothing back, so `compute` is what reports bad values. */
  update(...inputs: Inputs): void {
    this.recordStep(() => this.prepare(this.#tensors(inputs))());
  }

  /** Adds a batch, and resolves to the value of that batch alone, on this process. */
  forward(...inputs: Inputs): Promise<Value> {
    const batch = this.blank();
    try {
      this.recordStep(() => {
        const tensors = this.#tensors(inputs);
        batch.prepare(tensors)();
        if (this.parts.size > 0) this.prepare(tensors)();
        else this.merge(batch);
      });
      this.lastValue = batch.evaluate(null);
      // A value that nobody awaits must not end the process: `compute` reports the same faults.
      this.lastValue.catch(Boolean);
      return this.lastValue;
    } finally {
      batch.dispose();
    }
  }

  /** The value of all batches since the last `reset`, as they stand at the call. It changes no state. */
  async compute(options?: ComputeOptions): Promise<Value> {
    const communicator = is.nullable(is.having("a Communicator", "allGather")).default(this.communicator);
    return this.evaluate(checkOptions(this.name, options, { communicator }).communicator);
  }

  /** Forgets all batches. It stays on its device. */
  reset(): void {
    this.#clear();
    for (const part of this.parts.values()) part.reset();
  }

  /** An independent copy, with the batches seen so far. A subclass's fields are copied shallowly, `#private` ones not. */
  clone(): this {
    const copy = this.blank();
    this.recordStep(() => copy.#absorb(this));
    return copy;
  }

  /** Adds the batches that other metrics of the same kind and options have seen. They do not change. */
  merge(...others: readonly Metric<Inputs, Value>[]): this {
    const signature = (metric: AnyMetric): string =>
      [...metric.#nodes()].map(([node, path]) => `${path}${node.name} ${node.#definition.key ?? ""}`).join();
    this.recordStep(() => {
      const ordered = [...this.#nodes().keys()].find((node) => !node.isMergeable);
      if (ordered) throw new TypeError(`${ordered.name} depends on the order of its batches, so it cannot merge`);
      for (const other of others) {
        if (!(other instanceof Metric) || signature(other) !== signature(this)) {
          throw new TypeError("it can only merge a metric of the same kind and options");
        }
        if (other.updateCount > 0) this.#assertOn(other.device, "the other metric");
      }
      for (const other of others) this.#absorb(other);
    });
    return this;
  }

  /** A snapshot of its state, for a checkpoint. The keys are the same whether or not it has seen data. */
  stateDict(): MetricState {
    const dict: MetricState = {};
    for (const [node, path] of this.#nodes()) {
      const { device } = node;
      dict[`${path}updateCount`] = tensor(new Uint8Array(0), { shape: [node.updateCount, 0], device });
      for (const name of node.#accumulator.slots.keys()) dict[path + name] = node.#accumulator.snapshot(name, device);
    }
    return dict;
  }

  /** Replaces its state with what `stateDict` gave. If anything does not fit, it throws and changes nothing. */
  loadStateDict(dict: Readonly<MetricState>): void {
    this.recordStep(() => {
      const nodes = [...this.#nodes()];
      assertLoadable(
        dict,
        nodes.map(([node, path]) => [path, node.#accumulator.slots]),
      );
      for (const saved of Object.values(dict)) if (saved.numel() > 0) this.#assertOn(saved.device, "the saved state");
      for (const [node, path] of nodes) {
        node.#clear();
        node.changeState({ updateCount: dict[`${path}updateCount`].size(0) });
        for (const name of node.#accumulator.slots.keys()) {
          if (dict[path + name].numel() > 0) node.#accumulator.add(name, dict[path + name]);
        }
      }
    });
  }

  /** Moves it, in place, starting the device if needed. A model moves the metrics that it holds. */
  async to(device: Device): Promise<this> {
    await moveState(this, device);
    return this;
  }

  /** Frees its state now. It can still be used, from empty. */
  dispose(): void {
    for (const node of this.#nodes().keys()) node.#clear();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  [stateFields](): [name: string, value: unknown][] {
    return [...Object.entries(this).filter(([name]) => name !== "communicator"), ["state", this.#accumulator.tensors]];
  }

  [stateMoved](device: Device): void {
    this.changeState({ device });
  }

  /** @internal The parts that take its inputs as they are. */
  receivers(): AnyMetric[] {
    return [];
  }

  /** @internal What a wrapper does with a batch, apart from handing it to its `receivers`. */
  route(_inputs: Tensor[]): Commit[] {
    return [];
  }

  /** @internal Measures a batch once for each set of metrics that can share a state. */
  prepare(inputs: Tensor[]): Commit {
    const reached = new Set<AnyMetric>([this]);
    for (const metric of reached) for (const part of metric.receivers()) reached.add(part);
    const groups: AnyMetric[][] = [];
    for (const metric of reached) {
      const group = groups.find(([first]) => first.#canShareWith(metric));
      if (group) group.push(metric);
      else groups.push([metric]);
    }
    const commits = groups.flatMap((group) => {
      const [first] = group;
      return named(first.name, () => {
        const batch = measureBatch(first.#definition, first.#accumulator.slots, inputs);
        for (const [name, state] of batch) first.#accumulator.assertTakes(name, state);
        const commit = (): void => {
          const accumulator = first.#ownAccumulator(group);
          for (const [name, state] of batch) accumulator.add(name, state);
          for (const member of group)
            member.changeState({ updateCount: member.updateCount + 1, device: inputs[0].device });
        };
        return [...first.route(inputs), commit];
      });
    });
    return (): void => {
      for (const commit of commits) commit();
    };
  }

  /** @internal Overrides must start every read before they first await. */
  async evaluate(communicator: Communicator | null): Promise<Value> {
    const [accumulator, count] = [this.#accumulator, this.updateCount];
    const local = accumulator.read().then((states) => ({ states, updateCount: count }));
    const shared = communicator && communicator.worldSize > 1;
    const { states, updateCount } = await (shared
      ? acrossProcesses(communicator, local, accumulator, this.device)
      : local);
    if (updateCount === 0) console.warn(`kindling: ${this.name} was computed before any update.`);
    return named(this.name, () => {
      const totals = accumulator.decode(states);
      assertChecksPassed(this.#definition, totals);
      return this.#definition.finish(totals);
    });
  }

  /** @internal A copy that has seen no data. A part that occurs twice stays one metric. */
  blank(copies: Map<AnyMetric, AnyMetric> = new Map()): this {
    const known = copies.get(this);
    if (known) return known as this;
    const parts = new Map([...this.parts].map(([name, part]) => [name, part.blank(copies)]));
    const copy: this = Reflect.construct(Metric, [this.name, this.#definition], this.constructor);
    // Defined, as a subclass's field may have the name of an option, which cannot be assigned.
    Object.assign(Object.defineProperties(copy, Object.getOwnPropertyDescriptors(this)), { parts, lastValue: null });
    copy.#state = { ...copy.#state, device: this.#placement() };
    copies.set(this, copy);
    return copy;
  }

  /** @internal Every change starts here, so that a failed step undoes it, and what it does to `lastValue` and `parts`. */
  changeState(changes: Partial<State> = {}): void {
    const { lastValue, parts } = this;
    const before = this.#state;
    const after = { ...before, ...changes };
    this.#setState(after);
    onRollback(() => {
      // A GPU reports late, and a reset since then stands.
      if (this.#state !== after) return;
      this.#setState(before);
      Object.assign(this, { lastValue, parts });
    });
  }

  get #accumulator(): Accumulator {
    return this.#state.accumulator;
  }

  /** @internal Runs `fn` as one plan, or as part of the caller's. */
  recordStep(fn: () => void): void {
    named(this.name, () => noGrad(() => withPrecision("float32", compile(fn))));
  }

  /** Itself and all metrics inside it, each once, with the prefix of its keys in a state dict. */
  #nodes(): Map<AnyMetric, string> {
    const nodes = new Map<AnyMetric, string>([[this, ""]]);
    for (const [node, path] of nodes) {
      for (const [name, part] of node.parts) if (!nodes.has(part)) nodes.set(part, `${path}${name}.`);
    }
    return nodes;
  }

  #placement(): Device | null {
    let device = this.#accumulator.device;
    for (const part of this.parts.values()) device ??= part.#placement() ?? undefined;
    return device ?? this.#state.device;
  }

  #assertOn(device: Device, what: string): void {
    for (const [node, path] of this.#nodes()) {
      const own = node.#placement() ?? device;
      if (own === device) continue;
      throw new Error(
        `${path ? `its part ${node.name}` : "the metric"} is on ${own}, but ${what} is on ${device}. Call ` +
          `\`await metric.to("${device}")\`, or keep the metric in a field of the model, with which it then moves.`,
      );
    }
  }

  #tensors(inputs: Inputs): Tensor[] {
    const given = inputs.slice(0, inputs.findLastIndex((input) => input !== undefined) + 1) as Input[];
    if (given.length === 0) throw new TypeError("update() needs a batch");
    const { maxInputs = Infinity } = this.#definition;
    if (given.length > maxInputs) throw new TypeError(`it was given ${given.length} inputs, but takes ${maxInputs}`);
    const [first, ...others] = given.filter((input) => input instanceof Tensor);
    const device = first?.device ?? this.device;
    const stray = others.find((input) => input.device !== device);
    if (stray) throw new Error(`one input is on ${device} and another on ${stray.device}. Move one with to().`);
    this.#assertOn(device, "its input");
    return given.map((input) => {
      if (!(input instanceof Tensor)) return tensor(input, { device });
      return isHalf(input.dtype) ? input.detach().to("float32") : input.detach();
    });
  }

  /** By what they declare, never by what their states happen to hold. */
  #canShareWith(other: AnyMetric): boolean {
    const { key } = this.#definition;
    if (key === undefined || key !== other.#definition.key) return false;
    return this.#accumulator === other.#accumulator || (this.#accumulator.isEmpty && other.#accumulator.isEmpty);
  }

  /** Gives `group` an accumulator that nobody else has, so that changing it leaves other metrics alone. */
  #ownAccumulator(group: readonly AnyMetric[] = [this]): Accumulator {
    const current = this.#accumulator;
    if (current.owners === group.length && group.every((member) => member.#accumulator === current)) return current;
    const own = new Accumulator(current.slots);
    for (const [name, state] of current.entries()) own.add(name, state);
    for (const member of group) member.changeState({ accumulator: own });
    return own;
  }

  #setState(state: State): void {
    const { accumulator } = this.#state;
    this.#state = state;
    state.accumulator.owners++;
    if (--accumulator.owners === 0) accumulator.dispose();
  }

  #clear(): void {
    this.changeState({
      accumulator: new Accumulator(this.#accumulator.slots),
      updateCount: 0,
      device: this.#placement(),
    });
    this.lastValue = null;
  }

  #absorb(other: AnyMetric): void {
    const sources = [...other.#nodes().keys()];
    const pairs = [...this.#nodes().keys()].map(
      (node, i) => [node, sources[i], sources[i].#accumulator.entries()] as const,
    );
    for (const [node, , entries] of pairs)
      for (const [name, state] of entries) node.#accumulator.assertTakes(name, state);
    for (const [node, source, entries] of pairs) {
      for (const [name, state] of entries) node.#ownAccumulator().add(name, state);
      node.changeState({ updateCount: node.updateCount + source.updateCount });
    }
  }
}
