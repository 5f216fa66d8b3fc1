/**
 * How much of a stream the page has read, which the server asks before it breaks the connection.
 * @import { Progress } from "./backstage.js"
 */
import { listen, say } from "./backstage.js";

const STREAM_ID = "x-mock-stream";

/** @type {Progress | null} */
let latest = null;
/** @type {Progress | null} */
let awaited = null;

function answer() {
  if (!awaited || awaited.stream !== latest?.stream || latest.bytes < awaited.bytes) return;
  say("read", { stream: awaited.stream });
  awaited = null;
}

listen(({ written }) => {
  if (!written) return;
  awaited = written;
  answer();
});

/**
 * @param {string | null} stream
 * @param {number} bytes
 */
function hasRead(stream, bytes) {
  if (!stream) return;
  latest = { stream, bytes };
  answer();
}

/** @param {XMLHttpRequest} request */
export function countReading(request) {
  request.addEventListener("progress", ({ loaded }) => {
    hasRead(request.getResponseHeader(STREAM_ID), loaded);
  });
}

/**
 * The response's body, counted as it is read.
 * @param {Response} response
 */
export function bodyOf(response) {
  const stream = response.headers.get(STREAM_ID);
  let bytes = 0;
  /** @type {Transformer<Uint8Array<ArrayBuffer>, Uint8Array<ArrayBuffer>>} */
  const counter = {
    transform(chunk, next) {
      next.enqueue(chunk);
      hasRead(stream, (bytes += chunk.length));
    },
  };
  return response.body?.pipeThrough(new TransformStream(counter));
}
