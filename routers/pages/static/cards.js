// Answer cards: photos are sent as they are taken, and scores are typed without the mouse.
"use strict";

function notice(text, tone) {
  return Object.assign(document.createElement("div"), { className: `notice ${tone}`, textContent: text });
}

// A photo from the camera is kept nowhere else.
function offerAgain(form, file, line, cause) {
  const again = Object.assign(document.createElement("button"), { type: "button", className: "small", textContent: "重试" });
  again.onclick = () => (line.remove(), queuePhoto(form, file));
  line.className = "notice bad";
  line.replaceChildren(`${file.name} ${cause}`, again);
}

// The answer is the exam's page. Its notes and its board take the place of this page's.
async function sendPhoto(form, file, line) {
  const body = new FormData();
  body.append("exam_id", form.elements.exam_id.value);
  body.append("file", file);
  let answer;
  try {
    const response = await fetch(form.action, { method: "POST", body, headers: { Accept: "text/html" } });
    answer = new DOMParser().parseFromString(await response.text(), "text/html");
  } catch {
    return offerAgain(form, file, line, "没有传上去，请检查网络。");
  }
  const board = answer.querySelector("#board");
  const notes = [...answer.querySelectorAll(".said")].map((note) => notice(note.textContent, note.classList.contains("ok") ? "ok" : note.classList.contains("bad") ? "bad" : "warn"));
  if (!board) {
    const cause = answer.querySelector("main :is(.notice, p)")?.textContent ?? "";
    return offerAgain(form, file, line, `没有读成。${cause}`);
  }
  line.replaceWith(...(notes.length ? notes : [notice(`${file.name} 已读过。`, "ok")]));
  if (!board.dataset.exam) return;
  document.querySelector("#board").replaceWith(board);
  board.before(form);
  document.querySelector(".page-head").replaceWith(answer.querySelector(".page-head"));
  form.elements.exam_id.value = board.dataset.exam;
  history.replaceState(null, "", `/cards/${board.dataset.exam}`);
}

let sending = Promise.resolve();
let unsent = 0;

// One at a time, so that the first photo's exam is known to the second.
function queuePhoto(form, file) {
  const line = notice(`正在读 ${file.name}…`, "");
  form.querySelector(".results").prepend(line);
  unsent += 1;
  sending = sending.then(() => sendPhoto(form, file, line)).finally(() => (unsent -= 1));
}

addEventListener("beforeunload", (event) => unsent && event.preventDefault());

document.querySelectorAll("form.camera").forEach((form) => {
  form.classList.add("live");
  form.addEventListener("change", ({ target }) => {
    for (const file of target.files) queuePhoto(form, file);
    target.value = "";
  });
});

const scores = [...document.querySelectorAll(".script input")];

function turnTo(input) {
  input.focus({ preventScroll: true });
  input.select();
  input.closest(".script").scrollIntoView();
}

scores.forEach((input, at) => {
  input.addEventListener("input", () => {
    const sum = input.value.split("+").reduce((total, part) => total + Number(part), 0);
    input.setCustomValidity(input.dataset.full && sum > Number(input.dataset.full) ? "超过了满分" : "");
  });
  input.addEventListener("keydown", (event) => {
    const step = { Enter: 1, ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || event.isComposing) return;
    event.preventDefault();
    if (event.key === "Enter" && !input.value && input.dataset.proposed) {
      input.value = input.dataset.proposed;
      input.dispatchEvent(new Event("input", { bubbles: true }));
    }
    if (!input.reportValidity()) return;
    if (scores[at + step]) turnTo(scores[at + step]);
    else if (event.key === "Enter") input.form.requestSubmit();
  });
});

addEventListener("load", () => {
  const first = scores.find((input) => !input.value);
  if (!first || document.querySelector(".said.bad")) return;
  if (first === scores[0]) first.focus({ preventScroll: true });
  else turnTo(first);
});
