// Starts every part of the page, and draws its frames.

import { startChanges } from "./content/changes.js";
import { startProblems } from "./content/problems.js";
import { startDetails } from "./details/details.js";
import { runClock, startControls } from "./frame/controls.js";
import { startDirectory } from "./frame/directory.js";
import { startFacts } from "./frame/facts.js";
import { startHeader } from "./frame/header.js";
import { startKeys } from "./frame/keys.js";
import { startLegend } from "./frame/legend.js";
import { startNotices } from "./frame/notices.js";
import { startTokenDialog } from "./frame/token.js";
import { drawMapView, startMapView } from "./map/view.js";
import { startHistory } from "./model/history.js";
import { startSyncing } from "./model/sync.js";
import { startKeepingFocus } from "./parts/focus.js";
import { startLinks } from "./parts/links.js";
import { startTimeline } from "./timeline/timeline.js";

/** A tab that was hidden goes on from where it was. */
const LONGEST_FRAME = 0.5;

let lastFrame = performance.now();

/** @param {number} milliseconds */
function drawFrame(milliseconds) {
  requestAnimationFrame(drawFrame);
  const seconds = Math.max(0, Math.min(LONGEST_FRAME, (milliseconds - lastFrame) / 1000));
  lastFrame = milliseconds;
  runClock(seconds);
  drawMapView(seconds);
}

for (const start of [
  startHistory,
  startHeader,
  startNotices,
  startTokenDialog,
  startControls,
  startFacts,
  startDirectory,
  startMapView,
  startTimeline,
  startLegend,
  startDetails,
  startProblems,
  startChanges,
  startLinks,
  startKeys,
  startKeepingFocus,
  startSyncing,
])
  start();
requestAnimationFrame(drawFrame);
