export { type CsvOptions, loadCsv } from "./csv/load.ts";
export type { ColumnOptions, Table } from "./csv/table.ts";
export { concat, fromArrays, map, type Subset, shuffled, subset } from "./datasets/compose.ts";
export { type BuiltInDataset, type Dataset, fromFunction, type Stream } from "./datasets/dataset.ts";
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
export { type Sampler, WeightedRandomSampler, type WeightedRandomSamplerOptions } from "./loader/samplers.ts";
export type { Shard } from "./loader/shard.ts";
export { Random } from "./random.ts";
export { type Batch, type Image, padded, type ShapedArray } from "./samples/sample.ts";
