// Deal blocks onto slides, and size each slide's type so that it fits. Sizes are pixels on a 1280 x 720 screen.

import { element } from "./cells.js";

// Text goes on to another slide before it falls below `comfortable`. A list or table shrinks further before it is cut.
const TEXT_PX = { largest: 36, comfortable: 31, list: 28, table: 26, least: 14 };
const PANEL_PX = { largest: 18, least: 11 };
// The height for which panels' pictures are drawn, less a little.
const PICTURE_EM = 22;

export function paginate(runs, stage) {
  const slides = [];
  let section = "";
  for (const run of runs) {
    let waiting = run;
    while (waiting.length) {
      if (waiting[0].node.matches("h1, h2")) section = waiting[0].node.textContent;
      const slide = newSlide(stage, waiting[0], section);
      waiting = fill(slide, waiting);
      slide.notes = [...new Set(slide.blocks.flatMap((block) => block.notes))];
      slide.steps = [...new Set(slide.blocks.map((block) => block.step))];
      slide.node.dataset.cells = [...new Set(slide.blocks.map((block) => block.cell))].join(" ");
      slides.push(slide);
    }
  }
  return slides;
}

export function fit(slide) {
  if (slide.kind === "panel") return fitPanel(slide);
  if (slide.kind === "figure") return fitFigure(slide);
  for (let px = TEXT_PX.largest; px >= TEXT_PX.least; px -= 1) if (fitsAt(slide, px)) return;
}

function newSlide(stage, first, section) {
  const body = element("div", "deck-body");
  const headed = first.kind === "panel" || first.node.matches("h1, h2");
  const header = element("header", "", first.kind === "question" ? "Check yourself" : section);
  const node = element("section", "deck-slide", ...(headed ? [] : [header]), body);
  node.dataset.kind = first.kind;
  node.inert = true;
  stage.append(node);
  return { node, body, kind: first.kind, blocks: [] };
}

// Takes as many blocks as fit, and returns the others.
function fill(slide, blocks) {
  const fits = (count, px) => {
    slide.blocks = blocks.slice(0, count);
    slide.body.replaceChildren(...slide.blocks.map((block) => block.node));
    return slide.kind === "panel" || slide.kind === "figure" || fitsAt(slide, px);
  };

  const px = blocks[0].node.matches("h1") ? TEXT_PX.largest : TEXT_PX.comfortable;
  fits(blocks.length, px);
  const top = slide.body.firstChild.getBoundingClientRect().top;
  const height = (count) => blocks[count - 1].node.getBoundingClientRect().bottom - top;
  // Share the blocks evenly among the slides that they need, so that the last is not left with one line.
  const total = height(blocks.length);
  const share = total / Math.ceil(total / slide.body.clientHeight);
  const ends = blocks.map((_, index) => index + 1).filter((count) => mayEndAt(blocks, count));
  const best = ends.toSorted((a, b) => Math.abs(height(a) - share) - Math.abs(height(b) - share));
  const even = best.find((count) => fits(count, px));
  if (even) return blocks.slice(even);

  const count = ends[0];
  const long = blocks[count - 1];
  const least = long.node.querySelector("tr") ? TEXT_PX.table : TEXT_PX.list;
  const rest = !fits(count, least) && cut(long.node);
  if (!rest) return blocks.slice(count);
  return fill(slide, [...blocks.slice(0, count), { ...long, node: rest, apart: true }, ...blocks.slice(count)]);
}

// A heading, or a line that introduces what follows, does not end a slide.
function mayEndAt(blocks, count) {
  if (blocks.slice(1, count).some((block) => block.apart)) return false;
  if (count === blocks.length || blocks[count].apart) return true;
  const last = blocks[count - 1].node;
  const text = last.textContent.trim();
  const next = blocks[count].node;
  const introduces = last.matches("p") && (text.endsWith(":") || (text.length < 130 && next.matches("ul, ol, table, pre")));
  // An exercise's hint and solution stay with it.
  return !(last.matches("h1, h2, h3, h4") || introduces || next.matches(".aif-card:has(> details)"));
}

// Moves the second half of a list or table into a copy, and returns the copy.
function cut(node) {
  const list = node.matches("ul, ol");
  const parts = (whole) => [...(list ? whole.children : whole.querySelectorAll("tr:has(> td)"))];
  if ("widget" in node.dataset || parts(node).length < 2) return null;
  const rest = node.cloneNode(true);
  const kept = Math.ceil(parts(node).length / 2);
  for (const part of parts(node).slice(kept)) part.remove();
  for (const part of parts(rest).slice(0, kept)) part.remove();
  if (node.matches("ol")) rest.start = node.start + kept;
  return rest;
}

function fitsAt(slide, px) {
  slide.node.style.setProperty("--px", px);
  const { body } = slide;
  return body.scrollHeight <= body.clientHeight && body.scrollWidth <= body.clientWidth;
}

// A figure keeps its shape, and is as wide as its slide's height allows.
function fitFigure(slide) {
  for (let percent = 100; percent >= 40; percent -= 2) {
    slide.node.style.setProperty("--wide", `${percent}%`);
    if (fitsAt(slide, TEXT_PX.table)) return;
  }
}

// The picture takes whatever height the controls and the readout leave, so shrink those until it has enough.
function fitPanel(slide) {
  const picture = slide.node.querySelector(".aif-figures");
  for (let px = PANEL_PX.largest; picture && px >= PANEL_PX.least; px -= 0.25) {
    slide.node.style.setProperty("--px", px);
    if (picture.clientHeight >= PICTURE_EM * parseFloat(getComputedStyle(picture).fontSize)) return;
  }
}
