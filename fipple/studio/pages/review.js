import { api, link, query, session } from "./api.js";
import { commentsOn } from "./comments.js";
import { barsText, button, capital, card, confirmed, count, fill, h, icon, percent } from "./dom.js";
import { practiceLink } from "./home.js";
import { readLook } from "./look.js";
import { Playback } from "./playback.js";
import { markIcon, Sheet, widthFor } from "./sheet.js";
import { playNotes } from "./sound/listen.js";

const MISTAKES_AT_FIRST = 8;
const PLAYED_LENGTH_S = 0.4;

function headline({ right, written, mistakes, silent, heard_enough, as_written, covered, remarks }) {
  if (silent) return "No notes were heard";
  if (!heard_enough) return "Too little was heard for a rating";
  if (right === written && !mistakes.length && !as_written) return covered ? `You played ${covered}` : "Right as far as it went";
  if (right === written && !mistakes.length && !remarks.length) return "Every note right!";
  if (right === written) return "The notes were right";
  return session.me.child ? `Well tried! ${right} of ${written} notes` : `${right} of ${count(written, "note")} right`;
}

export function reviewOf(review, sheet, tempo, drill) {
  function hear(bar, asPlayed) {
    sheet.flash(bar);
    const played = review.played.map(([at, pitch, its]) => [at, pitch, PLAYED_LENGTH_S, its]);
    const written = sheet.notes.map(([at, pitch, length, its]) => [at / tempo, pitch, length / tempo, its]);
    playNotes((asPlayed ? played : written).filter((note) => note[3] === bar).map((note) => note.slice(0, 3)));
  }
  const byBar = new Map();
  for (const mistake of review.silent ? [] : review.mistakes) byBar.set(mistake.bar, [...(byBar.get(mistake.bar) ?? []), mistake]);
  const rows = [...byBar].map(([bar, mistakes]) =>
    h("li", h("b.bar", capital(mistakes[0].where)),
      h("ul.grow.slips", mistakes.map(({ kind, label, text }) => h("li", markIcon(kind), h("span", kind === "unrelated" ? `${capital(label)}: ${text}` : capital(text))))),
      h("div.row",
        button([icon("listen"), "Written"], () => hear(bar, false), "", { "aria-label": `Hear ${mistakes[0].where} as written` }),
        review.played.some((note) => note[2] === bar) && button([icon("listen"), "Yours"], () => hear(bar, true), "", { "aria-label": `Hear yours in ${mistakes[0].where}` }),
        drill && button("Drill", () => drill({ first_bar: bar, last_bar: bar, where: mistakes[0].where }), "", { "aria-label": `Drill only ${mistakes[0].where}` }))));
  const stars = Math.round(review.rating);
  return h("section.card.review",
    h("div.row",
      h("div.grow", h("h2", headline(review)),
        h("p.quiet", review.silent ? "Check the input under Settings, and try again." : !review.heard_enough ? "Give every note a clear start, close to the microphone, and try again." : [
          h("span.stars", { role: "img", "aria-label": `${review.rating} of 5` }, "★".repeat(stars), h("span", "★".repeat(5 - stars))),
          ` ${capital(review.covered ?? barsText(review.where))}${review.completed ? "" : ", stopped early"}`])),
      drill && review.drill && !review.silent && button(`Drill ${barsText(review.drill.where)}`, () => drill(review.drill), "gold")),
    review.remarks.map((remark) => h("p", remark)),
    h("ul.list", rows.slice(0, MISTAKES_AT_FIRST)),
    rows.length > MISTAKES_AT_FIRST && h("details", h("summary", `${count(rows.length - MISTAKES_AT_FIRST, "more bar")}`), h("ul.list", rows.slice(MISTAKES_AT_FIRST))));
}

export const drillTempo = (tempo) => Math.max(0.5, Math.round(100 * (Math.min(1, tempo) - 0.15)) / 100);

export async function take({ values: { id, learner = session.me.id } }) {
  const address = `/learners/${encodeURIComponent(learner)}/takes/${encodeURIComponent(id)}`;
  const [review, played] = await Promise.all([api("GET", address), api("GET", `${address}/playback`)]);
  const sheet = new Sheet((bar) => {
    if (!played.bars.some((each) => each.bar === bar)) return playNotes(sheet.notes.filter((note) => note[3] === bar).map((note) => note.slice(0, 3)));
    comments.chooseBar(bar);
    return playback.play(undefined, bar);
  });
  const playback = new Playback(address, played, sheet, { own: learner === session.me.id });
  const comments = await commentsOn(address, learner === session.me.id, playback, sheet);
  const width = widthFor(document.getElementById("page").clientWidth - 60, review.instrument);
  sheet.finalMarks(review.marks);
  sheet.select(review.first_bar, review.last_bar, review.hands);
  const missing = () => fill(sheet.element, h("p.quiet", "This song is not in the library, so its score cannot be shown."));
  const title = review.title_here;
  if (!title) missing();
  else api("GET", `/songs/sheet${query({ title, instrument: review.instrument, width, bar: review.first_bar, learner })}`).then(
    (data) => sheet.draw(data, { letters: readLook().letters ?? session.me.child }), missing);
  const drill = (bars) => (location.hash = practiceLink(title, { ...review, ...bars, tempo: drillTempo(review.tempo) }));
  async function remove() {
    if (!(await confirmed("Delete this take, and take back what it earned?", "Delete"))) return;
    await api("DELETE", address);
    location.hash = learner === session.me.id ? link("progress") : link("person", { id: learner });
  }
  return [
    h("h1", title ?? review.song),
    h("p.quiet", `${new Date(1000 * review.at).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" })}, at ${percent(review.tempo)} of the written tempo, with ${review.help}`),
    card(null, sheet.element, playback.ways, playback.keeping),
    comments.element,
    reviewOf(review, sheet, review.tempo || 1, learner === session.me.id && title && drill),
    h("p", button("Delete this take", remove, "danger")),
  ];
}
