import {
  compile,
  type Device,
  defaultDevice,
  getRandomState,
  type Precision,
  setRandomState,
  Tensor,
} from "@kindling/tensor";
import {
  apart,
  check,
  checkOptions,
  DTYPES,
  is,
  lastManualSeed,
  mapTensors,
  nextMacrotask,
  show,
  walkState,
} from "@kindling/tensor/internal";
import { evaluating } from "../module/evaluating.ts";
import { Module } from "../module/module.ts";
import { type Answer, type DTypes, downloaded, firstRows, type Given, rowsOf, uploaded } from "./requests.ts";

/** The options of `serve`. */
export interface ServeOptions {
  /** What arrays of numbers become: one dtype for all, or by an argument's position or a field's name. By default, as in `tensor`. */
  readonly dtype?: DTypes;
  /** The precision of matrix products and convolutions. */
  readonly precision?: Precision;
}

/** A model as a function from plain data to plain data. */
export interface Served<Inputs extends unknown[], Output> {
  <Result extends Answer<Output> = Answer<Output>>(...inputs: Requests<Inputs>): Promise<Result>;
  /** Given an example of the largest batch, compiles and runs it and every smaller one, so that no request has to wait. */
  warmUp(...largest: Requests<Inputs>): Promise<void>;
}

type Requests<Inputs extends unknown[]> = { [At in keyof Inputs]: Given<Inputs[At]> };
type Forward<Inputs extends unknown[], Output> = { forward(...inputs: Inputs): Output };

/** The engine optimises JavaScript and WebAssembly only once they have run for a while. */
const EXTRA_WARM_UP_CALLS = 16;

/**
 * Turns a model into a function for inference. Each call runs compiled, in eval mode and without gradients, and frees
 * its tensors. It uses the model's weights as they are then, and leaves its modes and the random stream alone, so
 * calls may overlap each other and a trainer's run.
 */
export function serve<Inputs extends unknown[], Output>(
  model: Module,
  options: ServeOptions & {
    /** What to run in place of the model's `forward`, such as that and a softmax. It must be synchronous. */
    readonly forward: (...inputs: Inputs) => Output;
  },
): Served<Inputs, Output>;
export function serve<Inputs extends unknown[], Output>(
  model: Module & Forward<Inputs, Output>,
  options?: ServeOptions,
): Served<Inputs, Output>;
export function serve(model: Module, options?: ServeOptions & Partial<Forward<unknown[], unknown>>): object {
  check(
    "serve",
    "the model",
    model,
    is.that("a module", (value) => value instanceof Module),
  );
  const { forward, dtype, precision } = checkOptions("serve", options, {
    forward: is.optional(is.func),
    dtype: is.optional(is.that("a dtype, or a list or an object of them", areDtypes)),
    precision: is.optional(is.string),
  });
  if (!forward && !("forward" in model)) throw new TypeError("serve: the model has no forward(). Give it { forward }.");
  const run = forward ?? ((...inputs: unknown[]) => (model as Module & Forward<unknown[], unknown>).forward(...inputs));
  const compiled = compile(
    function serve(inputs: unknown[], device: Device): unknown {
      return ownHandles(run(...uploaded(inputs, dtype, device)));
    },
    { precision },
  );

  const answer = async (inputs: unknown[], mayRetry = true): Promise<unknown> => {
    const { modules, device } = survey(model);
    const { result, failure } = apart(device, () =>
      evaluating(modules, () => withOwnRandomness(() => compiled(inputs, device))),
    );
    const reading = Promise.allSettled([downloaded(result, (output) => output.toArray())]);
    mapTensors(result, (output) => output.dispose());
    const [error, [read]] = await Promise.all([failure, reading]);
    if (error) throw error;
    if (read.status === "fulfilled") return read.value;
    // On a GPU the read may have been the first to hear of a failed training step, which has now been undone.
    if (failure && mayRetry) return answer(inputs, false);
    throw read.reason;
  };

  const warmUp = async (...largest: unknown[]): Promise<void> => {
    const read = async (each: Tensor): Promise<object> => ({
      data: await each.data(),
      shape: each.shape,
      dtype: each.dtype,
    });
    const example = (await downloaded(largest, read)) as unknown[];
    const rows = example.map(rowsOf).find(Boolean);
    if (!rows) throw new TypeError(`warmUp: give it an example of the largest batch, not ${show(largest)}`);
    for (let call = 0; call < rows + EXTRA_WARM_UP_CALLS; call++) {
      // The largest first, so that memory grows once. The extra calls are the cheapest.
      await answer(example.map((input) => firstRows(input, rows, Math.max(rows - call, 1))));
      await nextMacrotask();
    }
  };
  return Object.assign((...inputs: unknown[]) => answer(inputs), { warmUp });
}

function areDtypes(given: unknown): boolean {
  const names = typeof given === "object" && given ? Object.values(given) : [given];
  return names.every((name) => name === undefined || DTYPES.includes(name));
}

/** It looks each time, since layers may have been replaced or moved. */
function survey(model: Module): { modules: Module[]; device: Device } {
  const modules: Module[] = [];
  let device: Device | undefined;
  for (const { value } of walkState(model)) {
    if (!(value instanceof Tensor)) {
      if (value instanceof Module) modules.push(value);
    } else if (value.role) device ??= value.device;
  }
  return { modules, device: device ?? defaultDevice() };
}

/** The output may hold an input or a weight, which must not be freed with it. */
function ownHandles(output: unknown): unknown {
  const others: unknown[] = [];
  const own = mapTensors(output, (each) => each.detach(), others);
  const holder = others.find((other) => walkState(other).length > 0);
  if (!holder) return own;
  throw new TypeError(`serve: the output must hold its tensors in arrays and plain objects, not in ${show(holder)}`);
}

/** The random ops of requests count from far along the seed's stream, so that training draws what it would without them. */
const FAR_ALONG = 2 ** 52;
const counters = new WeakMap<object, number>();

function withOwnRandomness<R>(fn: () => R): R {
  const [others, seeding] = [getRandomState(), lastManualSeed()];
  setRandomState({ ...others, counter: counters.get(seeding) ?? FAR_ALONG });
  try {
    return fn();
  } finally {
    counters.set(seeding, getRandomState().counter);
    setRandomState(others);
  }
}
