// One sentence beside its English, with its warnings and evidence.

import { button, fill, h } from "./dom.js";
import { hideGloss, showGloss } from "./gloss.js";
import { citation, gaps, lines, pieces } from "./print.js";

const STEPS = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity };

/** `acts` has `save(translation)`, `undo(id)`, `toggleBreak(word)` and `moveBreak(step)`. `panel` is the one to open. */
export function sentenceRow(row, acts, panel) {
  const stretches = row.english.map(({ text, flagged }) => h("span", { class: flagged && "flagged" }, text));
  const english = h("p", { class: "english print" }, stretches);
  const side = h("div", { class: "draft" });
  const drawer = h("div", { class: "drawer" });
  const element = h("li", { class: `sentence ${row.author}` }, row.start > 0 && breakTools(acts), source(row, stretches, acts), side, drawer);
  const isEditable = row.normal !== "<gap>";
  const current = row.history.find(each => !each.undone);

  const edit = () => {
    const box = editor(row.translation, acts.save, () => {
      box.replaceWith(english);
      element.querySelector(".edit").focus();
    });
    if (english.parentNode) english.replaceWith(box);
    side.querySelector("textarea").focus();
  };
  if (isEditable) english.addEventListener("click", () => getSelection().isCollapsed && edit());

  const toggles = Object.entries({ "Other readings": others, Parallels: parallels, History: history })
    .map(([name, list]) => [name, list(row, acts)])
    .filter(([, items]) => items.length)
    .map(([name, items]) => {
      const toggle = button([name, " ", h("span", { class: "count" }, items.length)], () => {
        const opens = element.dataset.panel !== name;
        element.dataset.panel = opens ? name : "";
        for (const each of toggles) each.ariaExpanded = opens && each === toggle;
        fill(drawer, opens && h("ul", { "aria-label": name }, items));
      }, { class: "quiet", "aria-expanded": "false", name });
      return toggle;
    });

  fill(side,
    english,
    row.findings.length > 0 && h("ul", { class: "warnings", "aria-label": "Warnings" }, row.findings.map(warning)),
    h("div", { class: "buttons facts" },
      maker(row),
      isEditable && button("Edit", edit, { class: "quiet edit", name: "edit" }),
      current ? button("Undo", () => acts.undo(current.id), { class: "quiet", name: "undo" }) : null,
      toggles));
  toggles.find(each => each.name === panel)?.click();
  return element;
}

const warning = ({ kind, message }) => h("li", { class: kind }, message.charAt(0).toUpperCase() + message.slice(1));

function maker({ author, confidence }) {
  if (author === "user") return h("span", { class: "badge yours" }, "Your translation");
  const title = "The score that a draft like this may expect against a scholar’s translation";
  return [
    h("span", { class: "badge" }, "Machine draft"),
    h("span", { class: "confidence", title },
      h("meter", { value: confidence, low: 0.3, high: 0.55, optimum: 1, "aria-label": "Confidence" }), confidence.toFixed(2)),
  ];
}

function breakTools(acts) {
  return h("div", { class: "break", role: "group", "aria-label": "The break before this sentence" },
    button("←", () => acts.moveBreak(-1), { name: "earlier", title: "Move the break a word earlier", "aria-label": "Move the break a word earlier" }),
    button("→", () => acts.moveBreak(1), { name: "later", title: "Move the break a word later", "aria-label": "Move the break a word later" }),
    button("Join", () => acts.toggleBreak(0), { title: "Join with the sentence before" }));
}

/** Only one word is a tab stop. The arrow keys reach the others. */
function source(row, stretches, acts) {
  const words = new Map();
  const share = (ours, theirs) => ours.some(index => theirs.includes(index));

  function light(indices) {
    for (const [element, own] of words) element.classList.toggle("lit", share(own, indices));
    row.english.forEach((each, index) => stretches[index].classList.toggle("lit", share(each.words, indices)));
  }

  function word(token) {
    if (!token.words.length) return pieces(token.pieces);
    const own = token.words.map(index => row.words[index]);
    const became = row.english.filter(each => share(each.words, token.words)).map(each => each.text).join(" ");
    const [first] = token.words;
    const toggle = {
      label: first ? "Start a sentence here" : row.start && "Join with the sentence before",
      run: () => row.start + first > 0 && acts.toggleBreak(first),
    };
    const show = () => (light(token.words), showGloss(element, own, became));
    const hide = () => (light([]), hideGloss());
    const meanings = own.flatMap(each => each.lemmas).map(each => [each.name, ...each.senses].join(", "));
    const element = h("span", {
      class: own.some(each => each.flagged) ? "word flagged" : "word",
      role: "button",
      tabindex: words.size ? -1 : 0,
      "aria-description": [became && `Here: ${became}`, ...meanings].filter(Boolean).join(". "),
      onpointerenter: show, onpointerleave: hide, onfocus: show, onblur: hide,
      onclick: event => (event.detail ? showGloss(element, own, became, toggle) : toggle.run()),
      onkeydown: event => {
        if (event.altKey || event.metaKey || !(event.key in STEPS || event.key === "Enter")) return;
        event.preventDefault();
        hideGloss(true);
        if (event.key === "Enter") return toggle.run();
        const all = [...words.keys()];
        const next = all[Math.max(0, Math.min(all.length - 1, all.indexOf(element) + STEPS[event.key]))];
        for (const each of all) each.tabIndex = each === next ? 0 : -1;
        next.focus();
      },
    }, pieces(token.pieces));
    words.set(element, token.words);
    return element;
  }

  row.english.forEach((each, index) => {
    stretches[index].addEventListener("pointerenter", () => light(each.words));
    stretches[index].addEventListener("pointerleave", () => light([]));
  });
  return h("div", { class: "source print", lang: "akk-Latn", role: "group", "aria-label": "Transliteration" }, lines(row.lines, word));
}

/** Leaving it saves. It stays open, and marked `unsaved`, until the server has the text. */
function editor(text, save, close) {
  const field = h("textarea", { class: "print", "aria-label": "Your translation", maxlength: 5000 }, text);
  let isSaving = false;

  async function finish() {
    if (isSaving) return;
    if (field.value.trim() === text) return close();
    isSaving = field.readOnly = true;
    await save(field.value, () => box.classList.remove("unsaved"));
    isSaving = field.readOnly = false;
    if (box.isConnected && !box.matches(".unsaved")) close();
  }

  const cancel = () => (box.classList.remove("unsaved"), close());
  const box = h("div", {
    class: "editor",
    oninput: () => box.classList.toggle("unsaved", field.value.trim() !== text),
    // Going to another window is not leaving.
    onfocusout: event => box.matches(".unsaved") && document.hasFocus() && !box.contains(event.relatedTarget) && finish(),
    onkeydown: event => {
      if (event.key === "Escape") cancel();
      if (event.key === "Enter" && event.target === field && !event.isComposing) (event.preventDefault(), finish());
    },
  }, field, h("div", { class: "buttons", onpointerdown: event => event.preventDefault() },
    button("Save", finish, { class: "primary" }),
    button("Cancel", cancel),
    h("span", { class: "hint" }, "Enter saves, Esc cancels")));
  field.setSelectionRange(text.length, text.length);
  return box;
}

function others(row, acts) {
  return row.others.map(({ translation, warnings }) =>
    h("li", { class: "choice" },
      h("div", {},
        h("p", { class: "print" }, gaps(translation)),
        warnings.length > 0 && h("ul", { class: "warnings" }, warnings.map(message => warning({ message })))),
      button("Use this", () => acts.save(translation))));
}

function parallels(row) {
  return row.parallels.map(each =>
    h("li", { class: "parallel" },
      h("p", { class: "print", lang: "akk-Latn" }, pieces(each.source)),
      h("p", { class: "print", lang: each.language }, each.translation),
      citation(each.provenance, each.place)));
}

function history(row, acts) {
  const current = row.history.find(each => !each.undone);
  return row.history.map(each =>
    h("li", { class: "choice" },
      h("div", {},
        h("p", { class: "print" }, gaps(each.translation) || h("i", {}, "Given back to the machine")),
        h("p", { class: "hint" }, new Date(each.saved).toLocaleString(), each.undone && ", undone", each === current && ", current")),
      each !== current && button("Restore", () => acts.save(each.translation))));
}
