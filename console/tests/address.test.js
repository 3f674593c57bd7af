// The address holds all that the user has chosen.

import assert from "node:assert/strict";
import { test } from "node:test";

import { HOUR, open } from "./support.js";

/** All that is on show, as text. */
function pictureOf(page) {
  return page.evaluate(() => {
    const controls = [...document.querySelectorAll("input, select")].map((it) => `${it.value} ${it.checked}`);
    return [document.body.innerText, ...controls, ...[...document.querySelectorAll(".bar")].map((bar) => bar.title)];
  });
}

test("reload, Back, Forward and a pasted link each give the same picture", async (t) => {
  const { page, call, shows, type, settled } = await open(t);
  await call("CreateWorld", { worldId: "a game & more", time: 15 * HOUR });
  await shows("#source", "a game & more");
  const steps = [
    () => type("g", "day 2 13:05:07").then(() => shows("#clock", "13:05")),
    () => page.getByLabel("weather").selectOption("rain"),
    () =>
      page
        .locator("#seed")
        .fill("18446744073709551615")
        .then(() => page.keyboard.press("Enter")),
    () => page.locator("#search").pressSequentially("the w"),
    () => page.locator("#found [role=option]", { hasText: "Wet Otter" }).click(),
    () => page.locator("#details button[name=person]").first().click(),
    () => page.locator("#show-timeline").click(),
    () => page.locator("#show-week").click(),
    () => page.locator("#source").selectOption("a game & more"),
  ];
  const look = () => settled().then(() => pictureOf(page));
  const pictures = [await look()];
  for (const step of steps) {
    await step();
    pictures.push(await look());
    assert.notDeepEqual(pictures.at(-1), pictures.at(-2));
  }
  for (const picture of pictures.toReversed().slice(1)) {
    await page.goBack();
    assert.deepEqual(await look(), picture);
  }
  for (const picture of pictures.slice(1)) {
    await page.goForward();
    await page.reload();
    assert.deepEqual(await look(), picture);
  }
  const link = page.url();
  await page.goto(new URL("/#time=09:00", link).href);
  assert.deepEqual(await look(), pictures[0]);
  await page.goto(link);
  assert.deepEqual(await look(), pictures.at(-1));
});

test("without a time the clock runs, and the address keeps up without filling the history", async (t) => {
  const { page, shows } = await open(t, { at: "" });
  const length = await page.evaluate(() => history.length);
  await shows("#play", "Pause");
  await page.waitForURL((url) => /time=/.test(url.hash) && !url.hash.endsWith("time=07:30"));
  assert.equal(await page.evaluate(() => history.length), length);
  for (const minutes of ["100", "140", "180"]) await page.locator("#scrubber").fill(minutes);
  await shows("#found [role=option]", /Brann the smith\s*sleep/);
  await page.waitForURL(/time=03:00$/);
  assert.equal(await page.evaluate(() => history.length), length + 1);
  await page.locator("#scrubber").click();
  await page.goBack();
  await shows("#clock", "03:00");
});

test("what is wrong in an address is named, and the rest of it is shown", async (t) => {
  const at = "view=mpa&day=1e99&time=09:00&seed=abc&fact.weather=rian&fact.river_high=TRUE&fact.gone=1&person=nobody";
  const { page, shows } = await open(t, { at });
  for (const words of ["view=mpa", "day=1e99", "seed=abc", "did you mean rain", "no fact gone"])
    await shows("#notice", words);
  await shows("#details", "This world has no such person");
  await shows("#clock", "09:00");
  assert.ok(await page.getByLabel("river_high").isChecked());
  await page.locator("#notice p", { hasText: "no fact gone" }).getByRole("button").click();
  await page.waitForURL((url) => !url.hash.includes("gone") && url.hash.includes("rian"));
});

test("a token is taken as people paste it, and stays out of the address", async (t) => {
  const { page, shows } = await open(t, { environment: { TOWNCLOCK_TOKENS: "read 0123456789abcdef" } });
  for (const [text, answer] of [
    ["wrong", "does not know"],
    ["tökén", "one word of plain letters"],
  ]) {
    await page.locator("#token").fill(text);
    await page.keyboard.press("Enter");
    await shows("#token-fault", answer);
  }
  await page.locator("#token").fill(" Bearer 0123456789abcdef ");
  await page.keyboard.press("Enter");
  await page.locator("#found [role=option]", { hasText: "Brann" }).click();
  await page.reload();
  await shows("#details h2", "Brann");
  assert.equal(new URL(page.url()).hash, "#day=0&time=09:00&person=brann");
});
