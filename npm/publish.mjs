// Makes the npm packages from goreleaser's output and publishes them:
//
//   node npm/publish.mjs DIST
//
// What is published already is skipped, so running it again finishes a failed release.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const root = path.join(import.meta.dirname, "..");
const shimFolder = path.join(root, "npm", "mirror-mcp");

/** @type {Record<string, string>} Node's names, where Go's differ. */
const nodeNames = { windows: "win32", amd64: "x64" };

/** @typedef {{ name: string, version: string, folder: string }} Package */
/** @typedef {{ type: string, name: string, path: string, goos: string, goarch: string }} Artifact */

/** @param {string[]} parts @returns {any} */
const readJSON = (...parts) => JSON.parse(fs.readFileSync(path.join(...parts), "utf8"));

/**
 * @param {string} dist
 * @param {{ name: string, version: string } & Record<string, unknown>} manifest
 * @param {Record<string, string>} files Sources, by their paths in the package.
 * @returns {Package}
 */
function stage(dist, manifest, files) {
  const folder = path.resolve(dist, "npm", manifest.name);
  fs.rmSync(folder, { recursive: true, force: true });
  for (const [name, source] of Object.entries({ ...files, LICENSE: path.join(root, "LICENSE") })) {
    fs.cpSync(source, path.join(folder, name));
    fs.chmodSync(path.join(folder, name), name.startsWith("bin/") ? 0o755 : 0o644);
  }
  fs.writeFileSync(path.join(folder, "package.json"), JSON.stringify(manifest, null, 2) + "\n");
  return { name: manifest.name, version: manifest.version, folder };
}

/** @param {string} dist @returns {{ platforms: Package[], shim: Package }} */
function stageAll(dist) {
  const { version } = readJSON(dist, "metadata.json");
  const manifest = { ...readJSON(shimFolder, "package.json"), version };
  /** @type {Artifact[]} */
  const artifacts = readJSON(dist, "artifacts.json");

  const platforms = Object.keys(manifest.optionalDependencies).map((name) => {
    const [os, cpu] = path.posix.basename(name).split("-");
    const binary = artifacts.find(
      (a) => a.type === "Binary" && (nodeNames[a.goos] ?? a.goos) === os && (nodeNames[a.goarch] ?? a.goarch) === cpu,
    );
    if (!binary) throw new Error(`${dist} has no binary for ${name}; run goreleaser for every target`);
    manifest.optionalDependencies[name] = version;
    const { license, repository } = manifest;
    const description = `The mirror-mcp binary for ${os} on ${cpu}`;
    return stage(
      dist,
      { name, version, description, license, repository, os: [os], cpu: [cpu], preferUnplugged: true },
      { [`bin/${binary.name}`]: path.join(dist, ...binary.path.split("/").slice(-2)) },
    );
  });
  const shim = stage(dist, manifest, {
    "bin/mirror-mcp.js": path.join(shimFolder, "bin", "mirror-mcp.js"),
    "README.md": path.join(root, "README.md"),
  });
  return { platforms, shim };
}

/** @param {Package} p @returns {boolean} */
function resolves({ name, version }) {
  const view = spawnSync("npm", ["view", "--prefer-online", `${name}@${version}`, "version"], { encoding: "utf8" });
  return view.status === 0 && view.stdout.trim() === version;
}

/** @param {Package} p */
function publish(p) {
  if (resolves(p)) {
    console.log(`${p.name}@${p.version} is published already`);
    return;
  }
  const tag = p.version.includes("-") ? "next" : "latest";
  // Stdin and stdout stay the terminal's, or npm could not ask a person for a second factor.
  const { status, stderr } = spawnSync("npm", ["publish", "--access", "public", "--tag", tag], {
    cwd: p.folder,
    stdio: ["inherit", "inherit", "pipe"],
    encoding: "utf8",
  });
  // While npm scans a version for malware, it neither shows it nor takes it again.
  if (/cannot publish over (the )?previously (staged|published)/i.test(stderr)) {
    console.log(`${p.name}@${p.version} was sent already`);
    return;
  }
  process.stderr.write(stderr ?? "");
  if (status !== 0) throw new Error(`${p.name} was not published; fix the cause (see docs/releasing.md) and run this again`);
}

/** npm's scan takes about five minutes, and at times over fifteen. @param {Package[]} packages */
async function waitUntilAllResolve(packages) {
  const deadline = Date.now() + 45 * 60_000;
  for (const p of packages) {
    for (let pause = 1000; !resolves(p); pause = Math.min(2 * pause, 30_000)) {
      if (Date.now() > deadline) throw new Error(`npm still holds ${p.name}@${p.version} back; run this again once it is out`);
      console.log(`waiting for npm to serve ${p.name}@${p.version}`);
      await sleep(pause);
    }
  }
}

try {
  if (process.argv.length !== 3) throw new Error("usage: node npm/publish.mjs DIST");
  const { platforms, shim } = stageAll(process.argv[2]);
  platforms.forEach(publish);
  // An npx that once misses its binary stays broken until the next version, so the shim goes last.
  await waitUntilAllResolve(platforms);
  publish(shim);
  await waitUntilAllResolve([shim]);
} catch (error) {
  console.error(`publish: ${error instanceof Error ? error.message : error}`);
  process.exitCode = 1;
}
