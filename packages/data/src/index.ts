export { concat, fromArrays, map, type Subset, shuffled, subset } from "./datasets/compose.ts";
export { type BuiltInDataset, type Dataset, fromFunction, type IterableDataset } from "./datasets/dataset.ts";
export { type PackedRow, type PackOptions, pack, type Sequence } from "./datasets/pack.ts";
export { randomSplit, type SplitOptions } from "./datasets/split.ts";
export type { Source } from "./files/source.ts";
export type { Folder } from "./files/walk.ts";
export { type IdxDataset, loadIdx, loadIdxFolder } from "./formats/idx.ts";
export {
  type RandomCropOptions,
  type RandomFlipOptions,
  randomCrop,
  randomHorizontalFlip,
  randomVerticalFlip,
} from "./images/augment.ts";
export { type ImageFolder, type ImageFolderOptions, loadImageFolder } from "./images/folder.ts";
export { type ImageOptions, loadImage } from "./images/load.ts";
export type { ImageSize } from "./images/size.ts";
export { DataLoader, type DataLoaderOptions, type PassOptions } from "./loader/data-loader.ts";
export {
  LengthGroupedSampler,
  type Sampler,
  WeightedRandomSampler,
  type WeightedRandomSamplerOptions,
} from "./loader/samplers.ts";
export type { Shard } from "./loader/shard.ts";
export { Random } from "./random.ts";
export { type Batch, type Image, padded, type ShapedArray } from "./samples/sample.ts";
export { type CsvOptions, loadCsv } from "./tables/csv/load.ts";
export { formatCsv } from "./tables/csv/write.ts";
export type { DateOrder } from "./tables/dates.ts";
export { loadJsonLines } from "./tables/json-lines.ts";
export { type StandardScaler, standardScaler } from "./tables/scaler.ts";
export type { ColumnOptions, DateOptions, MatrixOptions, Table, TableOptions } from "./tables/table.ts";
export { slidingWindows, type WindowOptions } from "./tables/windows.ts";
