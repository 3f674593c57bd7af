// The browser's part of `cargo bench --bench scale -- console`.
//
// `week URL` prints the seconds until a week's first rows, until all of their week, and until the rows after a long scroll.
// It works on the first release's page too. `look URL` keeps a page open until its input ends.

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
  const hasBars = (row) => row?.querySelector(".strip > div:not(.pending)");
  const began = performance.now();
  byId("show-week").click();
  byId("show-timeline").click();
  const first = await secondsUntil(began, () => hasBars(byId("rows-0")));
  const whole = byId("rows").querySelector(".pending")
    ? await secondsUntil(began, () => !byId("rows").querySelector(".pending"))
    : first;
  const [scrolled, last] = [performance.now(), Number(byId("rows-0").ariaSetSize) - 1];
  byId("rows").scrollTop = byId("rows").scrollHeight;
  return [first, whole, await secondsUntil(scrolled, () => hasBars(byId(`rows-${last}`)))];
}

const [task, url] = process.argv.slice(2);
const browser = await launchBrowser();
const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
await page.goto(url);
await page.locator("#date", { hasText: "day" }).waitFor();
if (task === "week") {
  await page.locator("#play").click();
  // Whatever the map has begun is over by then.
  await page.waitForTimeout(2000);
  console.log((await page.evaluate(timeTheWeek)).join(" "));
} else {
  await page.waitForTimeout(2000);
  console.log("looking");
  await once(process.stdin.resume(), "end");
}
await browser.close();
