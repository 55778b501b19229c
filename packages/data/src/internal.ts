// What Kindling's own packages need of this package. It is no part of the public API, and may change in any release.

export { explaining } from "./checks.ts";
export { splitSeedsOf } from "./datasets/dataset.ts";
export { withStableSplits } from "./datasets/split.ts";
export { readSource } from "./files/source.ts";
export { walkFolder } from "./files/walk.ts";
export { READABLE as IMAGE_NAME } from "./images/folder.ts";
export { isImage } from "./samples/sample.ts";
export { freshSeed, seeded } from "./seeds.ts";
export { checkLimit, Grid } from "./tables/grid.ts";
export { readJsonLines, tableOf } from "./tables/json-lines.ts";
export { MAX_BYTES, piecesOf } from "./tables/text.ts";
