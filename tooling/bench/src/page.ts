// The module that runs Kindling's workloads in a browser.
import type { LibraryModule } from "./library.ts";
import type { Reply, Request } from "./protocol.ts";
import { answer } from "./session.ts";

export function ask(request: Request): Promise<Reply> {
  return answer(request, (): Promise<LibraryModule> => import("./kindling/library.ts"));
}
