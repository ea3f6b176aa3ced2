// "I have ten minutes": its clock, the way from item to item, and the page that ends it.

import { api, link, own, query, session } from "./api.js";
import { barsText, button, card, count, h, icon, problem } from "./dom.js";

const KEPT = "fipple-short-practice";
const [MINUTE_MS, SHORTEST_ITEM_MS] = [60_000, 30_000];

/**
 * @typedef {object} Item
 * @property {"assignment" | "drill" | "plan" | "lesson" | "ladder" | "play_through"} kind
 * @property {string} song
 * @property {number} first_bar
 * @property {number} last_bar
 * @property {string} where
 * @property {string} advice
 * @property {string} task
 * @property {string} routine
 * @property {number | null} start_bpm
 * @property {number | null} goal_bpm
 *
 * @typedef {object} Standing
 * @property {number} at
 * @property {number} mastered
 * @property {Record<string, string>} finished
 * @property {number} takes
 * @property {string[]} improvements
 *
 * @typedef {object} ShortPractice
 * @property {1} version
 * @property {string} learner
 * @property {number} minutes
 * @property {number} beganMs
 * @property {number} itemBeganMs
 * @property {number} [endedMs]
 * @property {Standing} before
 * @property {Item[]} met The last is the one at hand.
 */

/** @returns {ShortPractice | null} */
export function kept() {
  const stored = JSON.parse(sessionStorage.getItem(KEPT) ?? "null");
  return stored?.version === 1 && stored.learner === session.me.id ? stored : null;
}

const keep = (/** @type {ShortPractice} */ practice) =>
  sessionStorage.setItem(KEPT, JSON.stringify(practice));

/** @returns {Promise<Item | null>} */
const itemAfter = (/** @type {Item[]} */ met) => api("POST", own("/short-practice/next"), { met });

/**
 * @param {number} [since]
 * @returns {Promise<Standing>}
 */
export const standing = (since) => api("GET", own(`/short-practice/standing${query({ since })}`));

/** @param {ShortPractice} practice */
export const minutesLeft = ({ minutes, beganMs }) =>
  Math.max(0, minutes - (Date.now() - beganMs) / MINUTE_MS);

/** @param {ShortPractice} practice */
export const timeIsUp = (practice) => minutesLeft(practice) * MINUTE_MS < SHORTEST_ITEM_MS;

/**
 * No item gets more than a third of the time, so that one hard passage cannot take it all.
 * @param {ShortPractice} practice
 */
export const hadItsShare = ({ minutes, itemBeganMs }) =>
  Date.now() - itemBeganMs > Math.max(2, minutes / 3) * MINUTE_MS;

/**
 * @param {Item} item
 * @param {number} number
 */
function linkTo({ first_bar, last_bar, kind, where, advice, task, ...settings }, number) {
  return link("practice", { ...settings, first: first_bar, last: last_bar, item: number });
}

/** @param {number} minutes */
export async function begin(minutes) {
  const [before, item] = await Promise.all([standing(), itemAfter([])]);
  if (!item) throw problem("Nothing is waiting yet. Play a song from the Library first.");
  const now = Date.now();
  keep({ version: 1, learner: session.me.id, minutes, beganMs: now, itemBeganMs: now, before, met: [item] });
  location.hash = linkTo(item, 1);
}

/**
 * @param {ShortPractice} practice
 * @param {AbortSignal} signal The learner may go elsewhere while the next item is being chosen.
 */
export async function goOn(practice, signal) {
  const item = timeIsUp(practice) ? null : await itemAfter(practice.met);
  if (signal.aborted) return;
  if (!item) return end(practice);
  keep({ ...practice, met: [...practice.met, item], itemBeganMs: Date.now() });
  location.replace(linkTo(item, practice.met.length + 1));
}

/** @param {ShortPractice} practice */
export function end(practice) {
  keep({ ...practice, endedMs: Date.now() });
  location.replace(link("gained"));
}

export function beginButtons() {
  const other = (/** @type {number} */ minutes) => button(`${minutes} minutes`, () => begin(minutes));
  const ten = button([icon("play"), "I have ten minutes"], () => begin(10), "primary");
  return h("div.row", ten, h("div.row", h("span.quiet", "or"), other(5), other(20)));
}

export async function gained() {
  const practice = kept();
  if (!practice) return [h("h1", "How long do you have?"), card(null, beginButtons())];
  const { before, beganMs, endedMs = Date.now() } = practice;
  const after = await standing(before.at);
  const finished = Object.entries(after.finished).filter(([task]) => !(task in before.finished));
  const mastered = after.mastered - before.mastered;
  const gains = [
    ...finished.map(([, text]) => ["Finished", text]),
    ...(mastered > 0 ? [["Mastered", count(mastered, "more bar")]] : []),
    ...after.improvements.map((text) => ["Better", text]),
  ];
  const rows = gains.map(([kind, text]) =>
    h("li", icon("check"), h("div.grow", h("small.kind", kind), h("p", barsText(text)))),
  );
  const minutes = Math.max(1, Math.round((endedMs - beganMs) / MINUTE_MS));
  const played = `You played ${count(after.takes, "take")} in ${count(minutes, "minute")}.`;
  const early = minutes < practice.minutes - 1 && "There is time left for a song that you like.";
  return [
    h("h1", "What you gained"),
    card(
      null,
      h("p", after.takes ? played : "Nothing was played this time."),
      h("ul.list.gains", rows),
      after.takes > 0 &&
        !rows.length &&
        h("p", "Nothing is finished yet. The next practice carries on from here."),
      early && h("p.quiet", early),
      h(
        "div.row",
        h("a.button.primary", { href: link("home") }, "Back home"),
        early && h("a.button", { href: link("library") }, "Choose a song"),
      ),
    ),
  ];
}
