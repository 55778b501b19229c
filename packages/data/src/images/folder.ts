import { checkOptions, is } from "@kindling/tensor/internal";
import { quote } from "../checks.ts";
import { fromFunction } from "../datasets/dataset.ts";
import { type Folder, type NestedFile, walkFolder } from "../files/walk.ts";
import type { Image } from "../samples/sample.ts";
import { IMAGE_OPTIONS, type ImageOptions, readImage } from "./load.ts";

export const READABLE = /\.(a?png|jpe?g|jpe|jfif|webp|avif|gif|tiff?|bmp|svg)$/i;
/** Passing over these would lose samples without a word. */
const OTHER_PICTURES = /\.(hei[cf]|jp2|jxl|p[bgnp]m|tga)$/i;

export interface ImageFolderOptions extends ImageOptions {
  /** The classes in the order of their labels, such as those of the training set. By default, the sub-folders. */
  readonly classes?: readonly string[];
}

const OPTIONS = { ...IMAGE_OPTIONS, classes: is.optional(is.listOf(is.string)) };

/** Images with their labels. A batch is `float32` `[N, channels, height, width]` in [0, 1], and `int32` `[N]`. */
export interface ImageFolder {
  readonly length: number;
  readonly classes: readonly string[];
  /** For each image, an index into `classes`. */
  readonly labels: Int32Array;
  /** For each image, where it is inside the folder. */
  readonly paths: readonly string[];
  /** The visible files that are not images, or not in a sub-folder. */
  readonly skipped: readonly string[];
  get(index: number): Promise<[image: Image, label: bigint]>;
}

/** Lists a folder that has a sub-folder of images for each class. An image is decoded when it is read. */
export async function loadImageFolder(folder: Folder, options: ImageFolderOptions = {}): Promise<ImageFolder> {
  const { classes: givenClasses, ...imageOptions } = checkOptions("loadImageFolder", options, OPTIONS);
  const fail = (problem: string): never => {
    throw new Error(`${typeof folder === "string" ? folder : "the folder"}: ${problem}`);
  };
  const { files, subFolders } = await walkFolder(folder);
  const isSample = ({ parts }: NestedFile): boolean => parts.length > 1 && READABLE.test(parts[parts.length - 1]);
  const pathOf = ({ parts }: NestedFile): string => parts.join("/");
  const images = files.filter(isSample);
  const skipped = files.filter((file) => !isSample(file)).map(pathOf);
  const unreadable = skipped.find((path) => path.includes("/") && OTHER_PICTURES.test(path));
  if (unreadable) fail(`${unreadable} is in a format that cannot be decoded. Convert it to PNG or JPEG, or remove it.`);
  if (images.length === 0) fail("found no images in sub-folders. Put each class in a sub-folder.");

  const classes = givenClasses?.map((name) => name.normalize()) ?? subFolders;
  const labelOf = new Map(classes.map((name, label) => [name, label]));
  if (labelOf.size < classes.length) fail("two classes have the same name");
  const labels = Int32Array.from(images, ({ parts }) => {
    return labelOf.get(parts[0]) ?? fail(`the sub-folder ${quote(parts[0])} is not among the given classes`);
  });
  const present = new Set(labels);
  const empty = givenClasses ? undefined : classes.find((_, label) => !present.has(label));
  if (empty) fail(`the sub-folder ${quote(empty)} has no images. Remove it, or give the classes option.`);

  const { get } = fromFunction(images.length, async (i) => [
    await readImage(images[i].source, imageOptions),
    BigInt(labels[i]),
  ]);
  return { length: images.length, classes, labels, paths: images.map(pathOf), skipped, get: get as ImageFolder["get"] };
}
