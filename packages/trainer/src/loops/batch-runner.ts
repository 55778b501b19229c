import { withRoot } from "@kindling/nn";
import {
  compile,
  type Device,
  defaultDevice,
  detectAnomaly,
  OutOfMemoryError,
  scope,
  type Tensor,
  withPrecision,
} from "@kindling/tensor";
import { nextMacrotask, onRollback, Transaction, within } from "@kindling/tensor/internal";
import type { HookRunner } from "../hooks/hook-runner.ts";
import type { TrainingModule } from "../hooks/module.ts";
import type { Logbook } from "../logging/logbook.ts";
import { NonFiniteError } from "../logging/loss-check.ts";
import type { TrainerSettings } from "../options.ts";

/** About a frame: the longest that the loop goes on without letting input, timers and signals in. */
const YIELD_AFTER_MS = 16;

/** What is needed should a batch fail. */
interface Fallback {
  /** Where the batch is, for the error. */
  place(): string;
  /** Puts back the state on the host that no transaction sees. */
  restore?(): void;
}

type FirstOp = { stack?: string };

/** What every loop does with a batch: it brings it to the device, runs its steps whole or not at all, and frees it. */
export class BatchRunner {
  hasHadBatch = false;
  /** The copies on the device of the tensors of the batch under way. */
  readonly transferred: Tensor[] = [];
  readonly #module: TrainingModule;
  readonly #settings: TrainerSettings;
  readonly #hooks: HookRunner;
  readonly #logs: Logbook;
  readonly #compiled = new Map<string, (body: () => unknown) => unknown>();
  /** For each name of a part, where it first called an op; and that of the batch's first part. */
  readonly #firstOps = new Map<string, FirstOp>();
  #firstOp: FirstOp | undefined;
  #device: Device | undefined;
  #transaction: Transaction | undefined;
  /** The earliest batch that was undone. A GPU tells of it only when the next may have begun. */
  #failure: (Fallback & { readonly error: unknown; readonly firstOp?: FirstOp }) | null = null;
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
    this.#logs.readback.startBatch();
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

  /** Runs `work`, whose calls of `runPart` happen all or not at all. */
  async atomically<R>(fallback: Fallback, work: () => Promise<R> | R): Promise<R> {
    this.throwIfFailed();
    const transaction = new Transaction(this.device);
    this.#transaction = transaction;
    this.#firstOp = undefined;
    transaction.run(() =>
      onRollback((error) => {
        this.#failure = { ...fallback, error, firstOp: this.#firstOp };
      }),
    );
    try {
      const result = await work();
      transaction.commit();
      return result;
    } catch (error) {
      transaction.rollBack(error);
      this.#logs.readback.dropBatch();
      throw error;
    }
  }

  /** Runs `body` compiled, as a part of the batch. Each `name` has its own plans. Only the last may update in place. */
  runPart<R>(name: string, isLast: boolean, body: () => R): R {
    const { precision, detectAnomaly: detects } = this.#settings;
    const transaction = this.#transaction as Transaction;
    const firstOp = this.#firstOps.get(name) ?? {};
    this.#firstOps.set(name, firstOp);
    this.#firstOp ??= firstOp;
    const step = (): R => {
      const result = withRoot(this.#module, () =>
        within("firstOp", firstOp, detects ? () => detectAnomaly(body) : body),
      );
      this.#logs.readback.send();
      return result;
    };
    if (!this.#settings.compile) return transaction.run(() => scope(() => withPrecision(precision, step)));
    const compiled = this.#compiled.get(name) ?? compile(callerNamed(name), { precision });
    this.#compiled.set(name, compiled);
    const plan = (): R => this.#hooks.timed(`${name} (plan)`, () => compiled(step) as R);
    return isLast ? transaction.commit(plan) : transaction.run(plan);
  }

  /** What starts after a failure has been found is no longer undone with it, so nothing may. */
  throwIfFailed(): void {
    if (this.#failure) throw this.#failure.error;
  }

  /** After any error: waits for the device, finishes undoing a batch that failed, and gives the error to report. */
  async recover(thrown: unknown): Promise<unknown> {
    await this.#logs.readback.recover();
    if (!this.#failure) return thrown;
    const { error, place, restore, firstOp } = this.#failure;
    this.#failure = null;
    restore?.();
    if (!(error instanceof Error)) return error;
    const { message, stack = "" } = error;
    const placed = message.includes(place()) ? message : `${message}\nIt happened in ${place()}, which was undone.`;
    // These are found once the user's step has returned, so none of its frames is left.
    const isLate = firstOp?.stack && (error instanceof NonFiniteError || error instanceof OutOfMemoryError);
    const start = isLate ? `\nThe step's first op was\n${firstOp.stack?.replace(/^Error.*\n/, "")}` : "";
    Reflect.set(error, "message", placed);
    Reflect.set(error, "stack", stack.replace(message, () => placed) + start);
    return error;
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

/** `compile` names a function in its warnings. */
function callerNamed(name: string): (body: () => unknown) => unknown {
  return Object.defineProperty((body: () => unknown): unknown => body(), "name", { value: name });
}
