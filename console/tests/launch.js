// A real server and a real browser.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

export const ROOT = join(import.meta.dirname, "../..");
export const BINARY = process.env.TOWNCLOCK_BINARY ?? join(ROOT, "target/debug/townclock");

export function launchBrowser() {
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  return chromium.launch({ executablePath: process.env.CHROMIUM ?? onPath.find(existsSync) });
}

export async function launchServer(flags, { binary = BINARY, environment = {}, address = "127.0.0.1:0" } = {}) {
  const child = spawn(binary, ["serve", ...flags, "--listen", address, "--log", "off"], {
    env: { ...process.env, ...environment },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  const [line] = await Promise.race([once(createInterface(child.stdout), "line"), exited]);
  const url = line.replace("listening on ", "http://");
  const call = async (method, request, service = "WorldService") => {
    const options = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(request) };
    const response = await fetch(`${url}/townclock.v1.${service}/${method}`, options);
    if (!response.ok) throw new Error(await response.text());
    return response.json();
  };
  const stop = () => {
    child.kill("SIGKILL");
    return exited;
  };
  return { url, child, call, stop };
}
