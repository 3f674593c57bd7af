// Moves a stage's camera by mouse, fingers and keys, and tells a tap from a drag.

import { distance } from "./layout.js";

export const ZOOM_STEP = 1.5;
const PANS = new Map([
  ["ArrowLeft", [80, 0]],
  ["ArrowRight", [-80, 0]],
  ["ArrowUp", [0, 80]],
  ["ArrowDown", [0, -80]],
]);
const ZOOMS = new Map([
  ["+", ZOOM_STEP],
  ["=", ZOOM_STEP],
  ["-", 1 / ZOOM_STEP],
]);
/** In pixels: how far a tap may slip, and miss. */
const REACH = { mouse: 6, finger: 18 };

/** @param {MouseEvent} event */
const spotOf = (event) => ({ x: event.offsetX, y: event.offsetY });

/** The middle of one or two pointers, and how far apart they are. @param {Map<number, Spot>} pointers */
function gripOf(pointers) {
  const [one, other = one] = pointers.values();
  return { x: (one.x + other.x) / 2, y: (one.y + other.y) / 2, width: distance(one, other) };
}

/** @param {import("./stage.js").Stage} stage */
export function listenToGestures(stage) {
  const { canvas } = stage;
  /** @type {Map<number, Spot>} */
  const pointers = new Map();
  let press = { spot: { x: 0, y: 0 }, reach: REACH.mouse, isTap: false };

  canvas.onpointerdown = (event) => {
    const reach = event.pointerType === "mouse" ? REACH.mouse : REACH.finger;
    press = { spot: spotOf(event), reach, isTap: pointers.size === 0 };
    pointers.set(event.pointerId, press.spot);
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointerup = canvas.onpointercancel = (event) => pointers.delete(event.pointerId);
  canvas.onpointermove = (event) => {
    if (!pointers.has(event.pointerId)) {
      const target = stage.targetAt(spotOf(event), REACH.mouse);
      canvas.title = target?.title ?? "";
      canvas.style.cursor = target?.choose ? "pointer" : "";
      return;
    }
    press.isTap &&= distance(press.spot, spotOf(event)) < press.reach;
    if (press.isTap) return;
    const [before, after] = [gripOf(pointers), gripOf(pointers.set(event.pointerId, spotOf(event)))];
    stage.move((camera) => {
      if (before.width > 0 && after.width > 0) camera.zoomBy(after.width / before.width, before);
      camera.pan(after.x - before.x, after.y - before.y);
    });
  };
  canvas.onclick = () => press.isTap && stage.targetAt(press.spot, press.reach)?.choose?.();
  canvas.onwheel = (event) => {
    event.preventDefault();
    stage.move((camera) => camera.zoomBy(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), spotOf(event)));
  };
  canvas.onkeydown = (event) => {
    const [pan, zoom] = [PANS.get(event.key), ZOOMS.get(event.key)];
    if (event.ctrlKey || event.metaKey || event.altKey || !(pan || zoom || event.key === "0")) return;
    event.preventDefault();
    stage.move((camera) => (pan ? camera.pan(pan[0], pan[1]) : zoom ? camera.zoomBy(zoom) : camera.fit()));
  };
}
