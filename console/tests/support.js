// A real server and a real browser, for one test.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import assert from "node:assert/strict";
import { after } from "node:test";
import { chromium } from "playwright-core";

const BINARY = process.env.TOWNCLOCK_BINARY ?? join(import.meta.dirname, "../../target/debug/townclock");
const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? onPath.find(existsSync) });
after(() => browser.close());

/** Without content it serves the sample town. The test fails if the page throws, or asks anything of another server. */
export async function open(test, { content, environment } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "townclock-"));
  const save = (town) => {
    writeFileSync(`${folder}.json`, JSON.stringify(town, null, 1));
    renameSync(`${folder}.json`, join(folder, "town.json"));
  };
  if (content) save(content);
  const flags = [...(content ? ["--seeds", folder, "--watch"] : ["--demo"]), "--listen", "127.0.0.1:0", "--log", "off"];
  const server = spawn(BINARY, ["serve", ...flags], {
    env: { ...process.env, ...environment },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const [line] = await once(createInterface(server.stdout), "line");
  const url = line.replace("listening on ", "http://");

  const page = await browser.newPage({ viewport: { width: 1400, height: 860 } });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("console", (message) => message.text().includes("Content Security Policy") && faults.push(message.text()));
  page.on("request", (request) => !request.url().startsWith(url) && faults.push(request.url()));
  test.after(async () => {
    await page.close();
    server.kill("SIGKILL");
    rmSync(folder, { recursive: true });
    assert.deepEqual(faults, []);
  });
  await page.goto(url);

  const call = async (method, request) => {
    const options = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(request) };
    return (await fetch(`${url}/townclock.v1.WorldService/${method}`, options)).json();
  };
  const shows = (selector, text) => page.locator(selector).filter({ hasText: text }).first().waitFor();
  const type = async (key, text) => {
    await page.keyboard.press(key);
    await page.keyboard.type(text);
    await page.keyboard.press("Enter");
  };
  const goTo = async (text, clock) => {
    await shows("#date", "day");
    await type("g", text);
    await page.locator("#go-to:not(:focus)").waitFor();
    await shows("#clock", clock);
  };
  /** Where a colour is on the map. */
  const find = (colour) =>
    page
      .waitForFunction((rgb) => {
        const canvas = document.getElementById("map");
        const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        for (let at = 0; at < data.length; at += 4) {
          if (rgb.every((part, index) => data[at + index] === part))
            return { x: (at / 4) % canvas.width, y: Math.floor(at / 4 / canvas.width) + 3 };
        }
      }, colour)
      .then((found) => found.jsonValue());
  return { page, server, call, save, shows, type, goTo, find };
}
