// Choosing source lines on a paper's page. The page also works without this script.
"use strict";

function chooseLines(form) {
  const boxes = [...document.querySelectorAll(".line input")];
  const whole = form.querySelector(".whole");
  let last;

  function show() {
    const chosen = boxes.filter((box) => box.checked);
    form.querySelector(".chosen").textContent = `已选 ${chosen.length} 行`;
    form.querySelector(".cutting").hidden = chosen.length !== 1;
    if (!chosen.length) return;
    const line = chosen[0].closest(".line");
    whole.value = line.dataset.text.replace(/<\/?(b|i|u|em)>/g, "");
    if (last !== undefined) form.elements.cut_before.value = "";
    const pictures = line.querySelectorAll("img").length;
    const choices = Array.from({ length: chosen.length === 1 ? pictures : 0 }, (_, at) => new Option(`第 ${at + 1} 张图`, at + 1));
    form.elements.picture.replaceChildren(new Option("整行", ""), ...choices);
    form.elements.picture.value = choices.length ? "1" : "";
  }

  document.addEventListener("click", (event) => {
    const line = event.target.closest(".line");
    if (!line || event.target.closest("button") || (event.target.closest("label") && !event.target.matches("input"))) return;
    const box = line.querySelector("input");
    if (event.target !== box) {
      if (!event.shiftKey && !getSelection().isCollapsed) return;
      box.checked = !box.checked;
    }
    const at = boxes.indexOf(box);
    if (event.shiftKey && last !== undefined) {
      boxes.slice(Math.min(at, last), Math.max(at, last) + 1).forEach((each) => (each.checked = box.checked));
      getSelection().removeAllRanges();
    }
    last = at;
    show();
  });

  // Taking a cut back removes its line, so the page returns to the one above.
  form.addEventListener("submit", (event) => {
    const above = boxes[boxes.findIndex((box) => box.checked) - 1];
    form.elements.near.value = event.submitter?.value === "reset" && above ? above.value : "";
  });

  whole.hidden = form.querySelector(".hint").hidden = false;
  whole.addEventListener("beforeinput", (event) => event.preventDefault());
  for (const moved of ["click", "keyup", "selectionchange"]) {
    whole.addEventListener(moved, () => {
      if (document.activeElement === whole) form.elements.cut_before.value = whole.value.slice(whole.selectionStart);
    });
  }
  show();
}

// On a narrow screen the lines stand above their question, so they are folded away until asked for.
if (matchMedia("(max-width: 900px)").matches && document.querySelector(".question")) {
  document.querySelectorAll(".source:not(:has(#here))").forEach((source) => (source.open = false));
}
document.querySelectorAll("form.mend").forEach(chooseLines);
// Formulas change the height of all that stands above the place that the address names.
new MutationObserver(() => document.querySelector("body:not(:has(.said)) :target")?.scrollIntoView({ block: location.hash === "#here" ? "center" : "start" }))
  .observe(document.documentElement, { attributeFilter: ["data-formulas"] });
