export { GradientAccumulationScheduler } from "./callbacks/accumulation-scheduler.ts";
export { EarlyStopping, type EarlyStoppingOptions } from "./callbacks/early-stopping.ts";
export { LearningRateFinder, type LearningRateFinderOptions } from "./callbacks/lr-finder.ts";
export { LearningRateMonitor, type LearningRateMonitorOptions } from "./callbacks/lr-monitor.ts";
export { ModelCheckpoint, type ModelCheckpointOptions } from "./callbacks/model-checkpoint.ts";
export { ModelSummary } from "./callbacks/model-summary.ts";
export { Profiler, type ProfilerOptions } from "./callbacks/profiler.ts";
export { ProgressBar, type ProgressBarOptions } from "./callbacks/progress-bar.ts";
export { Timer, type TimerOptions } from "./callbacks/timer.ts";
export { WeightAveraging, type WeightAveragingOptions } from "./callbacks/weight-averaging.ts";
export { type Checkpoint, loadCheckpoint, type Ranking } from "./checkpoint/checkpoint.ts";
export { type BatchOutcome, Callback, type StopReason } from "./hooks/callback.ts";
export { DataModule, type Loader, type Loaders } from "./hooks/data-module.ts";
export type { Stage } from "./hooks/hooks.ts";
export { type StepOutput, TrainingModule } from "./hooks/module.ts";
export { CsvLogger } from "./loggers/csv.ts";
export type { FileLoggerOptions } from "./loggers/file-logger.ts";
export { type Logger, MemoryLogger } from "./loggers/logger.ts";
export { TensorBoardLogger } from "./loggers/tensorboard.ts";
export { NonFiniteError } from "./logging/loss-check.ts";
export type { LogOptions } from "./logging/rules.ts";
export type {
  OptimizerConfig,
  OptimizerConfiguration,
  Scheduler,
  SchedulerConfig,
} from "./optimization/configuration.ts";
export type { TrainerOptions } from "./options.ts";
export { type BatchLimit, type Duration, durationInSeconds } from "./support/amounts.ts";
export { type RunOptions, Trainer } from "./trainer.ts";
