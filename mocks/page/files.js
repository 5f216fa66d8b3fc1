/**
 * Files in the composer. A prompt that is sent early leaves without those still on their way.
 *
 * @typedef {{id: string, name: string, size: number, type: string}} SentFile
 * @typedef {object} Uploads One site's way with files.
 * @property {(take: (files: File[]) => void) => HTMLElement} control The input, or a menu.
 * @property {(file: File, pending: boolean) => HTMLElement} chip `data-ui="detach"` removes it.
 * @property {(file: File) => Promise<string>} upload Gives the file's id, or rejects.
 * @property {boolean} [holdsSend] Whether Send is disabled during an upload.
 *
 * @import { Attributes } from "./types.js"
 */
import { h } from "./dom.js";
import { setup, sleep } from "./setup.js";

/**
 * @param {Attributes} attributes
 * @param {(files: File[]) => void} take
 */
export function fileInput(attributes, take) {
  const input = h("input", { type: "file", multiple: true, hidden: true, ...attributes });
  if (input instanceof HTMLInputElement) input.onchange = () => take([...(input.files ?? [])]);
  return input;
}

/**
 * @param {string} url
 * @param {File} file
 * @param {RequestInit} [how]
 */
export async function sendFile(url, file, how) {
  const headers = { "x-name": encodeURIComponent(file.name) };
  const response = await fetch(url, { method: "POST", body: file, headers, ...how });
  if (!response.ok) throw new Error("refused");
  return response;
}

/**
 * @param {string} url
 * @param {object} body
 */
export const post = (url, body) => fetch(url, { method: "POST", body: JSON.stringify(body) });

/**
 * @param {() => Promise<Response>} ask
 * @param {string} pending
 * @param {string} done
 */
export async function poll(ask, pending, done) {
  for (;;) {
    const reply = await (await ask()).text();
    if (reply.includes(`"status":"${done}"`)) return;
    if (!reply.includes(`"status":"${pending}"`)) throw new Error("refused");
    await sleep(0.2);
  }
}

export class Tray {
  /** @type {Map<HTMLElement, SentFile | "pending" | "failed">} */
  #chips = new Map();
  #alert = h("div", { role: "alert" });

  /**
   * @param {Uploads} uploads
   * @param {HTMLElement} element
   * @param {() => void} changed
   */
  constructor(uploads, element, changed) {
    this.uploads = uploads;
    this.element = element;
    this.changed = changed;
    this.control = uploads.control((files) => files.forEach((file) => this.add(file)));
    // For tests.
    Object.assign(window, {
      mockFiles: () => this.#chips.size,
      mockAttach: (/** @type {string} */ name) => this.add(new File(["Private"], name)),
      mockUploaded: () => ![...this.#chips.values()].includes("pending"),
    });
  }

  get holdsSend() {
    return Boolean(this.uploads.holdsSend) && [...this.#chips.values()].includes("pending");
  }

  /** Empty the tray into a prompt. */
  take() {
    const ready = [...this.#chips.values()].filter((each) => typeof each !== "string");
    this.#chips.clear();
    return setup.upload === "dropped" ? [] : ready;
  }

  /** @param {File} file */
  async add(file) {
    if (setup.upload === "refused") {
      this.#alert.textContent = "You have reached today's limit of files.";
      return document.body.append(this.#alert);
    }
    await sleep(setup.chip_delay_s);
    const holder = h("div", {}, this.#chip(file, true));
    holder.addEventListener("click", ({ target }) => {
      if (!(target instanceof Element && target.closest("[data-ui=detach]"))) return;
      this.#chips.delete(holder);
      holder.remove();
      this.changed();
    });
    this.#chips.set(holder, "pending");
    this.element.append(holder);
    this.changed();
    const id = await this.uploads.upload(file).catch(() => null);
    if (!this.#chips.has(holder)) return;
    this.#chips.set(holder, id ? { id, name: file.name, size: file.size, type: file.type } : "failed");
    holder.replaceChildren(this.#chip(file, false));
    this.changed();
  }

  /**
   * @param {File} file
   * @param {boolean} pending
   */
  #chip(file, pending) {
    if (setup.chips === "usual") return this.uploads.chip(file, pending);
    return h("div", { class: "x9f2c" }, setup.chips === "unknown" ? file.name : "▣");
  }
}
