/** What a worker needs to join a pool. */
export interface WorkerData {
  readonly memory: WebAssembly.Memory;
  readonly library: Uint8Array;
  readonly claimLoop: Uint8Array;
  readonly thread: number;
  /** The address of this thread's scratch. */
  readonly scratch: number;
  readonly spinMilliseconds: number;
}

/** What differs between Node and browsers. */
export interface Platform {
  readonly cores: number;
  /** The processor, in words. */
  describeProcessor(): string;
  /** Why there can be no threads, if so. */
  readonly whyNoThreads?: string;
  /** Whether the calling thread may `Atomics.wait`. */
  readonly canBlock: boolean;
  /** Whether workers start only once the calling thread yields, so that they must be asked for early. */
  readonly startsWorkersLate: boolean;
  /** Turns relaxed SIMD on, where it is off and can be. */
  enableRelaxedSimd(): void;
  /** Calls `source`, the text of a function, with `data` on a new thread. Returns a way to stop it. */
  startWorker(source: string, data: WorkerData, onError: (message: string) => void): () => void;
}
