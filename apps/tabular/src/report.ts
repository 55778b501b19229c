import { metrics, type Tensor, tensor } from "kindling";
import { tally } from "./features.ts";
import type { Prediction } from "./model.ts";
import type { Target } from "./target.ts";

type Scores = Record<string, number>;

/** Prints the model's scores beside those of always answering the commonest class, or the mean, of `trainAnswers`. */
export async function report(
  target: Target,
  predictions: Prediction[],
  answers: number[],
  trainAnswers: number[],
): Promise<void> {
  const constant = "classes" in target ? Number(tally(trainAnswers.map(String))[0][0]) : target.mean;
  const always = "classes" in target ? JSON.stringify(target.classes[constant]) : "the mean";
  const model = await score(
    target,
    predictions.map(({ value }) => value),
    answers,
  );
  const baseline = await score(
    target,
    answers.map(() => constant),
    answers,
  );
  console.log(`\n${`On ${answers.length} unseen rows`.padEnd(26)}${"model".padEnd(12)}always ${always}`);
  for (const name in model) {
    console.log(`${name.padEnd(26)}${model[name].toPrecision(4).padEnd(12)}${baseline[name].toPrecision(4)}`);
  }
}

async function score(target: Target, guesses: number[], answers: number[]): Promise<Scores> {
  if ("classes" in target) {
    const [preds, truth] = [guesses, answers].map((labels): Tensor => tensor(labels, { dtype: "int32" }));
    const numClasses = target.classes.length;
    return {
      accuracy: await metrics.multiclassAccuracy(preds, truth, { numClasses, average: "micro" }),
      "macro F1": await metrics.multiclassF1Score(preds, truth, { numClasses, average: "macro" }),
    };
  }
  // Centred first, since float32 would round away small differences between large values.
  const [preds, truth] = [guesses, answers].map((values): Tensor => tensor(values.map((value) => value - target.mean)));
  return {
    "mean absolute error": await metrics.meanAbsoluteError(preds, truth),
    "root mean squared error": await metrics.meanSquaredError(preds, truth, { squared: false }),
    "R²": await metrics.r2Score(preds, truth),
  };
}
