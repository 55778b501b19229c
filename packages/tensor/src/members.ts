// `Tensor` knows nothing of the layers above it. Here it gets the members that they implement.
import { assign } from "./autograd/assign.ts";
import { backward } from "./autograd/backward.ts";
import { gradOf, leafOf, setGrad, setRequiresGrad } from "./autograd/leaf.ts";
import { formatShape, opError } from "./core/errors.ts";
import { type Members, Tensor } from "./core/tensor.ts";
import { formatTensor } from "./host/format.ts";
import { nest, readData, readDataSync } from "./host/read.ts";
import * as methods from "./ops/methods.ts";

const members: Members & ThisType<Tensor> = {
  get requiresGrad() {
    return this.cell.edge?.node.active ?? false;
  },
  set requiresGrad(value) {
    setRequiresGrad(this, value);
  },
  get isLeaf() {
    return !this.cell.edge || leafOf(this) !== null;
  },
  get grad() {
    return gradOf(this);
  },
  set grad(value) {
    setGrad(this, value);
  },
  backward(options) {
    backward(this, options);
  },
  assign(value) {
    assign(this, value);
    return this;
  },
  data(into) {
    return readData(this, into) as never;
  },
  dataSync() {
    return readDataSync(this) as never;
  },
  async item() {
    return (await readData(single(this)))[0];
  },
  itemSync() {
    return readDataSync(single(this))[0];
  },
  async toArray(ndim?: number) {
    if ((ndim ?? this.ndim) !== this.ndim) throw opError(`toArray(${ndim}): the shape is ${formatShape(this.shape)}`);
    return nest(await readData(this), this.shape) as never;
  },
  toString() {
    return formatTensor(this);
  },
};

function single(tensor: Tensor): Tensor {
  if (tensor.numel() === 1) return tensor;
  throw opError(`item() needs a tensor with one element, not shape ${formatShape(tensor.shape)}. Use data().`);
}

for (const [name, descriptor] of Object.entries(Object.getOwnPropertyDescriptors(members))) {
  Object.defineProperty(Tensor.prototype, name, { ...descriptor, enumerable: false });
}

// PyTorch's ways to change a tensor would only give the handle a property.
function refuseToSet(name: string, instead: string): never {
  throw opError(`setting a tensor's ${name} would have no effect. ${instead}`, TypeError);
}

Object.defineProperty(Tensor.prototype, "data", {
  get: () => members.data,
  set: () => refuseToSet("data", "Call assign(value)."),
});

// It hears only of names that a tensor does not have, so ops never meet it.
const unknownNames: ProxyHandler<object> = {
  set(target: object, name: string | symbol, value: unknown, tensor: Tensor): boolean {
    if (name === "requires_grad") refuseToSet(name, "Set requiresGrad.");
    // A number, a slice, or the text of a list or of a mask.
    if (typeof name === "string" && /^[-\d:.]|\(/.test(name)) {
      refuseToSet("elements by index", "Make a new one with where(), maskedFill() or scatter(), and assign() that.");
    }
    return Reflect.set(target, name, value, tensor);
  },
};
Object.setPrototypeOf(Tensor.prototype, new Proxy({}, unknownNames));

for (const [name, fn] of Object.entries<unknown>(methods)) {
  Object.defineProperty(Tensor.prototype, name, {
    value(this: Tensor, ...args: unknown[]): unknown {
      return (fn as (...args: unknown[]) => unknown)(this, ...args);
    },
    configurable: true,
    writable: true,
  });
}
