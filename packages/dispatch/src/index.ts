export type { ArgLabels, Dispatched, Implementation, MethodOf, MethodsOf, Slot } from "./inference.ts";
export type { Key } from "./keys.ts";
export { isPlainObject, nearest, show, unknownOption } from "./messages.ts";
export type { Declaration, Declared, Entry, Registry, RegistryOptions } from "./registry.ts";
export { createRegistry } from "./registry.ts";
export type { Signature } from "./signature.ts";
export * as t from "./t.ts";
export type { Callable } from "./table.ts";
export type { Arg, Box, Option, Type } from "./type.ts";
