export const MAX_BYTES = 2 ** 28;
const CHUNK_BYTES = 2 ** 16;

/** A file's text in pieces of whole lines, which all end in `\n`. A piece at a time keeps the memory low. */
export function* piecesOf(bytes: Uint8Array, encoding: string): Generator<string> {
  const fix = 'Save it as CSV in UTF-8, or give the encoding option, such as "windows-1252" or "utf-16le"';
  const decoder = new TextDecoder(encoding, { fatal: true });
  const decode = (chunk?: Uint8Array): string => {
    try {
      // Without `stream`, Node 20 takes windows-1252 for Latin-1.
      return decoder.decode(chunk, { stream: chunk !== undefined });
    } catch (cause) {
      throw new Error(`it is not text in ${encoding}. ${fix}.`, { cause });
    }
  };
  let rest = "";
  for (let at = 0; at < bytes.length; at += CHUNK_BYTES) {
    const text = decode(bytes.subarray(at, at + CHUNK_BYTES));
    // A last \r may be half of a \r\n.
    const end = Math.max(text.lastIndexOf("\n"), text.slice(0, -1).lastIndexOf("\r")) + 1;
    if (end > 0) yield (rest + text.slice(0, end)).replace(/\r\n?/g, "\n");
    rest = end > 0 ? text.slice(end) : rest + text;
  }
  rest += decode();
  if (rest) yield `${rest}\n`.replace(/\r\n?/g, "\n");
}
