import type { Optimizer } from "@kindling/optim";
import { Tensor } from "@kindling/tensor";
import type { BatchSource } from "../data/batch-source.ts";
import type { TrainingModule } from "../hooks/module.ts";
import type { Configuration } from "../optimization/configuration.ts";
import type { TrainerSettings } from "../options.ts";
import { warn } from "../support/warn.ts";

/** What tells one experiment from another, by path, as a run began. Limits on its length are no part of it. */
export type Experiment = Record<string, string>;

/** These may change along with the number of ranks. */
const DEPENDS_ON_RANKS = /^(data|accumulateGradBatches)\b/;

export function describeExperiment(
  module: TrainingModule,
  { optimizers, schedulers }: Configuration,
  source: BatchSource,
  { accumulateGradBatches, gradientClipVal }: TrainerSettings,
  seed: number | undefined,
): Experiment {
  const groupsOf = ({ paramGroups }: Optimizer): object[] =>
    paramGroups.map(({ params, initialLr, lr, ...rest }) => ({ ...rest, lr: initialLr ?? lr, tensors: params.length }));
  const data = { batches: source.wholeLength, batchSize: source.batchSize };
  const layers = Object.fromEntries(
    module.namedModules().flatMap(([name, layer]) => (name ? [[name, settingsOf(layer)]] : [])),
  );
  const { hparams } = module;
  return leavesOf({
    hparams,
    layers,
    optimizers: optimizers.map(groupsOf),
    schedulers: schedulers.map(({ scheduler, interval }) => ({ ...Reflect.get(scheduler, "definition"), interval })),
    data,
    accumulateGradBatches,
    gradientClipVal,
    seed,
  });
}

/** What the weights' shapes do not show. Other fields may be state, and a short name may be a minifier's. */
function settingsOf(layer: object): object {
  const { constructor: type, p, options } = layer as { constructor: { name: string }; p?: unknown; options?: unknown };
  const isSetting = ([, value]: [string, unknown]): boolean => /^(number|string|boolean)$/.test(typeof value);
  const settings = Object.fromEntries(Object.entries({ ...Object(options), p }).filter(isSetting));
  return { ...settings, class: type.name.length > 3 ? type.name : undefined };
}

/**
 * Of a checkpoint that does not record its experiment, only the `hparams` can be compared. A run that has more to do
 * goes on from its own random state, whatever seed this process has; a finished one must not pass for another seed's.
 */
export function assertSameExperiment(
  now: Experiment,
  saved: Experiment | undefined,
  hparams: object,
  sameRanks: boolean,
  mayBeFinished: boolean,
): void {
  const then = saved ?? leavesOf({ hparams });
  const differences = Object.keys({ ...then, ...now })
    // Outside `hparams`, a setting that only one side has comes from another release, or is refused on loading.
    .filter((path) => path.startsWith("hparams.") || (path in then && path in now))
    .filter((path) => then[path] !== now[path] && (sameRanks || !DEPENDS_ON_RANKS.test(path)))
    .filter((path) => mayBeFinished || path !== "seed")
    .map((path) => `${path} was ${then[path] ?? "absent"}, and is now ${now[path] ?? "absent"}`);
  if (differences.length === 0) {
    if (then.seed && now.seed && then.seed !== now.seed)
      warn(`"last" carries on with its seed ${then.seed}, not ${now.seed}`);
    return;
  }
  throw new Error(
    `it belongs to another experiment: ${differences.slice(0, 8).join("; ")}. Give each experiment a ` +
      "defaultRootDir or dirpath of its own, or resume this one all the same with its path as ckptPath.",
  );
}

function leavesOf(value: unknown, path = ""): Experiment {
  if (value === undefined) return {};
  if (value instanceof Tensor) return { [path]: `a tensor of shape [${value.shape}]` };
  if (typeof value !== "object" || !value)
    return { [path]: typeof value === "string" ? JSON.stringify(value) : `${value}` };
  const parts = Object.entries(value).map(([key, item]) => leavesOf(item, path ? `${path}.${key}` : key));
  return Object.fromEntries(parts.flatMap(Object.entries));
}
