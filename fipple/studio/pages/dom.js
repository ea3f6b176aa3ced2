// Pages are built from elements and text nodes, never from markup, so a title or a name stays text.

const SVG_TAGS = new Set("svg g path rect circle ellipse line text image use polyline title".split(" "));
const PROPERTIES = new Set(["value", "checked", "disabled", "hidden", "selected", "open"]);
const ICONS = {
  home: "M4 11 12 4l8 7v9h-5v-6H9v6H4z",
  library: "M9 17V5l11-2v12M9 17a3 3 0 1 1-6 0 3 3 0 0 1 6 0m11-2a3 3 0 1 1-6 0 3 3 0 0 1 6 0",
  microphone: "M9 6a3 3 0 0 1 6 0v5a3 3 0 0 1-6 0zM5 11a7 7 0 0 0 14 0M12 18v3",
  chart: "M5 20v-8m7 8V4m7 16V9",
  people: "M12 8a3 3 0 1 1-6 0 3 3 0 0 1 6 0M3 20a6 6 0 0 1 12 0m1-15a3 3 0 0 1 0 6m2 4a6 6 0 0 1 3 5",
  person: "M16 8a4 4 0 1 1-8 0 4 4 0 0 1 8 0M5 21a7 7 0 0 1 14 0",
  play: "M7 4v16l13-8z",
  pause: "M8 5v14m8-14v14",
  stop: "M6 6h12v12H6z",
  listen: "M4 9v6h4l5 4V5L8 9zm13 0a4 4 0 0 1 0 6m2-9a8 8 0 0 1 0 12",
  metronome: "M9 3h6l4 18H5zM12 16l7-10M6 16h12",
  upload: "M12 16V4M7 9l5-5 5 5M4 20h16",
  check: "m5 13 4 4L19 7",
  send: "M5 12h14m-6-6 6 6-6 6",
};

export function h(tagAndClasses, ...parts) {
  const [tag, ...classes] = tagAndClasses.split(".");
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  const attributes = parts[0]?.constructor === Object ? parts.shift() : {};
  fill(element, ...parts);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), guarded(value));
    else if (PROPERTIES.has(name)) element[name] = value;
    else if (value !== undefined && value !== null) element.setAttribute(name, value);
  }
  return element;
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

export const icon = (name) => h("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": true }, h("path", { d: ICONS[name] }));
export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
export const percent = (share) => `${Math.round(100 * share)}%`;
export const barsText = (where) => where.replaceAll("-", "–");
export const handText = (hands) => (hands === "both" ? "" : `, ${hands} hand`);
export const capital = (text) => text[0].toUpperCase() + text.slice(1);
export const dayText = (day, style = { weekday: "short", day: "numeric", month: "short" }) =>
  new Date(`${day}T12:00`).toLocaleDateString("en", style);

let toastTimer;
export function toast(text) {
  const place = fill(document.getElementById("toast"), text && h("p", text));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(place), 5000 + 50 * text.length);
}

export function guarded(action) {
  return async (...given) => {
    try {
      await action(...given);
    } catch (error) {
      toast(error.message);
      if (!error.plain) console.error(error);
    }
  };
}

export const problem = (text) => Object.assign(new Error(text), { plain: true });

export const button = (label, onclick, kind = "", attributes = {}) =>
  h(`button.${kind}`, { type: "button", onclick, ...attributes }, label);
export const card = (title, ...content) => h("section.card", title && h("h2", title), content);
export const field = (label, control, hint) => h("label.field", h("span", label), control, hint && h("small", hint));
export const tick = (label, attributes) => h("label.tick", h("input", { type: "checkbox", ...attributes }), h("span", label));
export const input = (name, attributes = {}) => h("input", { name, ...attributes });
export const number = (name, value, min, max, attributes = {}) =>
  input(name, { type: "number", min, max, value: value ?? "", inputmode: "numeric", ...attributes });
export const prose = (name, value) => h("textarea", { name, value, rows: 2, maxlength: 2000 });
export const select = (name, choices, value, attributes = {}) =>
  h("select", { name, value, ...attributes }, Object.entries(choices).map(([key, label]) => h("option", { value: key }, label)));
export const barChoice = (name, { whole: [first, last], labels }, value, attributes = {}) =>
  labels.length ? select(name, Object.fromEntries(labels.map((label, index) => [first + index, label])), value, { class: "bar", ...attributes }) : number(name, value, first, last, attributes);

/** `submit` gets the values by name, and then only those that the user changed. What it throws is shown in the form, and what was typed stays. */
export function form(label, submit, ...content) {
  const complaint = h("p.complaint", { role: "alert" });
  const go = h("button.primary", label);
  const valueOf = (e) => (e.type === "checkbox" ? e.checked : e.type !== "number" ? e.value : e.value ? Number(e.value) : null);
  async function onsubmit(event) {
    event.preventDefault();
    if (go.ariaBusy) return;
    const values = read();
    fill(complaint);
    go.ariaBusy = "true";
    try {
      await submit(values, Object.fromEntries(Object.entries(values).filter(([name, value]) => value !== shown[name])));
    } catch (error) {
      fill(complaint, error.message);
    }
    go.ariaBusy = null;
  }
  const made = h("form", { onsubmit }, content, complaint, h("div", go));
  const read = () => Object.fromEntries([...made.elements].filter((element) => element.name).map((element) => [element.name, valueOf(element)]));
  const shown = read();
  return made;
}

export function dialog(title, ...content) {
  const box = h("dialog", { "aria-label": title, onclose: () => box.remove() }, h("h2", title), content);
  document.body.append(box);
  box.showModal();
  return box;
}

export function confirmed(question, label, refusal = "Keep it") {
  return new Promise((resolve) => {
    const box = dialog(question, h("div.row", button(refusal, () => box.close()), button(label, () => box.close("yes"), "danger")));
    box.addEventListener("close", () => resolve(box.returnValue === "yes"));
  });
}

/** While `upload` runs, `place` shows that it does. */
export function uploadButton(label, place, upload, kind = "") {
  async function onchange({ target }) {
    const [file] = target.files;
    if (!file) return;
    fill(place, h("p", `Working on ${file.name}…`), h("progress", { "aria-label": "Upload" }));
    try {
      fill(place, await upload(file));
    } catch (error) {
      fill(place, h("p.complaint", error.message));
    }
    target.value = "";
  }
  return h(`label.button.${kind}`, icon("upload"), label, h("input.unseen", { type: "file", onchange }));
}
