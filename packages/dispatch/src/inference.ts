import type { Key } from "./keys.ts";
import type { OptionTypes } from "./signature.ts";
import type { Arg, Option, Type } from "./type.ts";

/** Stands for a value dispatched by class, until `register` says which class. */
export interface Slot<Base> {
  readonly "dispatched by class": Base;
}

/**
 * TypeScript cannot turn a string into a parameter's name. To see `input` rather than `args_0` in an editor, add
 * `input: [input: T]` to this interface by module augmentation.
 */
export interface ArgLabels<T> {
  input: [input: T];
}

type Labelled<Name, T> = Name extends keyof ArgLabels<T> ? ArgLabels<T>[Name] : [T];

/** Makes editors and declaration files spell an object type out. */
type Expand<T> = { [Name in keyof T]: T[Name] } & {};

type Side<Declared, Which extends "in" | "raw"> = Declared extends Type
  ? Declared["types"][Which]
  : Declared extends Option | Arg
    ? Declared["type"]["types"][Which]
    : never;

type RequiredNames<Options> = { [Name in keyof Options]: Options[Name] extends Type ? Name : never }[keyof Options];

type GivenOptions<Options> = Expand<
  { -readonly [Name in RequiredNames<Options>]: Side<Options[Name], "in"> } & {
    -readonly [Name in Exclude<keyof Options, RequiredNames<Options>>]?: Side<Options[Name], "in"> | undefined;
  }
>;

type OptionsParameter<Options> = [keyof Options] extends [never]
  ? []
  : [RequiredNames<Options>] extends [never]
    ? [options?: GivenOptions<Options>]
    : [options: GivenOptions<Options>];

/** The options in an object, or the first few of `Positional` by position and then the rest in an object. */
type OptionsTail<Options, Positional> = Positional extends readonly [infer Name extends keyof Options, ...infer Rest]
  ?
      | OptionsParameter<Options>
      | [...Labelled<Name, Side<Options[Name], "in">>, ...OptionsTail<Omit<Options, Name>, Rest>]
  : OptionsParameter<Options>;

/** Every list of arguments a caller may pass: `Tail` can follow the required ones or any optional one. */
type CallArgs<Args, Tail extends unknown[]> = Args extends readonly [infer First extends Arg, ...infer Rest]
  ? First["optional"] extends false
    ? [...Labelled<First["name"], Side<First, "in">>, ...CallArgs<Rest, Tail>]
    : Tail extends []
      ? [...Partial<Labelled<First["name"], Side<First, "in"> | null>>, ...CallArgs<Rest, Tail>]
      : Tail | [...Labelled<First["name"], Side<First, "in"> | null | undefined>, ...CallArgs<Rest, Tail>]
  : Tail;

/** The function type that callers see. */
export type CallOf<Args, Options, Positional, Result> =
  CallArgs<Args, OptionsTail<Options, Positional>> extends infer List extends unknown[]
    ? (...args: List) => Result
    : never;

/** What an implementation is passed. */
export type RawArgs<Args extends readonly Arg[], Options extends OptionTypes> = [
  ...{ -readonly [At in keyof Args]: Side<Args[At], "raw"> | (Args[At]["optional"] extends false ? never : null) },
  ...([keyof Options] extends [never]
    ? []
    : [Expand<{ readonly [Name in keyof Options]: Side<Options[Name], "raw"> }>]),
];

type InstanceOf<K> = K extends string ? unknown : K extends { prototype: infer Instance } ? Instance : unknown;

type Narrow<Base, Instance> = Instance extends unknown
  ? Base extends Instance
    ? Base
    : Instance extends Base
      ? Instance
      : never
  : never;

/** Replaces each slot by the class that the implementation serves. */
type Fill<T, Instance> =
  T extends Slot<infer Base>
    ? Narrow<Base, Instance>
    : T extends Promise<infer Item>
      ? Promise<Fill<Item, Instance>>
      : T extends readonly (infer Item)[]
        ? number extends T["length"]
          ? T extends unknown[]
            ? Fill<Item, Instance>[]
            : readonly Fill<Item, Instance>[]
          : FillEach<T, Instance>
        : T extends Record<string, unknown>
          ? FillEach<T, Instance>
          : T;

type FillEach<T, Instance> = { [At in keyof T]: Fill<T[At], Instance> };

/** An implementation for the keys `K`. */
export type Implementation<Args extends unknown[], Result, K = string> = (
  ...args: FillEach<Args, InstanceOf<K>>
) => Fill<Result, InstanceOf<K>>;

/** A declared function: callable as `Call`, and open to implementations that take `Args` and return `Result`. */
export type Dispatched<Call, Args extends unknown[], Result> = Call & {
  /** Adds an implementation for one key or several. */
  register<K extends Key>(keys: K | readonly K[], implementation: NoInfer<Implementation<Args, Result, K>>): void;
};

type DropFirst<List> = List extends [unknown, ...infer Rest] ? Rest : never;
type Method<List, Result> = (...args: DropFirst<List>) => Result;

/** A function without its first parameter. Up to four overloads are kept. */
export type MethodOf<F> = F extends {
  (...args: infer A1): infer R1;
  (...args: infer A2): infer R2;
  (...args: infer A3): infer R3;
  (...args: infer A4): infer R4;
}
  ? Method<A1, R1> & Method<A2, R2> & Method<A3, R3> & Method<A4, R4>
  : never;

/** The functions of a module as methods of their first argument. An interface that they mention may extend it. */
export type MethodsOf<Functions> = { readonly [Name in keyof Functions]: MethodOf<Functions[Name]> };
