// The map and the floor plans.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { ROOT } from "./launch.js";
import { HOUR, allDay, open, openLive, smallTown, townOfCrowds } from "./support.js";

const WORKING = [0xf2, 0xb8, 0x4b];
const ON_THE_WAY = [0xf4, 0xef, 0xe4];
const IDLE = [0x96, 0xa7, 0xbd];
const ASLEEP = [0x8f, 0x9b, 0xf5];
const FLOOR = [0x1d, 0x25, 0x33];
const SALT_QUAY = ["--seeds", join(ROOT, "examples/salt_quay/seeds")];

const overlap = (one, other) =>
  one.left < other.right && other.left < one.right && one.top < other.bottom && other.top < one.bottom;

/** For 200 people. Dots that lay on each other would cover far less. */
async function requireAHeldCrowd(findColour, colour) {
  const [people, floor] = [await findColour(colour), await findColour(FLOOR)];
  assert.ok(
    floor.left < people.left && people.right < floor.right && floor.top < people.top && people.bottom < floor.bottom,
  );
  assert.ok(people.count > 200 * 25, `${people.count} pixels`);
}

test("among hundreds of places the busiest have labels, each under its own place, and all can be clicked", async (t) => {
  const places = Array.from({ length: 300 }, (_, index) => [
    `Rather_long_named_yard_${index}`,
    index % 37 ? 1 : 50 + index,
  ]);
  const { page, labels, shows } = await open(t, { content: townOfCrowds(Object.fromEntries(places)) });
  const [all, canvas] = [await labels(), await page.locator("#map").boundingBox()];
  assert.deepEqual(
    all.slice(0, 3).map(({ text }) => text),
    ["named_yard_296", "named_yard_259", "named_yard_222"],
  );
  for (const [index, label] of all.entries()) {
    assert.ok(label.isBelow && label.left >= canvas.x && label.right <= canvas.x + canvas.width, label.text);
    assert.ok(label.bottom <= canvas.y + canvas.height && !all.slice(index + 1).some((other) => overlap(label, other)));
  }
  for (const { text, stem, left, top } of all.slice(0, 12)) {
    for (const { x, y } of [stem, { x: left + 5, y: top + 9 }]) {
      await page.mouse.click(x, y);
      await shows("#details h2", new RegExp(`^${text}$`));
      await page.locator("#leave").click();
      await labels();
    }
  }
});

test("in the sample town no label covers the middle of another place", async (t) => {
  const { page, labels } = await open(t, { at: "time=03:00" });
  const places = [];
  for (const at of ["time=03:00", "time=09:00&person=brann", "time=19:00"]) {
    await page.goto(new URL(`/#${at}`, page.url()).href);
    const all = await labels();
    places.push(...all.filter(({ isBelow }) => isBelow).map(({ text, stem }) => ({ text, x: stem.x, y: stem.y - 16 })));
    for (const { text, x, y } of places)
      assert.ok(!all.some((it) => overlap(it, { left: x, right: x, top: y, bottom: y })), text);
  }
  assert.ok(new Set(places.map(({ text }) => text)).size >= 16);
});

test("a crowded place opens at a click, and its people keep within its walls and apart", async (t) => {
  const { page, labels, shows, findColour } = await open(t, { flags: SALT_QUAY, at: "time=12:30" });
  const { stem } = (await labels()).find(({ text }) => text === "quay");
  await page.mouse.dblclick(stem.x, stem.y - 18);
  await shows("#map-title", "quay");
  await shows("#details", /quay · 20\d people here/);
  await requireAHeldCrowd(findColour, IDLE);
});

test("a crowd's beds and a busy tavern's benches have labels", async (t) => {
  const rows = await open(t, { flags: SALT_QUAY, at: "time=02:30&place=rows" });
  await rows.shows(".tag", "beds201/201");
  await requireAHeldCrowd(rows.findColour, ASLEEP);
  const { labels } = await open(t, { at: "time=19:00&place=tavern" });
  const texts = (await labels()).map(({ text }) => text);
  for (const item of ["long_bench", "fireside_bench", "bar"]) assert.ok(texts.includes(item), item);
});

test("choosing somebody who is elsewhere leaves the place on show, and somebody who is there does not", async (t) => {
  const { page, shows, type, settled } = await open(t, { at: "time=09:00&place=forge" });
  await settled();
  await type("/", "brann");
  await shows("#details h2", "Brann");
  await shows("#map-title", "The Forge");
  await type("/", "hobb farmer");
  await shows(".tag.chosen", "Farmer Hobb");
  assert.ok(await page.locator("#inside").isHidden());
});

test("a walker follows the bends of its road", async (t) => {
  const content = {
    ...smallTown("mill"),
    locations: [
      { id: "mill", position: [0, 0] },
      { id: "inn", position: [100, 0] },
    ],
    links: [
      {
        from: "inn",
        to: "mill",
        minutes: 60,
        points: [
          [100, 100],
          [0, 100],
        ],
      },
    ],
    schedules: [
      { id: "day", blocks: [allDay("work", "mill"), allDay("work", "inn", { start: "10:00", end: "15:00" })] },
    ],
  };
  const { page, findColour } = await open(t, { content, at: "time=10:10" });
  const first = await findColour(ON_THE_WAY);
  for (const key of "..") await page.keyboard.press(key);
  const second = await findColour(ON_THE_WAY);
  // From half way up the first side to the middle of the top.
  assert.ok(second.x - first.x > 100 && Math.abs(second.x - first.x - (first.y - second.y)) < 4);
});

test("one whom the game puts down beside the road is drawn there", async (t) => {
  const content = {
    ...smallTown("mill"),
    locations: [
      { id: "mill", position: [0, 0] },
      { id: "inn", position: [100, 0] },
    ],
    links: [{ from: "inn", to: "mill" }],
  };
  const { advance, labels, shows, findColour } = await openLive(t, 9, { content });
  await advance(9 * HOUR, { embody: { npcId: "bo" } }, { moved: { npcId: "bo", mapPosition: { x: 50, y: 20 } } });
  await shows("#details", "on the way");
  const [[mill, inn], bo] = [
    (await labels()).map(({ stem }) => stem).sort((one, other) => one.x - other.x),
    await findColour(ON_THE_WAY),
  ];
  assert.ok(Math.abs(bo.x - (mill.x + inn.x) / 2) < 3 && bo.y < mill.y - 0.2 * (inn.x - mill.x));
});

test("with no positions an NPC can be clicked, and its designer's text stays text", async (t) => {
  const markup = "<img src=x onerror=alert(1)>";
  const { page, shows, findColour } = await open(t, { content: smallTown("mill", markup) });
  const { x, y } = await findColour(WORKING);
  await page.mouse.click(x, y);
  await shows("#details h2", markup);
  await shows(".tag.chosen", markup);
  await page.locator("#show-timeline").click();
  await shows("#rows", markup);
  assert.equal(await page.locator("img").count(), 1);
});

test("a live world shows its own people and houses, its viewers and players, and those who are away", async (t) => {
  const content = smallTown("mill");
  content.items = [{ id: "stool", location: "inn", tags: ["Seat"], seats: 1 }];
  content.schedules.push({
    id: "abroad",
    blocks: [{ start: "00:00", end: "24:00", activity: "away", location: "inn" }],
  });
  content.npcs.push({ id: "pedlar", schedule: "abroad" });
  const { page, advance, shows, labels, type, row } = await openLive(t, 9, { content });
  await shows("#details", /Away.*pedlar/);
  const edit = {
    locations: [{ id: "hut", name: "New Hut" }],
    schedules: [{ id: "nap", blocks: [allDay("sleep", "hut")] }],
    npcs: [{ id: "baby", name: "The baby", schedule: "nap" }],
  };
  await advance(
    10 * HOUR,
    { editWorld: { contentJson: JSON.stringify(edit) } },
    { setViewer: { viewerId: "camera", locationId: "mill" } },
    { claimSlot: { playerId: "hero", itemId: "stool" } },
  );
  await advance(12 * HOUR);
  await shows("#clock", "12:00");
  await shows("#details", /3 people · 3 places · 1 embodied.*camerasees inside mill/);
  assert.deepEqual((await labels()).map(({ text }) => text).sort(), ["New Hut", "inn", "mill", "viewer camera"]);
  await type("/", "new hut");
  await shows("#details", /1 person here.*The baby/);
  await type("/", "inn");
  await shows("#details", /0 people here.*hero \(a player\)/);
  await page.locator("#search").fill("");
  await page.locator("#show-timeline").click();
  await row("The baby").locator(".bar[title*='sleep at New Hut']:not(.forecast)").waitFor();
});
