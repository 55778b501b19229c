import { withRoot } from "@kindling/nn";
import {
  compile,
  type Device,
  defaultDevice,
  detectAnomaly,
  scope,
  type Tensor,
  withPrecision,
} from "@kindling/tensor";
import { nextMacrotask } from "@kindling/tensor/internal";
import type { HookRunner } from "../hooks/hook-runner.ts";
import type { TrainingModule } from "../hooks/module.ts";
import type { Logbook } from "../logging/logbook.ts";
import type { TrainerSettings } from "../options.ts";

/** About a frame: the longest that the loop goes on without letting input, timers and signals in. */
const YIELD_AFTER_MS = 16;

/** What every loop does with a batch: it brings it to the device, runs compiled steps on it, and frees it. */
export class BatchRunner {
  hasHadBatch = false;
  /** The copies on the device of the tensors of the batch under way. */
  readonly transferred: Tensor[] = [];
  readonly #module: TrainingModule;
  readonly #settings: TrainerSettings;
  readonly #hooks: HookRunner;
  readonly #logs: Logbook;
  readonly #compiled = new Map<string, (body: () => unknown) => unknown>();
  #device: Device | undefined;
  #lastYield = performance.now();

  constructor(module: TrainingModule, settings: TrainerSettings, hooks: HookRunner, logs: Logbook) {
    this.#module = module;
    this.#settings = settings;
    this.#hooks = hooks;
    this.#logs = logs;
  }

  /** The module's. Ask only after `configureModel`. */
  get device(): Device {
    this.#device ??= (this.#module.parameters()[0] ?? this.#module.buffers()[0])?.device ?? defaultDevice();
    return this.#device;
  }

  /** Takes a batch through the transfer hooks, and lends the result to `use`. A sole loader has no index. */
  async withBatch<R>(loaded: unknown, dataloaderIdx: number | null, use: (batch: unknown) => Promise<R>): Promise<R> {
    const [hooks, index] = [this.#hooks, dataloaderIdx ?? 0];
    this.hasHadBatch = true;
    try {
      const before = (await hooks.ofModule("onBeforeBatchTransfer", loaded, index)) ?? loaded;
      const moved = (await hooks.ofModule("transferBatchToDevice", before, this.device, index)) ?? before;
      const value = (await hooks.ofModule("onAfterBatchTransfer", moved, index)) ?? moved;
      this.#logs.setBatch({ value, dataloaderIdx });
      return await use(value);
    } finally {
      this.#logs.setBatch(null);
      for (const tensor of this.transferred.splice(0)) tensor.expire("its batch ended. Call keep() on it first.");
    }
  }

  /** Runs `body` as one compiled step, which ends by sending off what it logged. Each `name` has its own plans. */
  step<R>(name: string, body: () => R): R {
    const { precision, detectAnomaly: detects } = this.#settings;
    const step = (): R => {
      const result = withRoot(this.#module, () => (detects ? detectAnomaly(body) : body()));
      this.#logs.readback.send();
      return result;
    };
    if (!this.#settings.compile) return scope(() => withPrecision(precision, step));
    let compiled = this.#compiled.get(name);
    if (!compiled) {
      const named = Object.defineProperty((fn: () => unknown): unknown => fn(), "name", { value: name });
      compiled = compile(named, { precision });
      this.#compiled.set(name, compiled);
    }
    return this.#hooks.timed(`${name} (plan)`, () => compiled(step) as R);
  }

  /** After a batch's steps. A GPU may go on with them while the next batch is recorded, but no further. */
  waitForDevice(): Promise<void> {
    return this.#logs.readback.endBatch(this.device);
  }

  async yieldNowAndThen(): Promise<void> {
    if (performance.now() - this.#lastYield < YIELD_AFTER_MS) return;
    await nextMacrotask();
    this.#lastYield = performance.now();
  }
}
