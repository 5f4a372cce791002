// Shared behaviour of the pages: draws formulas, and serves `data-copy` and `data-back`.
"use strict";

function load(tag, attributes) {
  return new Promise((resolve, reject) => {
    document.head.append(Object.assign(document.createElement(tag), attributes, { onload: resolve, onerror: reject }));
  });
}

function drawFormula(element) {
  const latex = element.textContent;
  // KaTeX accepts these only in display mode, wherever the author put them.
  const displayMode = element.classList.contains("display") || /\\tag\b|\\begin\{(align|gather|equation|alignat|split|CD)\*?\}/.test(latex);
  try {
    // School papers set fractions at full size inside a line too.
    katex.render(displayMode ? latex : `\\displaystyle ${latex}`, element, { displayMode, strict: false, trust: false, maxSize: 30 });
  } catch (error) {
    element.textContent = latex;
    element.title = `公式无法显示：${error.message}`;
    element.classList.add("failed");
  }
}

// Browsers may break a line after any formula, which would leave its full stop alone on the next.
function keepPunctuation(element) {
  const following = element.nextSibling;
  const end = element.querySelector(".katex-html > .base:last-child");
  if (!end || following?.nodeType !== Node.TEXT_NODE || !/^[，。．、；：？！）]/.test(following.data)) return;
  end.append(Object.assign(document.createElement("span"), { className: "cjk_fallback", textContent: following.data[0] }));
  following.deleteData(0, 1);
}

// KaTeX is fetched only by pages that have a formula.
async function drawFormulas() {
  const formulas = document.querySelectorAll(".math");
  if (formulas.length) {
    await Promise.all([
      load("link", { rel: "stylesheet", href: "/static/katex/katex.min.css" }),
      load("script", { src: "/static/katex/katex.min.js", async: false }),
      load("script", { src: "/static/katex/mhchem.min.js", async: false }),
    ]);
    formulas.forEach(drawFormula);
    formulas.forEach(keepPunctuation);
    // Widths are known only once the fonts, which the first layout asks for, have arrived.
    document.body.getBoundingClientRect();
    await document.fonts.ready;
    // Only a formula wider than its line scrolls: a scrolling box would clip every tall one.
    const tooWide = [...formulas].filter((element) => element.offsetWidth > element.closest("p, div, td, th, li, h1, h2, h3, h4, h5, h6, main").clientWidth);
    tooWide.forEach((element) => element.classList.add("wide"));
  }
  document.documentElement.dataset.formulas = "drawn";
}

document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  const source = document.getElementById(button.dataset.copy);
  getSelection().selectAllChildren(source);
  // Browsers offer the clipboard only over HTTPS and on this machine; elsewhere the text is left selected.
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(source.innerText);
  button.textContent = "已复制";
});

document.querySelectorAll("[data-back]").forEach((button) => Object.assign(button, { hidden: history.length < 2, onclick: () => history.back() }));
// Formulas change the height of all that stands above a note.
drawFormulas().then(() => (document.querySelector(".said.bad") ?? document.querySelector(".said"))?.scrollIntoView({ block: "center" }));
