// The Threads view: each thread's state, who waits for whom, and one stack.

import { ask } from "./api.js";
import { h } from "./dom.js";
import { badge, card, counted, duration, link, meter, methodLink, note, short, table, value } from "./parts.js";
import { changed } from "./route.js";

/** @import { Thread } from "./api.js" */

/** @param {Thread} t */
function stateOf(t) {
  const word = (t.state.split(" ")[0] ?? "").toLowerCase();
  return t.deadlocked ? "deadlocked" : word;
}

/** @param {string} state */
const spelt = (state) => state.replace("_", " ");

/**
 * @param {number} id
 * @param {string} name
 */
const threadLink = (id, name) => link(".thread", changed({ thread: id }), name);

/** @type {import("./main.js").Draw} */
export async function threads(query) {
  const all = await ask("threads", { thread: query.thread });
  const chosen = all.find((t) => String(t.id) === query.thread) ?? all[0];
  const busiest = Math.max(...all.map((t) => t.cpu));
  const rows = table(
    ["Name|name", "State", "Processor|number", "", "Newest frame|wide.mono.dim"],
    all,
    (t) => {
      const top = t.frames?.[0];
      return [
        threadLink(t.id, t.name),
        badge(stateOf(t), spelt(stateOf(t))),
        duration(t.cpu * 1000),
        meter("optimized", t.cpu, busiest),
        top && `${short(top.class.name)}.${top.method}`,
      ];
    },
    (t) => (t === chosen ? "chosen" : ""),
  );
  const states = [...new Set(all.map(stateOf))].sort().map((s) => badge(s, `${all.filter((t) => stateOf(t) === s).length} ${spelt(s)}`));
  return [
    h("div.column", card("thread-list", counted(all.length, "thread"), states, h("div.scroll", rows))),
    h("div.column", waits(all), chosen && stack(chosen)),
  ];
}

/** @param {Thread[]} all */
function waits(all) {
  const waiting = all.filter((t) => t.ownerId);
  const rows = waiting.map((t) =>
    h(
      `li.${t.deadlocked ? "deadlocked" : ""}`,
      threadLink(t.id, t.name),
      h("span.arrow", "waits for"),
      t.awaited && value(t.awaited),
      h("span.arrow", "held by"),
      // A virtual thread, or one that has ended, has no stack to show.
      all.some((other) => other.id === t.ownerId) ? threadLink(t.ownerId, t.owner) : h("span.thread", t.owner),
    ),
  );
  const body = rows.length > 0 ? h("div.scroll", h("ul", rows)) : note("No thread waits for a lock that another holds.");
  return card("waits", "Who waits for whom", waiting.some((t) => t.deadlocked) && badge("deadlocked", "deadlock"), body);
}

/** @param {Thread} t */
function stack(t) {
  const rows = table(
    ["", "|wide.mono", "|number.dim"],
    t.frames,
    (f) => [
      badge(f.tier),
      [
        methodLink(f),
        f === t.frames?.[0] && t.awaited && h("div.lock", "waits for ", value(t.awaited)),
        (f.locks ?? []).map((lock) => h("div.lock", "has locked ", value(lock))),
      ],
      f.location,
    ],
    (f) => `in-${f.tier}`,
  );
  const about = [t.carries && `carries virtual thread ${t.carries}`, t.daemon && "daemon", t.state, counted(t.depth, "frame")];
  return card("stack", t.name, about.filter(Boolean).join(" · "), t.frames ? h("div.scroll", rows) : note("It runs no Java now."));
}
