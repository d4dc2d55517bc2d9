// The speaker's window: a clock, this slide's notes, and what comes next.

import { element } from "./cells.js";

const STYLE = `
  body { max-width: 46em; margin: 1em auto; padding: 0 1em; font: 20px/1.45 system-ui, sans-serif; color: #1c2330; }
  h2 { margin: 1.2em 0 0; color: #5a6474; font-size: 0.75em; letter-spacing: 0.08em; text-transform: uppercase; }
  aside { float: right; }
  time { margin-right: 0.6em; font-weight: 650; }
  section:not(.notes) { font-size: 0.85em; }
  section :is(h1, h2) { font-size: 1em; }`;

// Kept for as long as the tab is open, so that a reload does not reset the clock.
const STARTED = `aifabric-clock ${location.pathname}`;

let speaker = null;
let clock = 0;

export function openNotes(onKey) {
  if (speaker && !speaker.closed) return speaker.focus();
  speaker = window.open("", "_blank", "popup,width=820,height=700");
  if (!speaker) return;
  const page = speaker.document;
  page.title = "Speaker notes";
  page.head.append(element("style", "", STYLE));
  const time = element("time");
  const restart = element("button", "", "Restart the clock");
  page.body.append(element("aside", "", time, restart), element("main"));
  speaker.addEventListener("keydown", onKey);
  const tick = () => (time.textContent = `${Math.floor((Date.now() - sessionStorage[STARTED]) / 60_000)} min`);
  restart.addEventListener("click", () => {
    sessionStorage[STARTED] = Date.now();
    restart.blur();
    tick();
  });
  sessionStorage[STARTED] ??= Date.now();
  tick();
  clearInterval(clock);
  clock = setInterval(tick, 1000);
  addEventListener("pagehide", () => speaker.close());
}

export function showNotes(slides, index) {
  if (!speaker || speaker.closed) return;
  const [before, slide, next] = [slides[index - 1], slides[index], slides[index + 1]];
  const part = (title, className, nodes) =>
    nodes?.length ? [element("h2", "", title), element("section", className, ...nodes.map(copy))] : [];
  speaker.document.querySelector("main").replaceChildren(
    element("b", "", `Slide ${index + 1} of ${slides.length}`),
    ...part("Notes", "notes", slide.notes),
    // The things to try have left the screen by the time the panel is on it.
    ...part("The slide before", "before", slide.kind === "panel" && before ? summary(before) : []),
    ...part("Next", "next", next ? summary(next) : []),
  );
}

const copy = (node) => node.cloneNode(true);

function summary(slide) {
  if (slide.kind !== "panel") return slide.blocks.map((block) => block.node).filter((node) => !("widget" in node.dataset));
  return [element("p", "", `The panel “${slide.node.querySelector(".aif-title")?.textContent.trim()}”`)];
}
