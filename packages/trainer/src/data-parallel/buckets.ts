import { cat, compile, noGrad, type Tensor, type TensorData, tensor } from "@kindling/tensor";

/** 32 MiB: far above the size at which a message's latency matters, and well within a GPU's smallest binding limit. */
const BUCKET_ELEMENTS = 2 ** 23;

/** Tensors of one dtype and device, which travel as one array. */
export type Bucket = readonly Tensor[];

/** A tensor is never split, so one that is larger than `limit` has a bucket to itself. */
export function bucketsOf(tensors: readonly Tensor[], limit: number = BUCKET_ELEMENTS): Bucket[] {
  const buckets: Tensor[][] = [];
  const open = new Map<string, { members: Tensor[]; elements: number }>();
  for (const each of tensors.filter((candidate) => candidate.numel() > 0)) {
    const kind = `${each.device} ${each.dtype}`;
    let bucket = open.get(kind);
    if (!bucket || bucket.elements + each.numel() > limit) {
      bucket = { members: [], elements: 0 };
      open.set(kind, bucket);
      buckets.push(bucket.members);
    }
    bucket.members.push(each);
    bucket.elements += each.numel();
  }
  return buckets;
}

/** Reads what `pick` gives for each tensor, as one array for each bucket. It refills those of `spares` that fit. */
export function download(
  buckets: readonly Bucket[],
  pick: (member: Tensor) => Tensor,
  spares: readonly TensorData[] = [],
): Promise<TensorData[]> {
  const reads: Promise<TensorData>[] = [];
  packBuckets(buckets, pick, (packed, index) => {
    reads.push(packed.data(spares[index]?.length === packed.numel() ? spares[index] : undefined));
  });
  return Promise.all(reads);
}

const packBuckets = compile(function packBuckets(
  buckets: readonly Bucket[],
  pick: (member: Tensor) => Tensor,
  use: (packed: Tensor, index: number) => void,
): void {
  noGrad(() => {
    for (const [index, bucket] of buckets.entries())
      use(cat(bucket.map((member) => pick(member).reshape([-1]))), index);
  });
});

/** Hands each tensor its part of its bucket's array. */
export const upload: (
  buckets: readonly Bucket[],
  arrays: readonly TensorData[],
  take: (member: Tensor, part: Tensor) => void,
) => void = compile(function unpackBuckets(buckets, arrays, take): void {
  noGrad(() => {
    for (const [index, bucket] of buckets.entries()) {
      const [{ dtype, device }] = bucket;
      const parts = tensor(arrays[index], { dtype, device }).split(bucket.map((member) => member.numel()));
      for (const [place, member] of bucket.entries()) take(member, parts[place].reshape(member.shape));
    }
  });
});
