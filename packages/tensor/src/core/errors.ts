import { describeOrigin, type Shape } from "@kindling/graph";
import { context } from "./context.ts";

/** Deep enough to reach the user's line from inside a composite op inside nested modules. */
const STACK_DEPTH = 60;

/** An error that opens with the running op and its layer. */
export function opError(message: string, Kind: new (message: string) => Error = Error): Error {
  const { origin, layer } = context;
  const where = origin ? `${describeOrigin(origin)}: ` : layer ? `${layer.path()}: ` : "";
  return withDeepStack(() => new Kind(where + message));
}

/** The stack as it is now, for an error that may be thrown later. */
export function callSite(): Error {
  return withDeepStack(() => new Error());
}

export function withDeepStack(makeError: () => Error): Error {
  const depth = Error.stackTraceLimit;
  // An assignment would throw where built-in objects are frozen.
  Reflect.set(Error, "stackTraceLimit", Math.max(depth, STACK_DEPTH));
  const error = makeError();
  Reflect.set(Error, "stackTraceLimit", depth);
  return error;
}

export function formatShape(shape: Shape): string {
  return `[${shape.join(", ")}]`;
}
