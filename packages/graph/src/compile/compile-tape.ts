export function compileTape(..._: unknown[]): never {
  throw new Error("the compiler is being written");
}
