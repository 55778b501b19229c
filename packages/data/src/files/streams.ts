/** Stops reading as soon as there are more than `maxBytes`. */
export async function readAll(stream: ReadableStream<Uint8Array>, maxBytes: number): Promise<Uint8Array> {
  const chunks = await readUpTo(stream, maxBytes + 1);
  if (chunks.size > maxBytes) throw new RangeError(`it takes more than ${maxBytes} bytes, which is the limit`);
  return new Uint8Array(await chunks.arrayBuffer());
}

/** The first `count` bytes, or all of them if there are fewer. */
export async function readUpTo(stream: ReadableStream<Uint8Array>, count: number): Promise<Blob> {
  const reader = stream.getReader();
  const chunks: Uint8Array[] = [];
  for (let total = 0; total < count; ) {
    const { done, value } = await reader.read();
    if (done) break;
    chunks.push(value.subarray(0, count - total));
    total += value.length;
  }
  await reader.cancel();
  return new Blob(chunks as BlobPart[]);
}

export function decompress(parts: Uint8Array[], format: CompressionFormat): ReadableStream<Uint8Array> {
  return new Blob(parts as BlobPart[]).stream().pipeThrough(new DecompressionStream(format));
}
