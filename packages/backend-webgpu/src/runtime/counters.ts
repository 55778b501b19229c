/** Totals since the backend started. Subtract two copies to count what a step costs. */
export interface WebGpuCounters {
  submits: number;
  dispatches: number;
  /** Shaders compiled. */
  pipelines: number;
  bindGroups: number;
  buffers: number;
  /** Transfers to the GPU, and their size. Each submit makes one for its dispatches' numbers and addresses. */
  uploads: number;
  uploadedBytes: number;
  /** Round trips from the GPU. Small reads that are made together share one. */
  readbacks: number;
}
