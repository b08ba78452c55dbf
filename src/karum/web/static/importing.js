// The offer to import a corpus, or to align it.

import * as api from "./api.js";
import { button, byId, counted, fill, h, say } from "./dom.js";

const READABLE = /\.(csv|tsv|xlsx|jsonl|ndjson|atf|txt|tr|en)$/i;
let isWorking = false;

export async function showStatus() {
  const { corpus, tablets, corrections, has_lexicon, needs_alignment } = await api.get("status");
  document.body.dataset.lexicon = has_lexicon ? "yes" : "";
  byId("size").textContent = `${corpus} holds ${counted(tablets, "tablet")} and ${counted(corrections, "correction")}.`;
  byId("offer").hidden = isWorking || (tablets > 0 && !needs_alignment);
  byId("offer-folder").hidden = byId("offer-files").hidden = tablets > 0;
  byId("offer-align").hidden = !tablets;
  byId("offer-text").textContent = tablets
    ? "Some tablets are not cut into sentences yet, so they give no parallels and can’t be reviewed."
    : "No corpus yet. Translating works without one. Import the Deep Past Challenge’s folder, or your own tables and ATF, for word meanings, parallels and search.";
}

async function work(files) {
  if (isWorking) return;
  isWorking = byId("offer").hidden = true;
  const report = byId("report");
  const tell = (text, ...more) => ((report.hidden = false), fill(report, h("div", {}, h("p", {}, text), more)));
  try {
    let imported = { report: "", notes: [] };
    if (files) {
      tell(`Importing ${counted(files.length, "file")}… You can go on translating.`);
      imported = await api.upload("import", files);
    }
    if ((await api.get("status")).needs_alignment) {
      tell(`${imported.report} Cutting the tablets into sentences…`);
      await api.post("align");
    }
    tell(imported.report || "The tablets are aligned.",
      imported.notes.length > 0 && h("details", {}, h("summary", {}, "Notes"), h("ul", {}, imported.notes.map(note => h("li", {}, note)))));
    report.append(button("Close", () => (report.hidden = true)));
    say("");
  } catch (error) {
    report.hidden = true;
    throw error;
  } finally {
    isWorking = false;
    await showStatus();
    dispatchEvent(new Event("corpuschange"));
  }
}

// Of a folder, as for `karum import`, only its own files count. Kaggle's publications.csv is large, and is for `karum mine`.
const isImportable = file => READABLE.test(file.name) && file.webkitRelativePath.split("/").length === 2 && file.name !== "publications.csv";

for (const [id, wanted] of [["import-folder", isImportable], ["import-files", () => true]]) {
  byId(id).addEventListener("change", ({ target }) => {
    const files = [...target.files].filter(wanted);
    target.value = "";
    if (!files.length) throw new Error("that folder holds no table or ATF file of its own.");
    work(files);
  });
}
byId("offer-folder").addEventListener("click", () => byId("import-folder").click());
for (const id of ["offer-files", "add-files"]) byId(id).addEventListener("click", () => byId("import-files").click());
byId("offer-align").addEventListener("click", () => work());
