/** The platform's segmenter takes time by the square of a text's length. */
const WINDOW = 256;
const PRINTABLE = String.fromCharCode(...Array.from({ length: 95 }, (_, i) => 32 + i));
/** All but printable ASCII, with the neighbours that a grapheme may take in. */
const UNUSUAL = /[ -~]?[^ -~]+(?:[ -~](?![^ -~]))?/gu;

/**
 * SentencePiece's `Precompiled` normalizer, which the JavaScript library only approximates. The map is the length of
 * a double-array trie over UTF-8, that trie, and the replacements, each ended by a zero.
 */
export function characterMap(base64: string): (text: string) => string {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const end = 4 + new DataView(bytes.buffer).getUint32(0, true);
  const [units, replacements] = [new Uint32Array(bytes.buffer, 4, end / 4 - 1), bytes.subarray(end)];
  const [encoder, decoder, segmenter] = [
    new TextEncoder(),
    new TextDecoder("utf-8", { ignoreBOM: true }),
    new Intl.Segmenter(),
  ];
  const offsetOf = (unit: number): number => (unit >>> 10) << ((unit & 512) >>> 6);

  /** The replacement of the shortest key that the bytes start with. */
  const lookUp = (key: Uint8Array): string | undefined => {
    let node = offsetOf(units[0]);
    for (const byte of key) {
      const unit = units[node ^ byte];
      if (byte === 0 || (unit & 0x800000ff) !== byte) return;
      node ^= byte ^ offsetOf(unit);
      if (!(unit & 256)) continue;
      const start = units[node] & 0x7fffffff;
      return decoder.decode(replacements.subarray(start, replacements.indexOf(0, start)));
    }
  };
  // As in Python's library, only a grapheme of under 6 bytes is looked up whole.
  const mapGrapheme = (grapheme: string): string => {
    const key = encoder.encode(grapheme);
    return (
      (key.length < 6 ? lookUp(key) : undefined) ??
      grapheme.replace(/./gsu, (one) => lookUp(encoder.encode(one)) ?? one)
    );
  };
  const mapAll = (text: string): string => {
    let result = "";
    for (let at = 0; at < text.length; ) {
      const to = at + WINDOW + Number((text.codePointAt(at + WINDOW - 1) ?? 0) > 0xffff);
      const graphemes = Array.from(segmenter.segment(text.slice(at, to)), ({ segment }) => segment);
      if (to < text.length && graphemes.length > 1) graphemes.pop();
      for (const grapheme of graphemes) [result, at] = [result + mapGrapheme(grapheme), at + grapheme.length];
    }
    return result;
  };
  return mapAll(PRINTABLE) === PRINTABLE ? (text: string): string => text.replace(UNUSUAL, mapAll) : mapAll;
}
