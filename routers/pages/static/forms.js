// The browser's part of the forms (routers/pages/forms.py): unsaved input is not left behind unnoticed.
"use strict";

let leavingOnPurpose = false;

// A `data-fleeting` form holds only choices that are made again in a moment.
function unsavedForms() {
  return [...document.querySelectorAll("form[data-edited]:not([data-fleeting])")];
}

function submissionOf(form) {
  const values = {};
  for (const [name, value] of new FormData(form)) {
    if (typeof value === "string") (values[name] ??= []).push(value);
  }
  const { _form: [origin], _beside, ...entered } = values;
  return { origin: JSON.parse(origin), values: entered };
}

document.addEventListener("input", ({ target }) => {
  leavingOnPurpose = false;
  if (target.form?.method === "post" && target.type !== "file") target.form.dataset.edited = "";
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  const question = event.submitter?.dataset.confirm ?? form.dataset.confirm;
  if (question && !confirm(question)) return event.preventDefault();
  if (form.method !== "post") return;
  leavingOnPurpose = true;
  form.querySelector(".beside")?.remove();
  const others = unsavedForms().filter((other) => other !== form);
  if (!others.length) return;
  const value = JSON.stringify(others.map(submissionOf));
  form.append(Object.assign(document.createElement("input"), { type: "hidden", name: "_beside", className: "beside", value }));
});

document.addEventListener("click", ({ target }) => {
  if (target.closest("a")) leavingOnPurpose = target.matches("[data-discard]");
});

addEventListener("beforeunload", (event) => {
  if (!leavingOnPurpose && unsavedForms().length) event.preventDefault();
});

// A step of long work sends itself on, once the page has been drawn, unless the page reports a failure.
addEventListener("load", () => setTimeout(() => document.querySelector("body:not(:has(.bad)) form[data-goes-on]")?.requestSubmit(), 100));

// This page came as the answer to a form. Reloading it must not send the form again.
if (document.body.dataset.address) history.replaceState(null, "", document.body.dataset.address);
