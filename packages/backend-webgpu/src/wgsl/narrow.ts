import { range } from "../integers.ts";

export type AccessorKind = "load" | "load4" | "store" | "store4" | "add" | "xor";

/**
 * The signature and body of an accessor for elements of 8 or 16 bits, from those for words. Four elements are whole
 * words. One shares its word with those of other threads, so it flips just its own bits, atomically, in any order.
 */
export function narrowAccessor(kind: AccessorKind, bits: number, ofWords: (kind: AccessorKind) => string): string {
  const perWord = 32 / bits;
  const [word, shift, mask] = [`i / ${perWord}u`, `(i % ${perWord}u * ${bits}u)`, `${2 ** bits - 1}u`];
  const words = range(4 / perWord);
  const shifts = `vec4u(${range(4).map((e) => (e % perWord) * bits)})`;
  switch (kind) {
    case "load":
      return `(i: u32) -> u32 { return (${ofWords("load")}(${word}) >> ${shift}) & ${mask}; }`;
    case "load4": {
      const loaded = words.map((w) => `${perWord === 2 ? "vec2u" : ""}(${ofWords("load")}(${word} + ${w}u))`);
      return `(i: u32) -> vec4u { return (vec4u(${loaded}) >> ${shifts}) & vec4(${mask}); }`;
    }
    case "store4": {
      const joined = (w: number): string =>
        range(perWord)
          .map((e) => `moved[${w * perWord + e}]`)
          .join(" | ");
      const stores = words.map((w) => `${ofWords("store")}(${word} + ${w}u, ${joined(w)});`);
      return `(i: u32, bits: vec4u) { let moved = bits << ${shifts}; ${stores.join(" ")} }`;
    }
    default: {
      const changed = `(${ofWords("load")}(${word}) ^ (bits << ${shift})) & (${mask} << ${shift})`;
      return `(i: u32, bits: u32) { ${ofWords("xor")}(${word}, ${changed}); }`;
    }
  }
}
