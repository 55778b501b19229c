// Apart from the main entry, so that a page that only trains does not download it.
export * from "@kindling/opperf";
