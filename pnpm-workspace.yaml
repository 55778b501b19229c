packages:
  - packages/*
  - apps/*
  - tooling/*

verifyDepsBeforeRun: install

# Any pnpm 10 will do. Fetching the one in package.json fails behind a mirror that serves no signatures.
managePackageManagerVersions: false

# Scripts behave alike on every system, Windows included.
shellEmulator: true

# A peer range such as ">=0.1.0" also means the workspace's package, whatever the registry holds.
linkWorkspacePackages: true
preferWorkspacePackages: true

onlyBuiltDependencies:
  - webgpu

# These ship their binaries ready to run.
ignoredBuiltDependencies:
  - core-js
  - esbuild
  - koffi
  - onnxruntime-node
