// The Memory view: the areas, the timeline of collections, the generations and the census.

import { ask, chart } from "./api.js";
import { element, h } from "./dom.js";
import {
  badge,
  button,
  bytes,
  card,
  choice,
  count,
  counted,
  duration,
  legend,
  link,
  meter,
  moment,
  note,
  percent,
  qualified,
  table,
} from "./parts.js";
import { refresh, to } from "./route.js";

/** @import { Census, Collection, CollectionKind, Generations, Memory } from "./api.js" */

const AREAS = [
  ["eden", "Eden"],
  ["survivor", "Survivor space"],
  ["old", "Old generation"],
  ["metaspace", "Metaspace"],
  ["code", "Code cache"],
  ["direct", "Direct memory"],
];

/** @type {CollectionKind[]} */
const KINDS = ["minor", "major", "full", "concurrent"];

// A census stops the program for as long as it takes to visit every object, so only a small heap gets one unasked.
const SMALL_HEAP = 128 * 1024 * 1024;

/** @type {Census | undefined} */
let census;

/** @param {number[]} sizes */
const sum = (sizes) => sizes.reduce((a, b) => a + b, 0);

/** @type {import("./main.js").Draw} */
export async function memory(query) {
  const seconds = query.seconds ?? "60";
  const width = Math.round(document.querySelector(".chart")?.clientWidth ?? innerWidth * 0.6);
  const [m, heap, pauses] = await Promise.all([
    ask("memory", { kind: query.kind }),
    chart("heap", { seconds, width }),
    chart("pauses", { seconds, width }),
  ]);
  const used = sum(m.areas.slice(0, 3).map((a) => a.used));
  if (!census && used <= SMALL_HEAP) census = await ask("census");
  const timeline = card(
    "timeline",
    ["Heap", h("small", `${bytes(used)} of at most ${bytes(m.max)}`)],
    [
      legend(["eden", "Eden"], ["survivor", "survivors"], ["old", "old"], ["committed", "committed"]),
      choice("seconds", seconds, ["10", "10 s"], ["60", "1 min"], ["300", "5 min"]),
    ],
    h("div.chart.heap", heap),
    h("div.card-head", h("h2", "Pauses"), h("div.aside", totals(m))),
    h("div.chart.pauses", pauses),
  );
  return [
    h("div.areas", m.areas.map(area)),
    h("div.column", timeline, collections(m.collections, query.kind ?? "")),
    h("div.column", ages(m.generations), oldGeneration(m.generations), largestClasses()),
  ];
}

/**
 * @param {Memory["areas"][number]} a
 * @param {number} i
 */
function area(a, i) {
  const [kind = "", name] = AREAS[i] ?? [];
  const capacity = h("span.dim", `${i < 3 ? "of" : "limit"} ${bytes(a.capacity)}`);
  return h(`section.card.area.${kind}`, h("h2", name), h("div.figure", h("b", bytes(a.used)), capacity), meter(kind, a.used, a.capacity));
}

/** @param {Memory} m */
function totals(m) {
  const entry = (/** @type {CollectionKind} */ kind) => {
    const t = m.totals[kind];
    const text = `${count(t?.count ?? 0)} ${kind}${t && kind !== "concurrent" ? `, longest ${duration(t.longest)}` : ""}`;
    return /** @type {[string, string]} */ ([kind, text]);
  };
  return legend(...KINDS.filter((kind) => kind !== "concurrent" || m.totals.concurrent).map(entry));
}

/**
 * @param {Collection[] | null} recent
 * @param {string} only
 */
function collections(recent, only) {
  const longest = Math.max(...(recent ?? []).map((c) => (c.steps ? c.took : 0)));
  const steps = (/** @type {Collection} */ c) =>
    c.steps?.map((s) => element(`i.${s.name}`, { title: `${s.name}: ${duration(s.took)}`, style: { width: percent(s.took, longest) } }));
  const names = new Set(recent?.flatMap((c) => c.steps ?? []).map((s) => s.name));
  const rows = table(["#|number.dim", "At|number.dim", "Kind", "What|wide", "Heap|number", "Took|number", "Phases"], recent, (c) => [
    c.id,
    moment(c.at),
    badge(c.kind),
    [c.name, c.cause && h("span.comment", c.cause)],
    c.kind !== "concurrent" && `${bytes(sum(c.before))} → ${bytes(sum(c.after))}`,
    duration(c.took),
    h("div.steps", steps(c)),
  ]);
  const pair = (/** @type {string} */ name) => /** @type {[string, string]} */ ([name, name]);
  const aside = [legend(...[...names].map(pair)), choice("kind", only, ["", "all"], ...KINDS.map(pair))];
  return card("collections", "Latest collections", aside, recent ? h("div.scroll", rows) : note("There has been none yet."));
}

/** @param {Generations} g */
function ages(g) {
  const most = Math.max(...g.ages);
  const column = (/** @type {number} */ size, /** @type {number} */ i) =>
    element(
      `div.age.${i + 1 > g.tenuringAge ? "beyond" : ""}`,
      { title: `${bytes(size)} have survived ${counted(i + 1, "collection")}` },
      h(
        "div",
        size > 0 && size === most && h("small", bytes(size)),
        size > 0 && element("i", { style: { height: `${(44 * size) / most}px` } }),
      ),
      h("span", i + 1),
    );
  return card("ages", "Survivors by age", `promoted from age ${g.tenuringAge}`, h("div.age-bars", g.ages.slice(1).map(column)));
}

/** @param {Generations} g */
function oldGeneration(g) {
  const cells = g.cells ?? [];
  const squares = cells.map((c, i) =>
    element(`i.${c.candidate ? "candidate" : ""}.${c.unswept ? "unswept" : ""}`, {
      title: `${i}: ${bytes(c.used)} used`,
      style: { "--used": percent(c.used, g.cellSize) },
    }),
  );
  const unit = g.cellSize === g.regionSize ? "region" : "square";
  const holes = g.holes > 0 ? `${counted(g.holes, "hole")}, the largest of ${bytes(g.largestHole)}` : "no holes";
  const across = Math.min(Math.max(Math.ceil(Math.sqrt(cells.length * 6)), 24), 56);
  /** @type {[string, string][]} */
  const entries = [["old", "used"]];
  if (g.regionSize) entries.push(["candidate", "to be evacuated"]);
  if (cells.some((c) => c.unswept)) entries.push(["unswept", "being swept"]);
  return card(
    "old-map",
    g.regionSize ? "Old regions" : "Old generation",
    `${counted(cells.length, unit)} of ${bytes(g.cellSize)}`,
    element("div.cells", { style: { "--across": String(across) } }, squares),
    h("div.card-foot", legend(...entries), h("span.holes", holes)),
  );
}

function largestClasses() {
  const again = button(census ? "Count again" : "Count", async () => {
    census = await ask("census");
    refresh();
  });
  if (!census) return card("census", "Largest classes", again, note("Counting stops the program while it visits every live object."));
  const most = census.rows?.[0]?.bytes ?? 0;
  const rows = table(["Class|wide.mono", "Objects|number", "Size|number", ""], census.rows, (r) => [
    link("", to("instances", { class: r.class.id, name: r.class.name }), qualified(r.class.name)),
    count(r.count),
    bytes(r.bytes),
    meter("old", r.bytes, most),
  ]);
  const summary = `${counted(census.count, "live object")} in ${bytes(census.bytes)} at ${moment(census.at)}, counted in ${duration(census.took)}`;
  return card("census", "Largest classes", again, h("div.scroll", rows), h("div.card-foot", summary));
}
