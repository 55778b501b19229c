import { describe, expect, test, vi } from "vitest";
import { createRegistry, t } from "../src/index.ts";
import { anything, cpu, gpu, Tensor, tensor, untyped } from "./fixtures.ts";

describe("by key", () => {
  const operand = t.union(tensor, t.number);
  const declaration = () =>
    createRegistry().declare("f", {
      args: [operand.arg("a"), t.list(t.nullable(tensor)).optional("b")],
      options: { mask: t.nullable(tensor).default(null), k: t.int.default(1) },
      returns: t.string,
    });

  test("any dispatched value chooses, and the default serves the rest", () => {
    const f = declaration().implement(() => "default");
    expect(f(gpu)).toBe("default");
    f.register("webgpu", (_a, _b, { k }) => `gpu ${k}`);
    expect([f(gpu), f(1, [null, gpu]), f(1, { mask: gpu, k: 2 }), f(gpu, [])]).toEqual([
      "gpu 1",
      "gpu 1",
      "gpu 2",
      "gpu 1",
    ]);
    expect([f(cpu), f(1), f(1, [null])]).toEqual(["default", "default", "default"]);
  });

  test("different keys are refused, even if one implementation serves both", () => {
    const f = declaration().implement(() => "default");
    const message = 'f: mixed backends: a is "cpu", but b[1] is "webgpu". Move one with await t.to("cpu")';
    expect(() => f(cpu, [cpu, gpu, cpu])).toThrow(message);
    f.register(["cpu", "webgpu"], () => "both");
    expect(() => f(cpu, [cpu, gpu, cpu])).toThrow(message);
    expect(() => f(gpu, { mask: cpu })).toThrow('a is "webgpu", but mask is "cpu"');
  });

  test("an empty list is refused when nothing else gives a key", () => {
    const f = declaration().implement(() => "default");
    expect(() => f(1, [])).toThrow("f: b is empty, so there is nothing to dispatch on");
    expect(f(1, [], { mask: cpu })).toBe("default");
  });

  test("a missing implementation lists the others", () => {
    const f = declaration().abstract();
    expect(() => f(cpu)).toThrow('f: no implementation for "cpu". Registered: none');
    f.register(["a", "b"], () => "");
    expect(() => f(cpu)).toThrow('f: no implementation for "cpu". Registered: "a", "b"');
    expect(() => f(1)).toThrow("f: no argument to dispatch on, and no default implementation");
  });

  test("a duplicate is refused and changes nothing", () => {
    const f = declaration().implement(() => "default");
    f.register("cpu", () => "first");
    expect(() => f.register(["webgpu", "cpu"], () => "second")).toThrow(
      'f: an implementation for "cpu" is already registered',
    );
    expect([f(cpu), f(gpu)]).toEqual(["first", "default"]);
  });

  test("a registration that does not fit is refused", () => {
    const register = untyped(declaration().abstract().register);
    const four = (_a: unknown, _b: unknown, _c: unknown, _d: unknown) => "";
    expect(() => register("cpu", four)).toThrow(
      'f: the implementation for "cpu" takes 4 parameters, but gets 3 from f(a:',
    );
    expect(() => untyped(declaration().implement)(four)).toThrow("f: the default implementation takes 4 parameters");
    expect(() => register("cpu", 1)).toThrow('f: the implementation for "cpu" must be a function, got 1');
    expect(() => register(cpu, () => "")).toThrow("f: a key must be a class or a string, got an instance of Tensor");
    expect(() => register([], () => "")).toThrow("f: register needs at least one key");
    const zero = createRegistry()
      .declare("zero", { args: [], returns: t.int })
      .implement(() => 0);
    expect(() => zero.register("cpu", () => 1)).toThrow("zero: cannot register: no argument to dispatch on");
  });
});

describe("by class", () => {
  class Base {}
  class Child extends Base {}
  class Grandchild extends Child {}
  class Sibling extends Base {}
  const object = t.dispatched("object", {
    is: (value): value is object => typeof value === "object" && value !== null,
  });
  const declaration = () => createRegistry().declare("f", { args: [t.list(object).arg("all")], returns: t.string });

  test("a subclass finds its nearest ancestor, whenever that was registered", () => {
    const f = declaration().implement(() => "default");
    expect(f([new Grandchild()])).toBe("default");
    f.register(Base, () => "base");
    expect(f([new Grandchild()])).toBe("base");
    f.register(Child, () => "child");
    expect([f([new Grandchild()]), f([new Sibling()]), f([Object.create(null)])]).toEqual(["child", "base", "default"]);
  });

  test("classes meet in the nearest implementation that serves them all", () => {
    const f = declaration().implement(() => "default");
    expect(f([new Child(), new Base()])).toBe("default");
    f.register(Child, () => "child");
    f.register(Base, () => "base");
    f.register([Array, Float32Array], () => "array");
    expect(f([new Grandchild(), new Child()])).toBe("child");
    expect(f([new Child(), new Sibling()])).toBe("base");
    expect(f([[], new Float32Array()])).toBe("array");
    expect(() => f([[], new Child()])).toThrow("f: mixed backends: all[0] is Array, but all[1] is Child");
  });

  test("a string cannot be a key", () => {
    expect(() =>
      declaration()
        .abstract()
        .register("Base", () => ""),
    ).toThrow('f: a key must be a class, got "Base"');
  });
});

describe("loading on demand", () => {
  function setUp() {
    const registry = createRegistry();
    const args = [tensor.arg("input")] as const;
    const now = registry.declare("now", { args, returns: t.string }).implement(() => "default");
    const later = registry.declare("later", { args, returns: t.promise(t.string) }).abstract();
    return { registry, now, later };
  }

  test("a synchronous loader runs once, at the first call that needs it", () => {
    const { registry, now } = setUp();
    const load = vi.fn(() => now.register("webgpu", () => "gpu"));
    registry.lazy("webgpu", load);
    expect(now(cpu)).toBe("default");
    expect(load).not.toHaveBeenCalled();
    expect([now(gpu), now(gpu)]).toEqual(["gpu", "gpu"]);
    expect(load).toHaveBeenCalledOnce();
  });

  test("async functions wait for an async loader, and others say to wait", async () => {
    const { registry, now, later } = setUp();
    const load = vi.fn(async () => {
      await new Promise((resolve) => setTimeout(resolve));
      later.register("webgpu", async () => "gpu");
    });
    registry.lazy("webgpu", load);
    expect(() => now(gpu)).toThrow('now: the backend for "webgpu" is still loading; await load("webgpu") first');
    expect(await Promise.all([later(gpu), later(gpu), registry.load("webgpu")])).toEqual(["gpu", "gpu", undefined]);
    expect(now(gpu)).toBe("default");
    expect(load).toHaveBeenCalledOnce();
  });

  test("the reason for a failure is kept and shown, and other keys work", async () => {
    const { registry, now, later } = setUp();
    const cause = new Error("Cannot find module 'webgpo'");
    registry.lazy("webgpu", () => Promise.reject(cause));
    registry.lazy("tpu", () => {
      throw cause;
    });
    const reason = "the backend for \"webgpu\" failed to load: Error: Cannot find module 'webgpo'";
    await expect(later(gpu)).rejects.toMatchObject({ message: `later: ${reason}`, cause });
    await expect(registry.load("webgpu")).rejects.toMatchObject({ message: reason, cause });
    expect(() => now(gpu)).toThrow(`now: ${reason}`);
    expect(() => now(new Tensor("tpu"))).toThrow('now: the backend for "tpu" failed to load: Error: Cannot find');
    expect(now(cpu)).toBe("default");
  });

  test("a second loader and an unknown key are refused", async () => {
    const { registry } = setUp();
    registry.lazy("webgpu", () => {});
    expect(() => registry.lazy("webgpu", () => {})).toThrow('lazy: "webgpu" already has a loader');
    await expect(registry.load("gpu")).rejects.toThrow('load: no loader for "gpu"');
  });
});

describe("the registry", () => {
  const spec = {
    args: [tensor.arg("input"), t.list(t.nullable(tensor)).optional("others")],
    options: { dim: t.int, mode: t.literal("a", "b").default("a") },
    returns: anything,
    meta: { category: "math" },
  } as const;

  test("lists what was declared", () => {
    const registry = createRegistry<{ category: string }>();
    const f = registry.declare("f", spec).implement(() => 1);
    registry.declare("g", spec).abstract();
    f.register("webgpu", () => 2);
    expect(registry.list().map((entry) => [entry.name, entry.meta.category, entry.hasDefault, entry.keys()])).toEqual([
      ["f", "math", true, ["webgpu"]],
      ["g", "math", false, []],
    ]);
    expect(registry.get("f")?.call).toBe(f);
    expect(registry.get("toString")).toBeUndefined();
    expect(f.name).toBe("f");
    const { signature } = registry.list()[0];
    expect(String(signature)).toBe(
      'f(input: Tensor, others?: (Tensor | null)[], { dim: integer, mode: "a" | "b" = "a" }): anything',
    );
    expect(signature.args[1]).toMatchObject({ name: "others", optional: true, type: { kind: "list" } });
    expect(signature.defaults.mode).toBe("a");
    expect(() => registry.declare("f", spec).abstract()).toThrow("f: a function of this name is already declared");
  });

  test("around is resolved once and wraps every call, bad ones too", () => {
    const log: string[] = [];
    const { declare } = createRegistry<{ category: string }>({
      around(call, { name, meta }) {
        log.push(`declare ${meta.category}`);
        return (...args) => {
          log.push(name);
          return call(...args);
        };
      },
    });
    const f = declare("f", spec).implement(() => 1);
    f.register("webgpu", () => 2);
    expect([f(cpu, { dim: 0 }), f(gpu, { dim: 0 })]).toEqual([1, 2]);
    expect(() => untyped(f)()).toThrow("f: input must be Tensor");
    expect(log).toEqual(["declare math", "f", "f", "f"]);
  });
});
