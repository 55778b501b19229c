// Starts a device and calls the page's `train`, outside a browser. The arguments and the result are JSON.
import { start, train } from "./page.ts";

const [device, root, pauses] = JSON.parse(process.argv[2]);
console.log(JSON.stringify({ started: await start(device), trained: await train(root, pauses) }));
