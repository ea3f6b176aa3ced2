// Every take whose sound is kept, however old, so that any can be heard or removed.

import { api, link } from "./api.js";
import { button, card, dayText, h } from "./dom.js";
import { removeSound } from "./playback.js";

/** @param {string} learner */
export async function keptSounds(learner) {
  /** @type {{ take: string, song: string, day: string }[]} */
  const sounds = await api("GET", `/learners/${learner}/sounds`);
  const rows = sounds.map(({ take, song, day }) => {
    async function remove() {
      if (!(await removeSound(`/learners/${learner}/takes/${take}`))) return;
      row.remove();
      if (!element.querySelector("li")) element.remove();
    }
    const href = link("take", { id: take, learner });
    const row = h(
      "li",
      h("a.grow.plain", { href }, h("h3", song), h("p.quiet", dayText(day))),
      button("Remove", remove, "danger", { "aria-label": `Remove the sound of ${song}, ${dayText(day)}` }),
    );
    return row;
  });
  const element = card("Takes with their sound", h("ul.list", rows));
  return rows.length > 0 && element;
}
