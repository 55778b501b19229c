import type { Optimizer, ParamGroup } from "@kindling/optim";
import { Callback } from "../hooks/callback.ts";
import type { Trainer } from "../trainer.ts";

export interface LearningRateMonitorOptions {
  /** By default each optimizer follows its scheduler's interval, or is logged by epoch if it has none. */
  readonly loggingInterval?: "step" | "epoch";
  /** Also logs the momentum, or Adam's first beta. */
  readonly logMomentum?: boolean;
  readonly logWeightDecay?: boolean;
}

const NAME = "LearningRateMonitor";

/** Sends learning rates to the loggers, under the scheduler's `name` or as `lr-Adam`, with `/pg1` for each of several groups. */
export class LearningRateMonitor extends Callback {
  readonly #options: LearningRateMonitorOptions;
  #loggedStep = -1;

  constructor(options?: LearningRateMonitorOptions) {
    super();
    this.#options = Callback.checkOptions([NAME, this], options, (is) => ({
      loggingInterval: is.optional(is.oneOf("step", "epoch")),
      logMomentum: is.optional(is.boolean),
      logWeightDecay: is.optional(is.boolean),
    }));
  }

  override onFitStart({ loggers, settings }: Trainer): void {
    if (loggers.length === 0 && !settings.fastDevRun) throw new Error(`${NAME} needs a logger`);
    this.#loggedStep = -1;
  }

  override onTrainEpochStart(trainer: Trainer): void {
    this.#log(trainer, "epoch");
  }

  override onTrainBatchStart(trainer: Trainer): void {
    const { globalStep, accumulated } = trainer.progress;
    const isLoggingStep = (globalStep + 1) % trainer.settings.logEveryNSteps === 0;
    if (!isLoggingStep || accumulated > 0 || globalStep === this.#loggedStep) return;
    this.#loggedStep = globalStep;
    this.#log(trainer, "step");
  }

  #log(trainer: Trainer, interval: "step" | "epoch"): void {
    const { optimizers, lrSchedulerConfigs } = trainer;
    const uses = new Map<string, number>();
    const values = optimizers.flatMap((optimizer, index) => {
      const configs = lrSchedulerConfigs.filter(({ optIdx }) => optIdx === index);
      const stem = configs.find(({ name }) => name)?.name ?? `lr-${optimizer.name}`;
      const earlier = uses.get(stem) ?? 0;
      uses.set(stem, earlier + 1);
      const own = configs.some((config) => config.interval === "step") ? "step" : "epoch";
      if ((this.#options.loggingInterval ?? own) !== interval) return [];
      return this.#valuesOf(optimizer, earlier > 0 ? `${stem}-${earlier}` : stem);
    });
    trainer.logMetrics(Object.fromEntries(values));
  }

  #valuesOf({ paramGroups }: Optimizer, stem: string): [string, number][] {
    const { logMomentum, logWeightDecay } = this.#options;
    const names = paramGroups.map((group: Group, index) =>
      group.name ? `${stem}/${group.name}` : paramGroups.length > 1 ? `${stem}/pg${index + 1}` : stem,
    );
    if (new Set(names).size < names.length) throw new Error(`${NAME}: two parameter groups have the same name`);
    return paramGroups.flatMap((group: Group, index) => {
      const values: [string, number][] = [[names[index], group.lr]];
      if (logMomentum) values.push([`${names[index]}-momentum`, group.betas?.[0] ?? group.momentum ?? 0]);
      if (logWeightDecay) values.push([`${names[index]}-weight_decay`, group.weightDecay ?? 0]);
      return values;
    });
  }
}

type Group = ParamGroup & { name?: string; betas?: readonly number[]; momentum?: number; weightDecay?: number };
