// The form in which a reviewer fixes a pair or a tablet.

import { button, h } from "./dom.js";

function field(label, text, lang) {
  const area = h("textarea", { class: "print", lang, spellcheck: String(!lang), "aria-label": label });
  area.value = text;
  return area;
}

/** Send a field's first word to the one above (`step` -1), or its last to the one below. */
function pass(column, index, step) {
  const [from, to] = [column[index], column[index + step]];
  const word = from.value.trim().match(step < 0 ? /^\S+/ : /\S+$/)?.[0];
  if (!to || !word) return;
  from.value = (step < 0 ? from.value.trim().slice(word.length) : from.value.trim().slice(0, -word.length)).trim();
  to.value = (step < 0 ? `${to.value} ${word}` : `${word} ${to.value}`).trim();
}

function pairFields(item) {
  const name = row => ["Before", "This pair", "After"][row.position - item.position + 1];
  const columns = [
    item.rows.map(row => field(`${name(row)}: transliteration`, row.transliteration, "akk-Latn")),
    item.rows.map(row => field(`${name(row)}: translation`, row.translation)),
  ];
  const cell = (column, index) => h("div", {
    onkeydown: event => {
      const step = event.altKey && { ArrowUp: -1, ArrowDown: 1 }[event.key];
      if (step) (event.preventDefault(), pass(column, index, step));
    },
  }, index > 0 && h("div", { class: "buttons" },
    button("↑ Word up", () => pass(column, index, -1), { class: "quiet", tabindex: -1 }),
    button("↓ Word down", () => pass(column, index - 1, 1), { class: "quiet", tabindex: -1 })), column[index]);
  return {
    fields: item.rows.map((row, index) =>
      h("div", { class: row.position === item.position ? "sides chosen" : "sides" }, columns.map(column => cell(column, index)))),
    hint: "Alt+↑ and Alt+↓ send a word to the sentence before or after.",
    result: () => ({ texts: Object.fromEntries(item.rows.map((row, index) => [row.position, columns.map(column => column[index].value)])) }),
  };
}

function tabletFields({ label, rows: [row] }) {
  const name = h("input", { value: label });
  const sides = [field("Transliteration", row.transliteration, "akk-Latn"), field("Translation", row.translation)];
  return {
    fields: [h("label", {}, "Label ", name), h("div", { class: "sides chosen" }, sides)],
    hint: "Keep one line of the translation for each sentence or range of lines.",
    result: () => ({ fixed: [name, ...sides].map(each => each.value) }),
  };
}

export function fixForm(item, save, cancel) {
  const { fields, hint, result } = item.position === null ? tabletFields(item) : pairFields(item);
  const form = h("form", {
    class: "fix unsaved",
    onsubmit: event => (event.preventDefault(), save(result())),
    onkeydown: event => {
      if (event.key === "Escape") cancel();
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
    },
  }, fields, h("div", { class: "buttons" },
    h("button", { class: "primary" }, "Save the fix"),
    button("Cancel", cancel),
    h("span", { class: "hint" }, `Ctrl+Enter saves, Esc cancels. ${hint}`)));
  return form;
}
