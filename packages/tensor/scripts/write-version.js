// Copies the package's version into its source, where errors can name it.
import { readFileSync, writeFileSync } from "node:fs";

const { version } = JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8"));
const source = `// Written by scripts/write-version.js.\nexport const VERSION: string = "${version}";\n`;
writeFileSync(new URL("../src/core/version.ts", import.meta.url), source);
