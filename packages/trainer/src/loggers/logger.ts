import type { Saved } from "../hooks/hooks.ts";

/** Receives rows of logged values. Every method may return a promise. */
export interface Logger extends Saved {
  /** Runs before a run's first row, with the run's folder, and the step that `fit` resumes from, if it does. */
  start?(logDir: string, resumedStep: number | null): unknown;
  logHyperparams?(hparams: Readonly<Record<string, unknown>>): unknown;
  /** `step` counts optimizer steps from 0. */
  logMetrics(metrics: Record<string, number>, step: number): unknown;
  /** Writes out what it has buffered. It runs before every checkpoint, and when a run ends. */
  save?(): unknown;
  finalize?(status: "success" | "failed" | "interrupted"): unknown;
}

/** Keeps the rows in memory, for a test or a chart. */
export class MemoryLogger implements Logger {
  readonly rows: { readonly step: number; readonly metrics: Record<string, number> }[] = [];
  hparams: Readonly<Record<string, unknown>> = {};

  logHyperparams(hparams: Readonly<Record<string, unknown>>): void {
    this.hparams = hparams;
  }

  logMetrics(metrics: Record<string, number>, step: number): void {
    this.rows.push({ step, metrics });
  }

  /** The values logged under one name. */
  history(name: string): { step: number; value: number }[] {
    return this.rows.flatMap(({ step, metrics }) =>
      Object.hasOwn(metrics, name) ? [{ step, value: metrics[name] }] : [],
    );
  }
}
