// Draws an engraved score, and things at given places on it. All lengths are in staff spaces.

import { fill, h } from "./dom.js";
import { readLook, SCALES } from "./look.js";

const MARK_ROOM = 2.4;
const LETTER_HEIGHT = 1.45;
const HALF_A_DIGIT = 0.3;
const HALF_A_NOTE = 1.4;

const holds = (span, quarters) => span.quarters[0] <= quarters + 1e-6 && quarters + 1e-6 < span.quarters.at(-1);

export function interpolate(from, to, value) {
  const after = from.findIndex((each) => each > value);
  const index = Math.max(1, after < 0 ? from.length - 1 : after);
  const share = Math.min(1, Math.max(0, (value - from[index - 1]) / (from[index] - from[index - 1])));
  return to[index - 1] + share * (to[index] - to[index - 1]);
}

/** Wide enough spaces to be read from a music stand. */
export function widthFor(pixels, instrument) {
  const space = pixels < 500 ? 8.5 : instrument === "piano" ? 11.5 : 16;
  return Math.min(152, Math.max(28, 4 * Math.round(Math.min(120, Math.max(36, pixels / space)) / SCALES[readLook().size] / 4)));
}

export const markIcon = (kind) => h("svg.mark", { viewBox: "-12 -12 24 24", "aria-hidden": true }, h("use", { href: `/marks.svg#${kind}` }));

export class Sheet {
  element = h("div.sheet", { tabindex: 0, role: "group", "aria-label": "The score" }, h("p.quiet", "Engraving the score…"));
  notes = [];
  #rows = [];
  #marks = new Map();
  #playhead = h("div.playhead");
  #shownRow;
  #hints = [];
  #pointer;
  #trimmed = [];
  #final = false;
  #replayed = null;
  #tinted = [];

  constructor(chooseBar = () => {}) {
    this.chooseBar = chooseBar;
  }

  draw(data = this.data, labels = this.labels ?? {}) {
    Object.assign(this, { data, labels });
    if (!data) return;
    const { colours } = readLook();
    this.element.dataset.colours = colours;
    this.notes = data.notes;
    this.#rows = data.lines.map((line) => this.#row(line, data.styles[colours], labels));
    this.#shownRow = null;
    fill(this.element, this.#rows.map((row) => row.element));
    this.suggest(this.#hints);
    for (const mark of this.#marks.values()) this.#drawMark(mark);
    if (this.selection) this.select(...this.selection);
    this.point(this.pointed);
    this.tint(this.#tinted);
  }

  /** Suggested fingers stand where the marks will, and give way to them. */
  suggest(hints) {
    this.#hints = hints;
    for (const row of this.#rows) {
      const freeFrom = [0, 0];
      for (const text of row.hints.values()) text.remove();
      row.hints.clear();
      for (const [quarters, hand, label] of hints.filter(([quarters]) => row.line.bars.some(([span]) => holds(span, quarters)))) {
        const [x, half] = [row.x(quarters), HALF_A_DIGIT * label.length];
        if (x - half < freeFrom[hand]) continue;
        freeFrom[hand] = x + half;
        const place = `${x.toFixed(2)} ${hand}`;
        const text = h(`text.suggested.${row.marks.has(place) ? "marked" : ""}`, { x, y: row.line.mark_ys[hand] + 0.45 }, label);
        row.hints.set(place, row.engraving.appendChild(text));
      }
    }
  }

  /** With a `span` in quarter notes, the rest of the first and the last bar is veiled too. */
  select(first, last, hands = "both", span = null) {
    const moved = this.selection?.[0] !== first || !this.#shownRow;
    this.selection = [first, last, hands, span];
    this.#trim(first, last, span);
    this.element.dataset.hands = hands;
    for (const row of this.#rows) {
      for (const [bars, veil] of row.veils) veil.classList.toggle("outside", bars.every((bar) => bar < first || bar > last));
    }
    if (moved) this.#revealBar(first);
  }

  point(pointed) {
    this.pointed = pointed;
    this.#pointer?.remove();
    const [row, { left, right } = {}] = this.#find(pointed?.bar, pointed?.quarters);
    if (!row) return;
    const [from, to] = pointed.quarters === null ? [left, right] : [row.x(pointed.quarters) - HALF_A_NOTE, row.x(pointed.quarters) + HALF_A_NOTE];
    this.#pointer = this.#band("pointer", row, from, to);
    this.#reveal(row);
  }

  #trim(first, last, span) {
    for (const band of this.#trimmed) band.remove();
    this.#trimmed = (span ? [first, last] : []).flatMap((number, end) => {
      const [row, { left, right } = {}] = this.#find(number, span[end]);
      if (!row || span[end] === null) return [];
      const edge = row.x(span[end]) - HALF_A_NOTE;
      return [this.#band("trimmed", row, ...(end ? [edge, right] : [left, edge]))];
    });
  }

  /** The row and the span of that bar. A repeat sign may cut it in two, and `quarters` then says which half. */
  #find(bar, quarters = null) {
    const fits = (span) => span.bar === bar && (quarters === null || holds(span, quarters));
    const row = this.#rows.find(({ spans }) => spans.some(fits));
    return row ? [row, row.spans.find(fits)] : [];
  }

  #revealBar(bar) {
    const [row] = this.#find(bar);
    if (row) this.#reveal(row);
  }

  #band(kind, row, from, to) {
    return row.overlay.appendChild(h(`rect.${kind}`, { x: from, y: row.top, width: Math.max(0, to - from), height: row.bottom - row.top + 0.4, rx: 0.6 }));
  }

  /** While a take is played back, the playhead is its. */
  replayAt(quarters) {
    this.#replayed = quarters;
    this.playheadAt(quarters);
  }

  playheadAt(live) {
    const quarters = this.#replayed ?? live;
    const row = quarters === null ? null : this.#rowAt(quarters);
    if (!row) return this.#playhead.remove();
    if (this.#playhead.parentNode !== row.element) {
      row.element.append(this.#playhead);
      this.#reveal(row);
    }
    this.#playhead.style.transform = `translateX(${((100 * row.x(quarters)) / row.line.width).toFixed(2)}%)`;
  }

  clearMarks() {
    for (const mark of this.#marks.values()) mark.element?.remove();
    this.#marks.clear();
    for (const row of this.#rows) row.marks.clear();
    for (const text of this.element.querySelectorAll(".marked")) text.classList.remove("marked");
    this.#final = false;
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
    this.#final = true;
    for (const mark of marks) this.judged(mark);
  }

  bringUp(bar) {
    this.#revealBar(bar);
  }

  flash(bar) {
    for (const row of this.#rows) {
      for (const [bars, veil] of row.veils) veil.classList.toggle("heard", bars.includes(bar));
    }
    this.#revealBar(bar);
  }

  tint(tinted) {
    this.#tinted = tinted;
    for (const row of this.#rows) {
      for (const [bars, veil] of row.veils) veil.classList.toggle("tinted", bars.some((bar) => tinted.includes(bar)));
    }
  }

  #change(quarters, hand, change) {
    const place = `${quarters} ${hand}`;
    if (!this.#marks.has(place)) this.#marks.set(place, { quarters, hand, strays: [] });
    change(this.#marks.get(place));
    this.#drawMark(this.#marks.get(place));
  }

  /** A repeated note has one place. While it is played, its latest mark is there, and afterwards all its mistakes. */
  #drawMark(mark) {
    const row = this.#rowAt(mark.quarters);
    if (!row) return;
    const [x, y] = [row.x(mark.quarters), row.line.mark_ys[mark.hand]];
    const place = `${x.toFixed(2)} ${mark.hand}`;
    const before = row.marks.get(place);
    before?.element.remove();
    row.hints.get(place)?.classList.add("marked");
    const kinds = mark.kinds && [...new Set([...((this.#final && before?.kinds) || []), ...mark.kinds])].slice(0, 2);
    const staffTop = row.line.staves.at(mark.hand ? -1 : 0);
    const [near] = row.line.letters.filter(({ hand }) => hand === mark.hand).sort((one, other) => Math.abs(one.x - x) - Math.abs(other.x - x));
    const middleC = near?.middle_c_y ?? staffTop + (mark.hand ? -1 : 5);
    const shape = (kind, index) => h("use", { href: `/marks.svg#${kind}`, transform: `translate(${1.5 * index} ${y}) scale(0.08)` });
    const stray = (step) => h("ellipse.stray", { rx: 0.75, ry: 0.55, cy: Math.min(staffTop + 7, Math.max(staffTop - 3, middleC - step / 2)) });
    mark.element = h(`g.${kinds ? "verdict" : "provisional"}`, { transform: `translate(${x})` },
      kinds ? (kinds.length ? kinds : ["right"]).map(shape) : h(`circle.${mark.strays.length ? "doubt" : "fits"}`, { cy: y, r: 0.5 }),
      mark.strays.slice(-3).map(stray));
    row.marks.set(place, { element: mark.element, kinds });
    row.overlay.append(mark.element);
  }

  #rowAt(quarters) {
    return this.#rows.find(({ spans }) => spans.some((span) => holds(span, quarters)));
  }

  #reveal(row) {
    if (row === this.#shownRow) return;
    this.#shownRow = row;
    const { element } = this;
    element.scrollTo({ top: element.scrollTop + row.element.getBoundingClientRect().top - element.getBoundingClientRect().top - 4 });
  }

  /** Of a repeated bar, the time through that is in the selection, or else the first. */
  #choose(times) {
    const [first, last] = this.selection ?? [];
    this.chooseBar((times.find(({ bar }) => bar >= first && bar <= last) ?? times[0]).bar);
  }

  #row(line, style, { letters, keys }) {
    const grand = line.staves.length > 1;
    const labels = line.letters.flatMap((letter) => [
      ...(letters ? [{ ...letter, text: letter.name }] : []),
      ...(keys && letter.key ? [{ ...letter, text: letter.key, y: letter.y + (letters ? LETTER_HEIGHT : 0), isKey: true }] : []),
    ]);
    const top = Math.min(0, line.top_staff - 2, line.mark_ys[0] - MARK_ROOM / 2, ...labels.map(({ y }) => y - LETTER_HEIGHT / 2));
    const music = Math.max(line.height, line.staves.at(-1) + 5, line.mark_ys[1] + MARK_ROOM / 2);
    const bottom = Math.max(music, ...labels.map(({ y }) => y + LETTER_HEIGHT / 2));
    const [from, to] = [top - 0.5, bottom + 0.8];
    const veils = line.bars.map((times, index) => {
      const left = index ? times[0].left : 0;
      const veil = h("rect.veil", { x: left, y: from, width: times[0].right - left, height: to - from, onclick: () => this.#choose(times) });
      return [times.map(({ bar }) => bar), veil];
    });
    const spans = line.bars.flat();
    const numbered = spans.filter(({ label }) => label);
    const middle = grand && (line.staves[0] + 4 + line.staves[1]) / 2;
    const names = [...line.letters].sort((one, other) => one.x - other.x).map(({ name }) => name).join(", ");
    const viewBox = `0 ${from} ${line.width} ${to - from}`;
    const overlay = h("svg.overlay", { viewBox, "aria-hidden": true });
    const picture = line.svg.replace("</style>", `${style}</style>`);
    const svg = h("svg", { viewBox, role: "img", "aria-label": `From bar ${numbered[0]?.label ?? 1}: ${names}` },
      h("g.engraving",
        h("image", { href: `data:image/svg+xml,${encodeURIComponent(picture)}`, width: line.width, height: line.height }),
        labels.map(({ x, y, hand, text, isKey, colours }) => h(`text.letter.${hand ? "left" : "right"}.${isKey ? "key" : ""}`, { x, y: y + 0.45, fill: colours[this.element.dataset.colours] }, text))),
      numbered.map(({ label, label_x, label_rise }) =>
        h("text.number", { x: label_x, y: line.top_staff - 0.7 - label_rise }, label),
      ),
      grand && [h("rect.hand.right", { y: top, width: line.width, height: middle - top }), h("rect.hand.left", { y: middle, width: line.width, height: music - middle })],
      veils.map(([, veil]) => veil));
    const x = (quarters) => {
      const span = spans.find((each) => holds(each, quarters));
      return interpolate(span.quarters, span.xs, quarters);
    };
    return { element: h("div.line", svg, overlay), overlay, line, spans, veils, top, bottom, x, marks: new Map(), hints: new Map(), engraving: svg.firstChild };
  }
}
