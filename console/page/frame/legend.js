// What the colours on show stand for.

import { pursuitColour, pursuitName } from "../model/pursuits.js";
import { state, watch } from "../model/state.js";
import { byId, dot, element, fill, span } from "../parts/dom.js";

export function startLegend() {
  watch(["view", "scene", "timeline"], () => {
    const { view, scene, timeline, world } = state;
    const bars = view === "timeline" ? (timeline?.rows ?? []).flatMap((row) => row ?? []) : [];
    const pursuits =
      view === "map" ? (scene?.pursuits ?? []) : bars.flatMap((bar) => ("gap" in bar ? [] : [bar.pursuit]));
    const named = [...new Set(pursuits)].map((pursuit) => ({ pursuit, name: pursuitName(pursuit) }));
    named.sort((one, other) => one.name.localeCompare(other.name));
    const looks = view === "timeline" && world !== null ? ["forecast", "unknown"] : [];
    fill(
      byId("legend"),
      ...looks.map((look) => element("li", {}, span(`swatch ${look}`), look)),
      ...named.map(({ pursuit, name }) => element("li", {}, dot(pursuitColour(pursuit)), name)),
    );
    byId("legend").hidden = view !== "map" && view !== "timeline";
  });
}
