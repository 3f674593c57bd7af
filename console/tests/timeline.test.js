// The timeline of a scratch world.

import assert from "node:assert/strict";
import { test } from "node:test";

import { open, townOfCrowds } from "./support.js";

test("every bar of a week can be reached by key and by click, and leads to a time within it", async (t) => {
  const { page, shows, settled, row } = await open(t, { at: "time=00:00&view=timeline&span=week" });
  await settled();
  const bars = row("Brann the smith").locator(".bar");
  const titles = await bars.evaluateAll((all) => all.map((bar) => bar.title));
  assert.ok(titles.filter((title) => title.includes("on the way")).length > 20);
  await page.locator("#bar-after").click({ clickCount: 3 });
  assert.equal(await page.locator("#readout").textContent(), `Brann the smith: ${titles[2]}`);
  await page.goto(page.url().replace(/#.*/, "#time=00:00&view=timeline&span=week"));
  await page.keyboard.press("t");
  for (const title of titles) {
    await page.keyboard.press("ArrowRight");
    assert.equal(await page.locator("#readout").textContent(), `Brann the smith: ${title}`);
  }
  const boxes = await bars.evaluateAll((all) => all.map((bar) => bar.getBoundingClientRect().toJSON()));
  for (const [index, { x, y, width }] of boxes.entries()) {
    assert.ok(width >= 3, `${width} pixels`);
    await page.mouse.click(x + width / 2, y + 2);
    assert.equal(await page.locator("#readout").textContent(), `Brann the smith: ${titles[index]}`);
    if (index < 20 && titles[index].includes("on the way")) {
      await settled();
      assert.equal(await page.locator("#details .card .line").first().textContent(), "on the way");
    }
  }
  await page.keyboard.press("ArrowRight");
  await shows("#period", "days 7 to 13");
});

test("the rows follow the facts, and zoom keeps the picked bar in sight", async (t) => {
  const { page, shows, settled, row } = await open(t, { at: "day=5&time=09:00&view=timeline&person=hobb" });
  const inTheField = row("Farmer Hobb").locator("[title*='work at The Long Field']");
  await inTheField.first().waitFor();
  await page.getByLabel("weather").selectOption("rain");
  await page.locator("#rows [title*='mend_in_the_rain']").first().waitFor();
  assert.equal(await inTheField.count(), 0);
  await page.getByRole("button", { name: "Week" }).click();
  await shows("#ticks", "montuewedthufrisatsun");
  for (let step = 0; step < 3; step++) await page.locator("#rows-in").click();
  await shows("#ticks", /sat0[1-6]:00/);
  await settled();
  const [cursor, rows] = await Promise.all(["#cursor", "#rows"].map((it) => page.locator(it).boundingBox()));
  assert.ok(cursor.x > rows.x && cursor.x < rows.x + rows.width);
});

test("of 10,000 NPCs only the rows in sight are asked for and drawn, and the chosen one comes into sight", async (t) => {
  const content = townOfCrowds(Object.fromEntries(Array.from({ length: 100 }, (_, index) => [`yard${index}`, 100])));
  const { page, shows, settled } = await open(t, { content });
  const counts = [];
  page.on(
    "request",
    (request) => request.url().endsWith("/timeline") && counts.push(request.postDataJSON().npcs.length),
  );
  await shows("#details", "10,000 people");
  await page.keyboard.press("t");
  await page.keyboard.press("End");
  await page.locator("#rows-9999 [title*='work at yard99']").waitFor();
  await page.locator("#found").focus();
  for (const key of ["PageDown", "PageDown", "PageDown", "Enter"]) await page.keyboard.press(key);
  await page.locator("#rows [aria-selected=true] .picked").waitFor();
  await settled();
  assert.ok((await page.locator("[role=option]").count()) < 60);
  assert.ok(Math.max(...counts) < 60);
});

test("a week is lived through before it is wanted, so its first answer is whole", async (t) => {
  const hours = Array.from({ length: 24 }, (_, hour) => ({ start: `${hour}:00`, activity: "idle", location: "yard" }));
  const content = { schedules: [{ id: "day", blocks: hours }], npcs: [{ id: "hand", count: 1000, schedule: "day" }] };
  const { page } = await open(t, { content, at: "view=changes&span=week&world=none" });
  const answer = (isWanted) =>
    page.waitForResponse(async (it) => it.url().endsWith("/timeline") && isWanted(await it.json()));
  await Promise.all([answer((it) => it.is_whole), page.locator("#source").selectOption("")]);
  const [first] = await Promise.all([answer((it) => it.rows.length > 0), page.locator("#show-timeline").click()]);
  assert.equal((await first.json()).is_whole, true);
});
