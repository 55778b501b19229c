import "./labels.ts";
import { type Callable, createRegistry, type Declared, type Entry, type Registry, t } from "@kindling/dispatch";
import { context } from "../core/context.ts";
import type { Device } from "../core/devices.ts";
import { DTYPES } from "../core/dtype.ts";
import { opError } from "../core/errors.ts";
import { isTensor } from "../core/identity.ts";
import { disableMemos } from "../core/memos.ts";
import type { Tensor } from "../core/tensor.ts";
import { runOp } from "../execution/run-op.ts";
import { eagerly } from "../replay/eager.ts";
import { remembered } from "../replay/remembered.ts";
import { awaitInFloat32, callInFloat32, holdsHalf } from "./halves.ts";

export interface OpMeta {
  /** Such as `"unary"`, `"reduce"` or `"conv"`. */
  readonly category: string;
  /** For a call whose result's shape depends on data: it returns a promise, and cannot be compiled. */
  readonly isAsync?: (...args: unknown[]) => boolean;
  /** Whether it is given float16 and bfloat16 as they are, as an op with a `dtype` option is, and not as float32. */
  readonly takesHalves?: boolean;
}

const registry = createRegistry<OpMeta>({
  around: asOp,
  onRegister: ({ name }): unknown => usersOps.has(name) || disableMemos(),
});

/** The names of the ops whose JavaScript is a user's, and so runs on every call. */
export const usersOps: Set<string> = new Set();

/** Declares an op. Its implementation may call other ops; the whole runs as one plan and frees its temporaries. */
export const op: Registry<OpMeta>["declare"] = registry.declare;

/** The ops that have been loaded. In a bundle, that may be only those that the program uses. */
export function declaredOps(): Entry<OpMeta>[] {
  return registry.list();
}

export const tensorType = t.dispatched("Tensor", {
  is: isTensor,
  key: (value: Tensor): string => value.device,
  mixedHint: (devices): string => `Move one with \`await t.to("${String(devices[0])}")\``,
});
export const dtypeType = t.literal(...DTYPES);
/** Which names there are is up to the registry, which is asked when the device is needed. */
export const deviceType = t.custom<Device>("a device's name", (name) => typeof name === "string");
export const intList = t.list(t.int);
export const intOrList = t.union(t.int, intList);
export const input = tensorType.arg("input");

let declared = 0;

function asOp(call: Callable, { name, signature, meta }: Declared<OpMeta>): Callable {
  const { category, isAsync, takesHalves = signature.options.has("dtype") } = meta;
  const widens = (args: unknown[]): boolean => !takesHalves && holdsHalf(args);
  const inner = (args: unknown[]): unknown => (widens(args) ? callInFloat32(call, args, category) : call(...args));
  const outermost = (args: unknown[]): unknown => runOp(name, () => inner(args), args);
  const isBuiltIn = !usersOps.has(name);
  const id = ++declared;
  const run = (...args: unknown[]): unknown => {
    if (context.watcher) return context.watcher.op(signature, args, outermost);
    if (context.origin) return inner(args);
    if (!isBuiltIn) return outermost(args);
    return context.buffering ? remembered(run, args, outermost) : eagerly(id, args, outermost);
  };
  if (!isAsync) return run;
  return (...args: unknown[]): unknown => {
    if (!isAsync(...args)) return run(...args);
    if (!context.buffering) return widens(args) ? awaitInFloat32(name, call, args) : call(...args);
    throw opError(
      `${name}: the shape of this result depends on the data, so it is async and cannot be part of a compiled ` +
        "function. Call it outside, or keep the shape fixed, for example with where().",
    );
  };
}
