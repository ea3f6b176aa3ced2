// Adults' comments on the bars of a take.

import { api, link, own, query } from "./api.js";
import {
  barsText,
  button,
  capital,
  card,
  confirmed,
  count,
  dayText,
  field,
  fill,
  form,
  h,
  icon,
  prose,
} from "./dom.js";

/**
 * @typedef {object} Comment
 * @property {string} id
 * @property {string} take
 * @property {string} song
 * @property {number} bar
 * @property {string} where
 * @property {string} text
 * @property {string} author
 * @property {string} day
 * @property {boolean} seen
 * @property {boolean} may_remove
 */

const SHOWN_AT_HOME = 2;

/** @param {Comment} comment */
const signature = ({ author, day }) => `${author}, ${dayText(day)}`;

/**
 * On the take's page. `chooseBar` is for a tap on the score.
 * @param {string} address The take's.
 * @param {boolean} isOwn
 * @param {import("./playback.js").Playback} playback
 * @param {import("./sheet.js").Sheet} sheet
 */
export async function commentsOn(address, isOwn, playback, sheet) {
  const list = h("ul.list");
  const options = playback.bars.map(({ bar, label }) => h("option", { value: bar }, label));
  const barChoice = h("select", { name: "bar" }, options);

  /** @param {Comment} comment */
  function row(comment) {
    const where = barsText(comment.where);
    const hear = () => {
      sheet.element.scrollIntoView({ block: "nearest" });
      return playback.play("mine", comment.bar, comment.bar);
    };
    const standing = isOwn ? "" : ` · ${comment.seen ? "Seen" : "Not seen yet"}`;
    return h(
      "li.comment",
      button([icon("listen"), capital(where)], hear, "", { "aria-label": `Hear ${where} of the take` }),
      h("div.grow", h("p", comment.text), h("small", signature(comment), standing)),
      comment.may_remove &&
        button("Remove", () => remove(comment), "danger", { "aria-label": `Remove the comment on ${where}` }),
    );
  }

  /** @param {Comment} comment */
  async function remove({ id }) {
    if (!(await confirmed("Remove this comment?", "Remove"))) return;
    await api("DELETE", `${address}/comments${query({ comment: id })}`);
    await load();
  }

  /** @param {{ bar: string, text: string }} values */
  async function add({ bar, text }) {
    await api("POST", `${address}/comments`, { bar: Number(bar), text });
    words.value = "";
    await load();
  }

  async function load() {
    /** @type {Comment[]} */
    const comments = await api("GET", `${address}/comments`);
    fill(list, comments.map(row));
    sheet.tint(comments.map(({ bar }) => bar));
    return comments;
  }

  const words = prose("text", "");
  const comments = await load();
  const unseen = comments.filter(({ seen }) => !seen).map(({ id }) => id);
  if (isOwn && unseen.length) await api("PUT", `${address}/comments/seen`, { comments: unseen });
  const writing =
    !isOwn &&
    form("Add the comment", add, field("Bar", barChoice, "Or tap it in the score."), field("Comment", words));
  return {
    element: (writing || comments.length > 0) && card("Comments", list, writing),
    /** @param {number} bar */
    chooseBar(bar) {
      barChoice.value = bar;
    },
  };
}

/** For the home page: all that are new, and the latest of the rest. */
export async function latestComments() {
  /** @type {Comment[]} */
  const comments = await api("GET", own("/comments"));
  const rows = comments.map((comment) =>
    h(
      "li",
      h(
        "a.grow.plain",
        { href: link("take", { id: comment.take }) },
        !comment.seen && h("small.kind", "New"),
        h("h3", `${comment.song}, ${barsText(comment.where)}`),
        h("p", comment.text),
        h("small", signature(comment)),
      ),
    ),
  );
  const older = rows.splice(Math.max(SHOWN_AT_HOME, comments.filter(({ seen }) => !seen).length));
  const more = h("details", h("summary", count(older.length, "older comment")), h("ul.list", older));
  return rows.length > 0 && card("Comments for you", h("ul.list", rows), older.length > 0 && more);
}
