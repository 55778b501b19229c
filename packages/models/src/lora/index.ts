export { apply, merge } from "./apply.ts";
export { load } from "./load.ts";
export { save } from "./save.ts";
