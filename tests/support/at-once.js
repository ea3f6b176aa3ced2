// Plays each take the moment that it starts, and moves the page's clock on to its end, so that no test waits
// for music. It is added after player.js, and takes that one's `slips`.

{
  /** @typedef {{onset_s: number, pitches: number[]}} Step */

  const clock = Object.getOwnPropertyDescriptor(BaseAudioContext.prototype, "currentTime");
  let ahead = 0;
  Object.defineProperty(BaseAudioContext.prototype, "currentTime", {
    get() {
      return clock?.get?.call(this) + ahead;
    },
  });

  window.WebSocket = class extends WebSocket {
    #toldTime = 0;

    /** @param {string | URL} address */
    constructor(address) {
      super(address);
      this.addEventListener("message", ({ data }) => {
        const message = typeof data === "string" && JSON.parse(data);
        if (message.type === "started") this.#play(message);
      });
    }

    /** @param {string} data */
    send(data) {
      this.#toldTime = JSON.parse(data).t ?? 0;
      super.send(data);
    }

    /** @param {{origin_s: number, timed: boolean, listening: boolean, steps: Step[], timeline: number[][]}} run */
    #play({ origin_s, timed, listening, steps, timeline }) {
      const began = timed ? origin_s : Math.max(origin_s, this.#toldTime) + 0.5;
      const [length] = timeline[timeline.length - 1];
      const { slips } = Reflect.get(window, "player");
      ahead += Math.max(0, began + length + 0.7 - this.#toldTime);
      if (listening) return;
      steps.forEach(({ onset_s, pitches }, index) => {
        const lifted = 0.1 * onset_s + 0.9 * (steps[index + 1]?.onset_s ?? length);
        for (const [at, velocity] of [
          [onset_s, 80],
          [lifted, 0],
        ]) {
          for (const pitch of pitches) {
            const data = [0x90, pitch + Number(slips.includes(index)), velocity];
            this.send(JSON.stringify({ type: "midi", t: began + at, data }));
          }
        }
      });
    }
  };
}
