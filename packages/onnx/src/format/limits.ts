import { type DescField, type DescMessage, ScalarType } from "@bufbuild/protobuf";
import { BinaryReader, WireType } from "@bufbuild/protobuf/wire";

const MAX_DEPTH = 64;

/** Two bytes of a file can stand for a message that takes hundreds in memory. So that is estimated before decoding. */
export function assertModest(bytes: Uint8Array, root: DescMessage): void {
  const limit = Math.min(2 ** 27 + 2 * bytes.length, 2 ** 29);
  const reader = new BinaryReader(bytes);
  let memory = 0;
  const visit = ({ fields }: DescMessage, end: number, depth: number): void => {
    if (depth > MAX_DEPTH) throw new Error(`its messages are nested over ${MAX_DEPTH} deep`);
    while (reader.pos < end) {
      const [number, wire] = reader.tag();
      const field = fields.find((each) => each.number === number);
      const isPacked = field?.fieldKind === "list" && wire === WireType.LengthDelimited && wireOf(field) !== wire;
      if (field && !isPacked && wire !== wireOf(field)) throw new Error(`a field, ${field.name}, has the wrong type`);
      if (field?.message) {
        memory += 512;
        const length = reader.uint32();
        if (reader.pos + length > end) throw new Error("it ends inside a message");
        visit(field.message, reader.pos + length, depth + 1);
      } else {
        const { length } = reader.skip(wire, number, 1);
        // A number in a list becomes a double, or an object if it has 64 bits.
        const perByte = field?.scalar === ScalarType.INT32 ? 8 : field && wireOf(field) === WireType.Varint ? 32 : 2;
        if (field?.fieldKind === "list")
          memory += isPacked || wire !== WireType.LengthDelimited ? perByte * length : 64;
      }
      if (memory > limit) throw new RangeError(`its nodes and lists would take over ${limit} bytes of memory`);
    }
    if (reader.pos > end) throw new Error("a field reaches past its message");
  };
  visit(root, bytes.length, 0);
}

function wireOf({ message, scalar }: DescField): WireType {
  if (message || scalar === ScalarType.STRING || scalar === ScalarType.BYTES) return WireType.LengthDelimited;
  return scalar === ScalarType.FLOAT ? WireType.Bit32 : scalar === ScalarType.DOUBLE ? WireType.Bit64 : WireType.Varint;
}
