import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";

import { open } from "./support.js";

const WORKING = [0xf2, 0xb8, 0x4b];
const ON_THE_WAY = [0xf4, 0xef, 0xe4];
const allDay = (activity, location, more) => ({
  start: "00:00",
  end: "24:00",
  activity,
  location,
  interaction_tag: "Bench",
  ...more,
});
const smallTown = (location, name = "Bo") => ({
  locations: [{ id: "mill" }, { id: "inn" }],
  schedules: [{ id: "day", blocks: [allDay("work", location)] }],
  npcs: [{ id: "bo", name, schedule: "day" }],
});

test("the demo opens with its clock running, and can be paused and scrubbed", async (t) => {
  const { page, shows } = await open(t);
  await shows("#clock", /0(7:[45]|8:)/);
  await page.keyboard.press("Space");
  await shows("#play", "Play");
  await page.locator("#scrubber").fill("180");
  await shows("#clock", "03:00");
  await shows("#found [role=option]", /Brann the smith\s*sleep/);
});

test("a walker moves along its road, and a search can be taken back", { timeout: 120_000 }, async (t) => {
  const content = {
    ...smallTown("mill"),
    locations: [
      { id: "mill", position: [0, 0] },
      { id: "inn", position: [100, 0] },
    ],
    links: [{ from: "mill", to: "inn", minutes: 60 }],
    schedules: [
      { id: "day", blocks: [allDay("work", "mill"), allDay("work", "inn", { start: "10:00", end: "15:00" })] },
    ],
  };
  const { page, shows, goTo, find } = await open(t, { content });
  await goTo("day 0 10:20", "10:20");
  await shows("#found", "on the way");
  await page.waitForTimeout(1500);
  const start = await find(ON_THE_WAY);
  await goTo("day 0 10:40", "10:40");
  while ((await find(ON_THE_WAY)).x < start.x + 50) await page.waitForTimeout(100);
  await page.keyboard.type("/zzz");
  await shows("#found", "Nothing matches");
  await page.keyboard.press("Escape");
  await shows("#found [role=option]", "Bo");
});

test("the keyboard alone reaches a person, a place and every view", async (t) => {
  const { page, shows, type, goTo } = await open(t);
  await goTo("day 0 9:00", "09:00");
  await type("/", "brann");
  for (const words of ["WorkAtStation", "locate", "anvil #1", "hunger", /breakfast\s*not now/])
    await shows("#details", words);
  await type("/", "forge");
  await shows("#details .card", /anvil\s*1 of 1 slot.*Brann the smith/);
  assert.ok(await page.locator("#inside").isVisible());

  for (const key of ["t", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  await shows("#details h2", "Ida the weaver");
  await page.keyboard.press("p");
  await shows("#problems-view", "No problems");
});

test("the timeline has journeys and waits, and follows the facts and the week", async (t) => {
  const { page, shows, goTo } = await open(t);
  await goTo("day 0 9:00", "09:00");
  await page.keyboard.press("t");
  await page.locator("#rows .travelling[title*='to The Forge']").first().waitFor();
  await page.locator("#rows .waiting").first().waitFor();
  const farmersFields = page
    .locator("#rows [role=option]", { hasText: "Farmer Hobb" })
    .locator("[title*='work at The Long Field']");
  await farmersFields.first().waitFor();
  await page.getByLabel("weather").selectOption("rain");
  await page.locator("#rows [title*='mend_in_the_rain']").first().waitFor();
  assert.equal(await farmersFields.count(), 0);
  assert.ok(await page.getByLabel("forge_ore").isDisabled());
  await page.getByRole("button", { name: "Week" }).click();
  await shows("#ticks", "montuewedthufrisatsun");
  await page.locator("#rows [title*='worship']").first().waitFor();
});

test("a live world is shown and left alone", async (t) => {
  const { page, call, shows, type } = await open(t);
  await call("CreateWorld", { worldId: "game", time: 10 * 3600 });
  await call("Advance", { worldId: "game", inputs: [{ claimSlot: { playerId: "hero", itemId: "anvil" } }] });
  const before = await call("GetWorld", { worldId: "game" });
  await page.locator("#source").selectOption("game");
  await shows("#clock", "10:00");
  await type("/", "forge");
  await shows("#details", "hero (a player)");
  for (const key of ["]", "Space", "t"]) await page.keyboard.press(key);
  await page.locator("#rows .travelling").first().waitFor();
  assert.ok(await page.getByLabel("weather").isDisabled());
  assert.deepEqual(await call("GetWorld", { worldId: "game" }), before);
  await call("Advance", { worldId: "game", toTime: 11 * 3600 });
  await shows("#clock", "11:00");
  await call("DeleteWorld", { worldId: "game" });
  await page.locator("#play").waitFor();
});

test("problems and the town follow the saved files", async (t) => {
  const { page, save, shows, type } = await open(t, { content: smallTown("mill") });
  await shows("#found [role=option]", "Bo");
  await type("/", "bo");
  await shows("#details", /At\s*mill/);
  save(smallTown("imn"));
  await shows("#notice", "have errors");
  await page.locator("#show-problems").click();
  await shows("#problems-view li", /town\.json:\d+:\d+.*did you mean inn/);
  await shows("#problems-view mark", "imn");
  save(smallTown("inn"));
  await shows("#problems-view", "No problems");
  await shows("#details", /At\s*inn/);
});

test("with no positions an NPC can be clicked, and its designer's text stays text", async (t) => {
  const markup = "<img src=x onerror=alert(1)>";
  const { page, shows, find } = await open(t, { content: smallTown("mill", markup) });
  await page.locator("#map").click({ position: await find(WORKING) });
  await shows("#details h2", markup);
  await page.locator("#show-timeline").click();
  await shows("#rows", markup);
  assert.equal(await page.locator("img").count(), 1);
});

test("of 10,000 NPCs only the rows in sight exist, and the last can be reached", async (t) => {
  const content = {
    locations: Array.from({ length: 100 }, (_, index) => ({ id: `yard${index}` })),
    schedules: [{ id: "day", blocks: [allDay("work", "@work")] }],
    npcs: Array.from({ length: 100 }, (_, index) => ({
      id: `gang${index}`,
      count: 100,
      schedule: "day",
      work: `yard${index}`,
    })),
  };
  const { page, shows, find } = await open(t, { content });
  await shows("#details", "10,000 people");
  await find(WORKING);
  await page.keyboard.press("t");
  await page.keyboard.press("End");
  await page.locator("#rows-9999 [title*='work at yard99']").waitFor();
  assert.ok((await page.locator("[role=option]").count()) < 100);
});

test("a page of another origin is refused by the browser unless it is allowed", async (t) => {
  const site = createServer((_, response) => response.end()).listen(0, "127.0.0.1");
  t.after(() => site.close().closeAllConnections());
  await once(site, "listening");
  const { port } = site.address();
  const { page, call } = await open(t, { environment: { TOWNCLOCK_ALLOW_ORIGIN: `http://localhost:${port}` } });
  for (const host of ["127.0.0.1", "localhost"]) {
    const other = await page.context().browser().newPage();
    await other.goto(`http://${host}:${port}`);
    await other.evaluate(
      async ([url, body]) => {
        await fetch(url, { method: "POST", mode: "no-cors", body }).catch(() => {});
        await fetch(url, { method: "POST", headers: { "content-type": "application/json" }, body }).catch(() => {});
      },
      [`${page.url()}townclock.v1.WorldService/CreateWorld`, JSON.stringify({ worldId: host })],
    );
    await other.close();
  }
  assert.deepEqual(
    (await call("ListWorlds", {})).worlds.map((world) => world.worldId),
    ["localhost"],
  );
});

test("a server with tokens is asked for one, and one that goes away is missed", async (t) => {
  const { page, server, shows } = await open(t, { environment: { TOWNCLOCK_TOKENS: "read 0123456789abcdef" } });
  await page.locator("#token").fill("wrong");
  await page.keyboard.press("Enter");
  await shows("#token-fault", "does not know");
  await page.locator("#token").fill("0123456789abcdef");
  await page.keyboard.press("Enter");
  await shows("#found", "Brann");
  server.kill("SIGKILL");
  await shows("#notice", "does not answer");
});

test("seeds that are broken from the start show their problems, and then their town", async (t) => {
  const schedules = [{ id: "day", blocks: [{ start: "00:00", end: "24:00", activity: "idle", location: "yard" }] }];
  const { page, save, shows } = await open(t, { content: { schedules, npcs: [{ id: "ada", schedule: "dya" }] } });
  await shows("#notice", "there is no town yet");
  await page.locator("#problem-count").click();
  await shows("#problems-view", "did you mean");
  save({ schedules, npcs: [{ id: "ada", schedule: "day" }] });
  await shows("#problems-view", "The town runs on revision 1");
  await shows("body", "ada");
});
