// The marks grid by keyboard, and the review lesson as slides.
"use strict";

const rows = [...document.querySelectorAll(".mark-grid tbody tr")].map((row) => [...row.querySelectorAll("[data-full]")]);

function placeOf(input) {
  const row = rows.findIndex((cells) => cells.includes(input));
  return row < 0 ? null : [row, rows[row].indexOf(input)];
}

function go(input) {
  input?.focus();
  input?.select();
}

function flagExcess(input) {
  const sum = input.value.split("+").reduce((total, part) => total + Number(part), 0);
  input.classList.toggle("excess", input.dataset.full !== "" && sum > Number(input.dataset.full));
}

function moveInGrid(event) {
  const place = placeOf(event.target);
  if (!place || event.isComposing) return;
  const [row, column] = place;
  const { selectionStart, selectionEnd, value } = event.target;
  const targets = {
    Enter: () => rows[row][column + 1] ?? rows[row + 1]?.[0] ?? event.target.form.querySelector("button"),
    ArrowDown: () => rows[row + 1]?.[column],
    ArrowUp: () => rows[row - 1]?.[column],
    ArrowRight: selectionEnd === value.length && (() => rows[row][column + 1]),
    ArrowLeft: selectionStart === 0 && (() => rows[row][column - 1]),
  };
  if (!targets[event.key]) return;
  event.preventDefault();
  const target = targets[event.key]();
  if (target?.matches("button")) target.focus();
  else go(target);
}

// A block copied from a spreadsheet fills the cells to the right and below.
function pasteBlock(event) {
  const place = placeOf(event.target);
  const block = event.clipboardData.getData("text").replace(/\r?\n$/, "").split(/\r?\n/).map((line) => line.split("\t"));
  if (!place || block.flat().length < 2) return;
  event.preventDefault();
  const [top, left] = place;
  if (top + block.length > rows.length || block.some((line) => left + line.length > rows[0].length)) {
    return alert("复制的范围比从这一格起剩下的格子大，没有粘贴。请只复制分数。");
  }
  block.forEach((line, down) => line.forEach((text, across) => {
    const input = rows[top + down][left + across];
    input.value = text.trim();
    input.dispatchEvent(new Event("input", { bubbles: true }));
  }));
}

function turnSlide(event) {
  const step = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 }[event.key];
  const slides = [...document.querySelectorAll(".slide")];
  if (!step || !slides.length) return;
  event.preventDefault();
  const current = slides.findLastIndex((slide) => slide.getBoundingClientRect().top < 40);
  slides[Math.max(current + step, 0)]?.scrollIntoView();
}

document.addEventListener("keydown", moveInGrid);
document.addEventListener("keydown", turnSlide);
document.addEventListener("paste", pasteBlock);
document.addEventListener("input", ({ target }) => target.matches("[data-full]") && flagExcess(target));
document.querySelectorAll("[data-fullscreen]").forEach((button) => {
  button.hidden = !document.fullscreenEnabled;
  button.onclick = () => document.getElementById(button.dataset.fullscreen).requestFullscreen();
});
