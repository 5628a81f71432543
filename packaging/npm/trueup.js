#!/usr/bin/env node
// Becomes the native `trueup`. Hooks and drivers never come this way: `trueup install` points
// them at the native programs that lie beside it.
const platform = `${process.platform}-${process.arch}`;
let program;
try {
  program = require.resolve(`trueup-${platform}/bin/trueup`);
} catch {
  console.error(
    `trueup: error: the package trueup-${platform} is not installed. There are programs for ` +
      "Linux (glibc) and macOS, on x64 and arm64; there, install again with optional dependencies.",
  );
  // On any other system, `"prepare": "trueup install"` must not keep a colleague from installing.
  process.exit(process.env.npm_lifecycle_event === "prepare" ? 0 : 2);
}
process.execve(program, [program, ...process.argv.slice(2)], process.env);
