/**
 * Keeps the screen on while both hands are on the instrument. A browser takes the lock back whenever the
 * page is hidden, and Safari grants it only after a touch.
 * @param {AbortSignal} signal
 */
export function keepAwake(signal) {
  let held = false;
  async function hold() {
    if (held || document.hidden || !navigator.wakeLock) return;
    held = true;
    const lock = await navigator.wakeLock.request("screen").catch(() => null);
    held = Boolean(lock);
    lock?.addEventListener("release", () => {
      held = false;
    });
    if (signal.aborted) lock?.release();
    else if (lock) signal.addEventListener("abort", () => lock.release());
  }
  for (const type of ["visibilitychange", "click"]) document.addEventListener(type, hold, { signal });
  hold();
}
