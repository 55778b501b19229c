import { is } from "@kindling/tensor/internal";
import { countsOf } from "../classification/counts.ts";
import { columnSums, rowSums } from "../classification/matrices.ts";
import { F1, PRECISION, RECALL } from "../classification/scores.ts";
import { ratio, total, weightedMean } from "../core/numbers.ts";
import { named, orNull } from "../core/options.ts";
import { assertSquare, cellFormat, type LabelsOption, pictureOptions, type ReadonlyMatrix } from "./labels.ts";

export interface ReportOptions extends LabelsOption {
  /** The number of decimals; 3 by default. */
  readonly digits?: number;
  /** A class to leave out of the report and its means. */
  readonly ignoreIndex?: number | null;
}

/** A confusion matrix as a table, with a row for each target and a column for each prediction. */
export function formatConfusionMatrix(matrix: ReadonlyMatrix, options?: LabelsOption): string {
  return named("formatConfusionMatrix", () => {
    assertSquare(matrix);
    const { labels } = pictureOptions(options, matrix.length, {});
    const format = cellFormat(matrix);
    return table([["true \\ predicted", ...labels], ...matrix.map((row, i) => [labels[i], ...row.map(format)])]);
  });
}

/** A table of each class's precision, recall, F1 and number of targets, from a confusion matrix of counts. */
export function formatClassReport(matrix: ReadonlyMatrix, options?: ReportOptions): string {
  return named("formatClassReport", () => {
    assertSquare(matrix);
    if (!matrix.every((row) => row.every(Number.isInteger)))
      throw new RangeError("expected counts, not a normalised matrix");
    const { labels, digits, ignoreIndex } = pictureOptions(options, matrix.length, {
      digits: is.whole(0).default(3),
      ignoreIndex: orNull(is.integer),
    });
    const [supports, predicted] = [rowSums(matrix), columnSums(matrix)];
    const all = total(supports);
    const classes = matrix.map((row, i) => countsOf([row[i], predicted[i], supports[i], all]));
    const columns = [PRECISION, RECALL, F1].map((score) =>
      classes.map((counts) => score.of(counts, { kind: "multiclass" })),
    );
    const line = (name: string, pick: (column: number[]) => number, support: number): string[] => [
      name,
      ...columns.map((column) => pick(column).toFixed(digits)),
      String(support),
    ];
    const present = supports.map((support, i) => Number(support + predicted[i] > 0 && i !== ignoreIndex));
    return table([
      ["", "precision", "recall", "f1", "support"],
      ...labels.map((label, i) => line(label, (column) => column[i], supports[i])).filter((_, i) => i !== ignoreIndex),
      [],
      ["accuracy", "", "", ratio(total(classes.map(({ tp }) => tp)), all).toFixed(digits), String(all)],
      line("macro", (column) => weightedMean(column, present), all),
      line("weighted", (column) => weightedMean(column, supports), all),
    ]);
  });
}

/** The first column is aligned left and the others right. */
function table(rows: readonly string[][]): string {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  const pad = (cell: string, column: number): string => cell[column === 0 ? "padEnd" : "padStart"](widths[column]);
  return rows.map((row) => row.map(pad).join("  ")).join("\n");
}
