import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { io } from "kindling";
import { MINILM } from "../src/protocol.ts";

export const FRUITS = ["fig", "pear", "plum", "lime", "kiwi"];
export const ANIMALS = ["cat", "dog", "hen", "cow", "fox"];

/** A random BERT, 8 wide, that transformers wrote, and a tokenizer of whole words. */
function tinyModel(): Record<string, string | Uint8Array> {
  const fixture = (name: string) =>
    readFileSync(new URL(`../../../packages/models/test/architectures/fixtures/bert/${name}`, import.meta.url));
  // The fixture's weights are large, to show any mistake in a layer. Smaller ones learn in few steps.
  const { tensors } = io.decodeSafetensors(fixture("model.safetensors"));
  for (const [name, { data }] of Object.entries(tensors)) {
    data.set(data.map((value) => (name.endsWith("LayerNorm.weight") ? 1 : value / 10)));
  }
  const vocab = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ...FRUITS, ...ANIMALS];
  return {
    "config.json": fixture("config.json"),
    "model.safetensors": io.encodeSafetensors(tensors),
    "vocab.txt": vocab.join("\n"),
  };
}

/** Serves a model under MiniLM's name, from an origin of its own. */
export async function serveHub(files = tinyModel()) {
  /** All that reached it: each request's method, address and headers. */
  const heard: string[] = [];
  /** Each takes one request for the weights, in turn. */
  const faults: ((response: ServerResponse) => void)[] = [];
  const server = createServer(({ method, url = "", headers }, response) => {
    heard.push(`${method} ${url} ${JSON.stringify(headers)}`);
    const name = url.replace(`/${MINILM.name}/resolve/${MINILM.revision}/`, "");
    response.setHeader("access-control-allow-origin", "*");
    const fault = name === "model.safetensors" && faults.shift();
    if (fault) fault(response);
    else response.writeHead(name in files ? 200 : 404).end(files[name]);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, heard, faults, close: () => server.close().closeAllConnections() };
}
