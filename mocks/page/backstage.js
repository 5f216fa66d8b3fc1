/**
 * The page's end of its private line to the server (backstage.py).
 * @import { Setup, View } from "./types.js"
 * @typedef {{stream: string, bytes: number}} Progress
 * @typedef {{options?: Partial<Setup>, history?: View[] | null, turn?: View, written?: Progress}} News
 */
import { trusted } from "./setup.js";

const worker = new Worker(trusted.createScriptURL("/__mock/files/page/backstage-worker.js"));

/**
 * @param {string} what
 * @param {object} [details]
 */
export function say(what, details = {}) {
  worker.postMessage({ say: what, ...details });
}

/**
 * @param {(news: News) => void} listener
 * @param {AbortSignal} [signal]
 */
export function listen(listener, signal) {
  worker.addEventListener("message", (event) => listener(event.data), { signal });
}

/** @type {Promise<unknown>} */
export const connected = new Promise((resolve) => listen(resolve));

/**
 * @param {string} conversation
 * @returns {Promise<View[] | null>} Null when the conversation is gone.
 */
export function viewsOf(conversation) {
  const heard = new AbortController();
  say("open", { conversation });
  return new Promise((resolve) => {
    listen((news) => {
      if (news.history === undefined) return;
      heard.abort();
      resolve(news.history);
    }, heard.signal);
  });
}

/** A turn's latest view. */
export class Watch {
  /** @type {(() => void)[]} */
  #waiting = [];

  /**
   * @param {View} view
   * @param {boolean} sender
   * @param {() => void} changed
   */
  constructor(view, sender, changed) {
    this.view = view;
    const over = new AbortController();
    listen(({ turn }) => {
      if (turn?.key !== view.key) return;
      this.view = turn;
      if (turn.state !== "generating") over.abort();
      changed();
      for (const wake of this.#waiting.splice(0)) wake();
    }, over.signal);
    say("watch", { key: view.key, sender });
  }

  /** @param {(view: View) => unknown} holds */
  async until(holds) {
    while (!holds(this.view)) {
      await new Promise((resolve) => this.#waiting.push(() => resolve(null)));
    }
    return this.view;
  }
}
