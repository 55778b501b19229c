import type { Module } from "@kindling/nn";
import { compile, stack, type Tensor } from "@kindling/tensor";
import { requireFinite } from "@kindling/tensor/internal";
import type { Strategy } from "../data-parallel/strategy.ts";
import { describeStep, type Progress } from "../support/progress.ts";
import type { Readback } from "./readback.ts";

/** Training has diverged. */
export class NonFiniteError extends Error {
  override readonly name = "NonFiniteError";
}

const finiteness = compile((tensors: Tensor[]): Tensor => stack(tensors.map((each) => each.isfinite().all())));

interface Parts {
  readonly module: Module;
  readonly readback: Readback;
  readonly progress: Readonly<Progress>;
  readonly settings: { readonly detectAnomaly: boolean };
  readonly strategy: Strategy;
}

/** Fails a step whose loss is not finite, and ends a run whose weights are not. */
export class LossCheck {
  /** The newest training loss that has reached the host. */
  loss: number | null = null;
  /** Once set, no checkpoint is written. */
  failure: NonFiniteError | null = null;
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Fails the step unless the loss is finite. The device checks it, so nothing waits. */
  require(loss: Tensor): void {
    const { epoch, batch, globalStep } = this.#parts.progress;
    requireFinite(loss, (value) => {
      this.failure = this.#error(`the loss is ${value} at ${describeStep({ epoch, batch, globalStep })}`);
      return this.failure;
    });
    this.#parts.readback.read(loss.numel() === 1 ? loss : loss.detach().sum(), (value) => {
      this.loss = value;
    });
  }

  /** Throws on every rank if the step has failed on any, which is the only way that all can undo it. */
  async agreeOnFailure(own: { readonly error: unknown } | null): Promise<void> {
    const { strategy } = this.#parts;
    if (!(await strategy.onAnyRank(own !== null))) return;
    const error = own && (own.error instanceof Error ? own.error : new Error(String(own.error)));
    const failures = await strategy.gather("a failed step", error && { name: error.name, message: error.message });
    const rank = failures.findIndex(Boolean);
    const message = `on rank ${rank}, ${failures[rank]?.message}`;
    const isNonFinite = failures[rank]?.name === "NonFiniteError";
    if (isNonFinite) this.failure = Object.assign(this.failure ?? new NonFiniteError(), { message });
    throw own?.error ?? this.failure ?? new Error(message);
  }

  /** Waits for every loss, and looks at the weights too, which the last step may have ruined under a finite loss. */
  async assertFinite(): Promise<void> {
    const { module, progress, readback } = this.#parts;
    await readback.flush();
    if (this.failure) throw this.failure;
    const trained = module.namedParameters().filter(([, { requiresGrad }]) => requiresGrad);
    if (trained.length === 0) return;
    const flags = finiteness(trained.map(([, parameter]) => parameter));
    const [name] = trained[(await flags.data().finally(() => flags.dispose())).indexOf(0)] ?? [];
    if (name)
      throw this.#error(`${name} is not finite after step ${progress.globalStep}, so these weights are not saved`);
  }

  #error(what: string): NonFiniteError {
    const advice = this.#parts.settings.detectAnomaly
      ? "Check the data, or lower the learning rate."
      : "Run with detectAnomaly: true to find the op that causes it, or lower the learning rate.";
    return new NonFiniteError(`${what}. ${advice}`);
  }
}
