// Draws an engraved score, and things at given places on it. All lengths are in staff spaces.

import { fill, h } from "./dom.js";

const MARK_ROOM = 2.4;
const LETTER_HEIGHT = 1.5;
const HALF_A_NOTE = 1.4;

export function interpolate(from, to, value) {
  const after = from.findIndex((each) => each > value);
  const index = Math.max(1, after < 0 ? from.length - 1 : after);
  const share = Math.min(1, Math.max(0, (value - from[index - 1]) / (from[index] - from[index - 1])));
  return to[index - 1] + share * (to[index] - to[index - 1]);
}

/** Wide enough spaces to be read from a music stand. */
export function widthFor(pixels, instrument) {
  const space = pixels < 500 ? 8.5 : instrument === "piano" ? 11.5 : 16;
  return Math.min(120, Math.max(36, 4 * Math.round(pixels / space / 4)));
}

export const markIcon = (kind) => h("svg.mark", { viewBox: "-12 -12 24 24", "aria-hidden": true }, h("use", { href: `/marks.svg#${kind}` }));

export class Sheet {
  element = h("div.sheet", { tabindex: 0, role: "group", "aria-label": "The score" }, h("p.quiet", "Engraving the score…"));
  notes = [];
  #rows = [];
  #marks = new Map();
  #playhead = h("div.playhead");
  #shownRow;
  #pointer;
  #trimmed = [];

  constructor(chooseBar = () => {}) {
    this.chooseBar = chooseBar;
  }

  draw(data = this.data, labels = this.labels ?? {}) {
    Object.assign(this, { data, labels });
    if (!data) return;
    this.notes = data.notes;
    this.#rows = data.lines.map((line) => this.#row(line, data.width, labels));
    this.#shownRow = null;
    fill(this.element, this.#rows.map((row) => row.element));
    for (const mark of this.#marks.values()) this.#drawMark(mark);
    if (this.selection) this.select(...this.selection);
    this.point(this.pointed);
  }

  /** With a `span` in quarter notes, the rest of the first and the last bar is veiled too. */
  select(first, last, hands = "both", span = null) {
    const moved = this.selection?.[0] !== first || !this.#shownRow;
    this.selection = [first, last, hands, span];
    this.#trim(first, last, span);
    this.element.dataset.hands = hands;
    for (const row of this.#rows) {
      for (const [bar, veil] of row.veils) veil.classList.toggle("outside", bar < first || bar > last);
      if (moved && row.veils.has(first)) this.#reveal(row);
    }
  }

  point(pointed) {
    this.pointed = pointed;
    this.#pointer?.remove();
    const row = this.#rows.find(({ veils }) => veils.has(pointed?.bar));
    if (!row) return;
    const { left, right } = row.line.bars.find(({ bar }) => bar === pointed.bar);
    const [from, to] = pointed.quarters === null ? [left, right] : [row.x(pointed.quarters) - HALF_A_NOTE, row.x(pointed.quarters) + HALF_A_NOTE];
    this.#pointer = this.#band("pointer", row, from, to);
    this.#reveal(row);
  }

  #trim(first, last, span) {
    for (const band of this.#trimmed) band.remove();
    this.#trimmed = (span ? [first, last] : []).flatMap((number, end) => {
      const row = this.#rows.find(({ veils }) => veils.has(number));
      if (!row || span[end] === null) return [];
      const { left, right } = row.line.bars.find(({ bar }) => bar === number);
      const edge = row.x(span[end]) - HALF_A_NOTE;
      return [this.#band("trimmed", row, ...(end ? [edge, right] : [left, edge]))];
    });
  }

  #band(kind, row, from, to) {
    return row.overlay.appendChild(h(`rect.${kind}`, { x: from, y: row.top - 1, width: Math.max(0, to - from), height: row.bottom - row.top + 1.4, rx: 0.6 }));
  }

  playheadAt(quarters) {
    const row = quarters === null ? null : this.#rowAt(quarters);
    if (!row) return this.#playhead.remove();
    if (this.#playhead.parentNode !== row.element) {
      row.element.append(this.#playhead);
      this.#reveal(row);
    }
    this.#playhead.style.transform = `translateX(${((100 * row.x(quarters)) / row.across).toFixed(2)}%)`;
  }

  clearMarks() {
    for (const mark of this.#marks.values()) mark.element?.remove();
    this.#marks.clear();
  }

  /** Until the verdict comes: a dot for a note that fits, and a ring on the staff for one that does not. */
  provisional({ quarters, hand, fits, step }) {
    this.#change(quarters, hand, (mark) => (fits ? (mark.fits = true) : mark.strays.push(step)));
  }

  judged({ quarters, hand, kinds }) {
    this.#change(quarters, hand, (mark) => (mark.kinds = [...new Set([...(mark.kinds ?? []), ...kinds])].slice(0, 2)));
  }

  finalMarks(marks) {
    this.clearMarks();
    for (const mark of marks) this.judged(mark);
  }

  flash(bar) {
    for (const row of this.#rows) {
      for (const [number, veil] of row.veils) veil.classList.toggle("heard", number === bar);
      if (row.veils.has(bar)) this.#reveal(row);
    }
  }

  #change(quarters, hand, change) {
    const place = `${quarters} ${hand}`;
    if (!this.#marks.has(place)) this.#marks.set(place, { quarters, hand, strays: [] });
    change(this.#marks.get(place));
    this.#drawMark(this.#marks.get(place));
  }

  #drawMark(mark) {
    const row = this.#rowAt(mark.quarters);
    mark.element?.remove();
    if (!row) return;
    const lower = mark.hand && row.line.staves.length > 1;
    const staff = row.line.staves.at(lower ? -1 : 0);
    const y = lower ? row.bottom + MARK_ROOM / 2 : row.top - MARK_ROOM / 2;
    const shape = (kind, index) => h("use", { href: `/marks.svg#${kind}`, transform: `translate(${1.5 * index} ${y}) scale(0.08)` });
    const stray = (step) => h("ellipse.stray", { rx: 0.75, ry: 0.55, cy: staff.top + Math.min(7, Math.max(-3, (staff.top_step - step) / 2)) });
    mark.element = h(`g.${mark.kinds ? "verdict" : "provisional"}`, { transform: `translate(${row.x(mark.quarters)})` },
      mark.kinds ? (mark.kinds.length ? mark.kinds : ["right"]).map(shape) : h(`circle.${mark.strays.length ? "doubt" : "fits"}`, { cy: y, r: 0.5 }),
      mark.strays.slice(-3).map(stray));
    row.overlay.append(mark.element);
  }

  #rowAt(quarters) {
    return this.#rows.find(({ line }) => line.quarters[0] <= quarters + 1e-6 && quarters + 1e-6 < line.quarters.at(-1));
  }

  #reveal(row) {
    if (row === this.#shownRow) return;
    this.#shownRow = row;
    const { element } = this;
    element.scrollTo({ top: element.scrollTop + row.element.getBoundingClientRect().top - element.getBoundingClientRect().top - 4 });
  }

  #row(line, width, { letters, keys }) {
    const grand = line.staves.length > 1;
    const labelsOf = (chord) => [...(letters ? chord.letters : []), ...(keys && chord.key ? [chord.key] : [])];
    const room = (hand) => LETTER_HEIGHT * Math.max(0, ...line.chords.filter((chord) => chord.hand === hand).map((chord) => labelsOf(chord).length));
    // Between two staves there is no room for letters, so they all go under the lower one, the right hand's first.
    const [top, firstLetters] = [Math.min(0, line.staves[0].top - 1.5), Math.max(line.height, line.staves.at(-1).top + 5)];
    const bottom = firstLetters + room(0) + room(1);
    const [from, to] = [top - MARK_ROOM, bottom + (grand ? MARK_ROOM : 0.8)];
    const veils = new Map(line.bars.map(({ bar, left, right }, index) =>
      [bar, h("rect.veil", { x: index ? left : 0, y: from, width: right - (index ? left : 0), height: to - from, onclick: () => this.chooseBar(bar) })]));
    const middle = grand && (line.staves[0].top + 4 + line.staves[1].top) / 2;
    const names = line.chords.map((chord) => chord.letters.join(" ")).join(", ");
    const across = Math.max(width, line.width);
    const viewBox = `0 ${from} ${across} ${to - from}`;
    const overlay = h("svg.overlay", { viewBox, "aria-hidden": true });
    const svg = h("svg", { viewBox, role: "img", "aria-label": `From bar ${line.bars[0].bar}: ${names}` },
      h("g.engraving",
        h("image", { href: `data:image/svg+xml,${encodeURIComponent(line.svg)}`, width: line.width, height: line.height }),
        line.chords.map((chord) => labelsOf(chord).map((label, index) =>
          h(`text.letter.${chord.hand ? "left" : "right"}.${label === chord.key ? "key" : ""}`,
            { x: chord.x, y: firstLetters + (chord.hand ? room(0) : 0) + LETTER_HEIGHT * (index + 0.8) }, label)))),
      line.bars.map(({ bar, left }) => bar > 0 && h("text.number", { x: left + 0.2, y: line.staves[0].top - 0.8 }, bar)),
      grand && [h("rect.hand.right", { y: top, width, height: middle - top }), h("rect.hand.left", { y: middle, width, height: firstLetters - middle })],
      [...veils.values()]);
    return { element: h("div.line", svg, overlay), overlay, across, line, veils, top, bottom, x: (quarters) => interpolate(line.quarters, line.xs, quarters) };
  }
}
