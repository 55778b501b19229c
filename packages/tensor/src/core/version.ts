// Written by scripts/write-version.js.
export const VERSION: string = "0.1.0";
