import { type Key, lineage, showKey } from "./keys.ts";
import { show } from "./messages.ts";
import type { Signature } from "./signature.ts";

/** A function whose arguments are checked at run time only. */
export type Callable = (...args: unknown[]) => unknown;

/** The implementations of one function. */
export class Table {
  readonly registered = new Map<Key, Callable>();
  readonly fallback: Callable | undefined;
  readonly #signature: Signature;
  #inherited = new WeakMap<object, Callable | undefined>();

  constructor(signature: Signature, fallback: Callable | undefined) {
    this.#signature = signature;
    this.fallback = fallback;
  }

  /** Adds an implementation for all of the keys, or for none if one is refused. */
  register(keys: readonly Key[], implementation: Callable): void {
    const signature = this.#signature;
    const dispatchers = signature.inputs.flatMap((type) => type.dispatchers);
    const byClass = dispatchers.every((dispatcher) => dispatcher.byClass);
    if (dispatchers.length === 0) signature.fail("cannot register: no argument to dispatch on");
    if (keys.length === 0) signature.fail("register needs at least one key");
    for (const key of keys) {
      if (!(typeof key === "function" ? key.prototype : typeof key === "string" && !byClass)) {
        signature.fail(`a key must be a class${byClass ? "" : " or a string"}, got ${show(key)}`);
      }
      if (this.registered.has(key)) signature.fail(`an implementation for ${showKey(key)} is already registered`);
    }
    checkFit(signature, implementation, `the implementation for ${keys.map(showKey).join(", ")}`);
    for (const key of keys) this.registered.set(key, implementation);
    this.#inherited = new WeakMap();
  }

  /** The implementation registered for a key or its nearest ancestor. */
  find(key: Key): Callable | undefined {
    const exact = this.registered.get(key);
    if (exact || typeof key === "string") return exact;
    if (!this.#inherited.has(key)) this.#inherited.set(key, this.#candidates(key)[0]);
    return this.#inherited.get(key);
  }

  /** The nearest implementation that serves all of the keys, or the default if they are one family. */
  findCommon(keys: readonly Key[]): Callable | undefined {
    // Different names never share a call, even where they share an implementation.
    if (keys.length > 1 && keys.some((key) => typeof key === "string")) return undefined;
    const [first, ...others] = keys.map((key) => this.#candidates(key));
    const common = first.find((candidate) => others.every((other) => other.includes(candidate)));
    const related = keys.some((base) => keys.every((key) => lineage(key).includes(base)));
    return common ?? (related ? this.fallback : undefined);
  }

  #candidates(key: Key): Callable[] {
    return lineage(key).flatMap((ancestor) => this.registered.get(ancestor) ?? []);
  }
}

/** Refuses an implementation that cannot serve the signature. Fewer parameters are fine, as in TypeScript. */
export function checkFit(signature: Signature, implementation: unknown, label: string): void {
  if (typeof implementation !== "function") signature.fail(`${label} must be a function, got ${show(implementation)}`);
  const passed = signature.args.length + (signature.options.size > 0 ? 1 : 0);
  if (implementation.length > passed) {
    signature.fail(`${label} takes ${implementation.length} parameters, but gets ${passed} from ${signature}`);
  }
}
