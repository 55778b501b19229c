import { stat } from "node:fs/promises";
import { extname } from "node:path";
import { type CsvOptions, loadCsv, type Table } from "@kindling/data";
import {
  checkLimit,
  explaining,
  Grid,
  MAX_BYTES,
  piecesOf,
  readJsonLines,
  readSource,
  tableOf,
} from "@kindling/data/internal";

type Format = "folder" | "text" | "json" | "parquet" | "csv";

const FORMATS: Readonly<Record<string, Format>> = {
  ".txt": "text",
  ".text": "text",
  ".md": "text",
  ".json": "json",
  ".jsonl": "json",
  ".ndjson": "json",
  ".parquet": "parquet",
};
const PACKED = /\.(xlsx?|ods|zip|gz|tgz|tar|bz2|xz|zst)$/i;

/** By its name. Any other file is taken for delimited text. */
export async function formatOf(path: string): Promise<Format> {
  const stats = await stat(path).catch(() => null);
  if (!stats) throw new Error(`${path}: no such file or folder`);
  if (stats.isDirectory()) return "folder";
  if (PACKED.test(path)) throw new Error(`${path}: unpack it, or save it as CSV, JSON Lines or Parquet`);
  return FORMATS[extname(path).toLowerCase()] ?? "csv";
}

/** Text from JSON and Parquet is as it was written. That of a CSV file is trimmed. */
export function readTable(path: string, format: Format, csv: CsvOptions = {}): Promise<Table> {
  if (format === "parquet") return explaining(path, () => readParquet(path));
  return format === "json" ? readJsonLines(path, { encoding: csv.encoding }, true) : loadCsv(path, csv);
}

/** A text file in pieces of whole lines. */
export function readText(path: string, { encoding = "utf-8" }: CsvOptions = {}): Promise<string[]> {
  return explaining(path, async () => [...piecesOf(await readSource(path, MAX_BYTES), encoding)]);
}

async function readParquet(path: string): Promise<Table> {
  const [{ parquetMetadata, parquetReadObjects }, { compressors }] = await Promise.all([
    import("hyparquet"),
    import("hyparquet-compressors"),
  ]);
  const file = (await readSource(path, MAX_BYTES)).slice().buffer;
  const metadata = parquetMetadata(file);
  checkLimit("rows", Number(metadata.num_rows));
  const bytes = metadata.row_groups.reduce((sum, group) => sum + Number(group.total_byte_size), 0);
  if (bytes > MAX_BYTES) throw new RangeError(`it takes ${bytes} bytes unpacked, and the limit is ${MAX_BYTES}`);
  const records = await parquetReadObjects({ file, metadata, compressors });
  const plain = (_: string, value: unknown): unknown => (typeof value === "bigint" ? String(value) : (value ?? null));
  const rows = records.map((record): unknown => JSON.parse(JSON.stringify(record, plain)));
  return tableOf(path, rows.entries(), new Grid(rows.length, true), {});
}
