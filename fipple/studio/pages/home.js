import { api, link, own, query, session } from "./api.js";
import { latestComments } from "./comments.js";
import { barsText, button, capital, card, confirmed, count, dayText, h, handText, icon } from "./dom.js";
import { face } from "./face.js";
import { beginButtons } from "./short-practice.js";

export const practiceLink = (song, task = {}, more = {}) =>
  link("practice", { song, first: task.first_bar, last: task.last_bar, hands: task.hands, mode: task.mode, tempo: task.tempo, instrument: task.instrument, ...more });
export const taskText = (task) =>
  `${capital(barsText(task.where))}${handText(task.hands)}${task.goal_bpm ? `, up to ${task.goal_bpm} beats a minute` : ""}`;
export const week = (days) =>
  h("ol.week", days.map(({ day, takes }) =>
    h(`li.${takes ? "done" : ""}`, h("span.unseen", `${dayText(day)}: ${count(takes, "take")}`),
      h("b", { "aria-hidden": true }, takes ? icon("check") : ""), h("small", { "aria-hidden": true }, dayText(day, { weekday: "short" })))));

const lessonLink = (lesson) => link("practice", { song: lesson.title, lesson: lesson.number });

export function planLink({ title, instrument, lessons }, index) {
  const ramp = lessons[index].beats_per_minute;
  return practiceLink(title, { ...lessons[index], instrument }, { step: index + 1, start_bpm: ramp[0], goal_bpm: ramp.at(-1) });
}

function task(kind, title, detail, href, done = false) {
  return h("li", h("div.grow", h("small.kind", done ? "Done" : kind), h("h3", title), h("p.quiet", detail)),
    h(`a.button.${done ? "" : "primary"}`, { href, "aria-label": `Practise ${title}: ${kind}` }, icon(done ? "check" : "play"), done ? "Again" : "Practise"));
}

function today({ assignments, drill, ladder, latest, path, plans }) {
  const next = path.find((lesson) => !lesson.done);
  const rungs = ({ first_bar, last_bar }, { start_bpm, goal_bpm }) => (goal_bpm ? { start_bpm, goal_bpm, climb: `${first_bar}-${last_bar}` } : {});
  const tasks = [
    ...assignments.map((set) =>
      task("Set for you", set.song, `${taskText(set)}. ${set.remark}`, practiceLink(set.song, set, rungs(set, set)), set.done)),
    drill && task("Drill", drill.song, `${taskText({ ...drill, ...drill.bars })}, as ${drill.reason}.`, practiceLink(drill.song, { ...drill, ...drill.bars }, { routine: drill.routine })),
    ladder && task("Speed ladder", ladder.song, `${taskText(ladder)}. You are at ${ladder.ladder.at_bpm} of ${ladder.ladder.goal_bpm} beats a minute.`,
      practiceLink(ladder.song, ladder, rungs(ladder, ladder.ladder))),
    next && (path.some((lesson) => lesson.done) || !(assignments.length || plans.length)) && task("Next lesson", next.topic, `Lesson ${next.number} of ${path.length}`, lessonLink(next)),
    latest && !drill && !plans.length && !path.some(({ title }) => title === latest.song) &&
      task("Last played", latest.song, taskText(latest), practiceLink(latest.song, latest)),
  ].filter(Boolean);
  return tasks.length ? h("ul.list", tasks) : h("p", "Nothing is waiting. ", h("a", { href: link("library") }, "Choose a song"), ".");
}

function steps(items) {
  const next = items.findIndex((item) => !item.done);
  return h("ol.steps", items.map((item, index) =>
    h(`li.${item.done ? "done" : index === next ? "next" : ""}`,
      h("a", { href: item.href }, h("b", item.done ? icon("check") : index + 1), h("span", item.label),
        (item.done || index === next) && h("small", item.done ? "Finished" : "Next")))));
}

function planCard(plan, again) {
  const lessons = plan.lessons.map((lesson, index) => ({ done: lesson.done, label: lesson.heading, href: planLink(plan, index) }));
  const next = lessons.find((lesson) => !lesson.done);
  const finished = lessons.filter((lesson) => lesson.done).length;
  async function drop() {
    if (!(await confirmed(`Remove the plan for ${plan.title}?`, "Remove"))) return;
    await api("DELETE", own(`/plans${query({ song: plan.title })}`));
    await again();
  }
  return h("div.plan",
    h("div.row", h("div.grow", h("h3", plan.title), h("p.quiet", next ? `Next: ${next.label}` : "All finished")),
      next && h("a.button.primary", { href: next.href }, icon("play"), "Continue")),
    h("progress", { value: finished / lessons.length, "aria-label": "Lessons finished" }),
    h("details", h("summary", `${finished} of ${count(lessons.length, "lesson")} finished`), steps(lessons), button("Remove this plan", drop)));
}

export async function home({ again }) {
  const [known, comments] = await Promise.all([api("GET", own("/home")), latestComments()]);
  return [
    h("section.hero", face(),
      h("div.grow", h("h1", `Hello, ${session.me.name}`), h("p", known.instructions ? `Your teacher says: ${known.instructions}` : "A little every day goes a long way."),
        h("a.button.gold", { href: link("practice", { teacher: 1 }) }, "Have a lesson")),
      week(known.days)),
    h("div.columns",
      h("div", comments, card("Today’s practice", beginButtons(), today(known)),
        h("div.row.tools", h("a.button", { href: link("tuner") }, icon("microphone"), "Tuner"), h("a.button", { href: link("metronome") }, icon("metronome"), "Metronome")),
        card("Plans", known.plans.length ? known.plans.map((plan) => planCard(plan, again))
          : h("p.quiet", "A plan breaks a piece into small lessons. Make one from the ", h("a", { href: link("library") }, "library"), "."))),
      known.path.length > 0 && card("Lesson path", steps(known.path.map((lesson) => ({ ...lesson, label: lesson.topic, href: lessonLink(lesson) }))))),
  ];
}
