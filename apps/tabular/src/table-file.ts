import { data } from "kindling";

const TEXT = { type: "string" } as const;

/** The options of the library's readers, as flags. */
export const TABLE_FLAGS = {
  missing: { type: "string", multiple: true },
  delimiter: TEXT,
  decimal: TEXT,
  "date-order": TEXT,
  encoding: TEXT,
  columns: TEXT,
  quotes: TEXT,
  "header-row": TEXT,
  "skip-rows": TEXT,
  "skip-footer": TEXT,
  "uneven-rows": TEXT,
} as const;

type Flags = { readonly [Name in keyof typeof TABLE_FLAGS]?: Name extends "missing" ? string[] : string };

/** Reads JSON Lines or CSV, by the file's extension. The library checks the values of the options. */
export function loadTable(path: string, flags: Flags): Promise<data.Table> {
  const options = {
    missingValues: flags.missing,
    delimiter: flags.delimiter?.replace(/^(\\t|tab)$/, "\t"),
    decimal: flags.decimal,
    dateOrder: flags["date-order"]?.toUpperCase(),
    encoding: flags.encoding,
    columns: flags.columns?.split(","),
    quotes: flags.quotes === "false" ? false : flags.quotes === "true" || flags.quotes,
    headerRow: flags["header-row"]?.split(",").map((row) => count("header-row", row, 1)),
    skipRows: count("skip-rows", flags["skip-rows"]),
    skipFooter: count("skip-footer", flags["skip-footer"]),
    unevenRows: flags["uneven-rows"],
  };
  const given = Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
  return (/\.(jsonl?|ndjson)$/i.test(path) ? data.loadJsonLines : data.loadCsv)(path, given);
}

/** The library's messages name its options, such as "the headerRow option", and here they are flags. */
export function withFlags(message: string): string {
  const asFlag = (_: string, name: string): string => `--${name.replace(/[A-Z]/, "-$&").toLowerCase()}`;
  return message
    .replaceAll("the missingValues option", "--missing")
    .replace("Read it with loadJsonLines", "Give it the extension .jsonl")
    .replace(/the (\w+) option/g, asFlag);
}

export function count(flag: string, text: string | undefined, least = 0): number | undefined {
  if (text === undefined) return undefined;
  if (/^\d{1,15}$/.test(text) && Number(text) >= least) return Number(text);
  throw new Error(`--${flag} must be a whole number of at least ${least}, not "${text}"`);
}
