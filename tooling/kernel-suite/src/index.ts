export type { BodyBuilder } from "./build/body-builder.ts";
export { checkJob } from "./build/check-job.ts";
export { type ContractionSpec, Job, type SpaceSpec, type Tolerance, type ViewSpec } from "./build/job.ts";
export { type Outcome, PreparedJob, runJob } from "./build/run-job.ts";
export { matmul } from "./cases/contractions.ts";
export { type Convolution, convolutionPasses } from "./cases/convolutions.ts";
export { describeBackend, type SuiteOptions } from "./describe-backend.ts";
export { type ReferenceOptions, referenceBackend } from "./reference/backend.ts";
export type { ReferenceSource } from "./reference/kernels.ts";
