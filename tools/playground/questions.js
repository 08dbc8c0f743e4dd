// The course's written questions, checked by the code that grades them.
import { byId, make, refusal, showVerdict } from "./dom.js";
import { ask } from "./library.js";
import { get } from "./state.js";

const DESIGN_LAB = 3;

export function startQuestions() {
  ask("questions").questions.forEach(({ lab, key, prompt }, index) => {
    const id = `lab${lab}-${key}`;
    const field = /** @type {HTMLInputElement} */ (
      make("input", { id, autocomplete: "off", spellcheck: false })
    );
    const verdict = make("output", { id: `${id}-verdict`, for: id });
    const controls = make("div.controls", {}, field, make("button", {}, "Check"));
    if (lab === DESIGN_LAB) {
      const button = make("button", { id: `${id}-mine` }, "Check the masks above");
      button.addEventListener("click", () => {
        field.value = get("masks");
      });
      controls.append(button);
    }
    controls.append(verdict);
    const form = make("form", {}, make("label", { for: id }, prompt), controls);
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      try {
        const { passed, feedback } = ask("check", index, field.value);
        showVerdict(verdict, passed, feedback);
      } catch (error) {
        showVerdict(verdict, false, refusal(error));
      }
    });
    byId(`questions-${lab}`).append(make("li", {}, form));
  });
}
