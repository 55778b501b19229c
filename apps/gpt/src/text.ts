import { readFileSync, statSync } from "node:fs";

const MAX_BYTES = 100 * 2 ** 20;
const MAX_CHARACTERS = 20_000;

/** Reads a UTF-8 file, without its byte-order mark. */
export function readText(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new Error(`${path} ${stats ? "is not a file" : "does not exist"}`);
  if (stats.size > MAX_BYTES) throw new Error(`${path} is larger than the limit of 100 MiB`);
  const text = decode(readFileSync(path));
  if (text === null) throw new Error(`${path} is not UTF-8 text. Save it as UTF-8.`);
  if (text.includes("\0")) throw new Error(`${path} has NUL bytes, as UTF-16 and binary files do. Save it as UTF-8.`);
  if (text.trim() === "") throw new Error(`${path} is empty`);
  return normalize(text);
}

function decode(bytes: Uint8Array): string | null {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    return null;
  }
}

/** One spelling for line ends and accents, whichever system saved or typed them. */
function normalize(text: string): string {
  return text.replace(/\r\n?/g, "\n").normalize();
}

/** Numbers the distinct code points of a text. */
export class Vocabulary {
  readonly characters: readonly string[];
  readonly #ids: Map<string, number>;

  constructor(text: string) {
    this.characters = [...new Set(text)].sort();
    const { length } = this.characters;
    if (length > MAX_CHARACTERS) throw new Error(`the text has ${length} distinct characters; the limit is 20,000`);
    this.#ids = new Map(this.characters.map((character, id) => [character, id]));
  }

  encode(text: string): Int32Array {
    const normal = normalize(text);
    const ids = new Int32Array(normal.length);
    let length = 0;
    for (const character of normal) ids[length++] = this.#ids.get(character) ?? unknown(character);
    return ids.subarray(0, length);
  }
}

function unknown(character: string): never {
  const code = character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
  throw new Error(`the prompt has ${JSON.stringify(character)} (U+${code}), which is not in the training text`);
}
