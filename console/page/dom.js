// Building the page. Text only ever becomes a text node, so a designer's words cannot be markup.

/** @typedef {Node | string | number | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @returns {HTMLElementTagNameMap[Tag]}
 * @param {Child[]} children
 */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...nodes(children));
  return made;
}

/** @param {Child[]} children @returns {Node[]} */
function nodes(children) {
  const given = children.filter((child) => child || child === 0);
  return given.map((child) => (child instanceof Node ? child : document.createTextNode(String(child))));
}

/** @param {string} className @param {Child[]} children */
export function span(className, ...children) {
  return element("span", { className }, ...children);
}

/** @param {string} className @param {Child[]} children */
export function div(className, ...children) {
  return element("div", { className }, ...children);
}

/** A sentence of the server's, which puts names between backticks. @param {string} text */
export function sentence(text) {
  return text.split("`").map((part, index) => (index % 2 ? element("code", {}, part) : part));
}

/** @param {string} colour */
export function dot(colour) {
  const made = span("dot");
  made.style.background = colour;
  return made;
}

/**
 * @template {HTMLElement} [Kind=HTMLElement]
 * @param {string} id
 * @param {new () => Kind} [kind]
 */
export function byId(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof (kind ?? HTMLElement))) throw new Error(`the page has no ${id}`);
  return /** @type {Kind} */ (found);
}

/**
 * Changes only what differs, so that focus, a selection and a click under way outlive the running clock.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  const wanted = nodes(children);
  while (parent.childNodes.length > wanted.length) parent.lastChild?.remove();
  wanted.forEach((next, index) => {
    const old = parent.childNodes[index];
    if (!old) parent.append(next);
    else if (old.isEqualNode(next)) return;
    else if (old instanceof Element && old.cloneNode().isEqualNode(next.cloneNode())) fill(old, ...next.childNodes);
    else old.replaceWith(next);
  });
}
