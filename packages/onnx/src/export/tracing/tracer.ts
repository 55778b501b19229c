import { type DType, Tensor } from "@kindling/tensor";
import {
  boundArguments,
  context,
  isHalf,
  type Signature,
  type Watcher,
  withDeepStack,
  within,
} from "@kindling/tensor/internal";
import { ROWS } from "../operators/table.ts";
import { describe, mapLeaves, type Refusal, refusal, type Site, Slot, type Step, slotsIn } from "./step.ts";

/** An upload of so few numbers may hold sizes, or what follows from them. */
const MOST_VARYING = 16;

/** Notes one call of a model as the ops that have a mapping, and looks inside those that have none. */
export class Tracer implements Watcher {
  readonly #steps: Step[] = [];
  readonly #slots = new Map<Tensor, Slot>();
  readonly #wantsPlaces: boolean;
  /** The ops without a mapping that are running, the outermost first. */
  readonly #open: Site[] = [];
  /** For a tensor that no mapped op made, the ops that it first turned up in. */
  readonly #sources = new Map<Step, readonly Site[]>();
  /** It holds even if the model catches it. */
  #refusal: Refusal | null = null;

  constructor(wantsPlaces: boolean) {
    this.#wantsPlaces = wantsPlaces;
  }

  input(name: string, tensor: Tensor): void {
    this.#add("input", [name], this.#site(`the input ${name}`), [tensor]);
  }

  output(tensors: ReadonlyMap<string, Tensor>): void {
    const site = { op: "the end of forward", layer: null, trace: null };
    this.#add(
      "output",
      [...tensors].map(([name, tensor]) => [name, this.#slotOf(tensor, site)]),
      site,
      [],
    );
  }

  op(signature: Signature, args: unknown[], call: (args: unknown[]) => unknown): unknown {
    const site = this.#site(signature.name);
    const unwatched = (): unknown => within("watcher", null, () => call(args));
    if (ROWS.has(signature.name)) {
      const result = unwatched();
      const slotted = (leaf: unknown): unknown => (leaf instanceof Tensor ? this.#slotOf(leaf, site) : leaf);
      this.#add("op", mapLeaves(boundArguments(signature, args), slotted) as unknown[], site, tensorsIn(result));
      return result;
    }
    if (!tensorsIn(args).some(({ dtype }) => isHalf(dtype))) return this.#inside(site, args, () => call(args));
    // An op widens its 2-byte floats and rounds its results out of sight, so here that is done with `to`.
    const dtypes = tensorsIn(unwatched()).map(({ dtype }) => dtype);
    const wide = converted(args, ({ dtype }) => (isHalf(dtype) ? "float32" : dtype)) as unknown[];
    return converted(
      this.#inside(site, wide, () => call(wide)),
      () => dtypes.shift() as DType,
    );
  }

  other<R>(name: string, inputs: readonly unknown[] | undefined, body: () => R): R {
    if (name === "data") {
      this.#refuse("reading a tensor's values", "would freeze them. Keep them in tensors, and choose with where()");
    }
    if (name !== "assign") return this.#inside(this.#site(name), inputs, body);
    const [target, value] = inputs as [Tensor, Tensor];
    const { kind, args } = this.#slotOf(target, this.#site(name)).step;
    if (kind === "weight" && args[0] === target) {
      this.#refuse(
        name,
        "changes the model's state, which an ONNX file cannot. Take the state as an input, and return it",
      );
    }
    const result = within("watcher", null, body);
    this.#slots.set(target, this.#slotOf(value, this.#site(name)));
    return result;
  }

  uploaded(tensor: Tensor, values: ArrayLike<number>): void {
    const copy = values.length <= MOST_VARYING ? Array.from(values) : Float64Array.from(values);
    this.#add("upload", [copy], this.#site("tensor"), [tensor]);
  }

  /** Throws what the model did that cannot be exported, if it did. */
  assertNoRefusal(): void {
    if (this.#refusal) throw this.#refusal;
  }

  /** Once the call's scope has ended: the inputs, and the steps that the outputs need. */
  neededSteps(): Step[] {
    const needed = new Set(this.#steps.filter(({ kind }) => kind === "input" || kind === "output"));
    for (const { args } of needed) for (const { step } of slotsIn(args)) needed.add(step);
    const steps = this.#steps.filter((step) => needed.has(step));
    // A tensor that ended with the call is no weight, but the work of something unseen.
    const unseen = steps.find(({ kind, args }) => kind === "weight" && (args[0] as Tensor).isDisposed);
    if (!unseen) return steps;
    const sites = this.#sources.get(unseen) as Site[];
    const [outer, inner] = [sites[0], sites.at(-1)];
    if (!inner)
      throw refusal(`${describe(unseen.site)} is given a tensor that no op with a mapping made`, unseen.site.trace);
    const caller = outer.op === inner.op ? "" : `, which ${outer.op} calls,`;
    throw refusal(`${describe(inner)}${caller} has no mapping to ONNX`, inner.trace);
  }

  #inside<R>(site: Site, args: unknown, body: () => R): R {
    this.#open.push(site);
    try {
      const first = this.#slots.size;
      const result = body();
      for (const tensor of tensorsIn(result)) {
        if (this.#slots.has(tensor)) continue;
        // `differentiable` gives a new handle to a tensor that its function passes on.
        const known = [...tensorsIn(args), ...[...this.#slots.keys()].slice(first)];
        const twin = known.find((each) => !each.isDisposed && each.dtype === tensor.dtype && each.isSetTo(tensor));
        this.#slots.set(tensor, this.#slotOf(twin ?? tensor, site));
      }
      return result;
    } finally {
      this.#open.pop();
    }
  }

  #slotOf(tensor: Tensor, site: Site): Slot {
    if (!this.#slots.has(tensor)) this.#sources.set(this.#add("weight", [tensor], site, [tensor]), [...this.#open]);
    return this.#slots.get(tensor) as Slot;
  }

  #add(kind: Step["kind"], args: readonly unknown[], site: Site, results: readonly Tensor[]): Step {
    const step = { kind, args, site, results: [] };
    for (const tensor of results) this.#slots.set(tensor, new Slot(step, tensor));
    this.#steps.push(step);
    return step;
  }

  #site(op: string, wantsPlace = this.#wantsPlaces): Site {
    return { op, layer: context.layer, trace: wantsPlace ? withDeepStack(() => new Error()) : null };
  }

  #refuse(what: string, problem: string): never {
    const site = this.#site(what, true);
    this.#refusal ??= refusal(`${describe(site)} ${problem}`, site.trace);
    throw this.#refusal;
  }
}

function tensorsIn(value: unknown): Tensor[] {
  if (value instanceof Tensor) return [value];
  const tensors: Tensor[] = [];
  mapLeaves(value, (leaf) => leaf instanceof Tensor && tensors.push(leaf));
  return tensors;
}

function converted(value: unknown, dtypeOf: (tensor: Tensor) => DType): unknown {
  return mapLeaves(value, (leaf) => (leaf instanceof Tensor ? leaf.to(dtypeOf(leaf)) : leaf));
}
