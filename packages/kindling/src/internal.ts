// The parts of the tasks that also run in a browser, for the playground. It is no part of the public API.

export { Columns } from "./tasks/data/columns.ts";
export { holdOut } from "./tasks/data/hold-out.ts";
export { runOver } from "./tasks/data/run-over.ts";
export { Tokens } from "./tasks/data/tokens.ts";
export { classifyTexts, labelledTexts } from "./tasks/recipes/classify.ts";
export { type Job, REPORT_FILE, type Reading, type Recipe } from "./tasks/recipes/recipe.ts";
export { fitInMemory, type Plan, planRun } from "./tasks/training/plan.ts";
export { isNoWorse, Run, type Scores, scoresIn } from "./tasks/training/train.ts";
