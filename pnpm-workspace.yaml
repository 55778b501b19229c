packages:
  - packages/*
  - apps/*
  - tooling/*

verifyDepsBeforeRun: install
