// Starts every part of the page, and draws its frames.

import { runClock, startControls } from "./controls.js";
import { startDetails } from "./details.js";
import { startDirectory } from "./directory.js";
import { startFacts } from "./facts.js";
import { drawInside, startInside } from "./inside.js";
import { drawMap, startMap } from "./map.js";
import { startProblems } from "./problems.js";
import { state } from "./state.js";
import { startSyncing } from "./sync.js";
import { startTimeline } from "./timeline.js";

/** A tab that was hidden goes on from where it was. */
const LONGEST_FRAME = 0.5;

let lastFrame = performance.now();

/** @param {number} milliseconds */
function drawFrame(milliseconds) {
  requestAnimationFrame(drawFrame);
  const seconds = Math.max(0, Math.min(LONGEST_FRAME, (milliseconds - lastFrame) / 1000));
  lastFrame = milliseconds;
  runClock(seconds);
  if (state.view === "map") (state.location === null ? drawMap : drawInside)(seconds);
}

for (const start of [
  startControls,
  startFacts,
  startDirectory,
  startMap,
  startInside,
  startTimeline,
  startDetails,
  startProblems,
  startSyncing,
])
  start();
requestAnimationFrame(drawFrame);
