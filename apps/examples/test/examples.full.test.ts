import { readdirSync, readFileSync } from "node:fs";
import { expect, test, vi } from "vitest";

/** Runs a program, and gives each number that it prints after `label`. */
async function run(name: string, ...labels: string[]): Promise<number[][]> {
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  await import(`../src/${name}.ts`);
  const text = log.mock.calls.join("\n");
  log.mockRestore();
  return labels.map((label) =>
    [...text.matchAll(RegExp(`${label} ([\\d.]+)`, "g"))].map(([, number]) => Number(number)),
  );
}

test("the VAE beats the 206 nats of independent pixels by far", async () => {
  const [losses] = await run("vae", "test loss");
  expect(losses.at(-1)).toBeLessThan(125);
});

test("PPO keeps the pole up for the 195 steps that count as solved", async () => {
  const [lengths] = await run("ppo", "mean length");
  expect(lengths[0]).toBeLessThan(40);
  expect(lengths.at(-1)).toBeGreaterThan(195);
});

test("the physics-informed network finds the true solution", async () => {
  const [errors] = await run("pinn", "relative error");
  expect(errors.at(-1)).toBeLessThan(0.05);
});

test("eight keywords are told apart, though pairs differ only in order", async () => {
  const [accuracies] = await run("keywords", "accuracy");
  expect(accuracies.at(-1)).toBeGreaterThan(0.9);
});

test("private SGD learns digits on a small budget", async () => {
  const [accuracies, epsilons] = await run("private-sgd", "accuracy", "epsilon");
  expect(accuracies.at(-1)).toBeGreaterThan(0.85);
  expect(epsilons.at(-1)).toBeGreaterThan(1);
  expect(epsilons.at(-1)).toBeLessThan(1.5);
});

test("each is under 100 lines", () => {
  const folder = new URL("../src/", import.meta.url);
  for (const file of readdirSync(folder)) {
    expect(readFileSync(new URL(file, folder), "utf8").split("\n").length, file).toBeLessThanOrEqual(100);
  }
});
