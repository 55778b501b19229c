export const ALLOW_SOFTWARE = "To use a software adapter, pass allowSoftware: true.";

/** Why no device can be opened. Its `reason` leaves out the `advice` on this package's options, for other callers. */
export function noGpu(reason: string, { advice, ...options }: ErrorOptions & { advice?: string } = {}): Error {
  return Object.assign(new Error(`webgpu: ${reason}${advice ? ` ${advice}` : ""}`, options), { reason });
}
