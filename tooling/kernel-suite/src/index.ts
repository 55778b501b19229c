export { type ReferenceOptions, referenceBackend } from "./reference/backend.ts";
export type { ReferenceSource } from "./reference/kernels.ts";
