// Apart from the main entry, so that a page that uses no published model does not download it.
export * from "@kindling/models";
