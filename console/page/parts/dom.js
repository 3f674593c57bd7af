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

/**
 * A sentence of the server's, which puts names between backticks. If a name has one of its own, all of them stay.
 * @param {string} text
 */
export function sentence(text) {
  const parts = text.split(/((?<![^\s(])`.*?`(?![^\s.,;:?)'’]))/);
  const inner = parts.map((part, index) => (index % 2 ? part.slice(1, -1) : part));
  if (inner.some((part) => part.includes("`")) || text.includes("` `")) return [text];
  return inner.map((part, index) => (index % 2 ? element("code", {}, part) : part));
}

/** Text that may be cut short, and is then whole in its tooltip. @param {string} text */
export function clipped(text, className = "", title = text) {
  return element("span", { className: `clipped ${className}`, title }, text);
}

/**
 * Marks what an element stands for, so that `fill` keeps it for the same thing.
 * @template {HTMLElement} Made
 * @param {string} key @param {Made} made
 */
export function keyed(key, made) {
  made.dataset.key = key;
  return made;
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

/** @param {Node} node */
const kindOf = (node) => `${node.nodeName} ${(node instanceof HTMLElement && node.dataset.key) || ""}`;

/**
 * Changes only what differs, so that focus, a selection and a click under way outlive the running clock. An element that
 * stays keeps its own handlers, so events are handled above `parent`.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  /** @type {Map<string, ChildNode[]>} */
  const spare = new Map();
  for (const old of [...parent.childNodes].reverse()) {
    if (!spare.get(kindOf(old))?.push(old)) spare.set(kindOf(old), [old]);
  }
  const wanted = nodes(children).map((next) => {
    const old = spare.get(kindOf(next))?.pop();
    if (old && !old.isEqualNode(next)) makeAlike(old, next);
    return old ?? next;
  });
  for (const unused of [...spare.values()].flat()) unused.remove();
  let following = parent.firstChild;
  for (const node of wanted) {
    if (node === following) following = following.nextSibling;
    else parent.insertBefore(node, following);
  }
}

/** @param {ChildNode} old @param {Node} next */
function makeAlike(old, next) {
  if (!(old instanceof HTMLElement && next instanceof HTMLElement)) {
    old.nodeValue = next.nodeValue;
    return;
  }
  for (const { name } of [...old.attributes]) if (!next.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of next.attributes) {
    // The content security policy allows styles only through this property.
    if (name === "style") old.style.cssText = value;
    else if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  fill(old, ...next.childNodes);
}
