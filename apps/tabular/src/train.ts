import { data, EarlyStopping, Trainer } from "kindling";
import { type ColumnChoices, chooseFeatures } from "./columns.ts";
import { encoder, scaleOf } from "./features.ts";
import { TabularModel } from "./model.ts";
import { report } from "./report.ts";
import { findClasses, guessTask, quantitiesOf, type Target, type Task } from "./target.ts";

const MIN_ROWS = 20;

export interface TrainOptions extends ColumnChoices {
  readonly task: Task | undefined;
  readonly epochs: number;
}

/** Trains on 70% of the rows, stops early by another 15%, and reports on the rest. */
export async function train(table: data.Table, options: TrainOptions): Promise<TabularModel> {
  const column = table.column(options.target);
  const classifies = (options.task ?? guessTask(table, column)) === "classify";
  const cells = table.text(column, { missing: "" });
  const { classes, labels } = classifies ? findClasses(column, cells) : {};
  const answers = labels ?? quantitiesOf(table, column);
  const rows = [...cells.keys()].filter((row) => cells[row] !== "" && !Number.isNaN(answers[row]));
  if (rows.length < table.length) console.error(`Leaving out ${table.length - rows.length} rows without a target`);
  if (rows.length < MIN_ROWS) throw new Error(`${rows.length} rows have a target, and training needs ${MIN_ROWS}`);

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
