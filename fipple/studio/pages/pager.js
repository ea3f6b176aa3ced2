import { button, fill, h } from "./dom.js";

/** A long list, a page at a time. It is hidden while it is empty. */
export class Pager {
  #list = h("ul.list");
  #place = h("span.quiet", { role: "status" });
  #previous = button("Previous", () => this.#turn(-1));
  #next = button("Next", () => this.#turn(1));
  #turning;
  #page = 0;
  /** @type {unknown[]} */
  #items = [];

  /**
   * @param {string} title
   * @param {number} size
   * @param {(item: unknown) => Element} row
   */
  constructor(title, size, row) {
    this.size = size;
    this.row = row;
    this.#turning = h("div.row.pager", this.#previous, this.#place, this.#next);
    this.element = h("section.card", { "aria-label": title }, h("h2", title), this.#list, this.#turning);
  }

  /**
   * @param {unknown[]} items
   * @param {boolean} keepPage
   */
  show(items, keepPage) {
    const pages = Math.ceil(items.length / this.size);
    this.#items = items;
    this.#page = keepPage ? Math.max(0, Math.min(this.#page, pages - 1)) : 0;
    fill(this.#list, items.slice(this.#page * this.size, (this.#page + 1) * this.size).map(this.row));
    fill(this.#place, `Page ${this.#page + 1} of ${pages}`);
    this.#previous.toggleAttribute("disabled", this.#page === 0);
    this.#next.toggleAttribute("disabled", this.#page === pages - 1);
    this.#turning.toggleAttribute("hidden", pages < 2);
    this.element.toggleAttribute("hidden", pages === 0);
  }

  /** @param {number} by */
  #turn(by) {
    this.#page += by;
    this.show(this.#items, true);
    this.element.scrollIntoView();
  }
}
