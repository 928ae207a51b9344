// Formats and pieces that the views share.

import { Gone } from "./api.js";
import { element, h } from "./dom.js";
import { changed, current, to } from "./route.js";

/** @import { ClassName, Code, Frame, Value } from "./api.js" */
/** @import { Child } from "./dom.js" */

export const POOLS = ["eden", "survivor", "old"];

/** @param {number} n */
export function count(n) {
  return n.toLocaleString("en-US");
}

/**
 * @param {number} n
 * @param {string} noun
 * @param {string} [plural]
 */
export function counted(n, noun, plural = `${noun}s`) {
  return `${count(n)} ${n === 1 ? noun : plural}`;
}

/** @param {number} n */
export function bytes(n) {
  const power = Math.min(Math.floor(Math.log2(Math.max(n, 1)) / 10), 3);
  const size = n / 1024 ** power;
  return `${size < 100 && !Number.isInteger(size) ? size.toFixed(1) : Math.round(size)} ${["B", "KiB", "MiB", "GiB"][power]}`;
}

/** @param {number} ms */
export function duration(ms) {
  if (ms < 0.1) return `${Math.round(ms * 1000)} µs`;
  return ms >= 1000 ? `${(ms / 1000).toFixed(2)} s` : `${ms.toFixed(ms < 10 ? 2 : 1)} ms`;
}

/** @param {number} s */
export function moment(s) {
  return `${s.toFixed(2)} s`;
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function percent(part, whole) {
  return `${(whole > 0 ? Math.min((100 * part) / whole, 100) : 0).toFixed(1)}%`;
}

/**
 * Drops the package from the name of a class, or with two parts from that of a method.
 * @param {string} name
 */
export function short(name, parts = 1) {
  return name.split(".").slice(-parts).join(".");
}

/**
 * @param {string} selector what follows the tag
 * @param {string} href
 * @param {...Child} children
 */
export function link(selector, href, ...children) {
  return element(`a${selector}`, { attributes: { href } }, ...children);
}

/**
 * Shows a name with its package in grey. Where there is no room, the package gives way.
 * @param {string} name
 */
export function qualified(name, parts = 1) {
  const own = short(name, parts);
  return element("span.qualified", { title: name }, own !== name && h("span.dim", name.slice(0, -own.length)), h("span", own));
}

/**
 * Drops the address that ends a hidden class's name.
 * @param {string} name
 */
export function withoutAddress(name) {
  return name.replace(/\/0x[0-9a-f]+/, "");
}

/**
 * Shows a method with its class in grey, and without its package.
 * @param {string} name
 * @param {string} title
 */
export function member(name, title) {
  const made = qualified(short(withoutAddress(name), 2));
  made.title = title;
  return made;
}

/** @param {ClassName} c */
export function classLink(c) {
  return c.name.endsWith("]") ? qualified(c.name) : link("", to("classes", { class: c.id }), qualified(c.name));
}

/** @param {Frame} f */
export function methodLink(f) {
  return link("", to("classes", { class: f.class.id, method: f.ordinal }), qualified(`${f.class.name}.${f.method}`, 2));
}

/** @param {Value} v */
export function value(v) {
  if (!v.object) return h(`span.value.${v.text === "null" ? "dim" : ""}`, v.text);
  const number = h("span.object-number", `@${v.object}`);
  return link(".value", to("object", { object: v.object }), element("span.clip", { title: v.text }, v.text), number);
}

/**
 * @param {string} kind a class that gives it its colour
 * @param {Child} [text]
 */
export function badge(kind, text = kind) {
  return h(`span.badge.${kind}`, text);
}

/** @param {...[kind: string, text: string]} entries */
export function legend(...entries) {
  return h(
    "span.legend",
    entries.map(([kind, text]) => h("span", h(`i.${kind}`), text)),
  );
}

/**
 * @param {string} kind
 * @param {number} part
 * @param {number} whole
 */
export function meter(kind, part, whole) {
  return h("div.meter", element(`i.${kind}`, { style: { width: percent(part, whole) } }));
}

/**
 * @param {string} name its class
 * @param {Child} title
 * @param {Child} aside what stands at the right of the title
 * @param {...Child} body
 */
export function card(name, title, aside, ...body) {
  return h(`section.card.${name}`, h("div.card-head", h("h2", title), h("div.aside", aside)), ...body);
}

/** @param {...Child} children */
export function note(...children) {
  return h("p.note", ...children);
}

/**
 * Makes a table. A heading may be followed by "|" and the classes of its column.
 * @template T
 * @param {string[]} headings
 * @param {T[] | null} items
 * @param {(item: T) => Child[]} cells
 * @param {(item: T) => string} [classOf]
 */
export function table(headings, items, cells, classOf = () => "") {
  const columns = headings.map((heading) => heading.split("|"));
  const classes = (/** @type {number} */ i) => columns[i]?.[1] ?? "";
  const head = columns.map(([text], i) => h(`th.${classes(i)}`, text));
  const row = (/** @type {T} */ item) => cells(item).map((cell, i) => h(`td.${classes(i)}`, cell));
  const rows = (items ?? []).map((item) => h(`tr.${classOf(item)}`, row(item)));
  return h("table", columns.some(([text]) => text) && h("thead", h("tr", head)), h("tbody", rows));
}

/** @param {...[name: string, content: Child]} entries */
export function facts(...entries) {
  return h(
    "dl.facts",
    entries.map(([name, content]) => h("div", h("dt", name), h("dd", content))),
  );
}

/**
 * Makes links that each give a parameter another value.
 * @param {string} parameter
 * @param {string} chosen
 * @param {...[value: string, text: string]} options
 */
export function choice(parameter, chosen, ...options) {
  return h(
    "span.choice",
    options.map(([option, text]) => link(option === chosen ? ".chosen" : "", changed({ [parameter]: option }), text)),
  );
}

/**
 * @param {string} text
 * @param {() => unknown} onclick
 */
export function button(text, onclick) {
  return element("button", { onclick }, text);
}

/** @param {string} placeholder */
export function search(placeholder) {
  return element("input", {
    attributes: { type: "search", placeholder, "aria-label": placeholder, value: current().query.q ?? "" },
    oninput: ({ target }) => target instanceof HTMLInputElement && location.replace(changed({ q: target.value })),
  });
}

/**
 * Lists bytecode, with a mark at one instruction.
 * @param {Code} code
 * @param {number} [pc]
 */
export function listing(code, pc) {
  let line = -1;
  return table(
    ["|number.dim", "|number.bci", "|op", "|wide"],
    code.instructions,
    (i) => {
      const starts = i.line !== line && i.line >= 0;
      line = i.line;
      return [starts && `L${line}`, i.bci, i.op, [i.operands, i.comment && h("span.comment", i.comment)]];
    },
    (i) => (i.bci === pc ? "current" : ""),
  );
}

/**
 * Waits for a part of a view, or says why its subject no longer exists.
 * @param {Promise<Child>} part
 */
export async function unlessGone(part) {
  try {
    return await part;
  } catch (error) {
    if (error instanceof Gone) return h("section.card.gone", note(error.message));
    throw error;
  }
}
