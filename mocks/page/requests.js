/**
 * The page's requests.
 * @import { Sending } from "./types.js"
 * @typedef {string | URLSearchParams | Uint8Array<ArrayBuffer>} Body
 */
import { bodyOf, countReading } from "./progress.js";
import { setup } from "./setup.js";

const JSON_TYPE = { "content-type": "application/json" };
const SECRET = { authorization: "Bearer mock-secret-access-token" };

/**
 * A request whose answer the page can do without.
 * @param {string} url
 * @param {object} [body]
 */
export async function aside(url, body) {
  const post = body && { method: "POST", body: JSON.stringify(body) };
  try {
    await (await fetch(url, { ...post, headers: { ...JSON_TYPE, ...SECRET } })).text();
  } catch {
    // The server is gone.
  }
}

/** @param {string} url */
export function turnUrl(url) {
  return setup.stream === "moved" ? url.replace(/(\?|$)/, "/moved$1") : url;
}

/**
 * @param {Sending} sending
 * @param {Body} body
 */
function headersOf(sending, body) {
  return { ...(typeof body === "string" && JSON_TYPE), ...SECRET, "x-mock-turn": sending.key };
}

/**
 * Post with fetch, and read the reply as it comes. Rejects if the connection breaks.
 * @param {Sending} sending
 * @param {string} url
 * @param {Body} body
 * @param {{headers?: Record<string, string>, read?: (text: string) => boolean}} [how]
 *   `read` returns true to abort the request.
 */
export async function fetchStream(sending, url, body, { headers, read } = {}) {
  const enough = new AbortController();
  const response = await fetch(url, {
    method: "POST",
    body,
    headers: { ...headersOf(sending, body), ...headers },
    signal: AbortSignal.any([sending.aborter.signal, enough.signal]),
  });
  const reader = bodyOf(response)?.pipeThrough(new TextDecoderStream()).getReader();
  while (reader) {
    const { value } = await reader.read();
    if (value === undefined) break;
    if (read?.(value)) {
      enough.abort();
      break;
    }
  }
  return response;
}

/**
 * Post with XMLHttpRequest.
 * @param {Sending} sending
 * @param {string} url
 * @param {Body} body
 * @returns {Promise<string>}
 */
export function xhr(sending, url, body) {
  const request = new XMLHttpRequest();
  request.open("POST", url);
  for (const [name, value] of Object.entries(headersOf(sending, body))) {
    request.setRequestHeader(name, value);
  }
  sending.aborter.signal.addEventListener("abort", () => request.abort());
  countReading(request);
  return new Promise((resolve, reject) => {
    request.onload = () => resolve(request.responseText);
    request.onerror = request.onabort = () => reject(new Error("The connection broke."));
    request.send(body);
  });
}

/** A WebSocket that is opened again when it is needed after a break. */
export class Line {
  /** @type {Promise<WebSocket> | null} */
  #socket = null;

  /** @param {string} path */
  constructor(path) {
    this.path = path;
  }

  open() {
    this.#socket ??= new Promise((resolve, reject) => {
      const socket = new WebSocket(`ws://${location.host}${this.path}`);
      socket.onopen = () => resolve(socket);
      socket.onclose = () => {
        this.#socket = null;
        reject(new Error("The socket closed."));
      };
    });
    return this.#socket;
  }

  /** @param {object} frame */
  async send(frame) {
    (await this.open()).send(JSON.stringify(frame));
  }
}
