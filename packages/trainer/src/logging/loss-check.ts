import type { Module } from "@kindling/nn";
import { compile, stack, type Tensor } from "@kindling/tensor";
import type { Progress } from "../loops/progress.ts";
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
  readonly strategy: { readonly worldSize: number };
}

/** Ends a run whose loss or weights are no longer finite. */
export class LossCheck {
  /** The newest training loss that has reached the host. */
  loss: number | null = null;
  /** Once set, no checkpoint is written. */
  failure: NonFiniteError | null = null;
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Throws, as soon as its value is back, if this loss is not finite. Several ranks throw together, later. */
  watch(loss: Tensor): void {
    const { readback, progress, strategy } = this.#parts;
    const { epoch, batch, globalStep } = progress;
    readback.read(loss.numel() === 1 ? loss : loss.detach().sum(), (value) => {
      this.loss = value;
      if (Number.isFinite(value)) return;
      this.failure ??= this.#error(`the loss is ${value} at step ${globalStep} (epoch ${epoch}, batch ${batch})`);
      if (strategy.worldSize === 1) throw this.failure;
    });
  }

  throwIfAnyRankFailed(messages: readonly (string | undefined)[]): void {
    const rank = messages.findIndex(Boolean);
    if (rank < 0) return;
    this.failure = new NonFiniteError(`on rank ${rank}, ${messages[rank]}`);
    throw this.failure;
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
