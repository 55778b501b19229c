import type { AnyMetric } from "@kindling/metrics";
import type { Module } from "@kindling/nn";
import { type Communicator, scope, type Tensor, type TensorData, zerosLike } from "@kindling/tensor";
import { setSource, sourceOf, walkState } from "@kindling/tensor/internal";
import CRC32C from "crc-32/crc32c.js";
import { flatten, unflatten } from "../support/json.ts";
import { isMetric } from "../support/metrics.ts";
import { type Bucket, bucketsOf, download, upload } from "./buckets.ts";
import type { Strategy } from "./strategy.ts";

/** Every rank holds the whole model and trains it on a share of the data, with gradients that are averaged. */
export class DataParallel implements Strategy {
  readonly rank: number;
  readonly worldSize: number;
  readonly #communicator: Communicator;
  #buffers: Bucket[] = [];
  #parameters: Bucket[] = [];
  /** Kept from step to step: fresh arrays of this size would set off a full garbage collection every few steps. */
  #sums: TensorData[] = [];

  constructor(communicator: Communicator) {
    this.#communicator = communicator;
    this.rank = communicator.rank;
    this.worldSize = communicator.worldSize;
  }

  async connect(module: Module): Promise<void> {
    const named = [...module.namedParameters(), ...module.namedBuffers()];
    const outline = named.map(([name, { dtype, shape }]) => `${name}: ${dtype} [${shape.join(", ")}]`);
    await this.assertSame("the model", "the start of a run", outline);
    await this.#copyFromRankZero(bucketsOf(named.map(([, weight]) => weight)));
    this.#buffers = bucketsOf(module.buffers());
    this.#parameters = bucketsOf(module.parameters());
    this.spanMetrics(module);
  }

  spanMetrics(module: Module): void {
    for (const { value } of walkState(module)) if (isMetric(value)) value.communicator ??= this.#communicator;
  }

  shareBuffers(): Promise<void> {
    return this.#copyFromRankZero(this.#buffers);
  }

  async assertSame(what: string, occasion: string, lines: readonly string[]): Promise<void> {
    const all = await this.gather(occasion, lines);
    for (const [rank, other] of all.entries()) {
      for (let line = 0; line < Math.max(all[0].length, other.length); line++) {
        if (all[0][line] === other[line]) continue;
        const [ours, theirs] = [all[0][line] ?? "nothing more", other[line] ?? "nothing more"];
        throw new Error(
          `${what} must be the same on every rank, but rank 0 has ${ours} and rank ${rank} has ${theirs}`,
        );
      }
    }
  }

  async assertSameWeights(occasion: string): Promise<void> {
    let checksum = 0;
    for (const bucket of this.#parameters) {
      const [{ buffer, byteOffset, byteLength }] = await download([bucket], (weight) => weight);
      checksum = CRC32C.buf(new Uint8Array(buffer, byteOffset, byteLength), checksum);
    }
    const checksums = await this.gather(occasion, checksum);
    const other = checksums.findIndex((each) => each !== checksums[0]);
    if (other < 0) return;
    throw new Error(
      `at ${occasion}, the weights on rank ${other} have drifted from those on rank 0: their checksums differ. ` +
        "Run all ranks on the same kind of processor or GPU, and change weights alike on all of them.",
    );
  }

  /** A rank that did not use a parameter adds zeros. One that no rank used keeps no gradient, and is not stepped. */
  async exchangeGradients(parameters: readonly Tensor[]): Promise<void> {
    const isUsed = new Uint8Array(scope(() => parameters.map(({ grad }) => Number(grad !== null))));
    await this.#communicator.allReduce(isUsed, "max");
    const buckets = bucketsOf(parameters.filter((_, index) => isUsed[index] === 1));
    this.#sums = await download(buckets, (parameter) => parameter.grad ?? zerosLike(parameter), this.#sums);
    for (const sum of this.#sums) await this.#communicator.allReduce(sum, "sum");
    upload(buckets, this.#sums, (parameter, sum) => {
      parameter.grad = sum.div(this.worldSize);
    });
  }

  async gather<T>(occasion: string, value: T): Promise<T[]> {
    const message = JSON.stringify(flatten({ occasion, value }, new Map()));
    const all = (await this.gatherBytes(new TextEncoder().encode(message))).map(
      (bytes) => unflatten(JSON.parse(new TextDecoder().decode(bytes)), () => null) as { occasion: string; value: T },
    );
    const other = all.findIndex((each) => each.occasion !== all[0].occasion);
    if (other < 0) return all.map((each) => each.value);
    throw new Error(
      `the ranks are out of step: rank 0 is at ${all[0].occasion}, but rank ${other} is at ${all[other].occasion}. ` +
        "Every rank must make the same calls to the trainer, saveCheckpoint included, with the same data.",
    );
  }

  gatherBytes(bytes: Uint8Array): Promise<Uint8Array[]> {
    return this.#communicator.allGather(bytes);
  }

  async broadcast<T>(value: T): Promise<T> {
    return (await this.gather("a decision", value))[0];
  }

  async onAnyRank(value: boolean): Promise<boolean> {
    const flag = Int32Array.of(Number(value));
    await this.#communicator.allReduce(flag, "max");
    return flag[0] === 1;
  }

  computeMetric(metric: AnyMetric): Promise<unknown> {
    return metric.compute({ communicator: this.#communicator });
  }

  /** Rank 0 takes its own values back, so that all ranks lay their weights out alike and run the same kernels. */
  async #copyFromRankZero(buckets: readonly Bucket[]): Promise<void> {
    if (buckets.length === 0) return;
    const arrays = await download(buckets, (weight) => weight);
    for (const array of arrays) await this.#communicator.broadcast(array, 0);
    upload(buckets, arrays, (weight, value) => {
      // An adapter's base stays that, and so out of checkpoints. Buffers come here again once they have changed.
      const source = weight.role === "parameter" ? sourceOf(weight) : null;
      setSource(weight.assign(value.clone()), source);
    });
  }
}
