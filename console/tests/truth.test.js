// The page says nothing false.

import assert from "node:assert/strict";
import { test } from "node:test";

import { HOUR, allDay, open, openLive, smallTown, townOfCrowds } from "./support.js";

const isGreyed = (page) =>
  page.waitForFunction(() => getComputedStyle(document.getElementById("details")).filter.includes("grayscale(1)"));

test("a live timeline is unknown, then what happened, then a forecast, and the world is left alone", async (t) => {
  const { page, call, advance, shows, row } = await openLive(t, 9, { at: "view=timeline" });
  await shows("#clock", "09:00");
  await advance(15 * HOUR + 60, { suspend: { npcId: "brann" } }, { setFact: { factId: "weather", value: "rain" } });
  await advance(16 * HOUR);
  const before = await call("GetWorld", { worldId: "game" });
  await shows("#period", "forecast as of 16:00");
  const titles = (name) =>
    row(name)
      .locator(".bar")
      .evaluateAll((bars) => bars.map((bar) => bar.title));
  const brann = await titles("Brann the smith");
  assert.match(brann[0], /^until 09:00 unknown/);
  assert.match(brann[1], /^09:00–12:00 work at The Forge/);
  assert.match(brann.at(-2), /^since 15:01 suspended/);
  assert.match(brann.at(-1), /^Forecast: from 16:00 suspended/);
  const farmer = await titles("Farmer Hobb");
  assert.match(farmer[1], /^09:00.* work at The Long Field/);
  assert.ok(farmer.some((title) => /^Forecast: .*mend_in_the_rain/.test(title)));

  await row("Brann the smith").locator(".bar").nth(1).click();
  await shows("#readout", "09:00–12:00 work");
  for (const key of ["]", "Space"]) await page.keyboard.press(key);
  await page.getByRole("button", { name: "Later" }).click();
  await shows("#period", "day 1");
  assert.equal(await page.locator("#clock").textContent(), "16:00");
  assert.ok(await page.getByLabel("weather").isDisabled());
  assert.deepEqual(await call("GetWorld", { worldId: "game" }), before);
});

test("after a jump back, the old timeline is not shown under the new clock", async (t) => {
  const { page, call, advance, shows } = await openLive(t, 9, { at: "view=timeline" });
  await shows("#clock", "09:00");
  await advance(15 * HOUR);
  await shows("#period", "forecast as of 15:00");
  await page.route("**/api/timeline", () => {});
  await call("Jump", { worldId: "game", time: 10 * HOUR });
  await shows("#clock", "10:00");
  assert.equal(await page.locator(".bar").count(), 0);
});

test("a world that is deleted or lost in a restart is missed, and shown again once it is back", async (t) => {
  const { page, server, restart, call, shows } = await openLive(t, 10);
  const loseIt = [() => call("DeleteWorld", { worldId: "game" }), () => server.stop().then(restart)];
  for (const [index, lose] of loseIt.entries()) {
    await shows("#clock", `${10 + index}:00`);
    await lose();
    await shows("#notice", new RegExp(`has no world game.*from ${10 + index}:00`));
    await isGreyed(page);
    await shows("#source", "game (missing)");
    assert.ok(await page.locator("#play").isHidden());
    await call("CreateWorld", { worldId: "game", time: (11 + index) * HOUR });
    await page.locator("#notice").waitFor({ state: "hidden" });
  }
  await shows("#clock", "12:00");
});

test("while the server is stopped or hung, nothing takes the name of what was asked for", async (t) => {
  const { page, server, restart, shows, type, settled } = await open(t, { at: "time=09:00&person=brann" });
  await shows("#details", "The Forge");
  await server.stop();
  await page.keyboard.press("]");
  await type("/", "ida");
  await shows("#notice", /does not answer.*from 09:00 on day 0/);
  await isGreyed(page);
  assert.match(await page.locator(".now").textContent(), /^day 0 .*09:00$/);
  assert.match(await page.locator("#details").textContent(), /^Ida the weaver.Waiting for the server…$/);
  await page.keyboard.press("t");
  await shows("#rows", "no answer");
  await type("g", "12");
  await shows("#go-to-fault", "the server does not answer");

  await restart();
  await page.locator("#rows .bar").first().waitFor();
  await settled();
  await shows("#date", "day 1");
  server.child.kill("SIGSTOP");
  await shows("#notice", "does not answer");
  await isGreyed(page);
  server.child.kill("SIGCONT");
  await page.locator("#notice").waitFor({ state: "hidden" });
});

test("a timeline that alone fails or hangs says so, and comes once it can", async (t) => {
  const { page, shows, settled } = await openLive(t, 9);
  const held = [];
  await page.route("**/api/timeline", (route) => held.push(route));
  await page.keyboard.press("t");
  await shows("#readout", "the server is slow");
  await page.route("**/api/timeline", (route) => route.abort());
  await held[0].abort();
  await shows("#rows", "no answer");
  await shows("#readout", "does not answer");
  await page.unroute("**/api/timeline");
  await settled();
  await shows("#readout", "Pick a bar");
});

test("an answer that comes late is not shown under another world's name", async (t) => {
  const { page, shows, settled } = await openLive(t, 15);
  await shows("#clock", "15:00");
  const held = [];
  await page.route("**/api/scene", (route) => held.push(route));
  await page.waitForRequest("**/api/scene");
  await page.locator("#source").selectOption("");
  assert.equal(await page.locator("#clock").textContent(), "--:--");
  assert.equal(await page.locator("#details").textContent(), "");
  await shows("#notice", "slow to answer");
  await page.unroute("**/api/scene");
  await Promise.allSettled(held.map((route) => route.continue()));
  await settled();
  await shows("#details h2", "The town");
});

test("a block that a need has set aside is not called active, and a later one has not ended", async (t) => {
  const content = {
    needs: [
      {
        id: "hunger",
        drain_per_hour: 30,
        threshold: 40,
        critical: 10,
        met_by: [{ activity: "eat", location: "inn", interaction_tag: "Seat", restore_per_hour: 90 }],
      },
    ],
    locations: [{ id: "mill" }, { id: "inn" }],
    schedules: [
      {
        id: "day",
        blocks: [
          { id: "toil", start: "00:00", activity: "idle", location: "mill" },
          { id: "rest", start: "20:00", activity: "idle", location: "inn" },
        ],
      },
    ],
    npcs: [{ id: "bo", schedule: "day" }],
  };
  const { page, shows, row } = await open(t, { content, at: "time=00:00&person=bo&view=timeline" });
  await shows("#details", /hunger100% met/);
  await shows("#details", /restnot nowit does not start until 20:00/);
  await row("bo").locator(".bar[title*='eat at inn (need hunger)']").first().click();
  await shows("#details", /toilset asideit is due, but the need hunger comes first/);
  assert.equal(await page.locator("#details .card.active", { hasText: "toil" }).count(), 0);
});

test("a whole day or week is called so, and no two places have one name", async (t) => {
  const content = townOfCrowds({
    Custom_North_Village_House: 1,
    Custom_South_Village_House: 1,
    Custom_Village_Smithy: 0,
  });
  const { page, shows, labels } = await open(t, {
    content,
    at: "time=09:00&person=hand_of_Custom_North_Village_House-1",
  });
  await shows("#details", /Block.*, all day/);
  const names = (await labels()).filter(({ isBelow }) => isBelow).map(({ text }) => text);
  assert.deepEqual(names.sort(), ["North_Village_House", "South_Village_House", "Village_Smithy"]);
  await page.keyboard.press("t");
  await shows("#readout", "all day work");
  await page.getByRole("button", { name: "Week" }).click();
  await shows("#readout", "all week work");
});

test("Problems keeps every letter of a name, and says which revision a live world runs on", async (t) => {
  const { page, save, shows } = await openLive(t, 9, {
    content: smallTown("mill"),
    world: { pinnedRevision: 1 },
    at: "view=problems",
  });
  await shows("#problems-view", "revision 1, which world game runs on");
  save(smallTown("inn"));
  await shows("#problems-view", "about revision 2. World game runs on revision 1, and is pinned to it");
  save({ ...smallTown("inn"), schedules: [{ id: "day", blocks: [allDay("work", "o`mill")] }] });
  await shows("#problems-view li", "`o`mill`");
  assert.equal(await page.locator("#problems-view mark").textContent(), '"o`mill"');
});
