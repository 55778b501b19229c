import { type Key, MISFIT, type Scan } from "./keys.ts";

/** How a type was built. `value` is any type that has no members and is not dispatched on. */
export type Kind = "value" | "dispatched" | "union" | "list" | "tuple" | "record" | "promise";

/** What a dispatched type knows about its values. */
export interface Dispatcher {
  keyOf(value: unknown): Key;
  byClass: boolean;
  mixedHint?(keys: readonly Key[]): string;
  box?: Box<unknown, unknown>;
}

/** How to get from the values that callers hold to the raw ones that implementations see, and back. */
export interface Box<Value, Raw> {
  unwrap(value: Value): Raw;
  wrap(raw: Raw): Value;
  /** Recognises a raw value, which tells the members of a union apart in a result. */
  isRaw(value: unknown): boolean;
}

/** A positional argument. */
export interface Arg<Name extends string = string, In = unknown, Raw = unknown, Optional extends boolean = boolean> {
  readonly name: Name;
  readonly type: Type<In, Raw, unknown>;
  readonly optional: Optional;
}

/** An option that callers may leave out. */
export interface Option<In = unknown, Raw = unknown> {
  readonly type: Type<In, Raw, unknown>;
  readonly defaultValue: In;
}

/**
 * A run-time type, built with `t`. Callers pass an `In`, implementations see and return a `Raw`, and callers get back
 * an `Out`.
 */
export class Type<out In = unknown, out Raw = In, out Out = In> {
  /** Exists only for the type checker. */
  declare readonly types: { in: In; raw: Raw; out: Out };
  readonly kind: Kind;
  /** The type as error messages spell it. */
  readonly name: string;
  /** The members of a union or tuple, or the one item type of a list, record or promise. */
  readonly members: readonly Type[];
  /** @internal */
  readonly scan: Scan;
  /** @internal Every dispatched type in this one, at any depth. */
  readonly dispatchers: readonly Dispatcher[];
  /** @internal Whether anything in this type is unwrapped. */
  readonly boxed: boolean;

  /** @internal */
  constructor(kind: Kind, name: string, scan: Scan, members: readonly Type[] = [], dispatcher?: Dispatcher) {
    this.kind = kind;
    this.name = name;
    this.members = members;
    this.scan = scan;
    this.dispatchers = dispatcher ? [dispatcher] : members.flatMap((member) => member.dispatchers);
    this.boxed = this.dispatchers.some((each) => each.box);
  }

  /** Whether a caller may pass this value. */
  accepts(value: unknown): boolean {
    return this.scan(value, undefined) !== MISFIT;
  }

  /** A required positional argument of this type. */
  arg<Name extends string>(name: Name): Arg<Name, In, Raw, false> {
    return { name, type: this, optional: false };
  }

  /** A trailing positional argument that may be left off, `undefined` or `null`. Implementations then see `null`. */
  optional<Name extends string>(name: Name): Arg<Name, In, Raw, true> {
    return { name, type: this, optional: true };
  }

  /** An option of this type that takes `defaultValue` when it is left out or `undefined`. */
  default(defaultValue: In): Option<In, Raw> {
    return { type: this, defaultValue };
  }
}
