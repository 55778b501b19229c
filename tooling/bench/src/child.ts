// The process that one library runs one workload in. It is idle except while it answers a request.
import type { LibraryModule } from "./library.ts";
import type { Request } from "./protocol.ts";
import { answer } from "./session.ts";

process.on("message", async (request: Request): Promise<void> => {
  process.send?.(await answer(request, (url: string): Promise<LibraryModule> => import(url)));
});

// The peers' threads would keep an orphan alive.
process.on("disconnect", (): never => process.exit());
