// Arranging a paper, and its preview. Both pages also work without this script.
"use strict";

const PLACE = `place ${location.pathname}`;

// A question that has left the paper is no anchor, so the page returns to where it was.
document.querySelector(".arranging")?.addEventListener("submit", ({ submitter }) => {
  if (/^(remove |$)/.test(submitter?.value ?? "")) sessionStorage.setItem(PLACE, scrollY);
});
addEventListener("load", () => {
  const place = sessionStorage.getItem(PLACE);
  sessionStorage.removeItem(PLACE);
  if (place) scrollTo(0, place);
});

document.querySelectorAll("form.look").forEach((form) => {
  form.querySelector("button").hidden = true;
  form.addEventListener("change", () => form.requestSubmit());
});
