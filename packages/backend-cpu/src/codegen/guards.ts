import type { FunctionBuilder } from "../builder/function.ts";
import { type Int, i32 } from "../builder/int.ts";
import { i32v, MIN_LANES, type Vec } from "../builder/vector.ts";
import { CONTROL, FAULT } from "./memory-map.ts";

interface Reporter {
  readonly fn: FunctionBuilder;
  readonly task: Int;
  readonly faultRecord: Int;
}

/** Keeps the first failure of this thread's lowest task. With no failure yet, the task wraps to the largest. */
export function checkGuard({ fn, task, faultRecord }: Reporter, site: Int, [ok, value, detail]: readonly Int[]): void {
  fn.if(ok.eq(0), () =>
    fn.if(
      i32
        .load(faultRecord, 4 * FAULT.task)
        .sub(1)
        .gt(task),
      () => {
        fn.do(i32.store(faultRecord, task.add(1), 4 * FAULT.task));
        fn.do(i32.store(faultRecord, site, 4 * FAULT.site));
        fn.do(i32.store(faultRecord, value, 4 * FAULT.value));
        fn.do(i32.store(faultRecord, detail, 4 * FAULT.detail));
        fn.do(i32.store(4 * CONTROL.faulted, 1));
      },
    ),
  );
}

export function checkGuardLanes(reporter: Reporter, site: Int, operands: readonly Vec[]): void {
  reporter.fn.if(i32v.allTrue(operands[0]).eq(0), () => {
    for (let lane = 0; lane < MIN_LANES; lane++) {
      const inLane = operands.map((operand) => i32v.lane(operand, lane));
      checkGuard(reporter, site, inLane);
    }
  });
}
