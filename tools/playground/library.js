// The C library, behind bridge.c. Every number on the page comes through here.

/**
 * @typedef {{address: string, sectors: number, bytes: string}} Line
 * @typedef {{ways: number, loads: number, used: number, worst: number, misses: number,
 *            compulsory: number, capacity: number, conflict: number, lines: number[]}} Spread
 * @typedef {{part: number, name: string, rule: string, value: string, input: string,
 *            masks: string[]}} Step
 * @typedef {{over: boolean, reply: string}} Turn
 * @typedef {{lab: number, key: string, prompt: string, start: string[]}} Question
 * @typedef {{station: string, ps: number, address: string, unit: number, index: number,
 *            channel: number, row: number, column: number, sectors: number, hit: boolean}} Passage
 * @typedef {{sm: number, ps: number, steps: Passage[]}} Trip
 * @typedef {object} Replies
 * @property {{numbers: string[]}} key
 * @property {{number: string}} number
 * @property {{lines: Line[]}} warp
 * @property {{masks: string[], rank: number}} masks
 * @property {Spread} walk
 * @property {{address: string, place: Record<string, number>, steps: Step[],
 *             neighbours: string[]}} where
 * @property {{trips: Trip[]}} journey
 * @property {{questions: Question[]}} questions
 * @property {{passed: boolean, feedback: string}} check
 * @property {Turn} open
 * @property {Turn} say
 * @property {{steps: string[], answer: string[], loads: number}} solve
 * @typedef {<K extends keyof Replies>(command: K, ...words: (string | number)[]) => Replies[K]} Ask
 * @typedef {{memory: WebAssembly.Memory, _initialize(): void, request(): number,
 *            requestBytes(): number, ask(): number}} Exports
 */

/**
 * Starts an instance. What the library refuses is thrown as a RangeError. The worker of
 * runner.js gets this function as text, so it uses nothing outside itself.
 * @param {WebAssembly.Module} module
 * @returns {Promise<Ask>}
 */
export async function connect(module) {
  // snprintf brings the C library's file functions along, but nothing calls them.
  const noFiles = () => {
    throw new Error("the library has no files here");
  };
  const files = { fd_close: noFiles, fd_seek: noFiles, fd_write: noFiles };
  const instance = await WebAssembly.instantiate(module, { wasi_snapshot_preview1: files });
  const wasm = /** @type {Exports} */ (instance.exports);
  wasm._initialize();
  return (...words) => {
    const text = words.map((word) => `${String(word).replaceAll("\0", "?")}\0`).join("");
    const request = new TextEncoder().encode(text);
    if (request.length > wasm.requestBytes()) {
      throw new RangeError("that is too long");
    }
    new Uint8Array(wasm.memory.buffer).set(request, wasm.request());
    const start = wasm.ask();
    const memory = new Uint8Array(wasm.memory.buffer);
    const reply = JSON.parse(
      new TextDecoder().decode(memory.subarray(start, memory.indexOf(0, start))),
    );
    if ("error" in reply) {
      throw new RangeError(reply.error);
    }
    return reply;
  };
}

const encoded = document.getElementById("wasm")?.textContent ?? "";
export const library = await WebAssembly.compile(
  Uint8Array.from(atob(encoded), (character) => character.charCodeAt(0)),
);
export const ask = await connect(library);

/**
 * A number from the RTX 4090's configuration.
 * @param {string} key
 */
export function card(key) {
  return Number(ask("key", key).numbers[0]);
}

/**
 * A number as people type it: 4224, 0x1080, 4K or b7 ^ b12. Exact up to 53 bits.
 * @param {string} what for the message
 * @param {string} text
 */
export function numberIn(what, text) {
  return Number(ask("number", what, text).number);
}
