/**
 * A stream that the page opens when it loads, and that carries all its turns (feeds.py).
 * @import { Sending } from "./types.js"
 */
import { sleep } from "./setup.js";

export class Feed {
  /** @type {Promise<void> | null} */
  #open = null;
  #leaving = new AbortController();
  /** @type {Sending | null} */
  #sending = null;

  /** @param {(arrived: () => void, signal: AbortSignal) => Promise<unknown>} request */
  constructor(request) {
    this.request = request;
  }

  /**
   * Resolves once the stream is open, ready for a turn.
   * @param {Sending | null} sending
   */
  open(sending) {
    this.#sending = sending;
    const { signal } = this.#leaving;
    this.#open ??= new Promise((arrived) => {
      const ended = () => {
        arrived();
        if (!signal.aborted) this.#reopenIfTold();
      };
      this.request(arrived, signal).then(ended, ended);
    });
    return this.#open;
  }

  close() {
    this.#leaving.abort();
    this.#leaving = new AbortController();
    this.#open = null;
  }

  async #reopenIfTold() {
    this.#open = null;
    const cut = (await this.#sending?.broken())?.cut;
    if (!cut || cut.then === "fail") return;
    await sleep(cut.after_s);
    this.open(null);
  }
}
