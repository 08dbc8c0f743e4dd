// Runs a student's program against a mystery cache, in a worker so that it cannot hang the page.
import { connect, library } from "./library.js";

/** @typedef {{printed: string[], passed: boolean, feedback: string}} Outcome */

const TIME_LIMIT_S = 10;

/**
 * The numbers in a mystery cache's greeting: address_bits, line_bytes, ways, sets, loads, target.
 * @param {string} greeting
 * @returns {Record<string, number>}
 */
export function cacheFacts(greeting) {
  const pairs = [...greeting.matchAll(/(\w+)=(\d\w*)/g)];
  return Object.fromEntries(pairs.map(([, name, value]) => [name, Number(value)]));
}

/**
 * The worker's side. It travels as text, along with connect() and cacheFacts().
 * @param {(...tools: unknown[]) => unknown} program
 * @param {{library: WebAssembly.Module, task: string, seed: string}} job
 */
async function serve(program, { library, task, seed }) {
  const [maxPrinted, batch] = [200, 4096];
  const ask = await connect(library);
  /** @type {string[]} */
  const printed = [];
  let turn = ask("open", task, seed);
  const cache = { task, ...cacheFacts(turn.reply) };
  const load = (/** @type {number[]} */ addresses) => {
    const latencies = [];
    for (let at = 0; at < addresses.length; at += batch) {
      turn = ask("say", `load ${addresses.slice(at, at + batch).join(" ")}`);
      if (turn.over) {
        throw new Error(turn.reply);
      }
      latencies.push(...turn.reply.split(" ").map(Number));
    }
    return latencies;
  };
  const print = (/** @type {unknown[]} */ ...items) => {
    if (printed.length < maxPrinted) {
      printed.push(items.join(" "));
    }
  };
  let { reply } = turn;
  try {
    const answer = await program(cache, load, print);
    reply = Array.isArray(answer)
      ? ask("say", `answer ${answer.join(" ")}`).reply
      : "fail the program must return its answer as an array";
  } catch (error) {
    reply = turn.over ? turn.reply : `fail ${error}`;
  }
  postMessage({ printed, passed: reply.startsWith("pass"), feedback: reply.slice("pass ".length) });
}

/**
 * @param {string} source the body of a function of (cache, load, print)
 * @param {string} task
 * @param {string} seed
 * @returns {Promise<Outcome>}
 */
export function runProgram(source, task, seed) {
  const script = `const program = async (cache, load, print) => {${source}\n};
    ${connect}\n${cacheFacts}\n${serve}\nonmessage = (event) => serve(program, event.data);`;
  const url = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
  const worker = new Worker(url);
  return new Promise((resolve) => {
    const finish = (/** @type {Outcome} */ outcome) => {
      clearTimeout(timer);
      worker.terminate();
      URL.revokeObjectURL(url);
      resolve(outcome);
    };
    const fail = (/** @type {string} */ feedback) =>
      finish({ printed: [], passed: false, feedback });
    const timer = setTimeout(() => fail(`it ran for ${TIME_LIMIT_S} seconds`), TIME_LIMIT_S * 1000);
    worker.onmessage = (event) => finish(event.data);
    worker.onerror = (event) => {
      event.preventDefault();
      fail(`line ${event.lineno}: ${event.message}`);
    };
    worker.postMessage({ library, task, seed });
  });
}
