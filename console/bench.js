// The browser's part of `cargo bench --bench scale -- console`.
//
// `week URL` prints seconds: until a week's first rows are whole; until the last rows are, after a long scroll; and after a
// new seed, until the first bars and until all. It works on the first release's page too.
// `look URL` keeps a page open until its input ends.

import { once } from "node:events";

import { launchBrowser } from "./tests/launch.js";

/** It runs in the page. */
async function timeTheWeek() {
  const byId = (id) => document.getElementById(id);
  const secondsUntil = async (began, isThere) => {
    while (!isThere()) await new Promise(requestAnimationFrame);
    await new Promise(requestAnimationFrame);
    return (performance.now() - began) / 1000;
  };
  const hasBars = (row) => byId(`rows-${row}`)?.querySelector(".strip > div:not(.pending)");
  const isWhole = (row) => hasBars(row) && !byId("rows").querySelector(".pending");
  const opened = performance.now();
  byId("show-week").click();
  byId("show-timeline").click();
  const first = await secondsUntil(opened, () => isWhole(0));

  const [scrolled, lastRow] = [performance.now(), Number(byId("rows-0").ariaSetSize) - 1];
  byId("rows").scrollTop = byId("rows").scrollHeight;
  const last = await secondsUntil(scrolled, () => isWhole(lastRow));

  const [changed, seed] = [performance.now(), document.querySelector("#facts [inputmode=numeric]")];
  seed.value = "1";
  seed.dispatchEvent(new Event("change", { bubbles: true }));
  while (hasBars(lastRow)) await new Promise(requestAnimationFrame);
  const some = await secondsUntil(changed, () => hasBars(lastRow));
  return [first, last, some, isWhole(lastRow) ? some : await secondsUntil(changed, () => isWhole(lastRow))];
}

const [task, url] = process.argv.slice(2);
const browser = await launchBrowser();
const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
await page.goto(url);
await page.locator("#date", { hasText: "day" }).waitFor();
if (task === "week") {
  await page.locator("#play").click();
  // As a user looks at the map first.
  await page.waitForTimeout(2000);
  console.log((await page.evaluate(timeTheWeek)).join(" "));
} else {
  await page.waitForTimeout(2000);
  console.log("looking");
  await once(process.stdin.resume(), "end");
}
await browser.close();
