import type { Expr, Layout } from "@kindling/graph";
import type { Device } from "../../../core/devices.ts";
import { opError } from "../../../core/errors.ts";
import type { Tensor } from "../../../core/tensor.ts";
import { Varying } from "../../../core/trace.ts";
import { runOp } from "../../../execution/run-op.ts";
import { assemble } from "../../../primitives/assemble.ts";
import { coordinate, dataNumber, Formula, map } from "../../../primitives/map.ts";
import { assertSameDtype } from "../../indexing/arguments.ts";
import { spanRegion } from "../../shape/layouts.ts";

// What `nn.KVCache` does at its position, in a way that can be replayed.

const sum = new Formula((index: Expr, start: Expr): Expr => index.add(start));

/** The `count` int32 numbers from `start` on. */
export function positionsFrom(start: Varying, count: number, device?: Device): Tensor {
  return runOp("KVCache", () => {
    if (!Number.isSafeInteger(count) || count < 0) throw opError(`${count} is no count of tokens`, RangeError);
    const [first] = Varying.derive(start, (value) => [dataNumber(value, "int32")]);
    return map(sum, [coordinate([count], 0), first], { device });
  });
}

/** `base` with `rows`, which the caller has found to fit, from `start` on. It is not differentiated. */
export function withRows(base: Tensor, rows: Tensor, start: Varying): Tensor {
  return runOp("KVCache", () => {
    assertSameDtype("a new key or value", rows, base);
    const [dim, count] = [base.ndim - 2, rows.size(-2)];
    const region = (whole: Layout): Layout => Varying.derive(start, (at) => [spanRegion(dim, at, count)(whole)])[0];
    return count > 0 ? assemble(base, [{ region, source: rows }]) : base;
  });
}
