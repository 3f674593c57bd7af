// Answers each line "METHOD REQUEST" with "CODE REPLY". Its arguments: the package's folder, a pack, and `node` or
// `chromium`.

import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const [folder, pack, where] = process.argv.slice(2);

/** It also runs in the page, so it uses nothing around it. */
function answer(line) {
  const [, method, request] = line.match(/^townclock\.v1\.(\S+) (.*)/s);
  try {
    return `0 ${JSON.stringify(globalThis.host.call(method, JSON.parse(request)))}`;
  } catch ({ code, message, details }) {
    return `${code} ${JSON.stringify({ code, message, details })}`;
  }
}

async function answerAll(call) {
  for await (const line of createInterface(process.stdin)) console.log(await call(line));
}

if (where === "node") {
  const { Host } = await import(pathToFileURL(join(folder, "index.js")));
  globalThis.host = await Host.open(readFileSync(pack));
  await answerAll(answer);
} else {
  const files = {
    "/": `<script type="module">import { Host } from "./index.js";
      globalThis.host = await Host.open(await (await fetch("town.pack")).arrayBuffer());</script>`,
    "/town.pack": readFileSync(pack),
    "/index.js": readFileSync(join(folder, "index.js")),
    "/townclock.wasm": readFileSync(join(folder, "townclock.wasm")),
  };
  const types = { "": "text/html", ".js": "text/javascript" };
  const server = createServer(({ url }, response) => {
    response.setHeader("content-type", types[extname(url)] ?? "application/octet-stream").end(files[url]);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
  const page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${server.address().port}/`);
  await page.waitForFunction(() => globalThis.host);
  await answerAll((line) => page.evaluate(answer, line));
  await browser.close();
  server.close();
}
