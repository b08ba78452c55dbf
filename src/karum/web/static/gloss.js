// The card under a word.

import { button, byId, fill, h } from "./dom.js";
import { gaps } from "./print.js";

const card = byId("gloss");
let pinned = false;

function senses({ spelling, lemmas }) {
  return [
    h("p", { class: "print spelling", lang: "akk-Latn" }, gaps(spelling)),
    lemmas.map(({ name, part_of_speech, senses }) =>
      h("p", {}, h("i", { class: "print" }, name), " ", h("span", { class: "hint" }, part_of_speech), " ", senses.join("; "))),
  ];
}

/** With an `action` the card stays until it is dismissed. */
export function showGloss(anchor, words, english, action) {
  if (pinned && !action) return;
  pinned = Boolean(action);
  const isUnlisted = words.some(word => !word.lemmas.length && /\p{L}/u.test(word.spelling) && !word.spelling.includes("<gap>"));
  fill(card,
    words.map(senses),
    isUnlisted && h("p", { class: "hint" }, document.body.dataset.lexicon ? "Not in the lexicon." : "Import a lexicon to see lemmas and senses."),
    english ? h("p", { class: "became" }, "Here: ", h("b", {}, english)) : null,
    action?.label ? button(action.label, () => (hideGloss(true), action.run())) : null);
  card.hidden = false;
  card.classList.toggle("pinned", pinned);
  const box = anchor.getBoundingClientRect();
  const fitsBelow = box.bottom + card.offsetHeight + 12 < innerHeight;
  card.style.left = `${scrollX + Math.max(8, Math.min(box.left, document.documentElement.clientWidth - card.offsetWidth - 8))}px`;
  card.style.top = `${scrollY + (fitsBelow ? box.bottom + 6 : box.top - card.offsetHeight - 6)}px`;
}

export function hideGloss(evenIfPinned = false) {
  pinned &&= !evenIfPinned;
  card.hidden = !pinned;
}

addEventListener("keydown", event => event.key === "Escape" && hideGloss(true));
addEventListener("pointerdown", event => card.contains(event.target) || hideGloss(true));
addEventListener("hashchange", () => hideGloss(true));
