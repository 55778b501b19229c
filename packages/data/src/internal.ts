// What the trainer needs of this package. It is no part of the public API, and may change in any release.
export { splitSeedsOf } from "./datasets/dataset.ts";
export { withStableSplits } from "./datasets/split.ts";
export { freshSeed, seeded } from "./seeds.ts";
