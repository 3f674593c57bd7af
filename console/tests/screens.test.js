// Phones, touch, and what axe-core finds.

import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";

import { DESK, HOUR, PHONE, TABLET, WIDE, allDay, open, openLive, smallTown } from "./support.js";

/** Each finger goes from its first point to its second. */
async function swipe(page, ...fingers) {
  const browser = await page.context().newCDPSession(page);
  let timestamp = Date.now() / 1000 - 10;
  const send = (type, share) => {
    // A second lies between two points, since a browser swallows the tap after a fling.
    timestamp += 1;
    const at = ([[x0, y0], [x1, y1]], id) => ({ id, x: x0 + (x1 - x0) * share, y: y0 + (y1 - y0) * share });
    return browser.send("Input.dispatchTouchEvent", {
      type,
      timestamp,
      touchPoints: type === "touchEnd" ? [] : fingers.map(at),
    });
  };
  await send("touchStart", 0);
  for (const share of [0.25, 0.5, 0.75, 1]) await send("touchMove", share);
  await send("touchEnd", 1);
}

const isInSight = (locator) =>
  locator.evaluate((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  });

test("on a phone the map pinches, cannot be lost and fits again, and the answer to a tap is in sight", async (t) => {
  const { page, labels, shows } = await open(t, { screen: PHONE, at: "time=03:00" });
  const fitted = await labels();
  await swipe(
    page,
    [
      [165, 300],
      [135, 300],
    ],
    [
      [225, 300],
      [255, 300],
    ],
  );
  const [before, after] = [fitted, await labels()].map((all) => new Map(all.map(({ text, stem }) => [text, stem])));
  const [one, other] = [...before.keys()].filter((text) => after.has(text));
  const gapIn = (stems) => Math.hypot(stems.get(one).x - stems.get(other).x, stems.get(one).y - stems.get(other).y);
  assert.ok(Math.abs(gapIn(after) / gapIn(before) - 2) < 0.2);
  await page.getByRole("button", { name: "Fit" }).tap();
  assert.deepEqual(await labels(), fitted);
  for (let count = 0; count < 4; count++)
    await swipe(page, [
      [40, 200],
      [370, 450],
    ]);
  assert.ok((await labels()).length > 2);
  for (let count = 0; count < 4; count++) await page.locator("#map-in").tap();
  for (let count = 0; count < 6; count++)
    await swipe(page, [
      [40, 200],
      [370, 450],
    ]);
  const [signpost] = await labels();
  await page.touchscreen.tap(signpost.left + 20, signpost.top + 9);
  assert.ok(
    (await labels()).some(({ text }) => `Back to ${text}` === signpost.text),
    signpost.text,
  );
  await page.getByRole("button", { name: "Fit" }).tap();
  const [{ text, stem }] = await labels();
  await page.touchscreen.tap(stem.x, stem.y);
  await shows("#details h2", text);
  assert.ok(await isInSight(page.locator("#details h2")));
  assert.ok((await page.locator("#scrubber").boundingBox()).height >= 40);

  await page.getByRole("button", { name: "Find" }).tap();
  await page.locator("#found [role=option]", { hasText: "Brann" }).tap();
  await shows("#details h2", "Brann");
  assert.ok(await isInSight(page.locator("#details h2")));
});

test("long ids leave names their room, and what is cut has a tooltip", async (t) => {
  const [activity, name] = [
    "contemplate_the_endless_turning_of_the_mill_wheel",
    "Bartholomew Aloysius Featherstonehaugh the Younger",
  ];
  const content = {
    ...smallTown("mill"),
    activities: [{ id: activity, like: "idle" }],
    schedules: [{ id: "day", blocks: [allDay(activity, "mill")] }],
    npcs: [
      { id: "bo", name: "Bo Peep", schedule: "day" },
      { id: "bart", name, schedule: "day" },
    ],
  };
  const { page, settled } = await open(t, { content, at: "time=09:00&view=timeline" });
  await settled();
  const cut = await page
    .locator("#found .clipped, #rows .clipped")
    .evaluateAll((all) => all.filter((it) => it.scrollWidth > it.clientWidth).map((it) => it.title));
  assert.deepEqual(cut, [activity, `${name} (bart)`, activity, name]);
});

for (const [name, screen] of Object.entries({ phone: PHONE, tablet: TABLET, desk: DESK, "wide screen": WIDE })) {
  test(`on a ${name} every view fits, its ruler can be read, and axe-core finds nothing serious`, async (t) => {
    const check = async ({ page, settled }, what) => {
      await settled();
      await page.evaluate(axe.source);
      const { violations } = await page.evaluate(() => window.axe.run({ rules: { "target-size": { enabled: true } } }));
      const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
      assert.deepEqual(
        serious.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`),
        [],
        what,
      );
      const overflows = await page.evaluate(() => {
        const [{ scrollWidth, scrollHeight }, ticks] = [
          document.documentElement,
          [...document.querySelectorAll("#ticks span")],
        ];
        return [
          scrollWidth > innerWidth,
          scrollHeight > innerHeight,
          ticks.some((it) => it.scrollWidth > it.clientWidth),
        ];
      });
      assert.deepEqual(overflows, [false, false, false], what);
    };
    const visit = async (session, ...addresses) => {
      for (const address of addresses) {
        await session.page.goto(new URL(`/#time=09:00&${address}`, session.page.url()).href);
        await check(session, address);
      }
    };
    const demo = await openLive(t, 9, { screen });
    await demo.advance(12 * HOUR, { setViewer: { viewerId: "me", locationId: "forge" } });
    await visit(
      demo,
      "",
      "person=brann",
      "place=forge",
      "view=timeline&span=week&person=brann",
      "view=timeline&world=game",
      "view=timeline&search=zzz",
    );
    for (const key of ["/", "Escape", "?"]) {
      await demo.page.keyboard.press(key);
      await check(demo, key);
    }

    const watched = await open(t, { screen, content: smallTown("mill") });
    watched.save(smallTown("inn"));
    await watched.page.locator("#show-changes").click();
    await watched.shows("#changes-view", "work at inn");
    watched.save(smallTown("imn"));
    await watched.shows("#notice", "have errors");
    await visit(watched, "view=changes", "view=problems", "person=bo");
    await watched.server.stop();
    await watched.shows("#notice", "does not answer");
    await check(watched, "without a server");

    const guarded = await open(t, { screen, environment: { TOWNCLOCK_TOKENS: "read 0123456789abcdef" } });
    await check({ ...guarded, settled: () => guarded.shows("#token-fault", "Any role") }, "the token's dialog");
  });
}
