import { data } from "kindling";
import { Columns, holdOut, labelledTexts } from "kindling/internal";
import { type Choice, type Examples, messageOf } from "../../protocol.ts";

export const SEED = 0;
const NO_CSV = /\.(xls[xmb]?|ods|numbers|zip|gz|parquet|jsonl?|ndjson|pdf|docx?|png|jpe?g)$/i;
const [SHOWN_ROWS, SHOWN_CHARACTERS] = [3, 200];

/** A visitor's CSV file, read as `kindling finetune` reads it. */
export class Sheet {
  readonly name: string;
  readonly table: data.Table;

  constructor(name: string, table: data.Table) {
    this.name = name;
    this.table = table;
  }

  static async read(file: File, options: data.CsvOptions): Promise<Sheet> {
    if (NO_CSV.test(file.name)) throw new Error(`${file.name} is no CSV file. Save it as CSV first.`);
    const table = await data.loadCsv(file, options).catch((cause: unknown) => {
      throw new Error(messageOf(cause).replace("Read it with loadJsonLines.", "Save it as CSV first."), { cause });
    });
    if (table.columns.length > 1) return new Sheet(file.name, table);
    const fix = "It needs one of texts and one of labels. If it has both, give the delimiter option.";
    throw new Error(`${file.name} has only one column. ${fix}`);
  }

  columns(note: (text: string) => void = () => {}): Columns {
    return new Columns(this.table, this.name, note);
  }

  /** Fills in a column that has a usual name, or that is the only one left. */
  complete(choice: Choice): Choice {
    const columns = this.columns();
    const guess = (part: keyof Choice, taken: string): string => {
      try {
        return choice[part] || columns.choose(part, undefined, [taken])[0];
      } catch {
        return "";
      }
    };
    const text = guess("text", choice.label || (columns.named("label") ?? ""));
    return { text, label: guess("label", text) };
  }

  /** Throws whatever training would hold against these columns. */
  examples(choice: Choice): Examples {
    const notes: string[] = [];
    const note = (text: string): void => void notes.push(text);
    const { rows } = labelledTexts(this.columns(note), { data: this.name, ...choice });
    const { train, validation } = holdOut(rows, SEED, note);
    const counts = new Map<string, number>();
    for (const { label } of rows) counts.set(label, (counts.get(label) ?? 0) + 1);
    return {
      first: rows.slice(0, SHOWN_ROWS).map(({ key, label }) => ({ text: key.slice(0, SHOWN_CHARACTERS), label })),
      labels: [...counts].sort((a, b) => b[1] - a[1]),
      train: train.length,
      heldOut: validation.length,
      notes,
    };
  }
}
