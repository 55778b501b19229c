import { describe, expect, test, vi } from "vitest";
import * as metrics from "../src/index.ts";
import { expectClose, times, useTwoDevices } from "./setup.ts";

await useTwoDevices();

describe("what predictions are", () => {
  const { BinaryAccuracy, BinaryAUROC, BinaryCalibrationError } = metrics;
  test.each([BinaryAccuracy, BinaryAUROC, BinaryCalibrationError])("%o never mixes guesses", async (type) => {
    const [guessing, told] = [new type(), new type({ input: "logits" })];
    for (const metric of [guessing, told])
      for (const [logit, label] of [
        [0.3, 1],
        [-2, 0],
      ])
        metric.update([logit], [label]);
    await expect(guessing.compute()).rejects.toThrow('the option input: "logits" or "probabilities"');
    expectClose(await told.compute(), await new type().forward([0.3, -2], [1, 0]));
  });

  test("an argmax needs no guess, and a batch that is all ignored makes none", async () => {
    const accuracy = new metrics.MulticlassAccuracy({ numClasses: 2 });
    accuracy.update([[0.2, 0.8]], [1]);
    accuracy.update([[5, -3]], [0]);
    const binary = new metrics.BinaryAccuracy({ ignoreIndex: -100 });
    binary.update([0, NaN], [-100, -100]);
    binary.update([3], [1]);
    expect([await accuracy.compute(), await binary.compute()]).toEqual([1, 1]);
  });

  test("large logits keep their order", async () => {
    expect(await metrics.binaryAUROC([50, 60, -Infinity, Infinity], [0, 1, 0, 1])).toBe(1);
  });
});

describe("an ignored class", () => {
  const [preds, target, options] = [[1, 0, 2, 0], [1, 1, 2, 2], { numClasses: 3, ignoreIndex: 0 }];

  test("stays out of a macro mean", async () => {
    expect(await metrics.multiclassRecall(preds, target, options)).toBe(0.5);
    expect(await metrics.multiclassPrecision(preds, target, options)).toBe(1);
    expect(await metrics.multiclassJaccardIndex(preds, target, options)).toBe(0.5);
    expect(await metrics.multiclassStatScores(preds, target, options)).toEqual([1, 0, 2, 1, 2]);
    expect(
      await metrics.multiclassAUROC(
        [
          [0, 1, 0],
          [0, 0, 1],
        ],
        [1, 2],
        options,
      ),
    ).toBe(1);
  });

  test("may be negative in every mode", async () => {
    const scores = [
      [
        [0.5, 0.25],
        [0.25, 0.5],
        [0.25, 0.25],
      ],
    ];
    const padded = { numClasses: 3, ignoreIndex: -100 };
    expect(await metrics.multiclassAccuracy(scores, [[1, -100]], { ...padded, topK: 2 })).toBe(1);
    expect(await metrics.multiclassAccuracy(scores, [[0, -100]], { ...padded, multidimAverage: "samplewise" })).toEqual(
      [1],
    );
    expect(await metrics.multiclassExactMatch(scores, [[0, -100]], padded)).toBe(1);
    expect(await metrics.multiclassCalibrationError(scores, [[0, -100]], padded)).toBe(0.5);
    expect(
      await metrics.multilabelExactMatch(
        [
          [1, 0],
          [0, 0],
        ],
        [
          [1, -1],
          [-1, -1],
        ],
        { numLabels: 2, ignoreIndex: -1 },
      ),
    ).toBe(1);
  });
});

describe("values worked out on paper", () => {
  test("samplewise scores and exact match", async () => {
    const [preds, target] = [
      [
        [0, 1, 1],
        [1, 1, 0],
      ],
      [
        [0, 1, 1],
        [0, 1, 1],
      ],
    ];
    const each = { multidimAverage: "samplewise" } as const;
    expect(await metrics.binaryRecall(preds, target, each)).toEqual([1, 0.5]);
    expect(await metrics.multiclassRecall(preds, target, { ...each, numClasses: 2, average: "none" })).toEqual([
      [1, 1],
      [0, 0.5],
    ]);
    expect(await metrics.multiclassExactMatch(preds, target, { ...each, numClasses: 2 })).toEqual([1, 0]);
    expect(await metrics.multiclassExactMatch(preds, target, { numClasses: 2 })).toBe(0.5);
    expect(await metrics.multilabelExactMatch(preds, target, { numLabels: 3 })).toBe(0.5);
  });

  test("curves over extra dimensions equal those of the flattened data", async () => {
    const [scores, flat] = [
      [
        [
          [0.9, 0.2, 0.4],
          [0.1, 0.8, 0.6],
        ],
      ],
      [
        [0.9, 0.1],
        [0.2, 0.8],
        [0.4, 0.6],
      ],
    ];
    expect(await metrics.multiclassROC(scores, [[0, 0, 1]], { numClasses: 2 })).toEqual(
      await metrics.multiclassROC(flat, [0, 0, 1], { numClasses: 2 }),
    );
    expect(
      await metrics.multilabelAUROC(
        scores,
        [
          [
            [1, 1, 0],
            [0, 1, 1],
          ],
        ],
        { numLabels: 2, average: "none" },
      ),
    ).toEqual([0.5, 1]);
  });

  test("a partial area", async () => {
    expectClose(await metrics.binaryAUROC([0.1, 0.4, 0.35, 0.8], [0, 0, 1, 1], { maxFpr: 0.5 }), 2 / 3);
  });

  test("KL divergence", async () => {
    expectClose(
      await metrics.klDivergence(
        [
          [2, 0],
          [1, 1],
        ],
        [
          [1, 1],
          [3, 3],
        ],
        { reduction: "none" },
      ),
      [Math.LN2, 0],
    );
    expectClose(await metrics.klDivergence([[0, -Infinity]], [[-Math.LN2, -Math.LN2]], { logProb: true }), Math.LN2);
    expect(await metrics.klDivergence([[1, 1]], [[1, 0]])).toBe(Infinity);
  });

  test("ranking", async () => {
    const batch = [
      [0.2, 0.3, 0.5, 0.1, 0.3, 0.5, 0.2],
      [0, 0, 1, 0, 1, 0, 1],
      [0, 0, 0, 1, 1, 1, 1],
    ] as const;
    expect(await metrics.retrievalMRR(...batch)).toBe(0.75);
    expect(await metrics.retrievalMRR(...batch, { topK: 1 })).toBe(0.5);
    expect(await metrics.retrievalPrecision(...batch, { topK: 2 })).toBe(0.5);
    expectClose(await metrics.retrievalPrecision(...batch, { topK: 4, adaptiveK: true }), (1 / 3 + 1 / 2) / 2);
    const second = 1 / Math.log2(3);
    expectClose(await metrics.retrievalNormalizedDCG(...batch), (1 + (second + 0.5) / (1 + second)) / 2);
    expectClose(await metrics.retrievalNormalizedDCG([2, 1], [1, 3], [0, 0]), (1 + 3 * second) / (3 + second));
    expectClose(await metrics.retrievalMRR([1, 1, 1], [0, 1, 0], [0, 0, 0]), (1 + 1 / 2 + 1 / 3) / 3);

    const queries = new Int32Array([2 ** 30, 2 ** 30 + 1]);
    const withEmpty = (emptyTargetAction: "neg" | "pos" | "skip" | "error") =>
      metrics.retrievalPrecision([1, 1], [1, 0], queries, { topK: 2, emptyTargetAction });
    expect([await withEmpty("neg"), await withEmpty("pos"), await withEmpty("skip")]).toEqual([0.25, 0.75, 0.5]);
    await expect(withEmpty("error")).rejects.toThrow("query 1073741825 has no relevant document");
  });

  test("R² of tiny and of constant targets", async () => {
    expectClose(await metrics.r2Score([1e-4, 2e-4, 4e-4], [1e-4, 2e-4, 3e-4]), 0.5);
    const metric = new metrics.R2Score();
    for (let i = 0; i < 3; i++) metric.update([0.1, 0.1, 0.1], [0.1, 0.1, 0.1]);
    expect(await metric.compute()).toBe(1);
    metric.update([1], [0.1]);
    expect(await metric.compute()).toBe(0);
    expect(() => metric.update([[1, 2]], [[1, 2]])).toThrow("the number of outputs differs");
    expect(await metrics.pearsonCorrCoef([1, 2, 3], [0.1, 0.1, 0.1])).toBe(NaN);
  });

  test.each([1e-30, 1e20])("a correlation whose squares leave float32's range is NaN, at %d", async (scale) => {
    expect(await metrics.pearsonCorrCoef([1, 2, 3], [scale, 2 * scale, 4 * scale])).toBe(NaN);
  });

  test("AUROC warns once of a class that has no area, unless it is ignored", async () => {
    const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
    const scores = [
      [0.1, 0.8, 0.1],
      [0.1, 0.1, 0.8],
    ];
    expect(await metrics.multiclassAUROC(scores, [1, 2], { ...three, ignoreIndex: 0 })).toBe(1);
    expect(warn).not.toHaveBeenCalled();
    const metric = new metrics.MulticlassAUROC(three);
    expect([await metric.forward(scores, [1, 2]), await metric.compute()]).toEqual([2 / 3, 2 / 3]);
    expect(warn.mock.calls).toEqual([[expect.stringContaining("no positive targets")]]);
    warn.mockRestore();
  });

  test("NaN in an aggregate", async () => {
    const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
    expect(await metrics.meanMetric([1, NaN, 3], { weight: [1, 1, 3] })).toBe(2.5);
    expect(warn).toHaveBeenCalledExactlyOnceWith(expect.stringContaining("left out 1 NaN"));
    expect(await metrics.meanMetric([1, 3], { weight: [1, 3], nanStrategy: "disable" })).toBe(2.5);
    warn.mockRestore();
  });
});

const three = { numClasses: 3 };
test.each<[string, () => Promise<unknown>]>([
  [
    "MulticlassAccuracy: a target is 3, but must be a whole number from 0 to 2",
    () => metrics.multiclassAccuracy([0], [3], three),
  ],
  ["a target is -1,", () => metrics.multiclassConfusionMatrix([0], [-1], three)],
  ["a target is 0.5,", () => metrics.binaryAUROC([0], [0.5])],
  ["a predicted label is 3,", () => metrics.multiclassAccuracy([3], [0], three)],
  ["a predicted label is 0.25,", () => metrics.multiclassAccuracy([0.25], [0], three)],
  ["a predicted label is 2,", () => metrics.binaryAccuracy(new Int32Array([2]), [0])],
  ["a prediction is 1.5.", () => metrics.binaryAccuracy([1.5], [0], { input: "probabilities" })],
  ["a prediction is NaN", () => metrics.multiclassAccuracy([[0, NaN, 1]], [0], three)],
  ["a target is 2,", () => metrics.perplexity([[0, 1]], [2])],
  ["an index is 0.5,", () => metrics.retrievalMRR([1], [1], [0.5])],
  ["same shape, not [2, 1] and [2]", () => metrics.meanSquaredError([[1], [2]], [1, 2])],
  ["same shape, not [0] and [1]", () => metrics.binaryAccuracy([], [1])],
  ["needs scores of shape [1, 3], not [1, 2]", () => metrics.multiclassAccuracy([[0, 1]], [0], three)],
  ["needs scores of shape [1, 3], not [1]", () => metrics.multiclassAccuracy([0], [0], { ...three, topK: 2 })],
  ["needs scores of shape [3, 3], not [3]", () => metrics.multiclassAUROC([0, 1, 2], [0, 1, 2], three)],
  ["must have shape [N, 3, ...]", () => metrics.multilabelAccuracy([[0, 1]], [[0, 1]], { numLabels: 3 })],
  ["numOutputs is 1", () => metrics.pearsonCorrCoef([[0, 1]], [[0, 1]])],
  ["at least two samples", () => metrics.r2Score([1], [1])],
  ["1 of the values were NaN", () => metrics.sumMetric([NaN], { nanStrategy: "error" })],
  ["MulticlassAccuracy: numClasses must be a whole number", () => metrics.multiclassAccuracy([0], [0], {} as never)],
  ['unknown option "num_classes"', () => metrics.multiclassAccuracy([0], [0], { num_classes: 3 } as never)],
  ["options go in an object", () => metrics.multiclassAccuracy([0], [0], 3 as never)],
  ["at most 4096", () => metrics.multiclassConfusionMatrix([0], [0], { numClasses: 50_000 })],
  ["expected 2 inputs, not 1", () => metrics.binaryAccuracy([0], undefined as never)],
  ['is the text "cat"', () => metrics.binaryAccuracy(["cat"] as never, [0])],
])("refused: %s", (message, run) => expect(run()).rejects.toThrow(message));

describe("pictures", () => {
  const matrix = [
    [2, 1],
    [0, 13],
  ];

  test("text", () => {
    expect(metrics.formatConfusionMatrix(matrix, { labels: ["cat", "a\nb"] }).split("\n")).toEqual([
      "true \\ predicted  cat  a\\u000ab",
      "cat                 2         1",
      "a\\u000ab            0        13",
    ]);
    expect(metrics.formatClassReport(matrix, { labels: ["cat", "dog"], digits: 2 }).split("\n")).toEqual([
      "          precision  recall    f1  support",
      "cat            1.00    0.67  0.80        3",
      "dog            0.93    1.00  0.96       13",
      "",
      "accuracy                     0.94       16",
      "macro          0.96    0.83  0.88       16",
      "weighted       0.94    0.94  0.93       16",
    ]);
    expect(() => metrics.formatConfusionMatrix(matrix, { labels: ["cat"] })).toThrow("labels must be 2 strings");
    expect(() => metrics.formatConfusionMatrix([[1, 2]])).toThrow("expected a square matrix");
  });

  test("names and titles stay text in SVG", async () => {
    const batch = [
      [
        [0.75, 0.25],
        [0.25, 0.75],
      ],
      [0, 0],
      { numClasses: 2, thresholds: 5 },
    ] as const;
    const options = { labels: ["<b>&", '"\0'], title: "</title>" };
    const pictures = [
      metrics.plotConfusionMatrix(matrix, options),
      metrics.plotRoc(await metrics.multiclassROC(...batch), options),
      metrics.plotPrecisionRecall(await metrics.multiclassPrecisionRecallCurve(...batch), options),
    ];
    for (const svg of pictures) {
      expect(svg).toMatch(
        /^<svg xmlns=.*<title>&#60;\/title&#62;<\/title>.*>&#60;b&#62;&#38;<.*>&#34;\\u0000<.*<\/svg>$/,
      );
      expect(svg).not.toMatch(/<b>|NaN|undefined/);
    }
  });

  test("points land where they belong, and a long curve makes a small picture", async () => {
    const curve = await metrics.binaryCalibrationCurve([0.25, 0.25, 0.75], [0, 1, 1], { nBins: 2 });
    expect(curve).toEqual([
      [0.25, 0.75],
      [0.5, 1],
      [2, 1],
    ]);
    expect(metrics.plotCalibration(curve)).toContain('points="131,186 281,36"');
    const steps = times(200_000, (i) => i / 200_000);
    expect(metrics.plotRoc([steps, steps, steps]).length).toBeLessThan(20_000);
  });
});
