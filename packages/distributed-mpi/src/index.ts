export { initMpi, type Mpi, type MpiOptions } from "./init.ts";
