import { api, link, query, session } from "./api.js";
import { barChoice, barsText, button, card, confirmed, count, dayText, dialog, field, fill, form, h, input, number, percent, prose, select, tick, toast } from "./dom.js";
import { editForm, lastingForm } from "./forms.js";
import { taskText } from "./home.js";
import { keptSounds } from "./kept-sounds.js";
import { songChoices } from "./library.js";
import { progressOf } from "./progress.js";
import { instruments, newPassword, withAFreeName } from "./sign-in.js";
import { songPicker } from "./song-picker.js";

const HANDS = { both: "Both", right: "Right", left: "Left" };
const GOING = { well: "Going well", fairly: "Getting there", hard: "Finding it hard", begun: "Just begun" };
const USUAL_RULES = { pass_mark: 0.9, step_bpm: 5, timing_weight: 0.5, extra_weight: 0.5 };

function accountButtons({ id, name }, afterRemoval, mayDelete = true) {
  function reset() {
    async function submit(values) {
      await api("PUT", `/learners/${id}/password`, values);
      box.close();
      toast(`${name} has a new password, and is signed out everywhere.`);
    }
    const box = dialog(`A new password for ${name}`, form("Set it", submit, newPassword("Password")), button("Cancel", () => box.close()));
  }
  async function remove() {
    if (!(await confirmed(`Delete ${name} for good, with all their takes, recordings and own songs?`, "Delete"))) return;
    await api("DELETE", `/learners/${id}`);
    afterRemoval();
  }
  return h("div.row", button("New password", reset), mayDelete && button("Delete", remove, "danger", { "aria-label": `Delete ${name}` }));
}

function standing({ stuck, lately, homework }) {
  const stuckText = ({ song, where }) => `${song}, ${barsText(where)}`;
  const going = lately && GOING[lately.going] + (lately.accuracy === null ? "" : `: ${percent(lately.accuracy)} lately`);
  return [
    stuck.length ? h("p.stuck", `Stuck: ${stuck.slice(0, 2).map(stuckText).join("; ")}`)
      : h(lately?.going === "hard" ? "p.stuck" : "p.quiet", going ?? "No practice this week"),
    h("p.quiet", homework.set ? `Homework: ${homework.done} of ${homework.set} done` : "No homework set"),
  ];
}

function grid(learners) {
  return h("table.grid",
    h("thead", h("tr", h("th", { scope: "col" }, "Learner"),
      learners[0].days.map(({ day }) => h("th.day", { scope: "col", "aria-label": dayText(day) }, dayText(day, { weekday: "short" }))),
      h("th.standing", { scope: "col" }, "How it is going"))),
    h("tbody", learners.map(({ id, name, days, ...known }) =>
      h("tr", h("th", { scope: "row" }, h("a", { href: link("person", { id }) }, name)),
        days.map(({ takes }) => h("td.day", h(`b.${takes ? "played" : ""}`, { role: "img", "aria-label": count(takes, "take") }, takes || "·"))),
        h("td.standing", standing(known))))));
}

export async function people({ again }) {
  const { learners, adults } = await api("GET", "/people");
  const add = (fixed) => async (values) => {
    await withAFreeName((given) => api("POST", "/people", given), { ...values, ...fixed });
    toast(`${values.name} can now sign in.`);
    await again();
  };
  const name = () => field("Name", input("name", { required: "", maxlength: 40, autocomplete: "off" }));
  return [
    h("h1", "Your learners"),
    card("This week’s takes", learners.length ? grid(learners) : h("p.quiet", "Add a learner, and you will see who practised and who is stuck.")),
    h("div.pair",
      card("Add a learner", lastingForm("learner", "Add learner", add({}), name(), newPassword("Password"),
        field("Instrument", select("instrument", instruments(), "piano")), tick("A child: letter names, short replies, and no outside model", { name: "child" }))),
      session.me.role === "owner" && card("Other parents and teachers", h("p.quiet", "Each sees only the learners who are theirs."),
        h("ul.list", adults.map((adult) => h("li", h("h3.grow", adult.name), accountButtons(adult, again)))),
        lastingForm("adult", "Add parent or teacher", add({ adult: true }), name(), newPassword("Password")))),
  ];
}

export async function person({ values, again }) {
  const base = `/learners/${encodeURIComponent(values.id)}`;
  const [known, songs] = await Promise.all([api("GET", `${base}/progress`), songChoices(values.id)]);
  const { account, profile, assignments } = known;
  const rules = known.rules ?? USUAL_RULES;
  async function change(method, path, body) {
    await api(method, base + path, body);
    toast("Saved.");
    await again();
  }
  const isFirst = account.first_adult === session.me.name;
  const others = account.seen_by.filter((adult) => adult !== session.me.name);
  async function removeAdult(adult) {
    if (!(await confirmed(`Stop ${adult} from seeing ${account.name}? You can share with them again later.`, "Remove", "Cancel"))) return;
    await change("PUT", "/adults", { adult, looks_after: false });
  }
  async function leave() {
    if (!(await confirmed(`Stop looking after ${account.name}? Only ${others.join(" or ")} could share them with you again.`, "Stop", "Cancel"))) return;
    await api("PUT", `${base}/adults`, { adult: session.me.name, looks_after: false });
    location.hash = link("people");
  }
  async function withdraw({ id, song }) {
    if (await confirmed(`Remove the assignment of ${song}?`, "Remove")) await change("DELETE", `/assignments/${id}`);
  }
  const [from, to] = [field("From bar"), field("To bar")];
  async function offerBars(title) {
    const bars = await api("GET", `/songs/bars${query({ title, learner: values.id })}`);
    fill(from, from.firstChild, barChoice("first_bar", bars, Math.min(bars.whole[1], Math.max(1, bars.whole[0])), { required: "" }));
    fill(to, to.firstChild, barChoice("last_bar", bars, Math.min(bars.whole[1], Math.max(4, bars.whole[0])), { required: "" }));
  }
  await offerBars(Object.keys(songs)[0]);
  const fraction = { step: 0.05, required: "", inputmode: "decimal" };
  return [
    h("h1", account.name),
    h("div.pair",
      h("div",
        card("Assignments",
          h("ul.list", assignments.map((set) =>
            h("li", h("div.grow", h("small.kind", set.done ? "Done" : "To do"), h("h3", set.song), h("p.quiet", `${taskText(set)}. ${set.remark}`),
                h("small", `Set on ${dayText(set.set_on)}${set.done ? `, done on ${dayText(set.done_on)}` : ""}`)),
              button("Remove", () => withdraw(set), "", { "aria-label": `Remove the assignment of ${set.song}` })))),
          lastingForm("assign", "Assign", (given) => change("POST", "/assignments", { ...given, first_bar: Number(given.first_bar), last_bar: Number(given.last_bar) }),
            songPicker("Song", select("song", songs, Object.keys(songs)[0], { onchange: ({ target }) => offerBars(target.value) }), values.id),
            h("div.fields", from, to,
              account.instrument === "piano" && field("Hands", select("hands", HANDS, "both"))),
            h("div.fields", field("Ladder from", number("start_bpm", null, 20, 300), "Beats a minute; optional."), field("Ladder to", number("goal_bpm", null, 20, 300))),
            field("Remark", input("remark", { maxlength: 400 })))),
        card("Account", h("p", `Seen by ${account.seen_by.join(", ")}.`),
          h("div.row", isFirst && others.map((adult) => button(`Remove ${adult}`, () => removeAdult(adult))),
            others.length > 0 && button(`Stop looking after ${account.name}`, leave)),
          !isFirst && h("p.quiet", `Only ${account.first_adult} can remove another adult, or delete ${account.name}.`),
          lastingForm("share", "Share", ({ adult }) => change("PUT", "/adults", { adult, looks_after: true }), field("Share with another parent or teacher", input("adult", { required: "" }))),
          accountButtons(account, () => (location.hash = link("people")), isFirst))),
      h("div",
        card("Instructions for the teacher", editForm("Save instructions", { path: `${base}/care`, stored: profile, saved: again },
          field("Instructions", prose("instructions", profile.instructions)),
          tick("A child", { name: "child", checked: profile.child }),
          tick(`I agree to an outside model${session.model ? ` (${session.model})` : ""} for this child.`,
            { name: "model_agreed", checked: profile.model_agreed }),
          h("p.quiet", "It gets what they say or type, their profile, these instructions, the teacher’s notes, their results, and pictures of scores that are planned for them. It never gets sound. Their name is taken out first, but a nickname or another personal detail is not."),
          h("p.quiet", "OpenAI allows no personal data of a child under 13, or under your country’s age of digital consent, unless it has approved zero data retention for the account. Your agreement does not lift that rule. Ask the studio’s owner which service is used."))),
        card("Ladder rules", h("p.quiet", known.rules ? "These rules apply to every ladder." : "Until you set rules, the learner chooses."),
          editForm("Set rules", { path: `${base}/rules`, stored: rules, percentages: ["pass_mark"], saved: again },
            h("div.fields", field("Pass mark, %", number("pass_mark", Math.round(100 * rules.pass_mark), 1, 100, { required: "" })),
              field("Step, beats a minute", number("step_bpm", rules.step_bpm, 1, 60, { required: "" }))),
            h("div.fields", field("An early or late note costs", number("timing_weight", rules.timing_weight, 0, 1, fraction), "A wrong note costs 1."),
              field("An extra note costs", number("extra_weight", rules.extra_weight, 0, 1, fraction)))),
          known.rules && button("Lift the rules", () => change("DELETE", "/rules"))))),
    await keptSounds(account.id),
    progressOf(known, again),
  ];
}
