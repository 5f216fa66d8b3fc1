/**
 * Protocol buffers that hold only strings and messages.
 * @typedef {{[field: number]: string | Message | Message[]}} Message
 */

/**
 * @param {number} number
 * @returns {number[]}
 */
const varint = (number) =>
  number < 128 ? [number] : [(number & 127) | 128, ...varint(number >> 7)];

/**
 * @param {Message} message
 * @returns {Uint8Array<ArrayBuffer>}
 */
export function encode(message) {
  const fields = Object.entries(message).flatMap(([field, values]) => [values].flat().flatMap((value) => {
    const data = typeof value === "string" ? new TextEncoder().encode(value) : encode(value);
    return [...varint((Number(field) << 3) | 2), ...varint(data.length), ...data];
  }));
  return Uint8Array.from(fields);
}
