// The views, the theme, and errors that nothing else has shown.

import { byId, complain, say } from "./dom.js";
import { showStatus } from "./importing.js";
import * as review from "./review.js";
import * as corpus from "./search.js";
import * as translate from "./translate.js";

const VIEWS = new Map(Object.entries({ translate, corpus, review }));

function route() {
  const name = VIEWS.has(location.hash.slice(1)) ? location.hash.slice(1) : "translate";
  for (const link of document.querySelectorAll("nav a")) {
    const isChosen = link.hash === `#${name}`;
    link.ariaCurrent = isChosen ? "page" : null;
    byId(`${link.hash.slice(1)}-view`).hidden = !isChosen;
    if (isChosen) document.title = `${link.textContent} · karum`;
  }
  VIEWS.get(name).enter();
  showStatus();
}

function setTheme(theme) {
  localStorage.theme = byId("theme").value = document.documentElement.style.colorScheme = theme;
}

addEventListener("unhandledrejection", event => {
  complain(event.reason.message);
  if (event.reason.status) event.preventDefault();  // The server has refused something; the page is not at fault.
});
addEventListener("error", event => complain(event.error?.message ?? event.message));
addEventListener("beforeunload", event => document.querySelector(".unsaved") && event.preventDefault());
addEventListener("hashchange", () => (say(""), route()));
byId("error").addEventListener("click", () => complain(""));
byId("theme").addEventListener("change", ({ target }) => setTheme(target.value));
setTheme(localStorage.theme ?? "");
route();
