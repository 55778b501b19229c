export type { DownloadProgress, HubOptions } from "./hub/hub.ts";
