// What the page shows is in the address after its "#", so links, the back button and reloading all work.

import { encode } from "./api.js";

/** @import { Query } from "./api.js" */

/** @returns {{view: string, query: Record<string, string | undefined>}} */
export function current() {
  const [view = "", query = ""] = location.hash.slice(1).split("?");
  return { view, query: Object.fromEntries(new URLSearchParams(query)) };
}

/**
 * Returns the address of a view.
 * @param {string} view
 * @param {Query} [query]
 */
export function to(view, query = {}) {
  const encoded = encode(query);
  return encoded ? `#${view}?${encoded}` : `#${view}`;
}

/**
 * Returns the present address with some parameters changed.
 * @param {Query} changes
 */
export function changed(changes) {
  const { view, query } = current();
  return to(view, { ...query, ...changes });
}

/** Draws the view again now. */
export function refresh() {
  dispatchEvent(new Event("hashchange"));
}
