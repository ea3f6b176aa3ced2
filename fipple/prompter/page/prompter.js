/**
 * @typedef {object} Prompt
 * @property {string} place
 * @property {string} when
 * @property {string} words
 * @property {boolean} now
 * @property {string[]} hints
 * @property {string} answer
 * @property {string} misheard
 */

const ASK_EVERY_MS = 200;
const PATIENCE_MS = 3000;
const LONG_LINE = 90;
const LOST = "The show does not answer. It has ended, or this device has left its network.";
/** @type {Record<string, string>} */
const KEYS = {
  Enter: "advance",
  PageDown: "advance",
  ArrowLeft: "back",
  PageUp: "back",
  ArrowRight: "skip",
  F3: "hand_over",
  Escape: "stop",
};

let code = sessionStorage.getItem("code") ?? "";

/** @param {string} id */
function element(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * A screen reader would read a text out again each time that it was set.
 * @param {string} id
 * @param {string} text
 */
function write(id, text) {
  if (element(id).textContent !== text) element(id).textContent = text;
}

/** @param {Prompt} prompt */
function show(prompt) {
  write("problem", "");
  write("place", prompt.place);
  write("when", prompt.when);
  write("words", prompt.words);
  write("hints", prompt.hints.join("\n"));
  write("misheard", prompt.misheard && `Heard “${prompt.misheard}”. Enter goes on anyway.`);
  write("answer", prompt.answer && `Then the teacher: ${prompt.answer}`);
  element("cue").className = prompt.now ? "now" : "";
  element("words").className = prompt.words.length > LONG_LINE ? "long" : "";
  element("entry").hidden = true;
  element("prompter").hidden = false;
}

/** @param {string} reason */
function askForCode(reason) {
  code = "";
  sessionStorage.removeItem("code");
  write("problem", reason);
  element("prompter").hidden = true;
  element("entry").hidden = false;
}

function showLost() {
  write("problem", LOST);
  element("cue").className = "stale";
}

/**
 * @param {string} method
 * @param {string} path
 */
function request(method, path) {
  return fetch(`api/${path}`, {
    method,
    headers: { "X-Code": code },
    signal: AbortSignal.timeout(PATIENCE_MS),
  });
}

async function refresh() {
  const sent = code;
  try {
    const response = await request("GET", "prompt");
    const body = await response.json();
    if (response.ok) show(body);
    // On a slow network, a mistyped code may have been corrected by now.
    else if (code === sent) askForCode(body.detail);
  } catch {
    showLost();
  }
}

/** @param {string} name */
function press(name) {
  request("POST", `press/${name}`).catch(showLost);
}

element("entry").addEventListener("submit", (event) => {
  event.preventDefault();
  const typed = /** @type {HTMLInputElement} */ (element("code")).value;
  // A header can hold nothing but plain letters.
  code = typed.replace(/[^a-z0-9]/gi, "") || "-";
  sessionStorage.setItem("code", code);
});

for (const button of document.querySelectorAll("nav button")) {
  button.addEventListener("click", () => press(button.getAttribute("data-press") ?? ""));
}

document.addEventListener("keydown", (event) => {
  const name = KEYS[event.key];
  const worksAButton = event.key === "Enter" && document.querySelector("nav button:focus-visible");
  if (!name || worksAButton || element("prompter").hidden) return;
  event.preventDefault();
  // A key that is held down repeats, and would race through the script.
  if (!event.repeat) press(name);
});

// Otherwise Enter would press the button that was clicked last.
document.querySelector("nav")?.addEventListener("mousedown", (event) => event.preventDefault());

for (;;) {
  if (code) await refresh();
  await new Promise((resolve) => setTimeout(resolve, ASK_EVERY_MS));
}

export {};
