import { createHash } from "node:crypto";
import { once } from "node:events";
import { constants, open, realpath, stat } from "node:fs/promises";
import { createServer, type Server } from "node:net";
import type { Lock } from "./file-storage.ts";

/** The flag of macOS and the BSDs that locks a file as it opens. Node passes it on, but does not name it. */
const O_EXLOCK = 0x20;

/**
 * Locks a file or folder, or gives null if it is locked already. The system holds the lock, so it ends with its
 * process. A lock file would outlive a killed owner, and a timeout cannot tell that one from one in a long step.
 */
export async function tryLock(path: string): Promise<Lock | null> {
  try {
    return await (/darwin|bsd/.test(process.platform) ? lockByOpening(path) : lockByName(path));
  } catch (error) {
    if (/^(EAGAIN|EADDRINUSE)$/.test(String((error as NodeJS.ErrnoException).code))) return null;
    throw error;
  }
}

async function lockByOpening(path: string): Promise<Lock> {
  const file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK | O_EXLOCK);
  return { release: (): Promise<void> => file.close() };
}

/** Only one listener can have the name of a Windows pipe, or of a Linux abstract socket. Neither is a file. */
async function lockByName(path: string): Promise<Lock> {
  const identity = `${(await stat(path, { bigint: true })).ino} ${await realpath(path)}`;
  const name = `kindling-${createHash("sha256").update(identity).digest("hex")}`;
  const servers: Server[] = [];
  const release = async (): Promise<void> => {
    await Promise.all(servers.map((server) => new Promise((resolve) => server.close(resolve))));
  };
  try {
    for (const address of addressesOf(name)) {
      const server = createServer((socket) => socket.destroy()).unref();
      await once(server.listen({ path: address, exclusive: true }), "listening");
      servers.push(server);
    }
  } catch (error) {
    await release();
    throw error;
  }
  return { release };
}

/** Node 20 pads every name to the full 108 bytes, and Bun takes at most 107. With both, the others meet either one. */
function addressesOf(name: string): string[] {
  if (process.platform === "win32") return [`\\\\.\\pipe\\${name}`];
  return (process.versions.bun ? [107] : [107, 108]).map((length) => `\0${name}`.padEnd(length, "-"));
}
