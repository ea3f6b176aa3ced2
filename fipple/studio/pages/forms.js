// Forms that keep what was typed when their page is drawn again, and that notice another's change.

import { api } from "./api.js";
import { form, problem, toast } from "./dom.js";

/** @typedef {Record<string, any>} Values */
/** @typedef {(values: Values, changed: Values) => Promise<void>} Submit */

/** @type {Map<string, HTMLFormElement>} Those with something unsaved, by their keys. */
const typed = new Map();
let typedAt = "";

/**
 * @param {string} key Tells it from the page's other forms.
 * @param {string} label
 * @param {Submit} submit
 * @param {...unknown} content
 * @returns {HTMLFormElement}
 */
export function lastingForm(key, label, submit, ...content) {
  /** @type {Submit} */
  async function save(values, changed) {
    typed.delete(key);
    try {
      await submit(values, changed);
    } catch (error) {
      typed.set(key, made);
      throw error;
    }
  }
  const made = form(label, save, ...content);
  made.dataset.key = key;
  made.addEventListener("input", () => typed.set(key, made));
  return made;
}

/**
 * @param {Element} page It has just been drawn.
 * @param {string} place Whose page it is, and which. What was typed at another is dropped.
 * @param {HTMLElement} focused What had the focus before.
 */
export function putBackTypedForms(page, place, focused) {
  if (place !== typedAt) typed.clear();
  typedAt = place;
  for (const fresh of page.querySelectorAll("form")) {
    const earlier = typed.get(fresh.dataset.key ?? "");
    if (!earlier) continue;
    fresh.replaceWith(earlier);
    earlier.closest("details")?.setAttribute("open", "");
    if (earlier.contains(focused)) focused.focus({ preventScroll: true });
  }
}

/**
 * A form for something that is stored. It saves only the fields that were changed.
 * @param {string} label
 * @param {object} what
 * @param {string} what.path
 * @param {Values} what.stored What the fields were filled from.
 * @param {Values} [what.fixed] Sent along, to say which thing it is.
 * @param {string[]} [what.percentages] The fields that show a share in per cent.
 * @param {() => Promise<void>} what.saved
 * @param {...unknown} content
 */
export function editForm(label, { path, stored, fixed = {}, percentages = [], saved }, ...content) {
  const seen = { ...stored };

  /** @param {[string, any]} field */
  function inWords([name, value]) {
    const control = /** @type {HTMLElement} */ (made.elements.namedItem(name));
    const shown = percentages.includes(name) ? Math.round(100 * value) : value;
    const now = shown === "" ? "empty" : `“${shown}”`;
    return `${control.closest("label")?.querySelector("span")?.textContent} was changed meanwhile, and is ${now}.`;
  }

  /** @type {Submit} */
  async function submit(_, changed) {
    const names = Object.keys(changed);
    const changes = Object.fromEntries(
      names.map((name) => [name, percentages.includes(name) ? changed[name] / 100 : changed[name]]),
    );
    const was = Object.fromEntries(names.map((name) => [name, seen[name]]));
    try {
      await api("PUT", path, { ...changes, ...fixed, was });
    } catch (error) {
      const now = /** @type {{facts?: Values}} */ (error).facts?.now;
      if (!now) throw error;
      Object.assign(seen, now);
      throw problem(
        [...Object.entries(now).map(inWords), `To replace that, press ${label} again.`].join(" "),
      );
    }
    Object.assign(seen, changes);
    toast("Saved.");
    await saved();
  }

  const made = lastingForm(JSON.stringify([path, fixed]), label, submit, ...content);
  return made;
}
