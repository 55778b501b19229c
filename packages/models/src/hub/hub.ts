import type { Source } from "@kindling/io";
import { is, show } from "@kindling/tensor/internal";

/** How far one file has come, in bytes. `total` is 0 while it is unknown. */
export interface DownloadProgress {
  readonly file: string;
  readonly loaded: number;
  readonly total: number;
}

/** How to get a model that is not in a folder. */
export interface HubOptions {
  /** A branch, tag or commit; `"main"` by default. The cache keeps a branch at the commit that it first found. */
  readonly revision?: string;
  /** For private and gated models. In Node it is `HF_TOKEN` by default, or what `hf auth login` stored. */
  readonly token?: string;
  /** The hub's address. In Node it is `HF_ENDPOINT` by default. */
  readonly endpoint?: string;
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: DownloadProgress) => void;
}

export const HUB_OPTIONS = {
  revision: is.optional(is.text),
  token: is.optional(is.text),
  endpoint: is.optional(is.text),
  signal: is.optional(is.having<AbortSignal>("an AbortSignal", "throwIfAborted")),
  onProgress: is.optional(is.func),
};

/** Where the files of one model are. */
export interface Place {
  /** Null if the model has no such file. */
  find(file: string): Promise<Source | null>;
  /** Why a file may be absent, if there is more to it than that the model lacks it. */
  readonly doubt?: string;
}

/** What differs between Node and the browser. */
export interface Platform {
  /** The full name of a folder in `storage`, or null if there is none. */
  folder(name: string): Promise<string | null>;
  /** The address of a folder on the web, or null if the name is none. */
  url(name: string): string | null;
  hub(name: string, options: HubOptions): Place;
}

/** A failure that may pass: no connection, a broken one, or a busy server. */
export class Unreachable extends Error {}

/** Names come from a repository's own files, and must stay inside its folder. */
export function checkPath(what: string, path: string): string {
  if (path.split("/").every((part) => /^[^\\:\p{Cc}]+$/u.test(part) && !/^[. ]+$/.test(part))) return path;
  throw new Error(`${what} ${show(path)} would leave the model's folder`);
}

export function addressOf(name: string, file: string, { endpoint, revision = "main" }: HubOptions): string {
  const hub = (endpoint || "https://huggingface.co").replace(/\/+$/, "");
  return `${hub}/${name}/resolve/${encodeURIComponent(revision)}/${encodePath(file)}`;
}

export function encodePath(file: string): string {
  return file.split("/").map(encodeURIComponent).join("/");
}

/** Gives an answer, a redirect or a 404 for the file, and throws for all else. `fetch` keeps a token to its host. */
export async function request(url: string, init: RequestInit, { token, signal }: HubOptions): Promise<Response> {
  // The platform's own complaint would quote the token.
  if (token && !/^[!-~]+$/.test(token)) throw new Error("the token holds spaces or characters that no token has");
  const headers = { ...init.headers, ...(token && { authorization: `Bearer ${token}` }) };
  const response = await fetch(url, { signal, ...init, headers }).catch((cause: Error) => {
    signal?.throwIfAborted();
    throw new Unreachable(`cannot reach ${new URL(url).host} (${((cause.cause ?? cause) as Error).message})`, {
      cause,
    });
  });
  const { status } = response;
  const code = response.headers.get("x-error-code");
  if (status < 400) return response;
  await response.body?.cancel();
  if (status === 404 && (code ?? "EntryNotFound") === "EntryNotFound") return response;
  const answer = `${new URL(url).host} answered ${status}`;
  if (status === 429 || status >= 500) throw new Unreachable(answer);
  if (code === "RevisionNotFound") throw new Error(`${answer}: the model has no such revision`);
  const advice = token ? "the token must give access to it" : "set HF_TOKEN";
  throw new Error(`${answer}. Check the name, which is no folder here. If the model is private or gated, ${advice}.`);
}

/** Reads the body of a response, and tells how far it has come. */
export function readBody(response: Response, file: string, { onProgress, signal }: HubOptions): Promise<Blob> {
  const total = Number(response.headers.get("content-length"));
  let loaded = 0;
  const transform = (chunk: Uint8Array, controller: TransformStreamDefaultController): void => {
    loaded += chunk.length;
    onProgress?.({ file, loaded, total: total && Math.max(total, loaded) });
    controller.enqueue(chunk);
  };
  // Browsers report an abort, too, as a failure to fetch.
  return new Response(response.body?.pipeThrough(new TransformStream({ transform }))).blob().catch((cause: Error) => {
    signal?.throwIfAborted();
    throw new Unreachable(`the connection broke (${cause.message})`, { cause });
  });
}
