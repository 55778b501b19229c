import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import * as library from "../../src/index.ts";

const SOURCE = fileURLToPath(new URL("../../src/ops", import.meta.url));
const PAGE = fileURLToPath(new URL("../../../../docs/reference/ops.md", import.meta.url));
const MARKER = "<!-- The rest of this page is generated. -->\n";

const TITLES: Record<string, string> = {
  creation: "Creation",
  random: "Random numbers",
  unary: "One operand",
  binary: "Two operands",
  compare: "Comparison and logic",
  reduce: "Reductions and sorting",
  shape: "Shape",
  index: "Indexing",
  matmul: "Matrix products",
  linalg: "Linear algebra",
  fft: "Fourier transforms",
  activation: "Activations",
  conv: "Convolution",
  pool: "Pooling and resampling",
  norm: "Normalisation",
  attention: "Attention",
  recurrent: "Recurrence",
  loss: "Losses",
};

type Op = ReturnType<typeof library.listOps>[number];

/** The TSDoc above each declaration, by the op's name. */
function readSummaries() {
  const files = readdirSync(SOURCE, { recursive: true, encoding: "utf8" }).filter((file) => file.endsWith(".ts"));
  const source = files.map((file) => readFileSync(join(SOURCE, file), "utf8")).join("\n");
  const declarations = source.matchAll(
    /\/\*\*((?:(?!\*\/).)*)\*\/\n(?:export )?const [^=\n]+=\s+(?:\/\* @__PURE__ \*\/\s+)?\w+\(\s*"([\w.]+)"/gs,
  );
  const summaryOf = (comment: string) => comment.split("\n *\n")[0].replaceAll("\n *", "").trim();
  return new Map([...declarations].map(([, comment, name]) => [name, summaryOf(comment)]));
}

function callOf({ name, signature: { args, defaults, positional } }: Op) {
  const show = (value: unknown) => (value === undefined ? "" : ` = ${JSON.stringify(value)}`);
  const option = (key: string) => key + show(defaults[key]);
  const named = Object.keys(defaults).filter((key) => !positional.includes(key));
  const parts = [...args.map((arg) => arg.name + (arg.optional ? "?" : "")), ...positional.map(option)];
  return `${name}(${[...parts, ...(named.length > 0 ? [`{ ${named.map(option).join(", ")} }`] : [])].join(", ")})`;
}

test("docs/reference/ops.md lists every op as it is declared; `pnpm reference` brings it up to date", async () => {
  const ops = library.listOps().sort((a, b) => a.name.localeCompare(b.name, "en"));
  const summaries = readSummaries();
  const unfit = ops.filter(
    ({ name, meta }) => !(name.split(".")[0] in library && summaries.has(name) && meta.category in TITLES),
  );
  expect(
    unfit.map(({ name }) => name),
    "ops that lack an export, a comment or a known category",
  ).toEqual([]);

  const row = (op: Op) => [
    `\`${callOf(op)}\``,
    op.name in library.Tensor.prototype ? "yes" : "",
    summaries.get(op.name) ?? "",
  ];
  const sections = Object.entries(TITLES).map(([category, title]) => {
    const rows = [
      ["Op", "Method", "Result"],
      ["-", "-", "-"],
      ...ops.filter(({ meta }) => meta.category === category).map(row),
    ];
    const lines = rows.map((cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |\n`);
    return `\n### ${title}\n\n${lines.join("")}`;
  });
  const [introduction] = readFileSync(PAGE, "utf8").split(MARKER);
  await expect(introduction + MARKER + sections.join("")).toMatchFileSnapshot(PAGE);
});
