// The basket's buttons and the topic picker. Both also work without this script.
"use strict";

const SEARCH_DELAY = 150;

function fillBasketInPlace(form) {
  // One after another, so that the last answer is the basket as it is.
  let queue = Promise.resolve();

  async function send(button, body) {
    const reply = await fetch(form.action, { method: "POST", body, redirect: "error" }).catch(() => null);
    // The form itself comes back with the cause.
    if (!reply?.ok) return refused(button);
    const picked = new Set((await reply.json()).question_ids);
    document.getElementById("basket-count").textContent = picked.size;
    for (const each of document.querySelectorAll("[data-picks]")) {
      const isIn = picked.has(each.value);
      Object.assign(each, { name: isIn ? "remove" : "add", textContent: isIn ? "移出试题篮" : "加入试题篮" });
      each.classList.toggle("primary", !isIn);
    }
  }

  function intercept(event) {
    event.preventDefault();
    event.stopPropagation();
    const button = event.submitter;
    const body = new URLSearchParams({ [button.name]: button.value });
    queue = queue.then(() => send(button, body));
  }

  function refused(button) {
    form.removeEventListener("submit", intercept);
    form.requestSubmit(button);
  }

  form.addEventListener("submit", intercept);
}

function offerTopics(picker) {
  const box = picker.querySelector("input");
  const list = picker.querySelector(".offers");
  let timer;
  let latest = 0;

  function offer(label) {
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: label });
    button.addEventListener("click", () => {
      box.value = label;
      box.focus();
      box.setSelectionRange(0, 0);
      box.scrollLeft = 0;
      close();
    });
    return button;
  }

  function close() {
    clearTimeout(timer);
    latest++;
    list.hidden = true;
  }

  async function search() {
    const turn = ++latest;
    const found = await fetch(`/topics?${new URLSearchParams({ words: box.value })}`).then((reply) => reply.json()).catch(() => ({}));
    if (turn !== latest) return;
    const remark = !found.labels ? "没有查成，请重试。" : found.more ? "还有更多。可以在前面加上级的名称，如“初中 函数”。" : found.labels.length ? "" : "没有这样的知识点。";
    list.replaceChildren(...(found.labels ?? []).map(offer), remark);
    list.hidden = !box.value.trim();
  }

  box.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(search, SEARCH_DELAY);
  });
  picker.addEventListener("keydown", (event) => {
    if (list.hidden || event.isComposing) return;
    const stops = [box, ...list.children];
    const step = { ArrowDown: 1, ArrowUp: -1, Enter: event.target === box ? 1 : 0 }[event.key];
    if (event.key === "Escape") close();
    else if (step) stops[stops.indexOf(event.target) + step]?.focus();
    else return;
    event.preventDefault();
  });
  document.addEventListener("click", ({ target }) => picker.contains(target) || close());
}

document.querySelectorAll("form#basket").forEach(fillBasketInPlace);
document.querySelectorAll(".picker").forEach(offerTopics);
document.querySelectorAll("[data-ticks-all]").forEach((all) => {
  all.parentElement.hidden = false;
  all.addEventListener("change", () => document.querySelectorAll("[name=ids]").forEach((box) => (box.checked = all.checked)));
});
