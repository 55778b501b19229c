import type { LoopKernel } from "@kindling/graph";
import { ceilDiv, range } from "../../integers.ts";
import { Axes, fastestAxis, isVectorAlong, movedLast, reachOf } from "../../wgsl/axes.ts";
import { affinesOf, allowsOverhang, Point } from "../../wgsl/point.ts";
import { type Launch, Shader } from "../../wgsl/shader.ts";

/** One thread for each point, or for each four where the stores are vectors. */
export function mapLaunch(kernel: LoopKernel): Launch {
  const kept = range(kernel.sizes.length).filter((axis) => !kernel.reduced[axis]);
  return launchOver(kernel, Axes.of(kernel.sizes, movedLast(kept, readingAxis(kernel)), affinesOf(kernel)), false);
}

/** A member of a group. Its code does not depend on its length, so that members can share a dispatch. */
export function memberLaunch(kernel: LoopKernel): Launch {
  return launchOver(kernel, Axes.single(0, kernel.sizes[0]), true);
}

function launchOver(kernel: LoopKernel, axes: Axes, shareable: boolean): Launch {
  const vector = axes.find(
    ({ axis, size }) =>
      kernel.stores.every((store) => isVectorAlong(store, kernel.sizes, axis)) &&
      (size % 4 === 0 || allowsOverhang(kernel, axis)),
  );
  const steps = axes.inQuads(vector?.axis);
  const shader = new Shader({ shareable });
  const position = steps.locate(shader, shader.globalThread(steps.count));
  let mask: string | undefined;
  if (vector && allowsOverhang(kernel, vector.axis)) {
    const first = position.find(({ axis }) => axis === vector.axis)?.coordinate;
    mask = shader.let("mask", `${first} + vec4u(0, 1, 2, 3) < vec4(${shader.param(vector.size)})`);
  }
  const point = new Point(shader, kernel, { position, vectorAxis: vector?.axis });
  point.evaluateAll();
  for (const store of kernel.stores.keys()) point.store(store, { mask });
  return shader.finish(ceilDiv(steps.count, shader.threads));
}

/**
 * The axis that neighbouring threads should follow, if all full-size loads agree on one. In a transposition they then
 * read whole cache lines, while each writes a vector along the other axis.
 */
function readingAxis({ loads, stores, sizes }: LoopKernel): number | undefined {
  const reach = Math.max(...stores.map((store) => reachOf(store, sizes)));
  const [axis, ...others] = loads
    .filter((load) => reachOf(load, sizes) >= reach)
    .map((load) => fastestAxis(load, sizes));
  return axis !== undefined && sizes[axis] >= 16 && others.every((other) => other === axis) ? axis : undefined;
}
