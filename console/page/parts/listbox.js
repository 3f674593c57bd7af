// A list of any length, of which only the rows in sight exist. It is one stop for Tab, and the arrows move within it.

import { div, fill } from "./dom.js";

/**
 * @typedef {object} Row
 * @property {boolean} isSelected
 * @property {unknown[]} sources While these are the same, so are its children.
 * @property {() => import("./dom.js").Child[]} children
 */

export class Listbox {
  count = 0;
  current = 0;
  /** The rows in sight are from the first up to this end. */
  sight = { first: 0, end: 0 };
  /** For when other rows have come into sight. */
  onScroll = () => {};
  /** @type {Map<number, {option: HTMLElement, sources: unknown[]}>} */
  #drawn = new Map();
  #rowHeight = 0;

  /**
   * @param {HTMLElement} box
   * @param {(row: number) => Row} describe
   * @param {(row: number, event: Event) => void} choose
   */
  constructor(box, describe, choose) {
    this.box = box;
    this.describe = describe;
    this.choose = choose;
    const redraw = () => {
      this.draw();
      this.onScroll();
    };
    box.addEventListener("scroll", redraw);
    new ResizeObserver(() => {
      this.#rowHeight = 0;
      // What was picked stays in sight when its details take some of the room.
      if (box.querySelector(".current[aria-selected=true]")) this.moveTo(this.current);
      redraw();
    }).observe(box);
    box.addEventListener("keydown", (event) => this.press(event));
    box.addEventListener("click", (event) => {
      const option = event.target instanceof Element && event.target.closest("[role=option]");
      if (option) choose((this.current = Number(option.ariaPosInSet) - 1), event);
    });
  }

  /** The style sheet has it, since a finger needs more than a mouse. */
  get rowHeight() {
    return (this.#rowHeight ||= parseFloat(getComputedStyle(this.box).getPropertyValue("--row")));
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const page = Math.floor(this.box.clientHeight / this.rowHeight);
    const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: Infinity, Home: -Infinity };
    const step = new Map(Object.entries(steps)).get(event.key);
    if (this.count === 0 || !(step || event.key === "Enter")) return;
    event.preventDefault();
    if (step) this.moveTo(this.current + step);
    else this.choose(this.current, event);
  }

  /** @param {number} row */
  moveTo(row) {
    this.current = Math.max(0, Math.min(this.count - 1, row));
    const [{ box, rowHeight }, top] = [this, this.current * this.rowHeight];
    const nearest = Math.max(Math.min(box.scrollTop, top), top + rowHeight - box.clientHeight);
    // A row that was far away comes to the middle.
    box.scrollTop = Math.abs(nearest - box.scrollTop) > box.clientHeight ? top - box.clientHeight / 2 : nearest;
    this.draw();
  }

  draw(count = this.count) {
    const { box, rowHeight } = this;
    this.count = count;
    this.current = Math.max(0, Math.min(this.current, count - 1));
    box.style.setProperty("--rows", String(count));
    const first = Math.floor(box.scrollTop / rowHeight);
    const end = box.clientHeight > 0 ? Math.min(count, Math.ceil((box.scrollTop + box.clientHeight) / rowHeight)) : 0;
    this.sight = { first, end };
    for (const [row, { option }] of this.#drawn) {
      if (row >= first && row < end) continue;
      option.remove();
      this.#drawn.delete(row);
    }
    for (let row = end - 1; row >= first; row--) this.#drawRow(row);
    const current = this.#drawn.get(this.current)?.option;
    if (current) box.setAttribute("aria-activedescendant", current.id);
    else box.removeAttribute("aria-activedescendant");
  }

  /** The rows after it are there already. @param {number} row */
  #drawRow(row) {
    const { isSelected, sources, children } = this.describe(row);
    const known = this.#drawn.get(row);
    const option = known?.option ?? div("");
    if (!known) {
      Object.assign(option, { id: `${this.box.id}-${row}`, role: "option", ariaPosInSet: row + 1 });
      option.style.setProperty("--at", String(row));
      this.box.insertBefore(option, this.#drawn.get(row + 1)?.option ?? null);
    }
    if (!known || sources.some((source, index) => source !== known.sources[index])) fill(option, ...children());
    Object.assign(option, { ariaSelected: isSelected, ariaSetSize: this.count });
    option.classList.toggle("current", row === this.current);
    this.#drawn.set(row, { option, sources });
  }
}
