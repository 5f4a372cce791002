// Dropping files to import them, and the editor's live preview. Both pages also work without this script.
"use strict";

const PREVIEW_DELAY = 300;

function acceptDrops(form) {
  const button = form.querySelector("button");
  const label = button.textContent;
  // The whole page takes the drop: a near miss would otherwise make the browser open the file.
  document.addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    form.classList.add("over");
  });
  document.addEventListener("dragleave", () => form.classList.remove("over"));
  document.addEventListener("drop", (event) => {
    form.classList.remove("over");
    if (!event.dataTransfer.files.length || event.target === form.elements.answer_file) return;
    event.preventDefault();
    form.elements.file.files = event.dataTransfer.files;
    form.requestSubmit();
  });
  form.addEventListener("submit", () => Object.assign(button, { disabled: true, textContent: "正在导入…" }));
  addEventListener("pageshow", () => Object.assign(button, { disabled: false, textContent: label }));
}

function previewEdits(form) {
  const preview = form.querySelector(".preview");
  // app.js fetches KaTeX only when the page has a formula already.
  const katexReady = Promise.all([
    load("link", { rel: "stylesheet", href: "/static/katex/katex.min.css" }),
    load("script", { src: "/static/katex/katex.min.js", async: false }),
    load("script", { src: "/static/katex/mhchem.min.js", async: false }),
  ]);
  let timer;
  let latest = 0;

  async function refresh() {
    const turn = ++latest;
    const reply = await fetch("/questions/preview", { method: "POST", body: new URLSearchParams(new FormData(form)) }).catch(() => null);
    const html = reply?.ok && !reply.redirected ? await reply.text() : "";
    await katexReady;
    if (turn !== latest) return;
    preview.innerHTML = html;
    preview.hidden = !html;
    preview.querySelectorAll(".math").forEach(drawFormula);
  }

  form.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(refresh, PREVIEW_DELAY);
  });
  refresh();
}

document.querySelectorAll("form.drop").forEach(acceptDrops);
document.querySelectorAll("form.editor").forEach(previewEdits);
