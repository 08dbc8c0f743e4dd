// The course's written questions, checked by the code that grades them. A student's id chooses
// their own questions for labs 1 to 3, and each id keeps its own answers. A verdict is never
// stored: it is worked out again for as long as the answer is the one that was checked.
import { byId, clearVerdict, fill, make, refusal, showVerdict } from "./dom.js";
import { ask } from "./library.js";
import { BIT_FIELD } from "./masks.js";
import { get, onChange, replace, set } from "./state.js";

/** @typedef {import("./library.js").Question} Question */

const WRITTEN_LABS = [1, 2, 3, 5];
const DESIGN_LAB = 3;
const COMMON_LAB = 5;

/** @type {string | undefined} */
let shownStudent;
/** @type {(() => void)[]} */
let refreshers = [];

/**
 * @param {string} student
 * @param {Question} question
 */
function answerName(student, { lab, key }) {
  return `lab ${lab} ${key} ${lab === COMMON_LAB ? "" : student}`;
}

/**
 * The buttons that carry masks between a question and the grid.
 * @param {string} id
 * @param {string} name of the answer
 * @param {Question} question
 */
function designButtons(id, name, question) {
  const edit = make("button", { id: `${id}-edit`, type: "button" }, "Edit in the grid");
  const start = question.start.join(",") || BIT_FIELD;
  edit.addEventListener("click", () => {
    replace("“Edit in the grid”", { masks: get(name).trim() || start });
    byId("mask-grid").scrollIntoView({ block: "center" });
  });
  const take = make("button", { id: `${id}-mine`, type: "button" }, "Check the grid's masks");
  take.addEventListener("click", () => {
    const masks = get("masks");
    replace("“Check the grid's masks”", { [name]: masks, [`checked ${name}`]: masks });
  });
  return [edit, take];
}

/**
 * @param {string} student
 * @param {Question} question
 */
function questionItem(student, question) {
  const { lab, key, prompt } = question;
  const [id, name] = [`lab${lab}-${key}`, answerName(student, question)];
  const field = /** @type {HTMLInputElement} */ (
    make("input", { id, autocomplete: "off", autocapitalize: "off", spellcheck: false })
  );
  const verdict = make("output", { id: `${id}-verdict`, for: id });
  const form = make("form", {},
    make("label", { for: id }, make("code", {}, key), ": ", prompt),
    make("div.controls", {}, field, make("button", {}, "Check"),
      ...(lab === DESIGN_LAB ? designButtons(id, name, question) : []), verdict));
  field.addEventListener("input", () => set({ [name]: field.value, [`checked ${name}`]: "" }));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    set({ [`checked ${name}`]: get(name) });
  });
  let judged = "";
  refreshers.push(() => {
    const checked = get(name) === get(`checked ${name}`) ? get(name) : "";
    if (field.value !== get(name)) {
      field.value = get(name);
    }
    if (checked !== judged) {
      judged = checked;
      clearVerdict(verdict);
      if (checked) {
        judge(verdict, student, question, checked);
      }
    }
  });
  return make("li", {}, form);
}

/**
 * @param {HTMLElement} verdict
 * @param {string} student
 * @param {Question} question
 * @param {string} answer
 */
function judge(verdict, student, { lab, key }, answer) {
  try {
    const { passed, feedback } = ask("check", student, lab, key, answer.toLowerCase());
    showVerdict(verdict, passed, feedback);
  } catch (error) {
    showVerdict(verdict, false, refusal(error));
  }
}

/**
 * @param {string} student
 * @param {number} lab
 * @param {Question[]} questions
 */
function saveButton(student, lab, questions) {
  const button = make("button", { id: `save-${lab}` }, `Save lab${lab}.txt to hand in`);
  button.addEventListener("click", () => {
    const lines = [
      lab === COMMON_LAB ? "adamem-answers 1" : `adamem-answers 2\nstudent = ${student}`,
      ...questions.map((question) =>
        `\n# ${question.prompt}\n${question.key} = ${get(answerName(student, question))}`),
    ];
    const href = `data:text/plain;charset=utf-8,${encodeURIComponent(`${lines.join("\n")}\n`)}`;
    make("a", { href, download: `lab${lab}.txt` }).click();
  });
  return button;
}

/** @param {string} typed the student's id, or nothing for the common questions */
function showQuestions(typed) {
  let [student, status] = [typed, `These are the questions of ${typed}.`];
  try {
    ask("questions", student);
  } catch (error) {
    [student, status] = ["", `✗ ${refusal(error)}.`];
  }
  const all = ask("questions", student).questions;
  refreshers = [];
  for (const lab of WRITTEN_LABS) {
    const questions = all.filter((question) => question.lab === lab);
    const canHandIn = student !== "" || lab === COMMON_LAB;
    fill(`questions-${lab}`,
      make("ol.questions", {}, ...questions.map((question) => questionItem(student, question))),
      canHandIn ? saveButton(student, lab, questions) : "");
  }
  for (const element of document.querySelectorAll(".whose")) {
    element.classList.toggle("attention", student === "");
    element.textContent = typed ? status
      : "Type your id to get the questions that you hand in. Those below are only for practice.";
  }
}

export function startQuestions() {
  onChange(() => {
    const student = get("student").trim().toLowerCase();
    if (student !== shownStudent) {
      shownStudent = student;
      showQuestions(student);
    }
    refreshers.forEach((refresh) => refresh());
  });
}
