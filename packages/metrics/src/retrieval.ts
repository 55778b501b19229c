import { onesLike, stack, type Tensor, where } from "@kindling/tensor";
import { type Checked, is, type Rule } from "@kindling/tensor/internal";
import { assertSameShape, type Input, type Measured, type MetricDefinition, type Totals } from "./core/definition.ts";
import { Metric } from "./core/metric.ts";
import { ratio, rowsOf, total } from "./core/numbers.ts";
import { choice, orNull, settingsOf } from "./core/options.ts";
import { once } from "./core/stateless.ts";

/** Scores of documents, how relevant each is, and the query that each belongs to. */
export type Ranked = [preds: Input, target: Input, indexes: Input];

export interface RetrievalOptions {
  /** How many of a query's best documents count; all by default. */
  readonly topK?: number | null;
  /** A query without a relevant document scores 0 (`"neg"`, the default) or 1 (`"pos"`), is skipped, or is an error. */
  readonly emptyTargetAction?: "neg" | "pos" | "skip" | "error";
  /** Documents with this target are left out. */
  readonly ignoreIndex?: number | null;
}

export interface RetrievalPrecisionOptions extends RetrievalOptions {
  /** Lowers `topK` for a query that has fewer documents. */
  readonly adaptiveK?: boolean;
}

/** The relevance of a query's documents, best score first, with equal scores together. */
type Ranking = number[][];

/** Query numbers are kept as two digits in this base, which float32 holds exactly. */
const BASE = 2 ** 16;

function retrieval<Table extends Record<string, Rule>>(
  options: unknown,
  { rules, graded = false }: { rules: Table; graded?: boolean },
  score: (ranking: Ranking, topK: number, settings: Checked<Table>) => number,
): MetricDefinition<number> {
  const common = {
    topK: orNull(is.whole(1)),
    emptyTargetAction: choice("neg", "pos", "skip", "error"),
    ignoreIndex: orNull(is.integer),
  };
  const settings = settingsOf(options, { ...common, ...rules });
  const { topK, emptyTargetAction, ignoreIndex } = settings as Checked<typeof common>;
  return {
    higherIsBetter: true,
    key: `retrieval ${graded} ${ignoreIndex}`,
    states: { documents: ["cat", 4] },
    checks: {
      badTarget: `a target is {}, but must be ${graded ? "0 or more" : "0 or 1"}.`,
      badScore: "a prediction is NaN.",
      badIndex: "an index is {}, but must be a whole number, and below 2^24 unless it is an int32.",
    },
    maxInputs: 3,
    measure(preds: Tensor, target: Tensor, indexes: Tensor): Measured {
      assertSameShape(preds, target);
      assertSameShape(preds, indexes, "preds and indexes");
      const kept = ignoreIndex === null ? onesLike(target, { dtype: "bool" }) : target.ne(ignoreIndex);
      const isValid = graded ? target.ge(0) : target.eq(0).logicalOr(target.eq(1));
      const isFloat = indexes.dtype === "float32";
      const ids = isFloat ? indexes : indexes.to("int32");
      const fields = [ids.floorDivide(BASE), ids.remainder(BASE), preds, where(kept, target.to("float32"), -1)];
      return {
        documents: stack(
          fields.map((field) => field.to("float32")),
          { dim: -1 },
        ),
        badTarget: [isValid.logicalNot().logicalAnd(kept), target],
        badScore: preds.isnan().logicalAnd(kept),
        badIndex: isFloat
          ? [
              ids
                .floor()
                .ne(ids)
                .logicalOr(ids.abs().ge(2 ** 24)),
              ids,
            ]
          : undefined,
      };
    },
    finish({ documents }: Totals): number {
      const scores = [...rankings(documents)].flatMap(([query, ranking]) => {
        const relevances = ranking.flat();
        if (total(relevances) > 0) return score(ranking, topK ?? relevances.length, settings as Checked<Table>);
        if (emptyTargetAction === "error") throw new RangeError(`query ${query} has no relevant document`);
        return emptyTargetAction === "skip" ? [] : Number(emptyTargetAction === "pos");
      });
      return ratio(total(scores), scores.length);
    },
  };
}

function rankings(documents: Float64Array): Map<number, Ranking> {
  const rows = rowsOf(documents, 4).filter(([, , , relevance]) => relevance >= 0);
  rows.sort((a, b) => a[0] - b[0] || a[1] - b[1] || b[2] - a[2]);
  const queries = new Map<number, Ranking>();
  for (const [i, [high, low, score, relevance]] of rows.entries()) {
    const ranking = queries.get(high * BASE + low) ?? [];
    queries.set(high * BASE + low, ranking);
    if (ranking.length === 0 || score !== rows[i - 1][2]) ranking.push([]);
    ranking[ranking.length - 1].push(relevance);
  }
  return queries;
}

/** The relevance at each rank, on average over the orders of tied documents. */
function expectedRelevance(ranking: Ranking): number[] {
  return ranking.flatMap((tied) => new Array<number>(tied.length).fill(total(tied) / tied.length));
}

function reciprocalRank(ranking: Ranking, topK: number): number {
  let [rank, notYetFound, expected] = [0, 1, 0];
  for (const tied of ranking) {
    const relevant = total(tied);
    for (let left = tied.length; left > 0 && rank < topK; left--) {
      const foundHere = (notYetFound * relevant) / left;
      expected += foundHere / ++rank;
      notYetFound *= 1 - relevant / left;
    }
  }
  return expected;
}

function normalizedGain(ranking: Ranking, topK: number): number {
  const gain = (relevances: number[]): number =>
    total(relevances.slice(0, topK).map((value, i) => value / Math.log2(i + 2)));
  return gain(expectedRelevance(ranking)) / gain(ranking.flat().sort((a, b) => b - a));
}

/** The mean over queries of 1 / the rank of the first relevant document. Ties count as their mean over all orders. */
export class RetrievalMRR extends Metric<Ranked> {
  constructor(options?: RetrievalOptions) {
    super("RetrievalMRR", () => retrieval(options, { rules: {} }, reciprocalRank));
  }
}

/** The mean over queries of the discounted cumulative gain, as a share of the best possible. Targets may be graded. */
export class RetrievalNormalizedDCG extends Metric<Ranked> {
  constructor(options?: RetrievalOptions) {
    super("RetrievalNormalizedDCG", () => retrieval(options, { rules: {}, graded: true }, normalizedGain));
  }
}

/** The mean over queries of the share of the best `topK` documents that are relevant. */
export class RetrievalPrecision extends Metric<Ranked> {
  constructor(options?: RetrievalPrecisionOptions) {
    super("RetrievalPrecision", () =>
      retrieval(options, { rules: { adaptiveK: is.boolean.default(false) } }, (ranking, topK, { adaptiveK }) => {
        const best = expectedRelevance(ranking).slice(0, topK);
        return total(best) / (adaptiveK ? best.length : topK);
      }),
    );
  }
}

/** {@link RetrievalMRR} of one batch. */
export async function retrievalMRR(
  preds: Input,
  target: Input,
  indexes: Input,
  options?: RetrievalOptions,
): Promise<number> {
  return once(new RetrievalMRR(options), preds, target, indexes);
}

/** {@link RetrievalNormalizedDCG} of one batch. */
export async function retrievalNormalizedDCG(
  preds: Input,
  target: Input,
  indexes: Input,
  options?: RetrievalOptions,
): Promise<number> {
  return once(new RetrievalNormalizedDCG(options), preds, target, indexes);
}

/** {@link RetrievalPrecision} of one batch. */
export async function retrievalPrecision(
  preds: Input,
  target: Input,
  indexes: Input,
  options?: RetrievalPrecisionOptions,
): Promise<number> {
  return once(new RetrievalPrecision(options), preds, target, indexes);
}
