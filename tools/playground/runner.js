// Runs a student's program against a mystery cache, in a worker so that it cannot hang the page.
import { connect, library } from "./library.js";

/** @typedef {{passed: boolean, feedback: string, line?: number}} Outcome */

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
 * The worker's side. It travels as text, along with connect() and cacheFacts(). It posts each
 * printed line at once, so that a program that is stopped keeps its output, and then an Outcome.
 * @param {(...tools: unknown[]) => unknown} program
 * @param {string} url of the program's script
 * @param {{library: WebAssembly.Module, task: string, seed: string}} job
 */
async function serve(program, url, { library, task, seed }) {
  const [mostLines, longestLine, batch] = [200, 2000, 4096];
  const ask = await connect(library);
  let turn = ask("open", task, seed);
  let printed = 0;
  const cache = { task, ...cacheFacts(turn.reply) };
  const numbers = (/** @type {unknown} */ list, /** @type {string} */ rule) => {
    if (!Array.isArray(list)) {
      const given = list === undefined ? "nothing" : `the ${typeof list} ${list}`;
      throw new TypeError(`${rule}, not ${given}`);
    }
    const bad = list.findIndex((item) =>
      !((typeof item === "bigint" || Number.isSafeInteger(item)) && item >= 0));
    if (bad >= 0) {
      throw new TypeError(`${rule}, but item ${bad} is the ${typeof list[bad]} ${list[bad]}`);
    }
    return list;
  };
  const load = (/** @type {unknown} */ list) => {
    const addresses = numbers(list, "load() takes an array of whole numbers from 0");
    const latencies = [];
    for (let at = 0; at < addresses.length; at += batch) {
      turn = ask("say", `load ${addresses.slice(at, at + batch).join(" ")}`);
      if (turn.over) {
        throw new Error(turn.reply.slice("fail ".length));
      }
      latencies.push(...turn.reply.split(" ").map(Number));
    }
    return latencies;
  };
  const print = (/** @type {unknown[]} */ ...items) => {
    if (++printed <= mostLines) {
      const line = items.map(String).join(" ");
      postMessage(line.length > longestLine ? `${line.slice(0, longestLine)}…` : line);
    } else if (printed === mostLines + 1) {
      postMessage(`… only the first ${mostLines} lines are shown`);
    }
  };
  console.log = print;
  try {
    const answer = numbers(await program(cache, load, print),
      "the program must return an array of whole numbers from 0");
    const { reply } = ask("say", `answer ${answer.join(" ")}`);
    postMessage({ passed: reply.startsWith("pass"), feedback: reply.slice("pass ".length) });
  } catch (error) {
    const place = (error instanceof Error && error.stack || "").split(`${url}:`)[1];
    const feedback = String(error).replace(/^Error: /, "");
    postMessage({ passed: false, feedback, line: parseInt(place) });
  }
}

/**
 * Starts a program. `onEnd` is called once, unless the run is cancelled first.
 * @param {{source: string, task: string, seed: string}} job the source is a function's body
 * @param {(line: string) => void} onPrint
 * @param {(passed: boolean, feedback: string) => void} onEnd
 * @returns {() => void} cancels the run, after which nothing more is heard of it
 */
export function runProgram({ source, task, seed }, onPrint, onEnd) {
  // The program is a script of its own, which starts on its first line. Of a syntax error in a
  // worker's main script, Firefox would give neither the cause nor the line.
  const program = `self.program = async (cache, load, print) => {{${source}\n}};`;
  const script = `${connect}\n${cacheFacts}\n${serve}
    onmessage = ({ data }) => {
      const url = URL.createObjectURL(new Blob([data.program], { type: "text/javascript" }));
      importScripts(url);
      serve(program, url, data);
    };`;
  const lastLine = source.split("\n").length;
  const url = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
  const worker = new Worker(url);
  const cancel = () => {
    clearTimeout(timer);
    worker.onmessage = null;
    worker.onerror = (event) => event.preventDefault();
    worker.terminate();
    URL.revokeObjectURL(url);
  };
  const finish = (/** @type {Outcome} */ { passed, feedback, line }) => {
    cancel();
    onEnd(passed, line ? `line ${line}: ${feedback}` : feedback);
  };
  const timer = setTimeout(() => {
    finish({ passed: false, feedback: `it was stopped after ${TIME_LIMIT_S} seconds` });
  }, TIME_LIMIT_S * 1000);
  worker.onmessage = ({ data }) => (typeof data === "string" ? onPrint(data) : finish(data));
  worker.onerror = (event) => {
    event.preventDefault();
    const unclosed = event.lineno > lastLine && event.message.includes("SyntaxError");
    finish({
      passed: false,
      feedback: unclosed ? "SyntaxError: the brackets or quotes do not match by the end"
        : event.message.replace(/^Uncaught |Failed to execute .*?: /g, ""),
      line: unclosed ? lastLine : event.lineno,
    });
  };
  worker.postMessage({ program, library, task, seed });
  return cancel;
}
