import { createWebGpuBackend } from "@kindling/backend-webgpu";
import { type Backend, type Device, matmul, ones, scope, useBackend } from "@kindling/tensor";
import { explainNoGpu, startCpu } from "../backends.ts";

interface Finding {
  readonly works: boolean;
  readonly lines: readonly string[];
}

const CHECK_SIZE = 64;

/** Reports what each device can do here. Resolves to whether `init()` would give one that works. */
export async function doctor(print: (line: string) => void): Promise<boolean> {
  print(`Node ${process.versions.node} on ${process.platform} ${process.arch}`);
  const cpu = await startCpu().then(examine, (error: Error) => unavailable("cpu", error.message));
  for (const line of ["", ...cpu.lines]) print(line);

  const hardware = await createWebGpuBackend({}).catch(explainNoGpu);
  const gpu = typeof hardware === "string" ? unavailable("webgpu", hardware) : await examine(hardware);
  for (const line of ["", ...gpu.lines]) print(line);

  const chosen: Device = typeof hardware === "string" ? "cpu" : "webgpu";
  print(`\ninit() chooses ${chosen}.`);
  return (chosen === "cpu" ? cpu : gpu).works;
}

async function examine(backend: Backend): Promise<Finding> {
  const { description, threads, features } = backend.info;
  const failure = await multiply(backend).then(
    () => null,
    (error: Error) => error.message,
  );
  backend.dispose();
  const rows = Object.entries(features).map(([name, { enabled, reason }]) => {
    const detail = name === "threads" && enabled ? ` (${threads})` : reason ? `: ${reason}` : "";
    return [name, `${enabled ? "on" : "off"}${detail}`];
  });
  rows.push(["self-test", failure === null ? "passed" : `failed: ${failure}`]);
  const width = Math.max(...rows.map(([name]) => name.length));
  const lines = [
    `${backend.device}: ${description}`,
    ...rows.map(([name, text]) => `  ${name.padEnd(width)}  ${text}`),
  ];
  return { works: failure === null, lines };
}

async function multiply(backend: Backend): Promise<void> {
  useBackend(backend);
  const product = scope(() => matmul(ones([CHECK_SIZE, CHECK_SIZE]), ones([CHECK_SIZE, CHECK_SIZE])));
  const wrong = (await product.data()).find((value) => value !== CHECK_SIZE);
  product.dispose();
  if (wrong !== undefined) throw new Error(`a matrix product gave ${wrong} in place of ${CHECK_SIZE}`);
}

function unavailable(device: Device, reason: string): Finding {
  return { works: false, lines: [`${device}: unavailable`, `  ${reason}`] };
}
