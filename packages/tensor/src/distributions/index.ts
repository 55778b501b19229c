export { Bernoulli } from "./bernoulli.ts";
export { Categorical } from "./categorical.ts";
export type { DiscreteOptions } from "./discrete.ts";
export { Distribution, type DistributionOptions, klDivergence } from "./distribution.ts";
export { Normal } from "./normal.ts";
