export type DecimalMark = "." | ",";

const MISSING = /^(|na|n\/a|#n\/a|<na>|nan|null|\?)$/i;

/** Digits, alone or in groups of three, then an optional fraction and exponent. */
const PATTERNS = {
  ".": /^[+\-−]?(?=\.?\d)(\d*|[1-9]\d{0,2}([,\s'’]\d{3})+)(\.\d*)?(e[+\-−]?\d+)?$/i,
  ",": /^[+\-−]?(?=,?\d)(\d*|[1-9]\d{0,2}([.\s'’]\d{3})+)(,\d*)?(e[+\-−]?\d+)?$/i,
};

/** Wider than what can be read, so that a column of prices or percentages is an error rather than text. */
const NUMBER_LIKE = /^[(+\-−\p{Sc}\s]*[.,]?\p{Nd}[\p{Nd}.,\s'’]*(e[+\-−]?\d+)?[-%)\p{Sc}]{0,2}$/iu;
const DOTTED_DATE = /^\d{1,4}\.\d\d?\.\d{1,4}$/;

export function isMissing(cell: string): boolean {
  return MISSING.test(cell);
}

export function looksLikeNumber(cell: string): boolean {
  return NUMBER_LIKE.test(cell) && !DOTTED_DATE.test(cell);
}

/** NaN if the cell is not a number when `mark` is the decimal mark. */
export function parseNumber(cell: string, mark: DecimalMark): number {
  if (/^\d+$/.test(cell)) return Number(cell);
  if (!PATTERNS[mark].test(cell)) return Number.NaN;
  const ungrouped = cell.replace(mark === "." ? /[,\s'’]/g : /[.\s'’]/g, "");
  return Number(ungrouped.replace(",", ".").replaceAll("−", "-"));
}

/** The mark of the first cell that is a number under only one: 12,5 and 0.125 tell, and 1,234 does not. */
export function provenMark(cells: readonly string[]): DecimalMark | undefined {
  for (const cell of cells) {
    const fitsPoint = PATTERNS["."].test(cell);
    if (fitsPoint !== PATTERNS[","].test(cell)) return fitsPoint ? "." : ",";
  }
  return undefined;
}
