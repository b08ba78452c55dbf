// The Review view: one case at a time, the least sure first.

import * as api from "./api.js";
import { button, byId, complain, fill, h, say } from "./dom.js";
import { fixForm } from "./fixing.js";
import { citation, gaps, isNumbered, lines } from "./print.js";

const DONE = { accept: "Accepted.", fix: "Fixed.", reject: "Rejected." };
const NOTHING = {
  pairs: "No alignment is in doubt. Those that the aligner is unsure of appear here.",
  tablets: "No mined tablet is waiting. Those that “karum mine” finds in PDFs and scans appear here.",
};
const offsets = { pairs: 0, tablets: 0 };
const decided = [];
let queue;
let item;
let isBusy = false;

const isFixing = () => Boolean(byId("case").querySelector(".fix"));

/** Keys pressed meanwhile are dropped, or they would decide a case that has not been seen. */
async function alone(act) {
  if (isBusy) return;
  isBusy = true;
  try {
    await act();
  } catch (error) {
    if (error.status === 409 && !isFixing()) await load();
    complain(error.message);
  } finally {
    isBusy = false;
  }
}

async function load() {
  const [pairs, tablets] = await Promise.all(["pairs", "tablets"].map(name => api.get(`review/${name}`, { offset: offsets[name] })));
  queue ??= tablets.total && !pairs.total ? "tablets" : "pairs";
  const { total, cases } = { pairs, tablets }[queue];
  if (offsets[queue] && !cases.length) return ((offsets[queue] = Math.max(0, total - 1)), load());
  [item] = cases;
  for (const each of byId("queues").children) {
    each.ariaPressed = each.value === queue;
    each.lastChild.textContent = { pairs, tablets }[each.value].total.toLocaleString("en");
  }
  const isOpen = { k: offsets[queue] > 0, j: offsets[queue] + 1 < total, u: decided.length > 0 };
  for (const each of byId("verdicts").children) each.disabled = !(isOpen[each.value] ?? item);
  fill(byId("case"), item ? article(total) : h("p", { class: "hint help", tabindex: -1 }, NOTHING[queue]));
  byId("case").firstChild.focus({ preventScroll: true });
}

function article(total) {
  const title = `${offsets[queue] + 1} of ${total.toLocaleString("en")}`;
  return h("article", { class: item.pages.length ? "case pictured" : "case", tabindex: -1, "aria-label": `Case ${title}` },
    h("div", {},
      h("h2", {}, title, " ", item.confidence !== null && h("span", { class: "hint" }, `confidence ${item.confidence.toFixed(2)}`)),
      citation(item.provenance),
      h("div", { class: isNumbered(item.rows) ? "texts numbered" : "texts" }, item.rows.map(row =>
        h("div", { class: row.position === item.position ? "sides chosen" : "sides", "aria-current": row.position === item.position && "true" },
          h("div", { class: "print", lang: "akk-Latn" }, lines(row.lines)),
          h("p", { class: "print lined" }, gaps(row.translation))))),
      h("ul", { class: "warnings", "aria-label": "Warnings" }, item.notes.map(note => h("li", {}, note.charAt(0).toUpperCase() + note.slice(1))))),
    item.pages.length > 0 && h("div", { class: "pages" }, item.pages.map(page => figure(item.edition, page))));
}

function figure(edition, page) {
  const element = h("figure");
  const show = whole => api.picture({ edition, page, whole }).then(
    blob => fill(element,
      h("figcaption", { class: "hint" }, `Page ${page} `, button(whole ? "Only the tablet" : "Whole page", () => show(!whole), { class: "quiet" })),
      h("img", { src: URL.createObjectURL(blob), alt: `Page ${page}, with the tablet framed`, onload: ({ target }) => URL.revokeObjectURL(target.src) })),
    error => fill(element, h("figcaption", { class: "hint" }, `Page ${page}: ${error.message}`)));
  show(false);
  return element;
}

async function decide(verdict, fix = {}) {
  const { edition, position, stamp } = item;
  const { id } = await api.post(`review/${queue}`, { edition, verdict, ...(queue === "pairs" && { position, stamp }), ...fix });
  decided.push({ id, queue, offset: offsets[queue] });
  await load();
  say(DONE[verdict]);
}

function step(by) {
  offsets[queue] += by;
  return load();
}

const KEYS = {
  a: () => decide("accept"),
  r: () => decide("reject"),
  j: () => step(1),
  k: () => step(-1),
  f() {
    byId("case").querySelector(".texts").replaceWith(fixForm(item, fix => alone(() => decide("fix", fix)), () => alone(load)));
    byId("case").querySelector(".chosen textarea").focus();
    for (const each of byId("verdicts").children) each.disabled = true;
  },
  async u() {
    const last = decided.pop();
    await api.post("review/undo", { id: last.id }).catch(error => {
      if (error.status !== 409) decided.push(last);  // It can be tried again.
      throw error;
    });
    queue = last.queue;
    offsets[queue] = last.offset;
    await load();
    say("Undone.");
  },
};

for (const each of byId("verdicts").children) each.addEventListener("click", () => alone(KEYS[each.value]));
for (const each of byId("queues").children) {
  each.addEventListener("click", () => (isFixing() ? complain("save or cancel the fix first.") : alone(() => ((queue = each.value), load()))));
}
addEventListener("keydown", event => {
  const isTyping = event.target.matches("input, textarea, select");
  if (byId("review-view").hidden || isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const pressed = [...byId("verdicts").children].find(each => each.value === event.key.toLowerCase());
  if (pressed) (event.preventDefault(), pressed.click());
});
addEventListener("corpuschange", () => byId("review-view").hidden || enter());

export function enter() {
  if (!isFixing()) alone(load);
}
