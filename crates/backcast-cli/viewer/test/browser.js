// Makes pages with the built program, and opens them in the Chromium that is installed.

import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export const ROOT = fileURLToPath(new URL("../../../..", import.meta.url));
/** Holds what the program writes, until this process ends. */
export const SCRATCH = mkdtempSync(path.join(tmpdir(), "backcast-viewer-"));
process.on("exit", () => rmSync(SCRATCH, { recursive: true }));

const PROGRAM = process.env.BACKCAST ?? path.join(ROOT, "target/debug/backcast");

/** @type {(...words: string[]) => string} */
export const backcast = (...words) => execFileSync(PROGRAM, words, { cwd: SCRATCH, encoding: "utf8", stdio: "pipe" });

/**
 * Runs a command with `--html`, and returns the page's address.
 * @type {(...words: string[]) => string}
 */
export function pageOf(...words) {
  const file = path.join(mkdtempSync(path.join(SCRATCH, "page-")), "page.html");
  backcast(...words, "--html", file);
  return pathToFileURL(file).href;
}

export function launch() {
  const onPath = (process.env.PATH ?? "").split(path.delimiter).map((folder) => path.join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find((file) => existsSync(file));
  if (!executablePath) throw new Error("no chromium on PATH; install it, or set CHROMIUM");
  // Only WebGL goes through the software GPU, which is slow at drawing the rest of a page.
  const args = ["--disable-gpu", "--enable-unsafe-swiftshader", "--disable-gpu-watchdog", "--disable-quic"];
  return chromium.launch({ executablePath, args });
}

/**
 * Waits until the page has drawn what it was last asked to.
 * @type {(page: import("playwright-core").Page) => Promise<unknown>}
 */
export const drawn = (page) =>
  page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
