// One test's server and page. Tests wait for what the page shows, and never for a length of time.

import assert from "node:assert/strict";
import { mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";

import { launchBrowser, launchServer } from "./launch.js";

export const HOUR = 3600;
export const DESK = { viewport: { width: 1280, height: 720 } };
export const WIDE = { viewport: { width: 1920, height: 1080 } };
export const TABLET = { viewport: { width: 820, height: 1180 }, hasTouch: true, isMobile: true };
export const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };

const browser = await launchBrowser();
after(() => browser.close());

export const allDay = (activity, location, more) => ({
  start: "00:00",
  end: "24:00",
  activity,
  location,
  interaction_tag: "Bench",
  ...more,
});

export const smallTown = (location, name = "Bo") => ({
  locations: [{ id: "mill" }, { id: "inn" }],
  schedules: [{ id: "day", blocks: [allDay("work", location)] }],
  npcs: [{ id: "bo", name, schedule: "day" }],
});

/** Each place has as many people as `crowds` says, all day. */
export const townOfCrowds = (crowds) => ({
  locations: Object.keys(crowds).map((id) => ({ id })),
  schedules: [{ id: "day", blocks: [allDay("work", "@work")] }],
  npcs: Object.entries(crowds)
    .filter(([, count]) => count > 0)
    .map(([work, count]) => ({ id: `hand_of_${work}`, count, schedule: "day", work })),
});

function helpersFor(page) {
  /** The page has the answers to all that was chosen, and has drawn them. */
  const settled = async () => {
    await page.locator("#details[aria-busy=false]").waitFor({ state: "attached" });
    await page
      .locator("#timeline-view:is([hidden], [aria-busy=false]):not(:has(.strip.faint))")
      .waitFor({ state: "attached" });
    await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
  };
  const shows = (selector, text) => page.locator(selector).filter({ hasText: text }).first().waitFor();
  const type = async (key, text) => {
    await page.keyboard.press(key);
    await page.keyboard.type(text);
    await page.keyboard.press("Enter");
  };
  /** The middle of all that has that colour on the canvas on show, in the page's pixels, and its bounds. */
  const findColour = async (rgb) => {
    await settled();
    return page.locator("canvas:visible").evaluate((canvas, rgb) => {
      const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      const [box, found] = [canvas.getBoundingClientRect(), { count: 0, left: 1e9, right: 0, top: 1e9, bottom: 0 }];
      for (let at = 0; at < data.length; at += 4) {
        if (rgb.some((part, index) => data[at + index] !== part)) continue;
        const [x, y] = [box.x + ((at / 4) % canvas.width), box.y + Math.floor(at / 4 / canvas.width)];
        found.count += 1;
        [found.left, found.right] = [Math.min(found.left, x), Math.max(found.right, x)];
        [found.top, found.bottom] = [Math.min(found.top, y), Math.max(found.bottom, y)];
      }
      return { ...found, x: (found.left + found.right) / 2, y: (found.top + found.bottom) / 2 };
    }, rgb);
  };
  /** Each label's text, its box, and the point that it points at. */
  const labels = async () => {
    await settled();
    return page.locator(".tag").evaluateAll((tags) =>
      tags.map((tag) => {
        const { left, right, top, bottom } = tag.getBoundingClientRect();
        const stem = { x: left + parseFloat(tag.style.getPropertyValue("--stem")), y: top - 7 };
        return { text: tag.firstChild.textContent, left, right, top, bottom, stem, isBelow: tag.matches(".below") };
      }),
    );
  };
  const focused = () => page.evaluate(() => document.activeElement.id || document.activeElement.textContent);
  const row = (name) => page.locator("#rows [role=option]", { has: page.getByTitle(name, { exact: true }) });
  return { settled, shows, type, findColour, labels, focused, row };
}

/**
 * Without content or flags it serves the sample town. `at` is the end of the address. The test fails if the page throws,
 * or asks anything of another server.
 */
export async function open(test, { content, flags, environment, at = "time=09:00", screen = DESK, prepare } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "townclock-"));
  const save = (town, name = "town.json") => {
    writeFileSync(`${folder}.part`, Buffer.isBuffer(town) ? town : JSON.stringify(town, null, 1));
    renameSync(`${folder}.part`, join(folder, name));
  };
  if (content) save(content);
  flags ??= content ? ["--seeds", folder, "--watch"] : ["--demo"];
  const server = await launchServer(flags, { environment });
  const { url, call } = server;
  const restart = async () => Object.assign(server, await launchServer(flags, { address: new URL(url).host }));
  const advance = async (toTime, ...inputs) => {
    const { results = [] } = await call("Advance", { worldId: "game", toTime, inputs });
    for (const result of results) assert.equal(result.outcome, "INPUT_OUTCOME_APPLIED", JSON.stringify(result));
  };

  const context = await browser.newContext({ ...screen, reducedMotion: "reduce" });
  context.setDefaultTimeout(60_000);
  const faults = [];
  context.on("weberror", (error) => faults.push(error.error().stack));
  context.on("console", (message) => message.text().includes("Content Security Policy") && faults.push(message.text()));
  context.on("request", (request) => !request.url().startsWith(url) && faults.push(request.url()));
  test.after(async () => {
    await context.close();
    await server.stop();
    rmSync(folder, { recursive: true });
    assert.deepEqual(faults, []);
  });
  await prepare?.({ call, advance });
  const page = await context.newPage();
  await page.goto(`${url}/#${at}`);
  return { page, server, restart, call, advance, save, ...helpersFor(page) };
}

/** The same, looking at a game's world that starts at that hour. */
export function openLive(test, hour, options = {}) {
  const prepare = ({ call }) => call("CreateWorld", { worldId: "game", time: hour * HOUR, ...options.world });
  return open(test, { ...options, prepare, at: `world=game&${options.at ?? ""}` });
}
