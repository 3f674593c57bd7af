// A user's program, which is type-checked against the installed package and then run. Its argument is the sample town's
// pack.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { Host, TownclockError } from "townclock";

const pack = readFileSync(process.argv[2]);
const host = await Host.open(pack);
/** @param {string} reason */
const refusal = (reason) => (/** @type {unknown} */ error) =>
  error instanceof TownclockError && error.reason === reason;

host.call("WorldService/CreateWorld", { worldId: "w", time: 43_000, seed: "18446744073709551615" });
const inputs = [{ embody: { npcId: "brann" } }];
const { commands = [] } = host.call("WorldService/Advance", { worldId: "w", toTime: 43_200, inputs });
assert.equal(commands[1].navigate?.locationId, "tavern");

// @ts-expect-error: there is no such field.
assert.throws(() => host.call("WorldService/Advance", { world: "w" }), refusal("JSON_INVALID"));
// @ts-expect-error: there is no such method.
assert.throws(() => host.call("Advance", {}), refusal("PATH_NOT_FOUND"));
await assert.rejects(Host.open(pack.subarray(1)), refusal("PACK_UNREADABLE"));
await assert.rejects(Host.open(new ArrayBuffer(0)), /cut short/);
// @ts-expect-error: a path is no pack.
await assert.rejects(Host.open("town.pack"), TypeError);

for (let depth = 250; depth <= 16_000; depth *= 2) {
  const addItem = { itemJson: `{"id": ${"[".repeat(depth)}${"]".repeat(depth)}}` };
  const { results = [] } = host.call("WorldService/Advance", { worldId: "w", inputs: [{ addItem }] });
  assert.equal(results[0].outcome, "INPUT_OUTCOME_REJECTED");
}

// A save of several chunks loads in another host.
for (let count = 0; count < 8; count++) {
  const npcs = [{ id: `n${count}`, needs: [], meta: { noise: randomBytes(400_000).toString("base64") } }];
  host.call("WorldService/Advance", {
    worldId: "w",
    inputs: [{ editWorld: { contentJson: JSON.stringify({ npcs }) } }],
  });
}
const save = host.save("w");
const other = await Host.open(pack, { wasm: readFileSync(new URL(import.meta.resolve("townclock/townclock.wasm"))) });
assert.ok(save.length > 2 << 20);
assert.equal(other.load("w", save).world?.seed, "18446744073709551615");
const [first, second] = [host, other].map((it) => it.call("WorldService/GetWorld", { worldId: "w" }).stateHash);
assert.equal(first, second);

host.close();
assert.throws(() => host.save("w"), refusal("HOST_CLOSED"));
assert.throws(() => other.load("w", new ArrayBuffer(0)), refusal("SAVE_INVALID"));
