packages:
  - packages/*
  - apps/*

# esbuild ships its binary in an optional dependency, so its install script is not needed.
ignoredBuiltDependencies:
  - esbuild
