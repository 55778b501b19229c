/** Bytes of the binary format. Pieces nest, so joining them copies nothing until `flatten`. */
export type Code = number | readonly Code[];

export function unsigned(value: number): Code {
  return value < 0x80 ? value : [(value & 0x7f) | 0x80, unsigned(value >>> 7)];
}

export function signed(value: number): Code {
  return value >= -64 && value < 64 ? value & 0x7f : [(value & 0x7f) | 0x80, signed(value >> 7)];
}

export function list(items: readonly Code[]): Code {
  return [unsigned(items.length), items];
}

export function name(ascii: string): Code {
  return list(Array.from(ascii, (character) => character.charCodeAt(0)));
}

/** The code, preceded by its length in bytes. */
export function sized(code: Code): Code {
  return list(flatten([code]));
}

export function flatten(pieces: readonly Code[], bytes: number[] = []): number[] {
  for (let i = 0; i < pieces.length; i++) {
    const piece = pieces[i];
    if (typeof piece === "number") bytes.push(piece);
    else flatten(piece, bytes);
  }
  return bytes;
}
