import { EMPTY, type Found, type Key, lineage, MISFIT, MIXED, showKey } from "./keys.ts";
import type { Loader } from "./loaders.ts";
import type { Signature } from "./signature.ts";
import type { Callable, Table } from "./table.ts";
import { convert, keysIn } from "./walk.ts";

type Loaders = ReadonlyMap<Key, Loader>;

/** The most positional arguments that `withShortcut` passes on. */
const SHORTCUT_ARGS = 5;

/** Builds the function that callers get. */
export function createCall(signature: Signature, table: Table, loaders: Loaders): Callable {
  const { inputs, returns, args, requiredOptions } = signature;
  const boxed = returns.boxed || inputs.some((type) => type.boxed);
  const call: Callable = (...values) => {
    const found = signature.bind(values);
    const implementation = lookUp(table, loaders, found) ?? resolve(signature, table, loaders, values, found);
    return boxed ? convert(returns, implementation(...signature.unwrap(values)), "wrap") : implementation(...values);
  };
  const simple = !boxed && requiredOptions.length === 0 && args.length <= SHORTCUT_ARGS;
  return simple ? withShortcut(signature, table, loaders, call) : call;
}

/** Serves a correct call without options, allocating nothing. Any other goes to `general`. */
function withShortcut(signature: Signature, table: Table, loaders: Loaders, general: Callable): Callable {
  const { defaults, requiredArgs } = signature;
  const scans = signature.args.map((arg) => arg.type.scan);
  const count = scans.length;
  // `values` is only indexed and spread, which lets the engine leave it on the stack.
  return (...values) => {
    const given = values.length;
    if (given < requiredArgs || given > count) return general(...values);
    let found: Found;
    for (let at = 0; at < given; at++) {
      const value = values[at];
      if (at >= requiredArgs && value === null) continue;
      found = value === undefined ? MISFIT : scans[at](value, found);
      if (found === MISFIT) return general(...values);
    }
    const run = lookUp(table, loaders, found);
    if (!run) return general(...values);
    if (count === 0) return run(defaults);
    const a = given > 0 ? values[0] : null;
    if (count === 1) return run(a, defaults);
    const b = given > 1 ? values[1] : null;
    if (count === 2) return run(a, b, defaults);
    const c = given > 2 ? values[2] : null;
    if (count === 3) return run(a, b, c, defaults);
    const d = given > 3 ? values[3] : null;
    if (count === 4) return run(a, b, c, d, defaults);
    return run(a, b, c, d, given > 4 ? values[4] : null, defaults);
  };
}

/** The implementation, where choosing it involves no loader and no comparison of keys. */
function lookUp(table: Table, loaders: Loaders, found: Found): Callable | undefined {
  if (found === undefined) return table.fallback;
  if (typeof found === "symbol") return undefined;
  const registered = table.registered.size > 0 && table.find(found);
  return registered || (loaders.size > 0 && !isLoaded(loaders, found) ? undefined : table.fallback);
}

function isLoaded(loaders: Loaders, key: Key): boolean {
  return lineage(key).every((each) => loaders.get(each)?.done ?? true);
}

/** Loads backends and reconciles keys to find the implementation, or says why there is none. */
function resolve(signature: Signature, table: Table, loaders: Loaders, values: unknown[], found: Found): Callable {
  if (found === EMPTY) {
    const empty = signature.parts(values).find(({ type, value }) => type.scan(value, undefined) === EMPTY);
    signature.fail(`${empty?.path} is empty, so there is nothing to dispatch on`);
  }
  if (found === undefined) signature.fail("no argument to dispatch on, and no default implementation");

  const keyed = found === MIXED ? signature.parts(values).flatMap(keysIn) : [];
  const keys = found === MIXED ? [...new Set(keyed.map(({ key }) => key))] : [found as Key];
  const needed = keys.flatMap(lineage).flatMap((key) => loaders.get(key) ?? []);
  for (const loader of needed) loader.start();

  const loading = needed.find((loader) => loader.pending);
  if (loading) {
    if (signature.returns.kind !== "promise") {
      signature.fail(
        `the backend for ${showKey(loading.key)} is still loading; await load(${showKey(loading.key)}) first`,
      );
    }
    return async (...raw) => {
      await loading.pending;
      return resolve(signature, table, loaders, values, found)(...raw);
    };
  }

  // Falling back to the default here would hide the failure.
  const failure = needed.find((loader) => loader.failure)?.failure;
  if (failure) throw new Error(`${signature.name}: ${failure.message}`, { cause: failure.cause });

  const implementation = table.findCommon(keys);
  if (implementation) return implementation;
  if (found === MIXED) {
    const places = keys.map((key) => `${keyed.find((each) => each.key === key)?.path} is ${showKey(key)}`);
    const hint = keyed[0].dispatcher.mixedHint?.(keys);
    signature.fail(`mixed backends: ${places.join(", but ")}${hint ? `. ${hint}` : ""}`);
  }
  const existing = [...table.registered.keys()].map(showKey).join(", ") || "none";
  return signature.fail(`no implementation for ${showKey(keys[0])}. Registered: ${existing}`);
}
