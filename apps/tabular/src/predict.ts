import { data } from "kindling";
import { encoder } from "./features.ts";
import type { TabularModel } from "./model.ts";

/** A CSV file with a prediction for each row of the table, and that row's number in its own file. */
export async function predict(model: TabularModel, table: data.Table): Promise<string> {
  const { features, target } = model.schema;
  const predictions = await model.predict(data.fromFunction(table.length, encoder(table, features)));
  const fields = ["row", target.column, ...("classes" in target ? ["probability"] : [])];
  const rows = predictions.map(({ value, probability }, i) => [
    table.rowNumbers[i],
    ...("classes" in target ? [target.classes[value], probability?.toFixed(4)] : [rounded(value, target.deviation)]),
  ]);
  return data.formatCsv(fields, rows);
}

/** To about a hundred-thousandth of the target's spread, beyond which the digits are noise. */
function rounded(value: number, deviation: number): number {
  return Number(value.toFixed(Math.min(100, Math.max(0, 5 - Math.floor(Math.log10(deviation))))));
}
