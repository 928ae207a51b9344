// The Classes view: the tree of loaders, a search, and one class's layout, bytecode and constant pool.

import { ask } from "./api.js";
import { element, h } from "./dom.js";
import {
  badge,
  bytes,
  card,
  classLink,
  count,
  counted,
  facts,
  link,
  listing,
  note,
  qualified,
  search,
  table,
  unlessGone,
} from "./parts.js";
import { changed, to } from "./route.js";

/** @import { Class, Field, Loader } from "./api.js" */

const HEADER_BYTES = 8;
const MOST_CHILDREN = 200;

/** @type {import("./main.js").Draw} */
export async function classes(query) {
  const all = await ask("classes", { q: query.q, loader: query.loader });
  const first = all.first ?? [];
  const chosen = query.class ?? String(first[0]?.id ?? "");
  const rows = table(
    ["|wide.mono"],
    first,
    (c) => [link("", changed({ class: c.id, method: undefined }), qualified(c.name))],
    (c) => (String(c.id) === chosen ? "chosen" : ""),
  );
  const found = first.length < all.found ? `${first.length} of ${count(all.found)}` : count(all.found);
  const totals = `${count(all.loaded)} loaded, ${count(all.unloaded)} unloaded`;
  return [
    h(
      "div.column",
      card("loaders", "Loaders", totals, h("div.scroll", h("ul", loader(all.boot, query.loader)))),
      card("class-list", "Classes", found, search("Find a class"), h("div.scroll", rows)),
    ),
    chosen && (await unlessGone(describe(chosen, query.method))),
  ];
}

/**
 * @param {Loader} l
 * @param {string | undefined} chosen
 * @returns {HTMLElement}
 */
function loader(l, chosen) {
  const isChosen = String(l.id) === chosen;
  const label = [element("span.clip", { title: l.class }, l.name), h("span.dim", count(l.defined))];
  const own = l.id < 0 ? h("div", label) : link(isChosen ? ".chosen" : "", changed({ loader: isChosen ? undefined : l.id }), label);
  const children = l.children ?? [];
  const shown = children.slice(0, MOST_CHILDREN).map((child) => loader(child, chosen));
  return h("li", own, h("ul", shown, children.length > shown.length && h("li.dim", `and ${count(children.length - shown.length)} more`)));
}

/**
 * @param {string} id
 * @param {string | undefined} method
 */
async function describe(id, method = "0") {
  const c = await ask("class", { class: id });
  const about = facts(
    ["Loader", c.loader],
    ["Module", c.module || "unnamed"],
    ["State", c.state],
    ["Class file", `version ${c.version}`],
    ["Extends", c.super ? classLink(c.super) : "nothing"],
    ["Implements", c.interfaces ? h("span.names", c.interfaces.map(classLink)) : "nothing"],
  );
  const title = [h("small", c.noun), qualified(c.name)];
  return h(
    "div.class",
    card("class-facts", title, link("", to("instances", { class: c.id, name: c.name }), "instances"), about),
    layout(c),
    await methods(c, Number(method)),
    pool(c),
  );
}

/** @param {Class} c */
function layout(c) {
  /** @type {Field[]} */
  const rows = [];
  let end = 0;
  const fill = (/** @type {string} */ name, /** @type {number} */ upTo) => {
    if (upTo > end) rows.push({ name, type: "", modifiers: "", holder: "", offset: end, size: upTo - end });
    end = Math.max(end, upTo);
  };
  if (c.noun !== "interface") fill("header", HEADER_BYTES);
  for (const f of c.fields ?? []) {
    fill("padding", f.offset);
    rows.push(f);
    end = f.offset + f.size;
  }
  if (c.noun !== "interface") fill("padding", c.size);
  const kindOf = (/** @type {Field} */ f) => (f.type ? (/^[a-z]+$/.test(f.type) ? "primitive" : "reference") : f.name);
  const strip = rows.map((f) => element(`i.${kindOf(f)}`, { title: `${f.offset}: ${f.name}`, style: { flex: `${f.size} 1 0` } }));
  const fields = table(
    ["Offset|number.dim", "Size|number.dim", "Field|wide.mono"],
    [...rows, ...(c.statics ?? [])],
    (f) => [
      f.offset,
      f.size,
      element(
        "span",
        { title: f.holder && `${f.modifiers} ${f.type} ${f.holder}.${f.name}` },
        h(`i.swatch.${kindOf(f)}`),
        f.modifiers.includes("static") && h("span.dim", "static "),
        f.type && h("span.dim", `${f.type} `),
        f.name,
      ),
    ],
    (f) => (f === c.statics?.[0] ? "first-static" : ""),
  );
  return card("layout", "Field layout", rows.length > 0 && `${bytes(c.size)} each`, h("div.strip", strip), h("div.scroll", fields));
}

/**
 * @param {Class} c
 * @param {number} chosen
 */
async function methods(c, chosen) {
  if (!c.methods) return card("bytecode", "Bytecode", "", note("It declares no method."));
  const code = await ask("code", { class: c.id, method: chosen });
  const options = c.methods.map((name, i) => element("option", { attributes: { value: i, selected: i === chosen } }, name));
  const select = element(
    "select",
    {
      attributes: { "aria-label": "Method" },
      oninput: ({ target }) => target instanceof HTMLSelectElement && location.assign(changed({ class: c.id, method: target.value })),
    },
    options,
  );
  const handlers = (code.handlers ?? []).map((e) =>
    note(`From ${e.start} to ${e.end}, ${e.class || "any exception"} goes to ${e.target}.`),
  );
  return card(
    "bytecode",
    "Bytecode",
    select,
    h("div.declaration.mono", code.declaration),
    h("div.scroll.listing", code.instructions ? listing(code) : note("It has no bytecode."), handlers),
    h("div.card-foot", `${counted(code.maxLocals, "local")}, and an operand stack of ${counted(code.maxStack, "slot")}`),
  );
}

/** @param {Class} c */
function pool(c) {
  const rows = table(["|number.dim", "", "|wide.mono"], c.pool, (e) => [
    `#${e.index}`,
    e.resolved ? badge("resolved", e.tag) : h("span.dim", e.tag),
    element("span", { title: e.text }, e.text),
  ]);
  const resolved = badge("resolved", `${c.pool?.filter((e) => e.resolved).length ?? 0} resolved`);
  return card("pool", "Constant pool", [counted(c.pool?.length ?? 0, "entry", "entries"), resolved], h("div.scroll", rows));
}
