import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";

const read = (path: string) => readFileSync(new URL(`../src/${path}`, import.meta.url), "utf8");
const namesIn = (list: string) => list.match(/\b(?!type\b)\w+/g) ?? [];
const PUBLIC = new Set(
  [...read("index.ts").matchAll(/export (?:type )?\{([^}]*)\}/g)].flatMap(([, list]) => namesIn(list)),
);
const FILES = readdirSync(new URL("../src/callbacks", import.meta.url));

test.each(FILES)("callbacks/%s imports only its neighbours, and what a user can", (file) => {
  const source = read(`callbacks/${file}`);
  const imports = [...source.matchAll(/^import ([^;]*) from "([^"]+)";/gm)];
  expect(imports).toHaveLength(source.match(/\bimport\b/g)?.length ?? 0);
  const hidden = imports.flatMap(([, list, from]) => {
    if (/^(\.\/|@kindling\/\w+$)/.test(from)) return [];
    return from.startsWith("../") ? namesIn(list).filter((name) => !PUBLIC.has(name)) : [from];
  });
  expect(hidden).toEqual([]);
});

test("callbacks have no hooks, and the trainer no members, that are hidden from users", () => {
  const paths = ["trainer.ts", "hooks/callback.ts", "hooks/hooks.ts", ...FILES.map((file) => `callbacks/${file}`)];
  expect(paths.filter((path) => read(path).includes("@internal"))).toEqual([]);
});

test("the manual names every hook of a callback, and every member of the trainer", () => {
  const manual = ["trainer", "checkpoints"].map((page) => read(`../../../docs/${page}.md`)).join();
  const source = ["trainer.ts", "hooks/callback.ts"].map(
    (path) => read(path).split(/^export (?=class|interface Callback)/m)[1],
  );
  const members = [...source.join().matchAll(/^ {2}(?:get |async |static |readonly )?(\w+)[?(<:]/gm)].map(
    ([, name]) => name,
  );
  expect(members).toEqual(expect.arrayContaining(["onAfterTrainBatch", "monitor", "logDir"]));
  expect(members.filter((name) => name !== "constructor" && !new RegExp(`[\`.]${name}\\b`).test(manual))).toEqual([]);
});
