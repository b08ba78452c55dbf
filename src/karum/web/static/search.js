// The Corpus view.

import * as api from "./api.js";
import { button, byId, counted, fill, h, say } from "./dom.js";
import { citation, pieces } from "./print.js";

const FIELDS = { source: "Transliteration", translation: "Translation", label: "Label" };
const PAUSE = 120;  // Milliseconds after the last key.
let latest = 0;
let timer;
let shownField;

async function search(field, offset = 0) {
  const turn = ++latest;
  const query = byId("query").value.trim();
  const found = query && (await api.get("search", { query, exact: byId("exact").checked, offset, ...(field && { field }) }));
  if (turn !== latest) return;
  const hadFocus = byId("fields").contains(document.activeElement);
  const total = found ? found.counts[found.field] : 0;
  shownField = found.field;
  fill(byId("fields"), found ? Object.entries(FIELDS).map(([key, name]) =>
    button([name, " ", h("span", { class: "count" }, found.counts[key].toLocaleString("en"))], () => search(key),
      { "aria-pressed": String(key === found.field) })) : null);
  if (hadFocus) byId("fields").querySelector("[aria-pressed=true]").focus();
  if (!offset) fill(byId("hits"), found && !total ? h("li", { class: "hint" }, "Nothing was found.") : null);
  byId("hits").append(...(found ? found.hits.map(hit => line(hit, found.field)) : []));
  byId("more").hidden = byId("hits").children.length >= total;
  if (found) say(counted(total, found.field === "label" ? "sentence" : "hit"));
}

function line({ before, match, after, counterpart, place, provenance }, field) {
  const [own, other] = field === "translation" ? [null, "akk-Latn"] : ["akk-Latn", null];
  return h("li", { class: field === "label" ? "parallel" : "hit" },
    field === "label"
      ? h("p", { class: "print", lang: own }, pieces(after))
      : h("p", { class: "print keyword", lang: own },
        h("span", { class: "before" }, h("span", {}, pieces(before))),
        h("span", { class: "after" }, h("mark", {}, pieces(match)), pieces(after))),
    h("p", { class: "print counterpart", lang: other }, pieces(counterpart)),
    citation(provenance, place));
}

byId("search-form").addEventListener("submit", event => (event.preventDefault(), search()));
byId("search-form").addEventListener("input", () => (clearTimeout(timer), (timer = setTimeout(search, PAUSE))));
byId("more").addEventListener("click", () => search(shownField, byId("hits").children.length));
addEventListener("showtablet", ({ detail }) => {
  location.hash = "corpus";
  byId("query").value = detail;
  search("label");
});
addEventListener("corpuschange", () => search());

export function enter() {
  byId("query").focus();
}
