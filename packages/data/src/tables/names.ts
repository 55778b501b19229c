import { quote } from "../checks.ts";

/** Finds a table's columns, whatever the letter case and spacing of their names. */
export class ColumnNames {
  /** Each is unique: as in pandas, a second `Other` is `Other.1`. */
  readonly all: readonly string[];
  readonly #indices = new Map<string, number>();
  readonly #byFolded = new Map<string, number[]>();

  constructor(given: readonly string[]) {
    const names = given.map(clean);
    const written = new Set(names);
    const repeats = new Map<string, number>();
    this.all = names.map((name, index) => {
      let unique = name;
      while (this.#indices.has(unique) || (unique !== name && written.has(unique))) {
        repeats.set(name, (repeats.get(name) ?? 0) + 1);
        unique = `${name}.${repeats.get(name)}`;
      }
      this.#indices.set(unique, index);
      const alike = this.#byFolded.get(fold(unique)) ?? [];
      this.#byFolded.set(fold(unique), alike);
      alike.push(index);
      return unique;
    });
  }

  /** `file` opens the message if no one column has the name. */
  indexOf(name: string, file: string): number {
    const alike = this.#byFolded.get(fold(name)) ?? [];
    const index = alike.length === 1 ? alike[0] : this.#indices.get(clean(name));
    if (index !== undefined) return index;
    if (alike.length > 1) throw new Error(`${file}: ${alike.length} columns are named ${quote(name)}`);
    const known = this.all.slice(0, 40).map(quote).join(", ") + (this.all.length > 40 ? ", …" : "");
    const hint = this.all.length === 1 ? ". If that is several columns, give the delimiter option." : "";
    throw new Error(`${file}: it has no column ${quote(name)}, only ${known}${hint}`);
  }
}

function clean(name: string): string {
  return name.trim().normalize();
}

export function fold(text: string): string {
  return clean(text).toLowerCase().replace(/\s+/g, " ");
}
