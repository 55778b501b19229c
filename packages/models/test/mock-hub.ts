import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { onTestFinished } from "vitest";

export const COMMIT = "a".repeat(40);

type Handler = (request: IncomingMessage, response: ServerResponse) => unknown;

async function serve(handler: Handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  const close = () => void server.close().closeAllConnections();
  onTestFinished(close);
  return { url: `http://127.0.0.1:${(server.address() as { port: number }).port}`, close };
}

/** Answers for `acme/tiny` as the hub does: small files itself, and weights by a redirect to another host. */
export async function mockHub(files: Record<string, Uint8Array | string>) {
  const log: { host: string; method?: string; url?: string; range?: string; token?: string }[] = [];
  /** Each takes one request for a file's contents, in turn. */
  const faults: ((response: ServerResponse, bytes: Buffer) => unknown)[] = [];
  const note = (host: string, { method, url, headers }: IncomingMessage, response: ServerResponse) => {
    log.push({ host, method, url, range: headers.range, token: headers.authorization });
    response.setHeader("access-control-allow-origin", "*");
  };
  const send = (request: IncomingMessage, response: ServerResponse, whole: Buffer) => {
    const from = Number(/\d+/.exec(request.headers.range ?? "0"));
    response.statusCode = from > 0 ? 206 : 200;
    response.setHeader("content-length", whole.length - from);
    const fault = request.method === "GET" && faults.shift();
    return fault ? fault(response, whole.subarray(from)) : response.end(whole.subarray(from));
  };
  const cdn = await serve((request, response) => {
    note("cdn", request, response);
    send(request, response, Buffer.from(files[`${request.url}`.slice(1)]));
  });
  const hub = await serve((request, response) => {
    note("hub", request, response);
    const [, name, revision, file] = /^\/(.+)\/resolve\/([^/]+)\/(.+)$/.exec(`${request.url}`) ?? [];
    const refuse = (status: number, code: string) => response.writeHead(status, { "x-error-code": code }).end();
    if (name === "acme/old")
      return response.writeHead(307, { location: `/acme/tiny/resolve/${revision}/${file}` }).end();
    if (name !== "acme/tiny") return refuse(401, "RepoNotFound");
    if (!["main", "refs%2Fpr%2F1", COMMIT].includes(revision)) return refuse(404, "RevisionNotFound");
    if (!(file in files)) return refuse(404, "EntryNotFound");
    const bytes = Buffer.from(files[file]);
    response.setHeader("x-repo-commit", COMMIT);
    if (file.endsWith(".safetensors")) {
      const tag = `"${createHash("sha256").update(bytes).digest("hex")}"`;
      return response
        .writeHead(302, { location: `${cdn.url}/${file}`, "x-linked-etag": tag, "x-linked-size": bytes.length })
        .end();
    }
    response.setHeader(
      "etag",
      `W/"${createHash("sha1").update(`blob ${bytes.length}\0`).update(bytes).digest("hex")}"`,
    );
    return send(request, response, bytes);
  });
  return { ...hub, cdn: cdn.url, log, faults };
}
