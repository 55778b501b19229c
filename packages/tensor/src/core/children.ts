import type { Device } from "./devices.ts";

/** The key of the method through which a class opens itself to the state walk. */
export const stateFields: unique symbol = Symbol.for("kindling.stateFields");

/** The key of the method that `moveState` calls once an object's tensors have moved. */
export const stateMoved: unique symbol = Symbol.for("kindling.stateMoved");

/** The key of the method with which a class that has `#private` members makes an object for `clone` to put the fields in. */
export const blankCopy: unique symbol = Symbol.for("kindling.blankCopy");

/** An object that holds state, such as a module or a metric. The walk enters no other class's instances. */
export interface Stateful {
  /** Its fields, under the names that they have in a path. */
  [stateFields](): Iterable<readonly [name: string, value: unknown]>;
  [stateMoved]?(device: Device): void;
}

/** Whether a value tells the state walk its fields itself. */
export function isStateful(value: unknown): value is Stateful {
  return typeof value === "object" && value !== null && stateFields in value;
}

/** The objects directly inside a stateful object, an array, a plain object, a `Map` or a `Set`. */
export function childrenOf(value: unknown): [name: string, child: object][] {
  const children: [string, object][] = [];
  let position = 0;
  for (const [key, child] of entriesOf(value)) {
    if (typeof child === "object" && child !== null) {
      children.push([typeof key === "string" || typeof key === "number" ? String(key) : String(position), child]);
    }
    position++;
  }
  return children;
}

function entriesOf(value: unknown): Iterable<readonly [unknown, unknown]> {
  if (typeof value !== "object" || value === null) return [];
  if (isStateful(value)) return value[stateFields]();
  if (Array.isArray(value) || value instanceof Map) return value.entries();
  if (value instanceof Set) return [...value].entries();
  const prototype = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null ? Object.entries(value) : [];
}
