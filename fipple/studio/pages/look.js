// How the score looks on this device.

const KEY = "fipple.look";

export const COLOURS = { letters: "By note", hands: "By hand", black: "Plain black" };
export const SIZES = { small: "Small", usual: "Usual", large: "Large", larger: "Larger", largest: "Largest" };
export const SCALES = { small: 0.8, usual: 1, large: 1.25, larger: 1.5, largest: 1.8 };

/** @typedef {{ colours: string, size: string, letters?: boolean }} Look */

/** @type {Look} */
let unsaved = { colours: "letters", size: "usual" };

/** @returns {Look} */
export function readLook() {
  try {
    const stored = JSON.parse(localStorage.getItem(KEY) ?? "");
    return stored.version === 1 && stored.colours in COLOURS && stored.size in SIZES ? stored : unsaved;
  } catch {
    return unsaved;
  }
}

/** @param {Partial<Look>} changes Anything else in it is passed over. */
export function writeLook(changes) {
  const { colours, size, letters } = { ...readLook(), ...changes };
  unsaved = { colours, size, letters };
  try {
    localStorage.setItem(KEY, JSON.stringify({ ...unsaved, version: 1 }));
  } catch {
    // A private window may refuse. The look then lasts as long as the page.
  }
}
