// Every slide in one list, with a box for a slide's number.

import { element } from "./cells.js";

const KINDS = { panel: "Panel", figure: "Figure", prediction: "Vote", answer: "Answer", question: "Quiz" };
const LONGEST = 70;

export function openOverview(slides, current, show) {
  const dialog = element("dialog", "deck-overview");
  dialog.ariaLabel = "All slides";
  const goTo = (index) => {
    dialog.close();
    show(index);
  };
  const box = Object.assign(element("input"), { type: "number", min: 1, max: slides.length, required: true });
  const form = element("form", "", element("label", "", "Go to slide ", box), " Enter goes there, and Esc closes this.");
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    goTo(box.valueAsNumber - 1);
  });
  const entries = slides.map((slide, index) => {
    const entry = element("button", slide.body.querySelector("h1, h2") ? "deck-section" : "", `${index + 1} ${title(slide)}`);
    entry.ariaCurrent = String(index === current);
    entry.addEventListener("click", () => goTo(index));
    return entry;
  });
  dialog.append(form, element("div", "", ...entries));
  dialog.addEventListener("close", () => dialog.remove());
  document.querySelector(".deck").append(dialog);
  dialog.showModal();
  entries[current].scrollIntoView({ block: "nearest" });
}

function title(slide) {
  const named = slide.body.querySelector(".aif-title, figcaption, .aif-footer, .aif-card > div:nth-child(2)");
  const isText = slide.kind === "text";
  const words = ((!isText && named) || slide.body.firstElementChild).textContent.trim();
  const short = words.length > LONGEST ? `${words.slice(0, LONGEST)}…` : words;
  return isText ? short : `${KINDS[slide.kind]}: ${short}`;
}
