// Dropping files to import them, and the editor's pictures and live preview. Both pages also work without this script.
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
  form.addEventListener("submit", () => Object.assign(button, { disabled: true, textContent: "正在读取…" }));
  addEventListener("pageshow", () => Object.assign(button, { disabled: false, textContent: label }));
}

function acceptPictures(form) {
  const bar = form.querySelector(".pictures");
  const status = bar.querySelector("[role=status]");
  const save = form.querySelector("button.primary");
  let box = form.querySelector("textarea");
  let sending = 0;

  async function insert(files, into) {
    save.disabled = ++sending > 0;
    for (const file of files) {
      status.textContent = "正在上传图片…";
      const body = new FormData();
      body.append("file", file);
      const reply = await fetch("/pictures", { method: "POST", body }).then((sent) => sent.json()).catch(() => ({}));
      status.textContent = reply.markdown ? "图片已插入。" : (reply.error ?? "图片没有传上去，请重试。");
      status.className = reply.markdown ? "muted" : "badge bad";
      if (!reply.markdown) break;
      into.setRangeText(reply.markdown, into.selectionStart, into.selectionEnd, "end");
      into.dispatchEvent(new Event("input", { bubbles: true }));
    }
    save.disabled = --sending > 0;
  }

  bar.hidden = false;
  form.querySelectorAll("textarea").forEach((each) => each.setSelectionRange(each.value.length, each.value.length));
  form.addEventListener("focusin", (event) => (box = event.target.closest("textarea") ?? box));
  bar.addEventListener("change", (event) => insert([...event.target.files], box).then(() => (event.target.value = "")));
  form.addEventListener("paste", (event) => {
    // Word puts a picture of copied text on the clipboard too; the text is what was meant.
    if (!event.clipboardData.files.length || event.clipboardData.getData("text/plain").trim()) return;
    event.preventDefault();
    insert([...event.clipboardData.files], box);
  });
  // As for a paper, the whole page takes the drop: a near miss would lose all that was typed.
  document.addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
  document.addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    insert([...event.dataTransfer.files], event.target.closest(".editor textarea") ?? box);
  });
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
document.querySelectorAll("form.editor").forEach(acceptPictures);
document.querySelectorAll("form.editor:has(.preview)").forEach(previewEdits);
