import { api, link, session } from "./api.js";
import { button, capital, card, count, dayText, field, h, handText, prose, select } from "./dom.js";
import { editForm } from "./forms.js";

const LEVELS = { beginner: "Beginner", intermediate: "Intermediate", advanced: "Advanced" };
const STANDINGS = { mastered: "✓", learning: "", weak: "!" };

function chart(days, valueOf, top, words) {
  const x = (index) => 38 + index * 12.5;
  const played = days.filter((day) => valueOf(day));
  const label = played.map((day) => `${dayText(day.day)}: ${words(valueOf(day))}`).join("; ") || "Nothing yet";
  return h("svg.chart", { viewBox: "0 0 392 140", role: "img", "aria-label": label },
    [0, 0.5, 1].map((share) => [
      h("line", { x1: 34, x2: 392, y1: 116 - 104 * share, y2: 116 - 104 * share }),
      h("text", { x: 30, y: 120 - 104 * share, "text-anchor": "end" }, words(share * top).split(" ")[0])]),
    days.map((day, index) => [
      valueOf(day) > 0 && h("rect", { x: x(index), y: 116 - (104 * valueOf(day)) / top, width: 9, height: (104 * valueOf(day)) / top, rx: 2.5 },
        h("title", `${dayText(day.day)}: ${words(valueOf(day))}`)),
      index % 7 === 6 && h("text", { x: x(index) + 14, y: 134, "text-anchor": "end" }, dayText(day.day, { day: "numeric", month: "short" }))]));
}

function barMap({ song, instrument, hands, bars, printed }, _, songs) {
  const onOthers = songs.some((other) => other.instrument !== instrument);
  return h("div", h("h3", song + (onOthers ? `, ${instrument.replaceAll("_", " ")}` : "") + handText(hands)),
    printed.some(({ time }) => time > 1) && h("p.quiet", "(2) is the second time through."),
    h("ol.bars", bars.map(([, standing], index) =>
      h(`li.${standing}`, h("span", { "aria-hidden": true }, printed[index].number, printed[index].time > 1 && h("small", ` (${printed[index].time})`), STANDINGS[standing]), h("span.unseen", `Bar ${printed[index].label}: ${standing}`)))));
}

function memory({ account, profile, notes, summary, weaknesses }, again) {
  const edit = (path, stored, fixed) => ({ path: `/learners/${account.id}/${path}`, stored, fixed, saved: again });
  const forget = () => api("DELETE", `/learners/${account.id}/remarks`).then(() => again());
  return card("What the teacher remembers",
    editForm("Save", edit("about", profile),
      field("Level", select("level", LEVELS, profile.level)), field("Goals", prose("goals", profile.goals)), field("Likes and dislikes", prose("preferences", profile.preferences))),
    weaknesses.length > 0 && h("p", `Worked out from the takes, it is watching ${weaknesses.join("; ")}.`),
    notes.map((note) =>
      h("details", h("summary", `${dayText(note.day)}: ${note.seen}`),
        editForm("Correct this note", edit("note", note, { workshop: note.workshop }),
          field("Seen", prose("seen", note.seen)), field("Assigned", prose("assigned", note.assigned)), field("For next time", prose("carry_forward", note.carry_forward))))),
    summary && [h("p", `Older notes: ${summary}`), button("Forget the older remarks", forget)]);
}

export function progressOf(known, again) {
  const { counts, days, songs, takes, trends, account } = known;
  const figure = (value, label) => h("div.card.figure", h("b", value), label);
  const most = 2 * Math.ceil(Math.max(4, ...days.map((day) => day.takes)) / 2);
  return [
    h("div.figures", figure(counts.takes, counts.takes === 1 ? "take" : "takes"), figure(counts.mastered, "bars mastered"),
      figure(days.filter((day) => day.takes).length, "of the last 28 days")),
    h("div.pair",
      card("Takes each day", chart(days, (day) => day.takes, most, (value) => count(value, "take"))),
      card("Rating", chart(days, (day) => day.rating, 5, (value) => `${value} of 5`))),
    h("div.pair",
      h("div",
        card("Bar by bar", h("p.quiet", songs.length ? "✓ is mastered: twice running, clean, with no help. ! needs work." : "Play something, and its bars will appear here."), songs.map(barMap)),
        trends.length > 0 && card("Played again", h("ul.list", trends.map((trend) => h("li", trend)))),
        takes.length > 0 && card("Latest takes", h("ul.list", takes.map((take) =>
          h("li", h("a.grow.plain", { href: link("take", { id: take.id, learner: account.id }) },
            h("h3", take.song), h("p.quiet", `${dayText(take.day)} · ${capital(take.covered)} · ${capital(take.help)}`),
            take.remarks.slice(0, 2).map((remark) => h("p", remark))), h("b", take.heard_enough ? `${take.rating}\u00a0of\u00a05` : "Not\u00a0rated")))))),
      memory(known, again)),
  ];
}

export const seenBy = (names) => (names.length ? `${new Intl.ListFormat("en").format(names)} can see your practice.` : "Only you can see your practice.");

export async function progress({ again }) {
  const known = await api("GET", `/learners/${session.me.id}/progress`);
  return [h("h1", "Progress"), h("p.quiet", seenBy(known.account.seen_by)), progressOf(known, again)];
}
