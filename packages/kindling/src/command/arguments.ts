import { parseArgs } from "node:util";

/** A flag by the name of its option: what stands for its value in the help, if it takes one, and what it does. */
export type Flags = Readonly<Record<string, readonly [value: string, help: string]>>;

export type Options = Record<string, unknown>;

export interface Command {
  readonly summary: string;
  readonly positionals: readonly string[];
  readonly required?: readonly string[];
  readonly flags: Flags;
  run(positionals: string[], options: Options): Promise<void>;
}

export function flagOf(option: string): string {
  return option.replace(/[A-Z]/g, "-$&").toLowerCase();
}

/** `N` stands for a number, `BOOL` for true or false, and `…` for a flag that may be given again. */
export function parse(name: string, command: Command, args: string[]): { positionals: string[]; options: Options } {
  const flags = Object.entries(command.flags);
  const kinds = flags.map(([option, [value]]) => [
    flagOf(option),
    { type: value ? "string" : "boolean", multiple: value.endsWith("…") },
  ]);
  const parsed = parseArgs({
    args,
    allowPositionals: true,
    options: { ...Object.fromEntries(kinds), help: { type: "boolean", short: "h" } },
  });
  const [values, { positionals }] = [parsed.values as Options, parsed];
  if (values.help) return { positionals, options: { help: true } };
  const lacking = [
    ...command.positionals.slice(positionals.length),
    ...(command.required ?? []).flatMap((option) => (values[option] === undefined ? `--${option}` : [])),
  ];
  if (lacking.length > 0) throw new Error(`${name} needs ${lacking.join(" and ")}; see kindling ${name} --help`);
  const extra = positionals[command.positionals.length];
  if (extra !== undefined) throw new Error(`${name} does not expect "${extra}"; see kindling ${name} --help`);
  const options: Options = {};
  for (const [option, [value]] of flags) {
    const given = values[flagOf(option)];
    if (given !== undefined) options[option] = convert(option, value, given);
  }
  return { positionals, options };
}

function convert(option: string, kind: string, given: unknown): unknown {
  if (kind === "BOOL" && (given === "true" || given === "false")) return given === "true";
  if (kind === "N" && `${given}`.trim() && Number.isFinite(Number(given))) return Number(given);
  if (kind !== "BOOL" && kind !== "N") return given;
  throw new Error(`--${flagOf(option)} must be ${kind === "N" ? "a number" : "true or false"}, not "${given}"`);
}
