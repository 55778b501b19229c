const END_BYTES = 22;
const END_SIGNATURE = 0x06054b50;

/** fflate neither verifies nor reports the CRC-32 that the directory gives for each file. */
export function storedChecksums(bytes: Uint8Array): number[] {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let end = bytes.length - END_BYTES;
  while (view.getUint32(end, true) !== END_SIGNATURE) end--;
  const [length, start] = [view.getUint32(end + 12, true), view.getUint32(end + 16, true)];
  const checksums: number[] = [];
  for (let at = start; at < start + length; ) {
    checksums.push(view.getInt32(at + 16, true));
    // A record is 46 bytes, then a name, extra fields and a comment.
    at += 46 + view.getUint16(at + 28, true) + view.getUint16(at + 30, true) + view.getUint16(at + 32, true);
  }
  return checksums;
}
