import { data, EarlyStopping, Trainer } from "kindling";
import { encoder, type Feature, fitCategories, fitNumbers, scaleOf } from "./features.ts";
import { TabularModel } from "./model.ts";
import { report } from "./report.ts";
import { findClasses, guessTask, type Target, type Task } from "./target.ts";

const MIN_ROWS = 20;

export interface TrainOptions {
  readonly target: string;
  readonly task: Task | undefined;
  readonly ignore: readonly string[];
  /** Columns whose numbers are codes. */
  readonly category: readonly string[];
  readonly epochs: number;
}

/** Trains on 70% of the rows, stops early by another 15%, and reports on the rest. */
export async function train(table: data.Table, options: TrainOptions): Promise<TabularModel> {
  const column = table.column(options.target);
  const classifies = (options.task ?? guessTask(table, column)) === "classify";
  const cells = table.text(column, { missing: "" });
  const rows = [...cells.keys()].filter((row) => cells[row] !== "");
  if (rows.length < table.length) console.error(`Leaving out ${table.length - rows.length} rows without a target`);
  if (rows.length < MIN_ROWS) throw new Error(`${rows.length} rows have a target, and training needs ${MIN_ROWS}`);

  const { classes, labels } = classifies ? findClasses(column, cells) : {};
  const answers = labels ?? table.numbers(column, { missing: Number.NaN });
  const [trainRows, valRows, testRows] = data
    .randomSplit(rows, [0.7, 0.15, 0.15], { stratify: labels && rows.map((row) => labels[row]) })
    .map(({ indices }) => Array.from(indices, (index) => rows[index]));
  const answersOf = (part: number[]): number[] => part.map((row) => answers[row]);
  const target: Target = classes ? { column, classes } : { column, ...scaleOf(answersOf(trainRows)) };
  const features = chooseFeatures(table, options, trainRows);
  console.log(
    `Learning to ${classifies ? "classify" : "regress"} ${JSON.stringify(column)} from ${trainRows.length} rows`,
  );
  if (classes) console.log(`Classes, the commonest first: ${JSON.stringify(classes.slice(0, 20))}`);

  const inputsOf = encoder(table, features);
  const labelOf = (row: number): bigint | number =>
    "classes" in target ? BigInt(answers[row]) : (answers[row] - target.mean) / target.deviation;
  const samples = (part: number[]): data.Dataset<readonly [Float32Array, bigint | number]> =>
    data.map(part, (row) => [inputsOf(row), labelOf(row)]);
  const model = new TabularModel({ features, target });
  const trainer = new Trainer({
    maxEpochs: options.epochs,
    callbacks: [new EarlyStopping("valLoss", { patience: 10, restoreBestWeights: true })],
    logger: false,
    enableCheckpointing: false,
    enableModelSummary: false,
    enableProgressBar: process.stdout.isTTY === true,
  });
  const trainLoader = new data.DataLoader(samples(trainRows), { batchSize: 64, shuffle: true });
  await trainer.fit(model, trainLoader, new data.DataLoader(samples(valRows), { batchSize: 1024 }));

  const predictions = await model.predict(data.map(testRows, inputsOf));
  await report(target, predictions, answersOf(testRows), answersOf(trainRows));
  return model;
}

function chooseFeatures(table: data.Table, { target, ignore, category }: TrainOptions, rows: number[]): Feature[] {
  const leftOut = new Set([target, ...ignore].map((name) => table.column(name)));
  const codes = new Set(category.map((name) => table.column(name)));
  // Sorted, so that the order of the file's columns does not change the model.
  const columns = table.columns.filter((name) => !leftOut.has(name)).sort((a, b) => a.localeCompare(b, "en"));
  const features = columns.flatMap((column) => {
    const fit = table.isNumeric(column) && !codes.has(column) ? fitNumbers : fitCategories;
    // A column without a name numbers the rows, which gives away a target that they are sorted by.
    const feature = column.startsWith("Unnamed: ") ? null : fit(table, column, rows);
    const use = feature && ("categories" in feature ? `${feature.categories.length} categories` : "numbers");
    console.log(
      `  ${JSON.stringify(column)}: ${use ?? "left out, as it is constant, unnamed or text that rarely repeats"}`,
    );
    return feature ?? [];
  });
  if (features.length === 0) throw new Error("no column is left to learn from");
  return features;
}
