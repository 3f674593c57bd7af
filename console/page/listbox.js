// A list of any length, of which only the rows in sight exist. It is one stop for Tab, and the arrows move within it.

import { div, fill } from "./dom.js";
import { state } from "./state.js";

const ROW_HEIGHT = 28;

export class Listbox {
  count = 0;
  current = 0;

  /**
   * @param {HTMLElement} box
   * @param {(row: number) => {isSelected: boolean, children: import("./dom.js").Child[]}} describe
   * @param {(row: number, event: Event) => void} choose
   */
  constructor(box, describe, choose) {
    this.box = box;
    this.describe = describe;
    this.choose = choose;
    box.onscroll = () => this.draw();
    new ResizeObserver(() => this.draw()).observe(box);
    box.onkeydown = (event) => this.press(event);
    box.onclick = (event) => {
      const row = event.target instanceof Element && event.target.closest("[role=option]");
      if (row) choose((this.current = Number(row.ariaPosInSet) - 1), event);
    };
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const page = Math.floor(this.box.clientHeight / ROW_HEIGHT);
    const step = new Map([
      ["ArrowDown", 1],
      ["ArrowUp", -1],
      ["PageDown", page],
      ["PageUp", -page],
      ["End", Infinity],
      ["Home", -Infinity],
    ]).get(event.key);
    if (this.count === 0 || !(step || event.key === "Enter")) return;
    event.preventDefault();
    if (step) this.moveTo(this.current + step);
    else this.choose(this.current, event);
  }

  /** @param {number} row */
  moveTo(row) {
    this.current = Math.max(0, Math.min(this.count - 1, row));
    const top = this.current * ROW_HEIGHT;
    this.box.scrollTop = Math.max(Math.min(this.box.scrollTop, top), top + ROW_HEIGHT - this.box.clientHeight);
    this.draw();
  }

  /** @param {number} count */
  draw(count = this.count) {
    const { box } = this;
    [this.count, this.current] = [count, Math.max(0, Math.min(this.current, count - 1))];
    const first = Math.floor(box.scrollTop / ROW_HEIGHT);
    const length = Math.max(0, Math.min(count - first, Math.ceil(box.clientHeight / ROW_HEIGHT) + 1));
    const rows = Array.from({ length }, (_, index) => {
      const row = first + index;
      const { isSelected, children } = this.describe(row);
      const option = div(row === this.current ? "current" : "", ...children);
      Object.assign(option, {
        id: `${box.id}-${row}`,
        role: "option",
        ariaSelected: isSelected,
        ariaPosInSet: row + 1,
        ariaSetSize: count,
      });
      option.style.top = `${row * ROW_HEIGHT}px`;
      return option;
    });
    const filler = div(
      "faint",
      count === 0 && state.town.revision > 0 && (state.search ? "Nothing matches the search." : "There is nobody yet."),
    );
    filler.style.height = `${count * ROW_HEIGHT}px`;
    fill(box, filler, ...rows);
    box.setAttribute("aria-activedescendant", `${box.id}-${this.current}`);
  }
}
