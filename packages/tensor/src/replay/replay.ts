import { sameNumbers } from "@kindling/graph";
import { context } from "../core/context.ts";
import { mapTensors, sameItems } from "../core/structure.ts";
import type { Tensor } from "../core/tensor.ts";
import { type CompileOptions, compile } from "../execution/compile.ts";
import { runOp } from "../execution/run-op.ts";
import { copy, viewOf } from "../primitives/copy.ts";
import { Recording } from "./recording.ts";

/** For as many kinds of arguments, such as a short last batch. */
const MOST_RECORDINGS = 16;
/** One less than a prime, so that the checks meet every phase of a shorter period. */
const LONGEST_GAP = 96;
/** The first calls with each kind of arguments may make state, such as an optimizer's. */
const OBSTACLES_ALLOWED = 2;

interface Known<R> {
  /** All that the call was given but the tensors' elements. */
  readonly form: readonly unknown[];
  readonly recording: Recording<R>;
  /** How many calls lay between the last two checks, and how many are left until the next. */
  readonly gap: number;
  left: number;
}

/**
 * Like `compile`, for a function whose JavaScript does the same on every call with arguments of the same shapes.
 * Most calls then skip that JavaScript, and repeat the ops that it recorded on the present values of its tensors.
 * Some calls run it to check, and throw if it did something else.
 *
 * Random ops stay random. A change of a learning rate, a module's field or mode, or what is frozen is seen at once,
 * and the next call runs the function. No gradient flows into its arguments or out of its results.
 */
export function replay<This, Args extends unknown[], R>(
  fn: (this: This, ...args: Args) => R,
  options?: CompileOptions,
): (this: This, ...args: Args) => R {
  return replaying(fn, null, options);
}

/** What the loops over one model's step pass on to each other: the fingerprint of the step that last passed a check. */
export interface Steadiness {
  fingerprint?: ArrayLike<number>[];
}

/**
 * For a model's step in a short loop. Where it calls hooks, or `replay` would refuse it, this is `compile`. After the
 * first check the others are far apart at once, as each costs several calls. A first call that records just what was
 * `checked` in an earlier loop counts as that check.
 */
export function replayWherePossible<Args extends unknown[], R>(
  fn: (...args: Args) => R,
  checked: Steadiness,
): (...args: Args) => R {
  return replaying(fn, checked);
}

function replaying<This, Args extends unknown[], R>(
  fn: (this: This, ...args: Args) => R,
  checked: Steadiness | null,
  options?: CompileOptions,
): (this: This, ...args: Args) => R {
  if (typeof fn !== "function") throw new TypeError(`replay: expected a function, not ${typeof fn}`);
  const name = fn.name ? `replay(${fn.name})` : "replay";
  const isLenient = checked !== null;
  let known: Known<R>[] = [];
  /** The forms of the latest calls, as far back as none could be replayed. */
  let obstructed: unknown[][] = [];
  let hasGivenUp = false;

  function step(this: This, ...given: Args): R {
    if (hasGivenUp) return fn.apply(this, given);
    const tensors: Tensor[] = [];
    const form: unknown[] = [this, context.gradEnabled, context.precision];
    const own = (tensor: Tensor): Tensor => {
      if (tensor.requiresGrad && context.gradEnabled) {
        throw new Error(`${name}: an argument requires a gradient, which it would not get. Use compile().`);
      }
      form.push(tensor.dtype, tensor.shape.join());
      // Slices of one tensor at many places then share a recording.
      tensors.push(tensor.view.offset === 0 ? viewOf(tensor) : runOp("replay", () => copy(tensor)));
      return tensors[tensors.length - 1];
    };
    const args = mapTensors(given, own, form);
    // These look at each op as it is called.
    if (context.trace || context.segment || context.checkResult || context.batch) return fn.apply(this, args);

    const earlier = known.find((each) => sameItems(each.form, form));
    const bound = earlier?.recording.bind(tensors);
    if (earlier && bound && earlier.left > 0) {
      earlier.left--;
      return earlier.recording.play(bound);
    }

    const recording = new Recording(tensors, () => fn.apply(this, args));
    const { obstacle, result, trace } = recording;
    if (trace.isOneOff && !bound) return result;
    const news = trace.isOneOff ? "reads a cache's length, or resets it" : obstacle;
    const difference = bound && (news ? `it now ${news}` : earlier?.recording.differenceFrom(recording));
    obstructed = obstacle ? [...obstructed.slice(-OBSTACLES_ALLOWED * MOST_RECORDINGS), form] : [];
    const obstacles = obstructed.filter((each) => sameItems(each, form)).length;
    // After a gap, calls have been replayed that may have been wrong.
    hasGivenUp = isLenient && (difference ? earlier?.gap === 0 : trace.hasHooks || obstacles > OBSTACLES_ALLOWED);
    if (checked && difference) checked.fingerprint = undefined;
    if (hasGivenUp) return result;
    if (difference) {
      throw new Error(
        `${name}: the function does not do the same on every call, so the calls since the last check may have been ` +
          `wrong. What changed: ${difference}. Pass what varies as an argument, or use compile().`,
      );
    }
    if (obstacles > OBSTACLES_ALLOWED) {
      throw new Error(
        `${name}: the function ${obstacle}, which a replay would skip. Do that outside, or use compile().`,
      );
    }
    known = known.filter((each) => each !== earlier).slice(1 - MOST_RECORDINGS);
    let gap = earlier && bound ? Math.min(2 * earlier.gap + 2, LONGEST_GAP) : 0;
    if (checked && !obstacle) {
      const { fingerprint } = recording;
      const was = checked.fingerprint;
      if (bound) checked.fingerprint = fingerprint;
      const isAsBefore =
        was?.length === fingerprint.length && was.every((each, i) => sameNumbers(each, fingerprint[i]));
      if (bound || isAsBefore) gap = LONGEST_GAP;
    }
    if (!obstacle) known.push({ form, recording, gap, left: gap });
    return result;
  }
  return compile(Object.defineProperty(step, "name", { value: fn.name }), options);
}
