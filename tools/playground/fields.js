// Keeps the markup's named fields equal to the state. A field is a setting of its view unless it
// has data-work. One with data-lazy takes effect on Enter or when it is left, not at each key.
import { refusal } from "./dom.js";
import { numberIn } from "./library.js";
import { declare, get, onChange, set } from "./state.js";

/**
 * @param {HTMLInputElement} field
 * @param {string} value
 */
function showValue(field, value) {
  if (field.type === "radio") {
    field.checked = field.value === value;
  } else if (field.type !== "range") {
    if (field.value !== value) {
      field.value = value;
    }
  } else {
    try {
      field.value = String(numberIn(field.name, value));
    } catch (error) {
      refusal(error); // the view reports it, and the slider stays where it is
    }
  }
}

/** @param {HTMLInputElement} field */
function bindField(field) {
  // A phone must not turn b7 into B7, nor a browser restore a field behind the state's back.
  Object.assign(field, { autocapitalize: "off", autocomplete: "off", spellcheck: false });
  const isLazy = "lazy" in field.dataset;
  if (field.type !== "radio" || field.defaultChecked) {
    const view = "work" in field.dataset ? undefined : field.closest("section")?.id;
    declare(field.name, field.defaultValue, view);
  }
  field.addEventListener(isLazy ? "change" : "input", () => {
    set({ [field.name]: isLazy ? field.value.trim() : field.value });
  });
  /** @type {string | undefined} */
  let shown;
  onChange(() => {
    if (!isLazy || shown !== get(field.name)) {
      shown = get(field.name);
      showValue(field, shown);
    }
  });
}

export function startFields() {
  document.querySelectorAll("body [name]").forEach((field) => {
    bindField(/** @type {HTMLInputElement} */ (field));
  });
}
