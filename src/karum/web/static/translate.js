// The Translate view.

import * as api from "./api.js";
import { byId, complain, counted, h, say } from "./dom.js";
import { hideGloss } from "./gloss.js";
import { isNumbered } from "./print.js";
import { sentenceRow } from "./sentence.js";

const EXAMPLE = `1. a-na ku-li-a qí-bi₄-ma
2. um-ma ᵈUTU-ba-ni-ma
3. [5] ma-na KÙ.BABBAR ṣa-ru-pá-am
4. ku-nu-ki-a bu-za-zu na-áš-a-ku-um
5. a-ma-kam 12 TÚG ku-ta-⸢ni⸣
6. ša-ma-am-ma iš-tí en-na-nim
7. šé-bi₄-lam šu-ma AN.NA
8. ba-tí-iq lá ta-ša-am
9. té-er-ta-kà li-li-kam`;

const field = byId("text");
let shown = { text: "", breaks: [] };
let rows = new Map();
let waiting = Promise.resolve();

/** One change at a time, so that each starts from the result of the last. */
function inTurn(change) {
  return (waiting = waiting.then(change).catch(error => complain(error.message)));
}

function requireSaved() {
  if (document.querySelector("#sheets .unsaved")) throw new Error("a correction is not saved yet. Save or cancel it first.");
}

async function draft(text, breaks = []) {
  byId("sheets").ariaBusy = true;
  try {
    const { tablets } = await api.post("translate", { text, breaks });
    shown = { text, breaks: tablets.map(tablet => tablet.sentences.map(row => row.start)) };
    sessionStorage.shown = text.length < 500_000 ? JSON.stringify(shown) : "";
    render(tablets);
    return tablets.flatMap(tablet => tablet.sentences);
  } finally {
    byId("sheets").ariaBusy = false;
  }
}

function translate(text = field.value, breaks = text === shown.text ? shown.breaks : []) {
  field.value = text;
  return inTurn(async () => {
    requireSaved();
    say("Translating…", { stays: true });
    const sentences = await draft(text, breaks);
    const warnings = sentences.flatMap(row => row.findings).length;
    say(sentences.length ? `${counted(sentences.length, "sentence")}, ${counted(warnings, "warning")}` : "There is nothing to translate yet.");
  });
}

/** A row that has not changed keeps its element, and with it the focus and whatever is open. */
function render(tablets) {
  const [before, focused] = [rows, document.activeElement];
  const focusedRow = [...before].find(([, each]) => each.element.contains(focused))?.[0];
  rows = new Map();
  hideGloss(true);
  const sheets = tablets.map((tablet, number) => {
    const sheet = byId("sheets").children[number] ?? h("section", {}, h("h2"), h("ol"));
    sheet.className = isNumbered(tablet.sentences) ? "sheet numbered" : "sheet";
    sheet.firstChild.textContent = /^\d+$/.test(tablet.id) ? `Tablet ${tablet.id}` : [tablet.id, tablet.label].filter(Boolean).join(" = ");
    sheet.firstChild.className = tablets.length === 1 && tablet.id === "1" ? "unseen" : "";
    arrange(sheet.lastChild, tablet.sentences.map(row => {
      const [place, content] = [`${number} ${row.start}`, tablet.digest + JSON.stringify(row)];
      const old = before.get(place);
      const stays = old && (old.content === content || old.element.querySelector(".unsaved"));
      rows.set(place, stays ? old : { content, element: sentenceRow(row, actsFor(tablet, number, row), old?.element.dataset.panel) });
      return rows.get(place).element;
    }));
    return sheet;
  });
  arrange(byId("sheets"), sheets);
  byId("exports").hidden = byId("word-help").hidden = !rows.size;
  byId("example").hidden = rows.size > 0;
  field.rows = rows.size ? 3 : 9;
  if (focusedRow && !focused.isConnected) focusOn(focusedRow, focused.name || "edit");
}

/** Unlike `replaceChildren`, it leaves alone those that are in place. */
function arrange(parent, children) {
  const kept = new Set(children);
  for (const child of [...parent.children]) if (!kept.has(child)) child.remove();
  children.forEach((child, index) => child === parent.children[index] || parent.insertBefore(child, parent.children[index] ?? null));
}

function focusOn(place, name) {
  const row = rows.get(place)?.element;
  (row?.querySelector(`[name="${name}"]`) ?? row?.querySelector(name === "word" ? ".word" : ".edit"))?.focus();
}

function actsFor(tablet, number, row) {
  const refresh = () => draft(shown.text, shown.breaks);

  const rebreak = (removed, added, focus) => inTurn(async () => {
    requireSaved();
    if (!shown.breaks[number]?.includes(row.start)) return;  // A second click has overtaken the first.
    const starts = [...shown.breaks[number].filter(start => start !== removed), added];
    await draft(shown.text, shown.breaks.with(number, starts));
    focusOn(`${number} ${shown.breaks[number].findLast(start => start <= (added || removed))}`, focus);
    say("The break is moved.");
  });

  return {
    save: (translation, whenSaved) => inTurn(async () => {
      await api.post("corrections", { source: row.source, normal: row.normal, digest: tablet.digest, start: row.start, translation });
      whenSaved?.();
      await refresh();
      say(translation.trim() ? "Saved as your translation." : "The machine’s draft is back.");
    }),
    undo: id => inTurn(async () => {
      await api.post("corrections/undo", { id }).finally(refresh);
      say("Undone.");
    }),
    toggleBreak: word => (word ? rebreak(null, row.start + word, "word") : rebreak(row.start, 0, "word")),
    moveBreak: step => rebreak(row.start, row.start + step, step < 0 ? "earlier" : "later"),
  };
}

async function open(files) {
  location.hash = "translate";
  translate((await api.upload("read", files)).text);
}

function download(format) {
  inTurn(async () => {
    requireSaved();
    const href = URL.createObjectURL(await api.exported({ ...shown, format }));
    h("a", { href, download: `draft.${format}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
}

byId("translate-form").addEventListener("submit", event => (event.preventDefault(), translate()));
field.addEventListener("keydown", event => event.key === "Enter" && (event.ctrlKey || event.metaKey) && translate());
field.addEventListener("input", event => event.inputType === "insertFromPaste" && translate());
byId("example").addEventListener("click", () => translate(EXAMPLE));
byId("open").addEventListener("click", () => byId("file").click());
byId("file").addEventListener("change", ({ target }) => open([...target.files]).finally(() => (target.value = "")));
byId("exports").addEventListener("click", ({ target }) => target.value && download(target.value));
addEventListener("dragover", event => event.dataTransfer.types.includes("Files") && event.preventDefault());
addEventListener("drop", event => event.dataTransfer.files.length && (event.preventDefault(), open([...event.dataTransfer.files])));
addEventListener("corpuschange", () => rows.size && inTurn(() => draft(shown.text, shown.breaks)));

if (sessionStorage.shown) {
  const { text, breaks } = JSON.parse(sessionStorage.shown);
  translate(text, breaks);
}

export function enter() {
  if (!rows.size) field.focus();
}
