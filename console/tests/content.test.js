// What the page says of the content, and who may call the server.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

import { BINARY } from "./launch.js";
import { allDay, open, smallTown } from "./support.js";

test("problems, the town and its changes follow the saved files", async (t) => {
  const facts = [{ id: "flood", default: false }];
  const { page, save, shows } = await open(t, { content: { ...smallTown("mill"), facts }, at: "time=09:00&person=bo" });
  await shows("#details", /At\s*mill/);
  await page.keyboard.press("c");
  await shows("#changes-view", "Nothing has been edited");
  save(smallTown("imn"));
  await shows("#notice", "have errors");
  await page.keyboard.press("p");
  await shows("#problems-view li", /town\.json:\d+:\d+.*did you mean inn/);
  await shows("#problems-view mark", "imn");

  const flight = allDay("idle", "inn", { start: "13:00", end: "15:00", when: { facts: { flood: true } } });
  save({ ...smallTown("mill"), facts, schedules: [{ id: "day", blocks: [allDay("work", "mill"), flight] }] });
  await shows("#problems-view", "This is about revision 2");
  await page.keyboard.press("c");
  await shows("#changes-view li", /13:00-15:00 on day 0.* with flood=true.*Waswork at mill.*Nowidle at inn/);
  await page.getByRole("button", { name: "Show" }).first().click();
  await shows("#readout", /Bo: 13:00.* inn/);
  assert.ok(await page.getByLabel("flood").isChecked());
});

test("a workbook's problem names its tab and cell", async (t) => {
  const folder = mkdtempSync(join(tmpdir(), "townclock-"));
  t.after(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "town.json"), JSON.stringify(smallTown("mill")));
  execFileSync(BINARY, ["export", "town.json", "--format", "xlsx", "--out", "town.xlsx"], {
    cwd: folder,
    stdio: "pipe",
  });
  const { save, shows } = await open(t, { content: {}, at: "view=problems" });
  save(readFileSync(join(folder, "town.xlsx")), "village.town.xlsx");
  save({ items: [{ id: "bench", location: "inn", tags: ["Bench"], seats: 1 }] });
  await shows("#problems-view li .place", /village\.town\.xlsx, tab Schedules, cell [A-Z]2$/);
});

test("seeds that are broken from the start show their problems, and then their town", async (t) => {
  const schedules = [{ id: "day", blocks: [{ start: "00:00", end: "24:00", activity: "idle", location: "yard" }] }];
  const { page, save, shows } = await open(t, { content: { schedules, npcs: [{ id: "ada", schedule: "dya" }] } });
  await shows("#notice", "there is no town yet");
  await page.locator("#problem-count").click();
  await shows("#problems-view", "did you mean");
  save({ schedules, npcs: [{ id: "ada", schedule: "day" }] });
  await shows("#found", "ada");
  await page.keyboard.press("c");
  await shows("#changes-view", "Nothing has been edited");
});

test("a worker shows its duty and why, and a place what it counts", async (t) => {
  const { page, shows, type } = await open(t, { at: "time=09:30&person=oda" });
  await shows("#details", /Duty\w+.*Why this duty.*chosen/);
  await type("/", "forge");
  await shows("#details", /Countsforge_ore\d+ore items/);
  assert.equal(await page.getByLabel("forge_ore").count(), 0);
});

test("a page of another origin is refused by the browser unless it is allowed", async (t) => {
  const site = createServer((_, response) => response.end()).listen(0, "127.0.0.1");
  t.after(() => site.close().closeAllConnections());
  await once(site, "listening");
  const { port } = site.address();
  const { page, server, call } = await open(t, { environment: { TOWNCLOCK_ALLOW_ORIGIN: `http://localhost:${port}` } });
  for (const host of ["127.0.0.1", "localhost"]) {
    const other = await page.context().browser().newPage();
    await other.goto(`http://${host}:${port}`);
    await other.evaluate(
      async ([url, body]) => {
        await fetch(url, { method: "POST", mode: "no-cors", body }).catch(() => {});
        await fetch(url, { method: "POST", headers: { "content-type": "application/json" }, body }).catch(() => {});
      },
      [`${server.url}/townclock.v1.WorldService/CreateWorld`, JSON.stringify({ worldId: host })],
    );
    await other.close();
  }
  assert.deepEqual(
    (await call("ListWorlds", {})).worlds.map((world) => world.worldId),
    ["localhost"],
  );
});
