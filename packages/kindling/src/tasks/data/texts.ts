import type { Context, ReadOptions } from "../options.ts";
import { Columns, startsWithHeader } from "./columns.ts";
import { formatOf, readTable, readText } from "./files.ts";

/** The texts to run a model on, by default from the columns that it was trained on, and the row of each. */
export async function readTexts(
  path: string,
  { text, csv }: ReadOptions,
  trainedOn: readonly string[],
  say: Context["say"],
): Promise<{ texts: readonly string[]; rowNumbers: readonly number[] }> {
  const format = await formatOf(path);
  if (format === "folder") throw new Error(`${path}: this is a model for texts, so the data must be a file`);
  const pieces = format === "text" && !text ? await readText(path, csv) : undefined;
  if (pieces && !startsWithHeader(pieces, trainedOn)) {
    const lines = pieces.join("").split("\n");
    const rowNumbers = lines.flatMap((line, i) => (line.trim() ? i + 1 : []));
    return { texts: rowNumbers.map((row) => lines[row - 1]), rowNumbers };
  }
  const columns = new Columns(await readTable(path, format, csv), path, say);
  const { rowNumbers, columns: names } = columns.table;
  const has = (name: string): boolean => names.some((column) => column.toLowerCase() === name.toLowerCase());
  // With some of those columns but not all, the one that is missing is the error to report.
  const wanted = text ?? (trainedOn.some(has) ? trainedOn : undefined);
  const chosen = columns.choose("text", wanted, [columns.named("label") ?? ""]);
  if (!wanted && !columns.named("text")) {
    const [found, trained] = [chosen[0], trainedOn[0]].map((name) => JSON.stringify(name));
    const advice = "Name another with the text option, or if there is no header, give the columns option.";
    if (trainedOn.length > 0)
      throw new Error(`${path}: it has no column ${trained}, as the model was trained on. ${advice}`);
    say(`The texts are those under the header ${found}.`);
  }
  return { texts: columns.texts(chosen), rowNumbers };
}
