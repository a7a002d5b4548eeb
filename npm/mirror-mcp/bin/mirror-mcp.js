#!/usr/bin/env node
// Starts this platform's mirror-mcp binary. Stdout belongs to the protocol.
"use strict";

const fs = require("node:fs");

const windows = process.platform === "win32";
const platformPackage = `@mirror-mcp/${process.platform}-${process.arch}`;
const fromSource = "go install github.com/toby/mirror-mcp/cmd/mirror-mcp@latest";

/** @param {string[]} lines @returns {never} */
function fail(...lines) {
  fs.writeSync(2, `mirror-mcp: ${lines.join("\n")}\n`);
  process.exit(1);
}

/** @returns {string} */
function findBinary() {
  try {
    return require.resolve(`${platformPackage}/bin/mirror-mcp${windows ? ".exe" : ""}`);
  } catch {
    if (!(platformPackage in require("../package.json").optionalDependencies)) {
      fail(`there is no ${platformPackage}: this platform has no ready-made binary.`, `Build one with: ${fromSource}`);
    }
    return fail(
      `the package ${platformPackage}, which holds the binary, is not installed.`,
      "Optional dependencies were left out, or a lock file came from another platform.",
      "Run: npm install -g --include=optional mirror-mcp",
      "With npx, delete the _npx folder in npm's cache (npm config get cache) and try again.",
    );
  }
}

/** Some package managers lose the run bit, and a failed execve cannot be caught. @param {string} binary */
function makeRunnable(binary) {
  try {
    fs.accessSync(binary, fs.constants.X_OK);
  } catch {
    try {
      fs.chmodSync(binary, 0o755);
      fs.accessSync(binary, fs.constants.X_OK);
    } catch {
      fail(`${binary} may not be run.`, "Run chmod +x on it, or install mirror-mcp on a volume that allows programs.");
    }
  }
}

/** Runs the binary as a child, and ends as it does. @param {string} binary @param {string[]} args */
function supervise(binary, args) {
  // The binary stops when descriptor 3 closes, as it does even if we are killed.
  // On Windows, Node's job object sees to that.
  const child = require("node:child_process").spawn(binary, args, {
    stdio: ["inherit", "inherit", "inherit", windows ? "ignore" : "pipe"],
    env: windows ? process.env : { ...process.env, MIRROR_LIFELINE_FD: "3" },
    windowsHide: true,
  });
  for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
    process.on(signal, () => child.kill(signal));
  }
  child.on("error", (error) => fail(`cannot start ${binary}: ${error.message}`, "Install mirror-mcp again."));
  child.on("exit", (status, signal) => {
    if (signal) {
      process.removeAllListeners(signal);
      process.kill(process.pid, signal);
    }
    process.exit(status ?? 1);
  });
}

const binary = findBinary();
const args = process.argv.slice(2);
makeRunnable(binary);
if (process.execve && !windows) {
  process.execve(binary, [binary, ...args], process.env); // Frees Node's memory for the whole session.
} else {
  supervise(binary, args);
}
