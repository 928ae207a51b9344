// Starts Kopi with its inspector, and opens the printed address in headless Chromium.
// KOPI names the command, CLASSPATH the compiled examples and fixtures, and CHROMIUM the browser if it isn't on the PATH.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";

/** @import { Page } from "playwright-core" */

const PATIENCE = 30_000;

function findChromium() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const places = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) => folders.map((folder) => join(folder, name)));
  return process.env.CHROMIUM ?? places.find(existsSync) ?? assert.fail("These tests need Chromium on the PATH, or in CHROMIUM.");
}

const browser = await chromium.launch({
  executablePath: findChromium(),
  chromiumSandbox: process.getuid?.() !== 0,
  args: ["--disable-gpu", "--disable-quic"],
});
after(() => browser.close());

const KOPI = process.env.KOPI ?? "bin/kopi";
const cache = mkdtempSync(join(tmpdir(), "kopi-cache-"));
const env = { ...process.env, KOPI_CACHE: cache };
after(() => rmSync(cache, { recursive: true }));

/**
 * Runs a program to its end, with the warm cache that these tests share, and returns its output.
 * @param {...string} commandLine
 */
export function run(...commandLine) {
  return execFileSync(KOPI, commandLine, { env, encoding: "utf8" });
}

/**
 * Waits until something has a value, and fails with the last one that it had.
 * @template T
 * @param {() => T | Promise<T>} read
 * @param {T | RegExp} wanted
 */
export async function eventually(read, wanted) {
  for (const deadline = Date.now() + PATIENCE; ; await sleep(25)) {
    const got = await read();
    try {
      return wanted instanceof RegExp ? assert.match(String(got), wanted) : assert.deepEqual(got, wanted);
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/**
 * Returns the text of each element that a selector finds, with a space between any two of its parts.
 * @param {Page} page
 * @param {string} selector
 */
export async function texts(page, selector) {
  return (await page.locator(selector).allInnerTexts()).map((text) => text.replace(/\s+/g, " ").trim());
}

/**
 * Runs a program until the test ends. The test fails if the page has an error, or asks for anything but its own files.
 * @param {import("node:test").TestContext} t
 * @param {...string} commandLine
 */
export async function inspect(t, ...commandLine) {
  const kopi = spawn(KOPI, commandLine, { env });
  const exit = once(kopi, "exit");
  const printed = { out: "", err: "" };
  kopi.stdout.on("data", (text) => (printed.out += text));
  kopi.stderr.on("data", (text) => (printed.err += text));
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  /** @type {string[]} */
  const faults = [];
  t.after(async () => {
    await page.close();
    kopi.kill("SIGKILL");
    assert.deepEqual(faults, []);
  });

  const pattern = /http:\/\/127\.0\.0\.1:\d+\/[0-9a-f]{32}\//;
  await eventually(() => printed.err, pattern);
  const address = pattern.exec(printed.err)?.[0] ?? "";
  page.setDefaultTimeout(PATIENCE);
  page.on("pageerror", (error) => faults.push(String(error)));
  page.on("dialog", (dialog) => faults.push(`a dialog: ${dialog.message()}`));
  page.on("request", (request) => request.url().startsWith(address) || faults.push(`a request for ${request.url()}`));
  page.on("console", (m) => m.type() === "error" && !m.text().startsWith("Failed to load resource") && faults.push(m.text()));
  return {
    page,
    kopi,
    exit,
    /** @param {RegExp} wanted */
    prints: (wanted) => eventually(() => printed.out, wanted).then(() => printed.out),
    open: (view = "") => page.goto(address + view),
    /**
     * Waits until the texts of a selector are some strings, or until they match a pattern, with one on each line.
     * @param {string} selector
     * @param {string[] | RegExp} wanted
     */
    shows: (selector, wanted) =>
      eventually(async () => {
        const found = await texts(page, selector);
        return wanted instanceof RegExp ? found.join("\n") : found;
      }, wanted),
  };
}
