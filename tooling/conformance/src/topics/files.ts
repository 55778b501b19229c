import * as io from "@kindling/io";
import type { Tensor } from "@kindling/tensor";
import { assertMatches } from "../compare.ts";
import type { GoldenTensor } from "../decode.ts";
import type { Case, Context } from "../topic.ts";

/** An int64 tensor that does not fit int32 has `decimal` in place of its data. */
type StoredTensor = GoldenTensor | { readonly decimal: string[] };

interface FileCase extends Case {
  readonly format: keyof typeof FORMATS;
  readonly tensor?: StoredTensor;
  readonly tensors?: Record<string, StoredTensor>;
  readonly metadata?: Record<string, string> | null;
}

interface Format {
  load(bytes: Uint8Array): Promise<io.Safetensors<Tensor>>;
  encode(contents: io.Safetensors<io.HostArray>): Uint8Array;
}

const FORMATS = {
  npy: {
    load: async (bytes) => ({ tensors: { tensor: await io.loadNpy(bytes) }, metadata: {} }),
    encode: ({ tensors }) => io.encodeNpy(tensors.tensor),
  },
  npz: {
    load: async (bytes) => ({ tensors: await io.loadNpz(bytes), metadata: {} }),
    encode: ({ tensors }) => io.encodeNpz(tensors, { compress: true }),
  },
  safetensors: {
    load: (bytes) => io.loadSafetensors(bytes),
    encode: ({ tensors, metadata }) => io.encodeSafetensors(tensors, { metadata }),
  },
} satisfies Record<string, Format>;

/** Reads the file onto the device, and then once more after writing it from there. */
export async function check(testCase: FileCase, { golden, tolerance }: Context): Promise<void> {
  const { load, encode }: Format = FORMATS[testCase.format];
  const bytes = await golden.read(`files/${testCase.name}`);
  const tensors = testCase.tensor ? { tensor: testCase.tensor } : { ...testCase.tensors };
  if (Object.values(tensors).some((tensor) => "decimal" in tensor)) return assertRefused(load(bytes));

  const expected = { tensors, metadata: testCase.metadata ?? {} };
  const loaded = await load(bytes);
  await assertMatches("read", loaded, expected, tolerance);
  const arrays = Object.entries(loaded.tensors).map(async ([name, tensor]) => {
    return [name, { dtype: tensor.dtype, shape: tensor.shape, data: await tensor.data() }] as const;
  });
  const written = encode({ ...loaded, tensors: Object.fromEntries(await Promise.all(arrays)) });
  await assertMatches("written", await load(written), expected, tolerance);
}

async function assertRefused(loading: Promise<unknown>): Promise<void> {
  const outcome = await loading.then(
    () => "it loaded",
    (error: Error) => error.message,
  );
  if (!outcome.includes("does not fit int32")) throw new Error(`expected an int64 to be refused, but: ${outcome}`);
}
