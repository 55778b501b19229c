import { buffer, parameter, scope, Tensor } from "@kindling/tensor";
import { blankCopy, declaredOps, replacements, setSource, sourceOf } from "@kindling/tensor/internal";
import { nameOf } from "../checks.ts";
import { copyRoles } from "./fields.ts";
import type { Module } from "./module.ts";
import { unwatched } from "./watched.ts";

/** Copies what `holder` has in some other place than its fields, if it is a module. */
type CopyHidden = (holder: object, copy: object, copyOf: <T>(hook: T) => T) => void;

/** A copy of all that `root` holds, in which what was one object is one again. What it cannot see into, it refuses. */
export function deepCopy<Root extends Module>(root: Root, copyHidden: CopyHidden): Root {
  const copies = new Map<unknown, unknown>();
  const copyOf = <T>(value: T, path: string): T => {
    const refuse = (reason: string): never => {
      throw new TypeError(`clone: ${path} ${reason}. Make a new model, and load this one's stateDict().`);
    };
    if (typeof value === "function" && !isSelfContained(value)) refuse("is a function that may use the original");
    if (typeof value !== "object" || value === null) return value;
    if (copies.has(value)) return copies.get(value) as T;
    const whole = copyAsWhole(value);
    const copy = (whole ?? blankOf(value) ?? refuse("has private members, which cannot be copied")) as T & object;
    copies.set(value, copy);
    if (whole) return copy;

    for (const [key, item] of value instanceof Map || value instanceof Set ? value.entries() : []) {
      const own = copyOf(item, typeof key === "object" ? path : `${path}.${String(key)}`);
      if (copy instanceof Map) copy.set(copyOf(key, path), own);
      else if (copy instanceof Set) copy.add(own);
    }
    for (const key of Reflect.ownKeys(value)) {
      const field = Object.getOwnPropertyDescriptor(value, key) as Record<string, unknown>;
      // A module's constructor has given the copy its own.
      if (key === "forward" && !field.enumerable) continue;
      for (const part in field) field[part] = copyOf(field[part], `${path}.${String(key)}`);
      Object.defineProperty(unwatched(copy), key, field);
    }
    copyRoles(value, copy);
    copyHidden(value, copy, (hook) => copyOf(hook, `a hook or an adapter of ${path}`));
    return Object.isExtensible(value) ? copy : Object.preventExtensions(copy);
  };
  return copyOf(root, nameOf(root));
}

function copyAsWhole(value: object): object | undefined {
  if (value instanceof Tensor) return value.isDisposed ? value : scope(() => copyTensor(value));
  if (ArrayBuffer.isView(value) || value instanceof Date || value instanceof RegExp) return structuredClone(value);
  // Such as a metric.
  return blankCopy in value ? undefined : (value as { clone?(): object }).clone?.();
}

/** State shares the original's memory until one of them is assigned to. */
function copyTensor(original: Tensor): Tensor {
  const { role } = original;
  const copy = role ? (role === "parameter" ? parameter : buffer)(original) : original.detach().clone().keep();
  if (original.isLeaf) copy.requiresGrad = original.requiresGrad;
  setSource(copy, sourceOf(original));
  if (replacements.has(original)) replacements.add(copy);
  return copy;
}

/** An object of the same class without fields. Only a class's own code can give one its private members. */
function blankOf(value: object): object | undefined {
  const own: object | null = Object.getPrototypeOf(value);
  for (let level = own; level && level !== Object.prototype; level = Object.getPrototypeOf(level)) {
    const type = level.constructor as new () => object;
    if (Object.hasOwn(level, blankCopy)) return Reflect.get(level, blankCopy).call(value);
    if ([Array, Map, Set].includes(type as never)) return Reflect.construct(type, [], value.constructor);
    // As written, or as compilers spell them for older browsers.
    if (/\.#|[pP]rivate(Field)?Get|\[native code]/.test(String(type))) return undefined;
  }
  return Object.create(own);
}

/** Whether a function is an op or a class, or names only its own arguments and calls only ops and their methods. */
function isSelfContained(fn: object): boolean {
  const ops = declaredOps();
  const source = String(fn);
  if (ops.some(({ call }) => call === fn) || /^class\b/.test(source)) return true;
  const names = (code: string): string[] => code.match(/[\w$\x80-\uffff]+\(?/g) ?? [];
  const own = [
    ...names(source.split(/[=)]/)[0]),
    ...ops.map(({ name }) => `${name}(`),
    "return",
    "true",
    "false",
    "null",
    "Math",
  ];
  // Text, keys, members and numbers are no variables.
  return names(source.replace(/"[^"]*"|[{,]\s*\w+:|(?<!\.)\.\w+|\b\d\w*/g, " ")).every((name) => own.includes(name));
}
