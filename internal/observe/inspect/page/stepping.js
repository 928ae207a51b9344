// The Stepping view: a stopped thread's source, bytecode, frames and objects, and the commands that move it on.

import { ask, tell } from "./api.js";
import { element, h, shape } from "./dom.js";
import { badge, card, count, link, listing, note, POOLS, short, table, value } from "./parts.js";
import { changed, current, refresh, to } from "./route.js";

/** @import { JavaObject, Slot, Stop, StoppedFrame } from "./api.js" */

const COMMANDS = [
  { command: "into", text: "Step into", key: "i" },
  { command: "over", text: "Step over", key: "o" },
  { command: "out", text: "Step out", key: "u" },
  { command: "continue", text: "Continue", key: "c" },
];

// The source is shown for this many lines before and after the present one.
const CONTEXT = 300;

/** @type {Stop | undefined} */
let shown;
let scrolledTo = "";

/** @param {string} command */
async function give(command) {
  if (!shown) return;
  // It fails if another page was quicker, or if the program ends at once. Either way the next drawing shows that.
  await tell("step", { command, stop: shown.number }).catch(() => undefined);
  if (current().query.frame) location.replace(to("stepping"));
  else refresh();
}

addEventListener("keydown", (event) => {
  const chosen = COMMANDS.find((c) => c.key === event.key);
  if (chosen && current().view === "stepping" && !event.ctrlKey && !event.metaKey && !event.altKey) give(chosen.command);
});

/** @type {import("./main.js").Draw} */
export async function stepping(query, vm) {
  if (vm.breaks.length === 0) {
    return card(
      "idle",
      "Stepping is off",
      "",
      note("To step through a method, start Kopi with ", h("code", "--inspect-break=Class.method"), "."),
    );
  }
  const answer = await ask("stop", { frame: query.frame });
  const stop = answer?.stop;
  shown = stop;
  const buttons = COMMANDS.map(({ command, text, key }) =>
    element(`button.${command}`, { onclick: () => give(command), attributes: { disabled: !stop } }, text, h("kbd", key)),
  );
  const [top, frame] = [stop?.frames[0], stop?.frames[stop.chosen]];
  if (!stop || !top || !frame) {
    return h("div.card.controls", buttons, h("p.where", "The program is running. It stops at ", h("code", vm.breaks.join(", ")), "."));
  }
  const next = stop.chosen === 0 && stop.code.instructions?.find((i) => i.bci === top.bci);
  const where = [
    ["Thread ", h("b", stop.thread), " is in ", h("code", nameOf(top)), " at pc ", h("code.pc", top.bci)],
    next && [", before ", h("code.next", `${next.op} ${next.operands}`.trim())],
  ];
  return [
    element("div.card.controls", { attributes: { "data-stop": stop.number } }, buttons, h("p.where", where)),
    h(
      "div.column",
      source(answer.lines, frame),
      card("bytecode", "Bytecode", stop.code.declaration, h("div.scroll.listing", listing(stop.code, frame.bci))),
    ),
    h(
      "div.memory",
      h(
        "div.frames",
        h("h2", "Stack"),
        stop.frames.map((f, i) => frameCard(f, i, stop)),
      ),
      h("div.heap", h("h2", "Heap"), stop.objects?.map(objectCard) ?? note("These frames refer to no object.")),
    ),
  ];
}

/** @param {StoppedFrame} f */
const nameOf = (f) => `${short(f.class.name)}.${f.method}`;

/**
 * @param {string[] | null} lines
 * @param {StoppedFrame} frame
 */
function source(lines, frame) {
  if (!lines)
    return card(
      "source",
      "Source",
      frame.location,
      note("The file was not found. Name its folder with ", h("code", "--inspect-source=PATH"), "."),
    );
  const near = lines.map((text, i) => ({ text, number: i + 1 })).slice(Math.max(frame.line - CONTEXT, 0), frame.line + CONTEXT);
  const isComment = (/** @type {string} */ text) => /^\s*(\/\/|\/\*|\*)/.test(text);
  const rows = table(
    ["|number.dim", "|line"],
    near,
    (l) => [l.number, isComment(l.text) ? h("span.dim", l.text) : l.text],
    (l) => (l.number === frame.line ? "current" : ""),
  );
  return card("source", "Source", frame.location, h("div.scroll.listing", rows));
}

/**
 * @param {StoppedFrame} f
 * @param {number} i
 * @param {Stop} stop
 */
function frameCard(f, i, stop) {
  const title = link(".mono", changed({ frame: i }), nameOf(f));
  const place = f.tier === "native" ? badge("native") : `pc ${f.bci}${f.line >= 0 ? ` · line ${f.line}` : ""}`;
  const classes = `frame.${i === stop.chosen ? "chosen" : ""}`;
  if (!f.open) return card(`${classes}.closed`, title, place);
  const operands = f.operands ?? [];
  const depth = operands.reduce((sum, s) => sum + s.width, 0);
  const cells = operands.map((s) => slot(s, i === 0 && s.index >= depth - stop.pops ? "popped" : ""));
  const room = Array.from({ length: Math.min(f.maxStack - depth, 6) }, () => h("div.slot.room"));
  const locals = (f.locals ?? []).map((s) => slot(s, "", [s.width > 1 ? `${s.index}, ${s.index + 1}` : s.index, s.name && h("b", s.name)]));
  return card(
    classes,
    title,
    place,
    h(
      "div.slots",
      h("div.operands", h("h3", "Operand stack"), h("div.pile", cells, room)),
      h("div.locals", h("h3", "Local variables"), locals),
    ),
  );
}

/**
 * @param {Slot} s
 * @param {string} kind
 * @param {import("./dom.js").Child} [label]
 */
function slot(s, kind, label) {
  return element(
    `div.slot.${kind}.${s.width > 1 ? "double" : ""}.${s.type ? "" : "unset"}`,
    { attributes: { "data-to": s.object }, title: kind && "The next instruction takes this." },
    label && h("span.label", label),
    s.type && value(s),
    s.type !== "reference" && h("small", s.type),
  );
}

/** @param {JavaObject} o */
function objectCard(o) {
  const rows = (o.members ?? []).map((m) =>
    element("div.member", { attributes: { "data-to": m.object } }, h("span.dim.clip", m.name), value(m)),
  );
  const more = o.members?.length && o.omitted > 0 ? h("div.member.dim", `and ${count(o.omitted)} more`) : null;
  const made = card("heap-object", value(o), [`${o.size} B`, badge(POOLS[o.pool] ?? "")], rows, more);
  made.dataset.object = String(o.object);
  return made;
}

/** Brings the present line into sight when it has changed, and draws an arrow for each reference. */
export function afterStepping() {
  const place = `${shown?.number} ${shown?.chosen}`;
  for (const row of place === scrolledTo ? [] : document.querySelectorAll("tr.current")) {
    const box = row.closest(".scroll");
    const top = row.getBoundingClientRect().top - (box?.getBoundingClientRect().top ?? 0);
    if (box && (top < 30 || top > box.clientHeight - 50)) box.scrollTop += top - box.clientHeight / 2;
  }
  scrolledTo = place;

  const memory = document.querySelector(".stepping-view .memory");
  if (!memory) return;
  const origin = memory.getBoundingClientRect();
  const arrows = [...memory.querySelectorAll("[data-to]")].flatMap((from) => {
    const target = memory.querySelector(`[data-object="${Number(from.getAttribute("data-to"))}"]`);
    if (!target) return [];
    const [a, b] = [from.getBoundingClientRect(), target.getBoundingClientRect()];
    const y = (/** @type {number} */ at) => at - origin.top + memory.scrollTop;
    const isField = from.matches(".member");
    // An operand's arrow starts at the edge of its frame, so as not to cross the local variables.
    const [x1, y1] = [
      (from.closest(".operands") ? (from.closest(".frame") ?? from) : from).getBoundingClientRect().right - origin.left,
      y(a.top + a.height / 2),
    ];
    const [x2, y2] = [(isField ? b.right : b.left) - origin.left, y(b.top + 20)];
    const side = isField ? 1 : -1;
    return [
      shape("circle", { cx: x1, cy: y1, r: 3 }),
      shape("path", { d: `M${x1} ${y1}C${x1 + 40} ${y1} ${x2 + side * 40} ${y2} ${x2 + side * 6} ${y2}` }),
      shape("polygon", { points: `${x2},${y2} ${x2 + side * 8},${y2 - 4} ${x2 + side * 8},${y2 + 4}` }),
    ];
  });
  memory.append(shape("svg", { class: "arrows" }, ...arrows));
}
