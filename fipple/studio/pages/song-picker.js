import { api, query } from "./api.js";
import { count, field, fill, h } from "./dom.js";

/**
 * A list of songs with a box that narrows it, by the library's own search. The best match is chosen.
 * @param {string} label
 * @param {HTMLSelectElement} list An option with no value is not a song, and always stays.
 * @param {string} [learner] Whose library it is, if not the user's.
 */
export function songPicker(label, list, learner) {
  const all = new Map([...list.options].map((option) => [option.value, option]));
  const found = h("small", { role: "status" });

  /** @param {{target: HTMLInputElement}} event */
  async function oninput({ target }) {
    const words = target.value;
    /** @type {{title: string}[]} */
    const songs = words.trim() ? await api("GET", `/songs${query({ query: words, learner })}`) : [];
    if (words !== target.value) return;
    const before = list.value;
    const titles = songs.map(({ title }) => title).filter((title) => all.has(title));
    const shown = titles.length ? ["", ...titles] : [...all.keys()];
    fill(
      list,
      shown.map((title) => all.get(title)),
    );
    list.value = titles[0] ?? before;
    fill(
      found,
      words.trim() && (titles.length ? `${count(titles.length, "song")} found` : "No song matches."),
    );
    if (list.value !== before) list.dispatchEvent(new Event("change", { bubbles: true }));
  }

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    if (event.key === "Enter") event.preventDefault();
  }

  const name = "Search by title or composer";
  const box = h("input", {
    type: "search",
    placeholder: name,
    "aria-label": name,
    maxlength: 200,
    oninput,
    onkeydown,
  });
  return h("div.picker", field(label, list), box, found);
}
