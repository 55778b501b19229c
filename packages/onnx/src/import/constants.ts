import type { OpenFile, Source } from "@kindling/io";
import {
  explaining,
  loadStored,
  openSource,
  quote,
  readStored,
  realPath,
  type Stored,
  splitPath,
} from "@kindling/io/internal";
import { buffer, type Device, parameter, type Role, scope, type Tensor } from "@kindling/tensor";
import { sizeOf } from "@kindling/tensor/internal";
import { EXTERNAL, type Proto } from "../format/schema.ts";
import { bytesPerElement, DATA_TYPES, rawElements } from "../format/tensors.ts";
import { elementType } from "./element-types.ts";
import type { Constant } from "./graph.ts";
import { Known, MAX_KNOWN_ELEMENTS } from "./known.ts";
import { isMask } from "./roles.ts";

/** A model's constants, by name. */
interface Constants {
  readonly state: Map<string, Tensor>;
  readonly known: Map<string, Known>;
}

/** Those with a role go to the device. A mask is never a parameter, unless it is among the `chosen`. */
export async function loadConstants(
  constants: ReadonlyMap<string, Constant>,
  roles: ReadonlyMap<string, Role>,
  options: { readonly files: ExternalFiles; readonly chosen: readonly string[]; readonly device?: Device },
): Promise<Constants> {
  const { files, chosen, device } = options;
  const [state, known] = [new Map<string, Tensor>(), new Map<string, Known>()];
  // Several names may have one tensor of the file. They share its memory until one of them changes.
  const [onDevice, onHost] = [new Map<object, { value: Tensor; isMask: boolean }>(), new Map<object, Known>()];
  const locate = (name: string, tensor: Proto<"Tensor">): Promise<Stored> =>
    explaining(`tensor ${quote(name)}`, () => storedOf(tensor, files));
  try {
    for (const [name, { tensor }] of constants) {
      const role = chosen.includes(name) ? "parameter" : roles.get(name);
      if (!role) {
        known.set(name, onHost.get(tensor) ?? (await readKnown(name, await locate(name, tensor))));
        onHost.set(tensor, known.get(name) as Known);
        continue;
      }
      let loaded = onDevice.get(tensor);
      if (!loaded) {
        const stored = await locate(name, tensor);
        const start = await readStored(name, stored, 0, Math.min(sizeOf(stored.shape), MAX_KNOWN_ELEMENTS));
        const [value] = await loadStored([[name, stored]], { device });
        loaded = { value, isMask: stored.shape.length > 1 && start.length > 1 && isMask(start) };
        onDevice.set(tensor, loaded);
      }
      const { value } = loaded;
      const trains = role === "parameter" && (!loaded.isMask || chosen.includes(name));
      state.set(
        name,
        scope(() => (trains ? parameter(value) : buffer(value))),
      );
    }
    return { state, known };
  } catch (error) {
    for (const tensor of state.values()) tensor.dispose();
    throw error;
  } finally {
    for (const { value } of onDevice.values()) value.dispose();
  }
}

async function storedOf(tensor: Proto<"Tensor">, files: ExternalFiles): Promise<Stored> {
  const { name, dtype } = elementType(tensor.dataType);
  const shape = tensor.dims.map(Number);
  const place =
    tensor.dataLocation === EXTERNAL
      ? await files.locate(tensor.externalData, sizeOf(shape) * bytesPerElement(name))
      : { file: await openSource(rawElements(tensor)), begin: 0 };
  return { dtype, shape, storedAs: DATA_TYPES[name][1], ...place };
}

async function readKnown(name: string, stored: Stored): Promise<Known> {
  const count = sizeOf(stored.shape);
  if (count > MAX_KNOWN_ELEMENTS) throw new RangeError(`tensor ${quote(name)} is too large for a shape or a setting`);
  const isWide = stored.storedAs === "I64";
  const read = await readStored(name, stored, 0, count, isWide || stored.storedAs === "F64");
  if (stored.storedAs === "F64") {
    const doubles = new Float64Array(new Uint8Array(read).buffer);
    return new Known("float64", stored.shape, (i) => doubles[i]);
  }
  // The extremes of int64, which stand for an open end, are only rounded.
  const data = isWide ? Array.from(new BigInt64Array(new Uint8Array(read).buffer), Number) : read;
  const inexact = isWide ? data.find((value) => !Number.isSafeInteger(value) && Math.abs(value) < 2 ** 62) : undefined;
  if (inexact) throw new RangeError(`tensor ${quote(name)} holds ${inexact}, which does not fit int32`);
  return new Known(stored.dtype as Known["dtype"], stored.shape, (i) => data[i]);
}

/** The files that hold a model's external data. */
export class ExternalFiles {
  readonly #model: Source;
  readonly #given: Readonly<Record<string, Source>>;
  /** By their real paths, with the bytes that tensors have claimed of each. */
  readonly #open = new Map<Source, { file: OpenFile; claimed: number }>();

  constructor(model: Source, given: Readonly<Record<string, Source>>) {
    this.#model = model;
    this.#given = given;
  }

  async locate(entries: readonly Proto<"Entry">[], size: number): Promise<{ file: OpenFile; begin: number }> {
    const entry = (name: string): string | undefined => entries.find(({ key }) => key === name)?.value;
    const [location, begin, length] = [
      entry("location") ?? "",
      Number(entry("offset") ?? 0),
      Number(entry("length") ?? size),
    ];
    if (!Number.isSafeInteger(begin) || begin < 0 || length !== size) {
      throw new Error(`its external data has a bad offset, or not the ${size} bytes of its shape`);
    }
    const source = Object.hasOwn(this.#given, location) ? this.#given[location] : await this.#pathOf(location);
    const opened = this.#open.get(source) ?? { file: await openSource(source), claimed: 0 };
    this.#open.set(source, opened);
    const { file } = opened;
    if (begin + size > file.size) {
      throw new Error(`truncated: it ends at byte ${begin + size} of ${quote(location)}, which has ${file.size}`);
    }
    opened.claimed += size;
    if (opened.claimed > 4 * file.size) throw new Error(`the tensors claim the bytes of ${quote(location)} many times`);
    return { file, begin };
  }

  async close(): Promise<void> {
    await Promise.all([...this.#open.values()].map(({ file }) => file.close()));
  }

  async #pathOf(location: string): Promise<string> {
    const outside = (): Error => new Error(`its external data, ${quote(location)}, is outside the model's folder`);
    if (/^[/\\]|:|(^|[/\\])\.\.([/\\]|$)/.test(location)) throw outside();
    if (typeof this.#model !== "string") {
      throw new Error(`it is in ${quote(location)}. Give the model's path, or that file in the option externalData.`);
    }
    const [folder] = splitPath(this.#model);
    const [path, root] = [await realPath(folder + location), await realPath(folder || ".")];
    const isInside = path.startsWith(root) && /[/\\]/.test(path.slice(root.length - 1, root.length + 1));
    // In Hugging Face's cache the model and its data are both links, to one other folder.
    if (isInside || splitPath(path)[0] === splitPath(await realPath(this.#model))[0]) return path;
    throw outside();
  }
}
