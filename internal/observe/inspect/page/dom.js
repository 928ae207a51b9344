// The only place that makes elements. A string among the children becomes a text node, so nothing can become markup.

/** @typedef {Node | string | number | null | undefined | false | Child[]} Child */
/**
 * @typedef {object} Properties
 * @property {Record<string, string | number | boolean | undefined>} [attributes] one that is false or undefined is left out
 * @property {Record<string, string>} [style]
 * @property {string} [title]
 * @property {(event: Event) => unknown} [onclick]
 * @property {(event: Event) => unknown} [oninput]
 */

/**
 * Makes an element.
 * @param {string} selector its tag, and then its classes, as in "td.number.dim"
 * @param {Properties} properties
 * @param {...Child} children
 */
export function element(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const made = document.createElement(tag || "div");
  made.classList.add(...classes.filter(Boolean));
  if (properties.title) made.title = properties.title;
  for (const [name, value] of Object.entries(properties.attributes ?? {})) {
    if (value !== undefined && value !== false) made.setAttribute(name, String(value));
  }
  for (const [name, value] of Object.entries(properties.style ?? {})) made.style.setProperty(name, value);
  made.onclick = properties.onclick ?? null;
  made.oninput = properties.oninput ?? null;
  append(made, children);
  return made;
}

/**
 * @param {Element} parent
 * @param {Child} child
 */
function append(parent, child) {
  if (Array.isArray(child)) for (const one of child) append(parent, one);
  else if (child || child === 0) parent.append(typeof child === "number" ? String(child) : child);
}

/**
 * Makes an element that has only classes and children.
 * @param {string} selector
 * @param {...Child} children
 */
export function h(selector, ...children) {
  return element(selector, {}, ...children);
}

/**
 * Makes an SVG element.
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {...(Node | string)} children
 */
export function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/**
 * Gives an element new children, but keeps the nodes that it can, and so their scrolling, focus and selection.
 * @param {Element} parent
 * @param {Node[]} children
 */
export function update(parent, children) {
  const old = [...parent.childNodes];
  children.forEach((next, i) => {
    const node = old[i];
    if (!node) parent.append(next);
    else if (node.nodeName !== next.nodeName) node.replaceWith(next);
    else if (node instanceof Element && next instanceof Element) patch(node, next);
    else if (node.nodeValue !== next.nodeValue) node.nodeValue = next.nodeValue;
  });
  for (const node of old.slice(children.length)) node.remove();
}

/**
 * @param {Element} node
 * @param {Element} next
 */
function patch(node, next) {
  for (const name of node.getAttributeNames()) {
    if (!next.hasAttribute(name)) node.removeAttribute(name);
  }
  for (const { name, value } of next.attributes) {
    if (node.getAttribute(name) === value) continue;
    // The page's policy allows styles only through the object model.
    if (name === "style" && node instanceof HTMLElement) node.style.cssText = value;
    else node.setAttribute(name, value);
  }
  if (node instanceof HTMLElement && next instanceof HTMLElement) {
    node.onclick = next.onclick;
    node.oninput = next.oninput;
  }
  if (node instanceof HTMLInputElement && node !== document.activeElement) node.value = node.defaultValue;
  const selected = next instanceof HTMLSelectElement && next.selectedIndex;
  update(node, [...next.childNodes]);
  if (node instanceof HTMLSelectElement && selected !== false && node.selectedIndex !== selected) node.selectedIndex = selected;
}
