/** What the code generators may use, and what they tune for. */
export interface Target {
  /** Roughly how many workgroups the device runs side by side at full speed. */
  readonly cores: number;
  readonly workgroupBytes: number;
  readonly maxBuffers: number;
  /** The most that one binding holds. */
  readonly slabBytes: number;
  /** The smallest subgroup, or 1 without subgroups. */
  readonly subgroupSize: number;
  readonly matrices?: MatrixShape & { readonly subgroupSize: number };
}

/** Square subgroup matrices that sum in float32. */
export interface MatrixShape {
  readonly size: number;
  readonly operands: "f16" | "f32";
}

/**
 * The most work that goes to the device at once, in multiplications: a third of a second on a slow GPU of its make.
 * Systems end a command buffer that runs for seconds.
 */
export function mostWork({ cores }: Target): number {
  return cores * 2 ** 29;
}

/** Reserves memory for the launches of one kernel, and gives its buffer number, which is negative. */
export type ReserveScratch = (elements: number) => number;
