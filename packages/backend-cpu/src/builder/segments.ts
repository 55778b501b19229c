import { Expression, isAccess, type Op } from "./expression.ts";
import { FunctionBuilder, type Statement, type Value } from "./function.ts";
import { Int, int, Pointer, pointer } from "./int.ts";

/**
 * Past 4 GiB, generators still compute addresses in 32 bits, but each counts from a page of its own, just below its
 * allocation: its *segment*. This finds the segment of every address, and makes each access one through a pointer.
 *
 * An address has the segment of what it was computed from: of the first operand that has one, so write `base.add(n)`.
 * Calls pass a page with every argument. Only a function that is entered from outside, in the first 4 GiB, gets none.
 */
export function withSegments(fn: FunctionBuilder, isEntry: boolean): FunctionBuilder {
  const count = fn.parameters.length;
  const added = isEntry ? 0 : count;
  const result = new FunctionBuilder(count + added, fn.lanes);
  for (const type of fn.variables.slice(count)) result.variables.push(type);
  const renumbered = (variable: number): number => (variable < count ? variable : variable + added);
  const segmentOf = findSegments(fn, isEntry);

  // A segment is known by the variable that it came in.
  const pages = new Map<Segment, Int>(result.parameters.slice(count).map((page, variable) => [variable, page]));
  const starts = new Map<Segment, Pointer>();
  const atStart = result.bookmark();
  const locate = (address: Expression): Pointer => {
    const segment = segmentOf(address);
    if (segment === "mixed") throw new Error("a kernel has an address that may lie in either of two allocations");
    const [page, offset] = [pages.get(segment), rewrite(address) as Int];
    if (!page) return pointer(offset);
    if (!starts.has(segment)) starts.set(segment, atStart(startOf(page)));
    return (starts.get(segment) as Pointer).add(offset);
  };

  // Shared branches stay shared, so that they are still computed once.
  const rewritten = new Map<Expression, Expression>();
  const rewrite = <E extends Expression>(expression: E): E =>
    (rewritten.get(expression) ?? rewritten.set(expression, rebuild(expression)).get(expression)) as E;
  const rebuild = ({ type, op, args, number, forLane }: Expression): Expression => {
    if (op === "pointer.of") return locate(args[0]);
    const moved = args.map((arg, i) => (i === 0 && arg.type === "int" && isAccess(op) ? locate(arg) : rewrite(arg)));
    const detail = op === "variable" ? renumbered(number) : number;
    return type === "int" ? new Int(op, moved, detail) : new Expression(type, op, moved, detail, forLane);
  };

  const declare = (type: Value["type"]): number => result.variables.push(type) - 1;
  const bodies = new Map<Statement[], Statement[]>();
  const nested = (statements: Statement[], body: Statement[] = []): Statement[] => {
    bodies.set(statements, body);
    for (const statement of statements) body.push(...convert(statement));
    return body;
  };
  const convert = (statement: Statement): Statement[] => {
    switch (statement.kind) {
      case "do":
        return [{ kind: "do", effect: rewrite(statement.effect) }];
      case "set": {
        const { variable, value } = statement;
        if (value.op !== "inSegment") return [{ kind: "set", variable: renumbered(variable), value: rewrite(value) }];
        const [offset, page] = value.args.map(rewrite) as Int[];
        const start = declare("pointer");
        pages.set(variable, page);
        starts.set(variable, new Pointer("variable", [], start));
        return [
          { kind: "set", variable: renumbered(variable), value: offset },
          { kind: "set", variable: start, value: startOf(page) },
        ];
      }
      case "if": {
        const { condition, body, otherwise } = statement;
        return [
          { kind: "if", condition: rewrite(condition), body: nested(body), otherwise: otherwise && nested(otherwise) },
        ];
      }
      case "jump":
        return [{ kind: "jump", condition: rewrite(statement.condition), target: bodies.get(statement.target) ?? [] }];
      case "call": {
        const { args } = statement;
        const callee = typeof statement.callee === "string" ? statement.callee : helperFor(statement.callee);
        const segments = args.map(segmentOf).map((each) => (each === "mixed" ? NO_PAGE : (pages.get(each) ?? int(0))));
        result.callees.add(callee);
        return [{ kind: "call", callee, args: [...args.map(rewrite), ...segments] }];
      }
      default:
        return [{ kind: statement.kind, body: nested(statement.body) }];
    }
  };
  nested(fn.body, result.body);
  return result;
}

/** An address that counts from the start of a page. It must be given straight to a variable. */
export function inSegment(offset: Int, page: Int): Int {
  return new Int("inSegment", [offset, page]);
}

/** Outside any memory, for a value that is no address unless a generator is at fault. */
const NO_PAGE = int(-1);

const startOf = (page: Int): Pointer => new Pointer("pointer.page", [page]);

const helpers = new WeakMap<FunctionBuilder, FunctionBuilder>();

function helperFor(fn: FunctionBuilder): FunctionBuilder {
  if (!helpers.has(fn)) helpers.set(fn, withSegments(fn, false));
  return helpers.get(fn) as FunctionBuilder;
}

type Segment = number | "low" | "mixed" | undefined;

const KEEPS_SEGMENT: readonly Op[] = ["add", "and", "or", "i32v.add", "i32v.splat", "i32v.lane", "vec.shuffle"];

function findSegments(fn: FunctionBuilder, isEntry: boolean): (value: Expression) => Segment {
  // An entry's first parameter is a number, and the others are addresses.
  const segments = fn.parameters.map((_, i): Segment => (!isEntry ? i : i > 0 ? "low" : undefined));
  const either = (a: Segment, b: Segment): Segment =>
    a === undefined || b === undefined || a === b ? (a ?? b) : "mixed";
  const segmentOf = ({ op, args: [a, b], number }: Expression): Segment => {
    if (op === "variable") return segments[number];
    if (op === "sub") return segmentOf(a) === segmentOf(b) ? undefined : segmentOf(a);
    if (op === "select" || op === "vec.select") return either(segmentOf(a), segmentOf(b));
    return KEEPS_SEGMENT.includes(op) ? (segmentOf(a) ?? (b && segmentOf(b))) : undefined;
  };
  let changed = true;
  const visit = (statement: Statement): void => {
    if ("body" in statement) statement.body.forEach(visit);
    if (statement.kind === "if") statement.otherwise?.forEach(visit);
    if (statement.kind !== "set") return;
    const { variable, value } = statement;
    const segment = either(segments[variable], value.op === "inSegment" ? variable : segmentOf(value));
    changed ||= segment !== segments[variable];
    segments[variable] = segment;
  };
  while (changed) {
    changed = false;
    fn.body.forEach(visit);
  }
  return segmentOf;
}
