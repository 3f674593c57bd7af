// Search, Go to, the other fields, and where the focus is.

import assert from "node:assert/strict";
import { test } from "node:test";

import { HOUR, allDay, open, openLive, smallTown } from "./support.js";

test("search takes what people type, and a double click chooses once", async (t) => {
  const content = smallTown("mill");
  content.locations.push({ id: "LogCabin" }, { id: "pub", name: "Hobb's Rest" });
  const named = { renee: "Renée", z: "Zoë Ørsted".normalize("NFD"), b: "Brann the smith", j: "山田 太郎" };
  content.npcs.push({ id: "villager", count: 120, schedule: "day" });
  content.npcs.push(...Object.values(named).map((name, index) => ({ id: `n${index}`, name, schedule: "day" })));
  const { page, shows, settled } = await open(t, { content });
  await settled();
  for (const [typed, found] of [
    ["renee", "Renée"],
    ["RENÉE".normalize("NFD"), "Renée"],
    ["zoë orsted", named.z],
    ["log cabin", "LogCabin"],
    ["logcabin", "LogCabin"],
    ["smith brann", named.b],
    ["hobb’s", "Hobb's Rest"],
    ["hobbs rest", "Hobb's Rest"],
    ["villager-1", "villager-1"],
    ["Villager 012", "villager-12"],
    ["太郎", named.j],
  ]) {
    await page.locator("#search").fill(typed);
    const names = await page.locator("#found .name").allTextContents();
    assert.deepEqual(
      names.map((name) => name.normalize()),
      [found.normalize()],
      typed,
    );
  }
  await page.locator("#search").fill("(");
  await shows("#directory", "Nothing matches");
  await page.locator("#search").fill("cabin");
  await page.locator("#found [role=option]").dblclick();
  await settled();
  assert.equal(await page.locator("#details h2").textContent(), "LogCabin");
});

test("Go to means the day and the week on show, and says what it cannot read", async (t) => {
  const { page, shows, type } = await open(t, { at: "day=10&time=09:00" });
  for (const [typed, day, clock] of [
    ["19", 10, "19:00"],
    ["1230", 10, "12:30"],
    ["fri 14:30", 11, "14:30"],
    ["day 3 at 14:35", 3, "14:35"],
    ["-2h", 3, "12:35"],
  ]) {
    await type("g", typed);
    await shows(".now", new RegExp(`^day ${day} .*${clock}$`));
  }
  await type("g", "teatime");
  await shows("#go-to-fault", "teatime is no time; write 14:30");
  await page.locator("#seed").fill("abc");
  await page.keyboard.press("Enter");
  await shows("#facts-fault", "abc will not do: a seed is a whole number");
  await page.getByLabel("alarm").fill("loud");
  await page.keyboard.press("Enter");
  await shows("#facts-fault", "alarm is a number");
});

test("a late answer to Go to does not undo what was chosen since", async (t) => {
  const { page, shows, type, settled } = await open(t);
  await settled();
  const asked = new Promise((resolve) => page.route("**/api/time", resolve));
  await type("g", "19");
  const route = await asked;
  await page.locator("#later").click();
  const answered = page.waitForEvent("requestfinished", (request) => request === route.request());
  await route.continue();
  await answered;
  await page.locator("#later").click();
  await shows(".now", /^day 2 .*09:00$/);
});

test("Space plays after a click on a button, and presses a button that Tab has reached", async (t) => {
  const { page, shows, settled } = await open(t);
  await page.locator("#later").click();
  await shows("#date", "day 1");
  await page.keyboard.press("Space");
  await shows("#play", "Pause");
  await page.keyboard.press("Space");
  await shows("#play", "Play");
  await settled();
  await shows("#date", "day 1");
  for (const key of ["Tab", "Shift+Tab", "Space"]) await page.keyboard.press(key);
  await shows("#date", "day 2");
  await page.locator("#speed").click();
  for (const key of ["ArrowDown", "Enter", "Space"]) await page.keyboard.press(key);
  await shows("#play", "Pause");
});

test("the keyboard alone reaches a person, a place and every view, and Esc leaves the focus somewhere", async (t) => {
  const { page, shows, type, focused, settled } = await open(t);
  await settled();
  await type("/", "brann");
  for (const words of ["WorkAtStation", "locate", "anvil #1", /breakfast\s*not now/]) await shows("#details", words);
  await type("/", "forge");
  await shows("#details .card", /anvil\s*1 of 1 slot.*Brann the smith/);
  await page.locator("#details button[name=person]").first().focus();
  await page.keyboard.press("Enter");
  await shows("#details h2", "Brann");
  assert.equal(await focused(), "details");
  const trail = [];
  for (const key of ["/", "Escape", "Escape", "Escape", "g", "Escape", "t", "p"]) {
    await page.keyboard.press(key);
    trail.push(await focused());
  }
  assert.deepEqual(trail, ["search", "inside", "inside", "map", "go-to", "map", "rows", "problems-view"]);
  for (const key of ["t", "Home", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  await shows("#details h2", "Ida the weaver");
});

test("focus and typing outlive a saved seed and people who arrive", async (t) => {
  const content = { ...smallTown("mill"), facts: [{ id: "rumour", default: "none" }] };
  const late = {
    id: "late",
    blocks: [allDay("work", "inn"), allDay("work", "mill", { start: "10:00", end: "20:00" })],
  };
  content.schedules.push(late);
  content.npcs.unshift({ id: "ada", schedule: "late" });
  const { page, save, advance, shows, focused } = await openLive(t, 9, { content, at: "place=mill" });
  await page.locator("#details button[name=person]").focus();
  await advance(12 * HOUR);
  await shows("#details", "2 people here");
  assert.equal(await focused(), "Bo");

  await page.locator("#source").selectOption("");
  await page.locator("#leave").click();
  await page.locator("#facts:enabled").getByLabel("rumour").fill("half typ");
  save({ ...content, facts: [{ id: "another", default: false }, ...content.facts] });
  await shows("#facts", "another");
  await page.keyboard.type("ed");
  assert.equal(await page.getByLabel("rumour").inputValue(), "half typed");
});
