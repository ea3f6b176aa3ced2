// Tells of an upload whose page was left or reloaded before it ended.

import { api, link, session } from "./api.js";
import { button, count, fill, h } from "./dom.js";

/** @typedef {{kind: string, name: string, working: boolean, result: any, problem: string}} Report */

const ASK_AGAIN_MS = 1500;
const place = h("aside.unseen-upload", { "aria-label": "Your upload", "aria-live": "polite", hidden: true });
let timer = 0;
let asked = 0;
let shown = "null";

/**
 * @param {Report} report
 * @returns {{lines: string[], label?: string, href?: string}}
 */
function outcomeOf({ kind, name, result, problem }) {
  if (problem) return { lines: [`Your upload was not added. ${problem}`] };
  if (kind === "backing")
    return { lines: [`${name} is ready as the orchestra. Choose it under Play along.`] };
  if (kind === "replacement") {
    const refusal = `${name} is another piece, so nothing was replaced. Upload it again, and confirm that.`;
    return { lines: [result.replaced ? result.text : refusal] };
  }
  if (kind === "score") {
    const [song, ...others] = result.titles;
    const lines = [
      `Added ${others.length ? count(result.titles.length, "song") : song}.`,
      ...result.problems,
    ];
    return others.length ? { lines } : { lines, label: "Practise it", href: link("practice", { song }) };
  }
  const said = result.verdict ? `${result.name}: ${result.verdict}` : null;
  const lines = [said ?? `The notes of ${result.name} are written down.`, ...result.warnings];
  return result.take
    ? { lines, label: "Open the review", href: link("take", { id: result.take }) }
    : { lines };
}

async function dismiss() {
  await api("DELETE", "/upload");
  await showUnseenUpload();
}

/** @param {Report} report */
function contentOf(report) {
  if (report.working)
    return [h("p", `Working on ${report.name}…`), h("progress", { "aria-label": "Upload" })];
  const { lines, label, href } = outcomeOf(report);
  return [
    h(
      "div.grow",
      lines.map((line) => h("p", line)),
    ),
    h("div.row", href && h("a.button.primary", { href, onclick: dismiss }, label), button("OK", dismiss)),
  ];
}

export async function showUnseenUpload() {
  const turn = ++asked;
  clearTimeout(timer);
  /** @type {Report | null | undefined} It is undefined where the studio could not be asked. */
  const report = "me" in session ? await api("GET", "/upload").catch(() => undefined) : null;
  if (turn !== asked) return;
  if (report === undefined ? !place.hidden : report?.working)
    timer = setTimeout(showUnseenUpload, ASK_AGAIN_MS);
  if (report === undefined || JSON.stringify(report) === shown) return;
  shown = JSON.stringify(report);
  place.hidden = !report;
  fill(place, report && contentOf(report));
  if (report && !report.working) dispatchEvent(new Event("uploadshown"));
}

document.querySelector("main")?.before(place);
addEventListener("uploaded", showUnseenUpload);
addEventListener("otherperson", () => {
  shown = "null";
  fill(place).hidden = true;
});
