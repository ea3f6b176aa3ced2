import { api, own } from "../api.js";
import { field, fill, h, number, percent } from "../dom.js";

/** The ladder form's step and pass mark: the learner's to choose, unless an adult has set rules. */
export function ladderRules() {
  const choices = h(
    "div.fields",
    field("Step", number("step_bpm", null, 1, 60, { placeholder: 5 })),
    field("Pass mark, %", number("pass_mark", null, 1, 100, { placeholder: 90 })),
  );
  const element = h("div");

  async function refresh() {
    const rules = await api("GET", own("/rules"));
    if (rules) {
      const set = `steps of ${rules.step_bpm}, and a pass mark of ${percent(rules.pass_mark)}`;
      fill(element, h("p", `Your parent or teacher has set ${set}.`));
    } else if (!element.contains(choices)) {
      fill(element, choices);
    }
  }

  return { element, refresh };
}
