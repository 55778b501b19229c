import { quote } from "../checks.ts";
import { fromFunction } from "../datasets/dataset.ts";
import { type Folder, type NestedFile, walkFolder } from "../files/walk.ts";
import type { Image } from "../samples/sample.ts";
import { type ImageOptions, imageReader } from "./load.ts";

const READABLE = /\.(png|jpe?g|jfif)$/i;
/** Passing over these would lose samples without a word. */
const OTHER_PICTURES = /\.(avif|bmp|gif|hei[cf]|p[bgp]m|tiff?|webp)$/i;

export interface ImageFolderOptions extends ImageOptions {
  /** The classes in the order of their labels, such as those of the training set. By default, the sub-folders. */
  readonly classes?: readonly string[];
}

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

/** Lists a folder that has a sub-folder of PNG and JPEG files for each class. An image is decoded when it is read. */
export async function loadImageFolder(folder: Folder, options: ImageFolderOptions = {}): Promise<ImageFolder> {
  const { classes: givenClasses, ...imageOptions } = options;
  const read = imageReader("loadImageFolder", imageOptions);
  const fail = (problem: string): never => {
    throw new Error(`${typeof folder === "string" ? folder : "the folder"}: ${problem}`);
  };
  const { files, subFolders } = await walkFolder(folder);
  const isSample = ({ parts }: NestedFile): boolean => parts.length > 1 && READABLE.test(parts[parts.length - 1]);
  const pathOf = ({ parts }: NestedFile): string => parts.join("/");
  const images = files.filter(isSample);
  const skipped = files.filter((file) => !isSample(file)).map(pathOf);
  const unreadable = skipped.find((path) => path.includes("/") && OTHER_PICTURES.test(path));
  if (unreadable) fail(`${unreadable} is neither PNG nor JPEG. Convert or remove it.`);
  if (images.length === 0) fail("found no PNG or JPEG files in sub-folders. Put each class in a sub-folder.");

  const classes = givenClasses?.map((name) => name.normalize()) ?? subFolders;
  const labelOf = new Map(classes.map((name, label) => [name, label]));
  if (labelOf.size < classes.length) fail("two classes have the same name");
  const labels = Int32Array.from(images, ({ parts }) => {
    return labelOf.get(parts[0]) ?? fail(`the sub-folder ${quote(parts[0])} is not among the given classes`);
  });
  const present = new Set(labels);
  const empty = givenClasses ? undefined : classes.find((_, label) => !present.has(label));
  if (empty) fail(`the sub-folder ${quote(empty)} has no PNG or JPEG files. Remove it, or give the classes option.`);

  const { get } = fromFunction(images.length, async (i) => [await read(images[i].source), BigInt(labels[i])]);
  return { length: images.length, classes, labels, paths: images.map(pathOf), skipped, get: get as ImageFolder["get"] };
}
