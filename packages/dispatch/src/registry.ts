import { createCall } from "./call.ts";
import type { CallOf, Dispatched, Implementation, RawArgs } from "./inference.ts";
import { type Key, showKey } from "./keys.ts";
import { Loader } from "./loaders.ts";
import { type OptionTypes, Signature, type SignatureSpec } from "./signature.ts";
import { type Callable, checkFit, Table } from "./table.ts";
import type { Arg, Type } from "./type.ts";

/** What a registry knows of a function when it is declared. */
export interface Declared<Meta> {
  readonly name: string;
  readonly signature: Signature;
  readonly meta: Meta;
}

/** A function in a registry. */
export interface Entry<Meta> extends Declared<Meta> {
  /** The function itself. */
  readonly call: Callable;
  readonly hasDefault: boolean;
  /** The keys that have an implementation of their own. */
  keys(): Key[];
}

/** A signature that waits for `implement` or `abstract` to make it a function. */
export interface Declaration<Call, Args extends unknown[], Result, Out> {
  /**
   * Finishes with a default implementation. The result's type does not depend on it, so its body may use types that
   * are derived from the result.
   */
  implement(implementation: Implementation<Args, Result>): Dispatched<Call, Args, Result>;
  /** Finishes without a default implementation. */
  abstract(): Dispatched<Call, Args, Result>;
  /** Gives callers a type written by hand, for a result that depends on the arguments. */
  typed<Overloads extends (...args: never) => Out>(): Declaration<Overloads, Args, Result, Out>;
}

/** A set of declared functions. Its methods may be destructured. */
export interface Registry<Meta> {
  /** Starts a function from its signature. */
  declare<
    const Args extends readonly Arg[],
    Raw,
    Out,
    Options extends OptionTypes = Record<never, never>,
    const Positional extends readonly (keyof Options)[] = [],
  >(
    name: string,
    signature: {
      args: Args;
      options?: Options;
      positional?: Positional;
      returns: Type<unknown, Raw, Out>;
    } & (undefined extends Meta ? { meta?: Meta } : { meta: Meta }),
  ): Declaration<CallOf<Args, Options, Positional, Out>, RawArgs<Args, Options>, Raw, Out>;
  /** Every function, in the order of declaration. */
  list(): Entry<Meta>[];
  get(name: string): Entry<Meta> | undefined;
  /** Defers a backend: `load` runs once, when a call first finds nothing registered for `key`. */
  lazy(key: Key, load: () => unknown): void;
  /** Loads a deferred backend now. Rejects with the reason if that fails, or failed before. */
  load(key: Key): Promise<void>;
}

export interface RegistryOptions<Meta> {
  /** Runs once for each declaration, and returns the function that callers get in place of `call`. */
  around?(call: Callable, declared: Declared<Meta>): Callable;
  /** Runs each time that a function has been given another implementation. */
  onRegister?(declared: Declared<Meta>): void;
}

/** Makes an empty registry. Each of its functions carries a `Meta`. */
export function createRegistry<Meta = undefined>({ around, onRegister }: RegistryOptions<Meta> = {}): Registry<Meta> {
  const entries = new Map<string, Entry<Meta>>();
  const loaders = new Map<Key, Loader>();

  function add(signature: Signature, meta: Meta, fallback?: Callable): Callable {
    const { name } = signature;
    if (entries.has(name)) signature.fail("a function of this name is already declared");
    const table = new Table(signature, fallback);
    const bare = createCall(signature, table, loaders);
    const call = Object.defineProperties(around ? around(bare, { name, signature, meta }) : bare, {
      name: { value: name },
      register: {
        value: (keys: Key | Key[], implementation: Callable): void => {
          table.register([keys].flat(), implementation);
          onRegister?.({ name, signature, meta });
        },
      },
    });
    entries.set(name, {
      name,
      signature,
      meta,
      call,
      hasDefault: !!fallback,
      keys: () => [...table.registered.keys()],
    });
    return call;
  }

  function declare(name: string, spec: SignatureSpec & { meta: Meta }): unknown {
    const signature = new Signature(name, spec);
    const declaration = {
      implement(implementation: Callable): Callable {
        checkFit(signature, implementation, "the default implementation");
        return add(signature, spec.meta, implementation);
      },
      abstract: (): Callable => add(signature, spec.meta),
      typed: (): unknown => declaration,
    };
    return declaration;
  }

  return {
    declare: declare as Registry<Meta>["declare"],
    list: () => [...entries.values()],
    get: (name) => entries.get(name),
    lazy(key: Key, load: () => unknown): void {
      if (loaders.has(key)) throw new TypeError(`lazy: ${showKey(key)} already has a loader`);
      loaders.set(key, new Loader(key, load));
    },
    async load(key: Key): Promise<void> {
      const loader = loaders.get(key);
      if (!loader) throw new TypeError(`load: no loader for ${showKey(key)}`);
      loader.start();
      await loader.pending;
      if (loader.failure) throw loader.failure;
    },
  };
}
