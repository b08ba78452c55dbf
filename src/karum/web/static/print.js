// Transliterations and their origins, as the server has set them.

import { button, h } from "./dom.js";

const TAGS = { syllable: "i", determinative: "sup", flag: "sup", index: "sub" };

export const pieces = list => list.map(([text, style]) => (style === "plain" ? text : h(TAGS[style] ?? "span", { class: style }, text)));

export const lines = (list, token = each => h("span", { class: "token" }, pieces(each.pieces))) =>
  list.map(line =>
    h("div", { class: "line" },
      line.number ? [h("span", { class: "line-number" }, line.number), " "] : null,
      line.tokens.map(each => [token(each), " "])));

export const isNumbered = rows => rows.some(row => row.lines.some(line => line.number));

export const gaps = english => english.replaceAll("<gap>", "[…]");

export function citation({ label, tablet, edition, author, period, links }, place = "") {
  return h("p", { class: "citation" },
    tablet
      ? button(label || tablet, () => dispatchEvent(new CustomEvent("showtablet", { detail: label || tablet })), { title: "Show the whole tablet" })
      : h("b", {}, label),
    author === "machine" && h("span", { class: "badge" }, "Machine translation"),
    author === "user" && h("span", { class: "badge yours" }, "Yours"),
    period !== "Old Assyrian" && h("span", { class: "badge" }, period),
    tablet ? h("span", {}, [edition, place].filter(Boolean).join(", ")) : null,
    links.map(({ name, url }) =>
      h("a", { href: url, target: "_blank", rel: "noreferrer", "aria-label": `${label || tablet} at ${name}` }, name)));
}
