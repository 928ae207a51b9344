// The flame graph: where the threads have used the processor, with each caller above what it calls.

import { ask, tell } from "./api.js";
import { element, h } from "./dom.js";
import { button, card, counted, legend, link, note, percent, short } from "./parts.js";
import { changed, refresh, to } from "./route.js";

/** @type {[string, string][]} */
const TIERS = [
  ["interpreted", "interpreted"],
  ["baseline", "baseline"],
  ["optimized", "optimized"],
  ["inlined", "inlined"],
  ["native", "native"],
  ["vm", "VM"],
];

// The parts of the width that a box needs for its method's name, and for its class's too.
const NAMED = 0.015;
const FULLY_NAMED = 0.12;

/** @type {import("./main.js").Draw} */
export async function flames(query) {
  const graph = await ask("flames", { root: query.root });
  const all = graph.flames ?? [];
  const whole = all[0]?.samples ?? 0;
  const boxes = all.map((f) =>
    element(
      `a.flame.${f.tier}`,
      {
        attributes: { href: changed({ root: f.depth === 0 ? graph.parent : f.id }) },
        title: `${f.name}\n${counted(f.samples, "sample")}, ${percent(f.samples, graph.samples)} of all, mostly ${f.tier}`,
        style: { left: `${(100 * f.start) / whole}%`, width: `${(100 * f.samples) / whole}%`, "--depth": String(f.depth) },
      },
      f.samples >= NAMED * whole && short(f.name, f.samples >= FULLY_NAMED * whole || f.name.endsWith(">") ? 2 : 1),
    ),
  );
  const reset = button("Start again", async () => {
    await tell("flames/reset");
    location.replace(to("flames"));
    refresh();
  });
  const rows = all.reduce((most, f) => Math.max(most, f.depth + 1), 0);
  return card(
    "flames",
    ["Processor time", h("small", `${counted(graph.samples, "sample")} of 10 ms. Click a box to widen it.`)],
    [legend(...TIERS), Number(query.root) > 0 && link("", to("flames"), "Show all"), reset],
    rows > 0
      ? h("div.scroll", element("div.graph", { style: { "--depth": String(rows) } }, boxes))
      : note("No thread has used the processor yet."),
  );
}
