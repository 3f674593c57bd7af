// Shapes, in pixels.

/** @typedef {CanvasRenderingContext2D} Pen */

/** @param {Pen} pen @param {{spot: Spot, radius: number}[]} all @param {string | null} inside @param {string} [edge] */
export function discs(pen, all, inside, edge, lineWidth = 1) {
  Object.assign(pen, { fillStyle: inside, strokeStyle: edge, lineWidth });
  for (const { spot, radius } of all) {
    // Squares are far quicker, and at this size look the same.
    if (radius < 2 && inside) {
      pen.fillRect(spot.x - radius, spot.y - radius, 2 * radius, 2 * radius);
      continue;
    }
    pen.beginPath();
    pen.arc(spot.x, spot.y, radius, 0, 2 * Math.PI);
    if (inside) pen.fill();
    if (edge && (radius > 3 || !inside)) pen.stroke();
  }
}

/** @param {Pen} pen @param {Spot[][]} paths @param {string} colour @param {number} lineWidth @param {number[]} [dashes] */
export function lines(pen, paths, colour, lineWidth, dashes = []) {
  Object.assign(pen, { strokeStyle: colour, lineWidth });
  pen.setLineDash(dashes);
  pen.beginPath();
  for (const path of paths) path.forEach(({ x, y }, index) => (index ? pen.lineTo(x, y) : pen.moveTo(x, y)));
  pen.stroke();
  pen.setLineDash([]);
}

/** @param {Pen} pen @param {Spot} spot @param {number} radius @param {[colour: string, share: number][]} slices */
export function pie(pen, spot, radius, slices) {
  if (slices.length === 1 || radius < 3) {
    const [colour] = slices.reduce((most, slice) => (slice[1] > most[1] ? slice : most));
    return discs(pen, [{ spot, radius }], colour);
  }
  let angle = -Math.PI / 2;
  for (const [colour, share] of slices) {
    pen.fillStyle = colour;
    pen.beginPath();
    pen.moveTo(spot.x, spot.y);
    pen.arc(spot.x, spot.y, radius, angle, (angle += share * 2 * Math.PI));
    pen.fill();
  }
}

/** Light that fades outward. @param {Pen} pen @param {Spot} spot @param {number} radius @param {string} rgb @param {number} strength */
export function glow(pen, { x, y }, radius, rgb, strength) {
  const light = pen.createRadialGradient(x, y, 0, x, y, radius);
  light.addColorStop(0, `rgb(${rgb} / ${strength})`);
  light.addColorStop(1, `rgb(${rgb} / 0)`);
  pen.fillStyle = light;
  pen.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
}
