#!/usr/bin/env node
// Repacks wheels, which maturin builds and checks for portability, as archives and npm packages.
//
//   packaging/pack.mjs FOLDER
//
// For each wheel in FOLDER it writes trueup-PLATFORM.tar.gz and npm/trueup-PLATFORM-VERSION.tgz,
// and then npm/trueup-VERSION.tgz, which depends on them all.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";

const project = path.dirname(import.meta.dirname);
const folder = path.resolve(process.argv[2]);
const run = (program, args, cwd) => execFileSync(program, args, { cwd, encoding: "utf8" });

const metadata = run("cargo", ["metadata", "--no-deps", "--format-version=1"], project);
const [{ version, description, license, keywords }] = JSON.parse(metadata).packages;

/** `trueup-1.0.0-py3-none-macosx_11_0_arm64.whl` is for `darwin` and `arm64`, in Node's words. */
function platformOf(wheel) {
  const os = wheel.includes("macosx") ? "darwin" : "linux";
  const cpu = wheel.includes("x86_64") ? "x64" : "arm64";
  return { os, cpu, name: `trueup-${os}-${cpu}` };
}

/** `fill` puts the files in the package's `bin` folder. */
function packForNpm(manifest, fill) {
  using scratch = fs.mkdtempDisposableSync(path.join(tmpdir(), "trueup-pack-"));
  const inside = (name) => path.join(scratch.path, name);
  fs.mkdirSync(inside("bin"));
  fill(inside("bin"));
  for (const name of ["README.md", "LICENSE"]) fs.copyFileSync(path.join(project, name), inside(name));
  const whole = { version, description, license, keywords, ...manifest };
  fs.writeFileSync(inside("package.json"), JSON.stringify(whole, null, 2));
  run("npm", ["pack", "--silent", "--pack-destination", path.join(folder, "npm")], scratch.path);
}

function packPrograms(wheel) {
  const { os, cpu, name } = platformOf(wheel);
  const libc = os === "linux" ? ["glibc"] : undefined;
  // Yarn would otherwise keep the programs in a zip file, where git cannot run them.
  packForNpm({ name, os: [os], cpu: [cpu], libc, preferUnplugged: true }, (bin) => {
    run("unzip", ["-qj", path.join(folder, wheel), "*.data/scripts/*"], bin);
    run("tar", ["-czf", path.join(folder, `${name}.tar.gz`), ...fs.readdirSync(bin)], bin);
  });
  return name;
}

fs.mkdirSync(path.join(folder, "npm"), { recursive: true });
const names = fs.globSync("*.whl", { cwd: folder }).map(packPrograms);
if (names.length === 0) throw new Error(`${folder} holds no wheel; run maturin build first`);
const launcher = {
  name: "trueup",
  bin: { trueup: "bin/trueup.js" },
  engines: { node: ">=26" },
  optionalDependencies: Object.fromEntries(names.map((name) => [name, version])),
};
packForNpm(launcher, (bin) => fs.cpSync(path.join(import.meta.dirname, "npm"), bin, { recursive: true }));
