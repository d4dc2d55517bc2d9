// Read the cells that Voila has rendered, and turn them into runs of blocks. Each run starts a new slide.

const OPENS_A_SLIDE = ["slide", "subslide"];
const PATIENCE_MS = 30_000;
const PICTURE_MS = 3000;

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export function element(tag, className = "", ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

export async function rendered() {
  const waiting = (output) =>
    output.querySelector(":scope > script") ||
    ("widget" in output.dataset && !output.querySelector(".lm-Widget > .lm-Widget"));
  const deadline = performance.now() + PATIENCE_MS;
  while (performance.now() < deadline) {
    const started = document.querySelector("#rendered_cells.lm-Widget");
    if (started && ![...document.querySelectorAll(".deck-output")].some(waiting)) break;
    await pause(50);
  }
  const pictures = [...document.querySelectorAll(".deck-cell img")].map((picture) => picture.decode());
  await Promise.race([Promise.allSettled(pictures), pause(PICTURE_MS)]);
}

// A block is {node, cell, kind, step, notes}. Blocks of one step appear together.
export function readRuns() {
  const cells = [...document.querySelectorAll(".deck-cell")];
  const planned = cells.some((cell) => OPENS_A_SLIDE.includes(cell.dataset.type));
  const runs = [[]];
  let unanswered = [];
  let step = 0;
  const answer = () => {
    runs.push(...unanswered.map((block) => [block]), []);
    unanswered = [];
  };

  for (const cell of cells) {
    const { type, id, notes } = cell.dataset;
    if (type === "notes") {
      runs.flat().at(-1)?.notes.push(...contents(cell));
      continue;
    }
    // What is skipped stays hidden, unless it failed: then the slides after it may be wrong.
    const nodes = type === "skip" ? [...cell.querySelectorAll(".deck-error")] : contents(cell);
    const heading = nodes[0]?.matches("h1, h2");
    if (heading && unanswered.length) answer();
    if (planned ? OPENS_A_SLIDE.includes(type) : heading) runs.push([]);
    if (type === "fragment") step += 1;

    const own = paragraphs(notes);
    for (const node of nodes.flatMap(adapted)) {
      const block = { node, cell: id, kind: kindOf(node), step, notes: own };
      if (block.kind === "question") block.notes = [...own, rightAnswer(node)];
      if (block.kind === "prediction") unanswered.push({ ...block, node: takeAnswer(node), kind: "answer" });
      if (["panel", "figure", "question"].includes(block.kind)) runs.push([block], []);
      else runs.at(-1).push(block);
      if (block.kind === "panel" || block.kind === "figure") answer();
    }
  }
  answer();
  return runs.filter((run) => run.length);
}

function contents(cell) {
  const text = cell.querySelector(".jp-MarkdownOutput");
  if (!text) {
    for (const more of cell.querySelectorAll(":scope > .deck-printed + .deck-printed")) {
      more.previousElementSibling.append(more.textContent);
      more.remove();
    }
    return [...cell.children];
  }
  for (const link of text.querySelectorAll("a[href]")) {
    const target = link.getAttribute("href");
    if (link.matches(".anchor-link")) link.remove();
    else if (/^https?:|\.ipynb$/.test(target)) link.target = "_blank";
    else link.replaceWith(...link.childNodes);
  }
  return [...text.children];
}

function paragraphs(text) {
  return text.split(/\n\s*\n/).filter(Boolean).map((paragraph) => element("p", "", paragraph));
}

// What makes sense only in a notebook is left out, and a quiz becomes one node for each question.
function adapted(node) {
  if (node.matches("p") && /^(Choose Run ▸ Run All Cells|Replace the three dots|Type your answer in the box)/.test(node.textContent)) return [];
  const code = node.matches(".highlight") ? node.querySelector("pre") : node;
  if (code.matches("pre:not(.deck-error)")) {
    code.style.setProperty("--columns", code.textContent.split("\n").reduce((most, line) => Math.max(most, line.length), 1));
    return [code];
  }
  const card = "widget" in node.dataset ? null : node.querySelector(".aif-card");
  if (!card) return [node];
  card.removeAttribute("style");
  if (card.textContent.startsWith("Not answered yet.")) {
    card.replaceChildren(...card.querySelectorAll(":scope > details"));
  }
  const questions = [...card.querySelectorAll(":scope > div:has(> details)")];
  if (!questions.length) return [card];
  return questions.map((question) => {
    // Options of one name open one at a time, so the slide never has to hold every explanation.
    for (const option of question.querySelectorAll("details")) option.name = question.firstElementChild.textContent;
    return element("div", "aif-card deck-question", question);
  });
}

function kindOf(node) {
  if (node.querySelector(".aif-figure, .aif-drawn")) return "figure";
  if (node.querySelector(".aif-panel")) return "panel";
  if (node.matches(".deck-question")) return "question";
  return node.matches(".aif-card:has(input[type=radio])") ? "prediction" : "text";
}

function rightAnswer(question) {
  const right = [...question.querySelectorAll("details")].find((option) => option.lastElementChild.textContent.startsWith("✓"));
  const why = right.lastElementChild.textContent.replace("✓ Right.", "");
  return element("p", "", `Right: ${right.firstElementChild.textContent.replace(/\.$/, "")}.${why}`);
}

// The answer leaves the prediction, to come back after the panel.
function takeAnswer(card) {
  const fold = card.querySelector("details");
  fold.remove();
  const options = [...fold.lastElementChild.children];
  for (const option of options) option.className = option.textContent.startsWith("✓") ? "deck-right" : "deck-wrong";
  const title = element("div", "", element("b", "", "The answer"));
  return element("div", "aif-card", title, card.children[1].cloneNode(true), ...options);
}
