import { type Image, loadImage, type Source } from "@kindling/data";
import { isImage } from "@kindling/data/internal";
import { type Device, type Tensor, tensor } from "@kindling/tensor";
import { check, checkOptions, is } from "@kindling/tensor/internal";
import { filesWith, HUB_OPTIONS, type HubOptions, saveJson } from "../hub/files.ts";
import { FILTERS, resample, type Side } from "./resample.ts";

type Size = number | { readonly height?: number; readonly width?: number; readonly shortest_edge?: number };

/** The contents of preprocessor_config.json, with its class's defaults. */
interface Config {
  readonly image_processor_type: string;
  readonly do_resize: boolean;
  readonly size: Size;
  readonly resample: number;
  /** The share of the resized image that is kept. Only ResNet's processor has it. */
  readonly crop_pct?: number;
  readonly do_center_crop?: boolean;
  readonly crop_size?: Size;
  readonly do_rescale: boolean;
  readonly rescale_factor: number;
  readonly do_normalize: boolean;
  readonly image_mean: number | readonly number[];
  readonly image_std: number | readonly number[];
  readonly do_pad?: boolean;
}

const COMMON = {
  do_resize: true,
  do_rescale: true,
  rescale_factor: 1 / 255,
  do_normalize: true,
  image_mean: 0.5,
  image_std: 0.5,
};
const DEFAULTS: Readonly<Record<string, Partial<Config>>> = {
  ViT: { size: 224, resample: 2 },
  ConvNext: { size: 384, resample: 3, crop_pct: 0.875 },
  DeiT: { size: 256, resample: 3, do_center_crop: true, crop_size: 224 },
};
const CLASS_OF_MODEL: Readonly<Record<string, string>> = { vit: "ViT", resnet: "ConvNext" };
/** From this size on, ResNet's processor stretches an image rather than crop it. */
const STRETCH_FROM = 384;

/** Resizes, crops and normalises images for a model, with the pixels that Pillow gives. */
export class ImageProcessor {
  readonly #config: Config;

  /** @internal */
  constructor(config: Config) {
    this.#config = config;
  }

  /** An image file, or what `data.loadImage` gives, as `[3, height, width]`. It can be a field of a dataset's sample. */
  async process(source: Source | Image): Promise<{ data: Float32Array; shape: [number, number, number] }> {
    const image = isImage(source) ? in8Bits(source) : await loadImage(source, { depth: 8, transparency: "ignore" });
    const { do_rescale, rescale_factor, do_normalize, image_mean, image_std } = this.#config;
    const [channels, height, width] = image.shape;
    const [down, across] = this.#sides(height, width);
    const pixels = resample(image, down, across, FILTERS[this.#config.resample]);
    const [area, scale] = [down[1] * across[1], do_rescale ? rescale_factor : 1];
    const data = new Float32Array(3 * area);
    for (let channel = 0; channel < 3; channel++) {
      const [mean, std] = do_normalize
        ? [image_mean, image_std].map((each) => [each].flat()[channel] ?? Number(each))
        : [0, 1];
      const from = (channel % channels) * area;
      for (let i = 0; i < area; i++) data[channel * area + i] = (pixels[from + i] * scale - mean) / std;
    }
    return { data, shape: [3, down[1], across[1]] };
  }

  /** Images as a model's `forward` takes them. */
  async processBatch(
    images: readonly (Source | Image)[],
    options: { readonly device?: Device } = {},
  ): Promise<{ pixelValues: Tensor }> {
    const { device } = checkOptions("processBatch", options, { device: is.optional(is.string) });
    check(
      "processBatch",
      "the images",
      images,
      is.that("a list of one or more", (list) => Array.isArray(list) && list.length > 0),
    );
    const all = await Promise.all(images.map((image) => this.process(image)));
    const [{ shape, data: first }] = all;
    const data = new Float32Array(all.length * first.length);
    for (const [i, each] of all.entries()) {
      if (`${each.shape}` !== `${shape}`)
        throw new Error(`processBatch: image ${i} becomes [${each.shape}], and the first [${shape}]`);
      data.set(each.data, i * first.length);
    }
    return { pixelValues: tensor(data, { shape: [all.length, ...shape], device }) };
  }

  /** Writes the file that transformers and `fromPretrained` load. */
  async savePretrained(folder: string): Promise<void> {
    await saveJson(`${check("savePretrained", "the folder", folder, is.text)}/preprocessor_config.json`, this.#config);
  }

  #sides(height: number, width: number): Side[] {
    const { do_resize, size, crop_pct, do_center_crop, crop_size = size } = this.#config;
    const sidesOf = (box: Size): number[] =>
      typeof box === "number" ? [box, box] : [Number(box.height), Number(box.width)];
    const scaledTo = (edge: number): number[] =>
      [height, width].map((side) => Math.floor((edge * side) / Math.min(height, width)));
    const edge = typeof size === "number" ? crop_pct && size : size.shortest_edge;
    let [resized, kept]: (number[] | undefined)[] = [[height, width]];
    if (do_resize && edge && crop_pct) {
      kept = sidesOf(edge);
      resized = edge < STRETCH_FROM ? scaledTo(Math.floor(edge / crop_pct)) : kept;
    } else if (do_resize) resized = edge ? scaledTo(edge) : sidesOf(size);
    if (do_center_crop) kept = sidesOf(crop_size);
    return (resized as number[]).map((side, i) => [side, kept?.[i] ?? side]);
  }
}

function in8Bits({ pixels, shape }: Image): Image {
  return { pixels: pixels instanceof Uint16Array ? Uint8Array.from(pixels, (value) => value >> 8) : pixels, shape };
}

/** Loads image processors. */
export const AutoImageProcessor = {
  /** From a name on the hub, a folder or the address of one. */
  async fromPretrained(nameOrFolder: string, options: HubOptions = {}): Promise<ImageProcessor> {
    const files = await filesWith(
      ["preprocessor_config.json"],
      nameOrFolder,
      checkOptions("AutoImageProcessor.fromPretrained", options, HUB_OPTIONS),
    );
    const stored = await files.json("preprocessor_config.json");
    if (!stored) throw files.missing("preprocessor_config.json");
    const { image_processor_type, feature_extractor_type, ...settings } = stored;
    const className = `${image_processor_type ?? feature_extractor_type ?? CLASS_OF_MODEL[`${(await files.json("config.json"))?.model_type}`]}`;
    const family = className.replace(/(ImageProcessor|FeatureExtractor).*/, "");
    const given = Object.entries(settings).filter(
      ([key, value]) => value !== null && (key !== "crop_pct" || family === "ConvNext"),
    );
    const config = {
      ...COMMON,
      ...DEFAULTS[family],
      ...Object.fromEntries(given),
      image_processor_type: `${family}ImageProcessor`,
    } as Config;
    const refuse = (what: string): never => {
      throw new Error(`cannot load ${files.name}: its image processor has ${what}, which is not implemented`);
    };
    if (!Object.hasOwn(DEFAULTS, family)) refuse(`the class ${className}`);
    if (!FILTERS[config.resample]) refuse(`resample ${config.resample}`);
    if (config.do_pad) refuse("do_pad");
    const keys =
      typeof config.size === "number"
        ? ""
        : Object.keys(config.size)
            .filter((key) => Object(config.size)[key])
            .sort();
    if (!/^(|height,width|shortest_edge)$/.test(`${keys}`)) refuse(`the size ${JSON.stringify(config.size)}`);
    return new ImageProcessor(config);
  },
};
