// What ipywidgets' own controls lack: names for a screen reader, a value that can be typed, and labelled play buttons.

function nameControls(panel, life) {
  for (const slider of panel.querySelectorAll(".widget-slider")) {
    const [label, handle, readout] = [".widget-label", "[role=slider]", ".widget-readout"].map((part) => slider.querySelector(part));
    handle?.setAttribute("aria-label", label?.textContent);
    readout?.setAttribute("aria-label", `${label?.textContent}, typed`);
    readout?.setAttribute("role", "textbox");
  }
  for (const play of panel.querySelectorAll(".widget-play")) {
    const [start, stop] = play.querySelectorAll("button");
    const name = () => (start.ariaLabel = start.dataset.label = start.querySelector(".fa-pause") ? "Pause" : "Play");
    stop.ariaLabel = stop.dataset.label = "Stop";
    watchUntil(life, start, name, { subtree: true, attributeFilter: ["class"] });
  }
  panel.querySelector(".aif-readout")?.setAttribute("aria-live", "polite");
}

function watchUntil(life, node, onChange, options) {
  const watch = new MutationObserver(onChange);
  watch.observe(node, options);
  life.addEventListener("abort", () => watch.disconnect());
  onChange();
}

// ipywidgets lets a slider's value be edited, and then ignores what was typed. A box of ours takes its place. The kernel
// reads the text, and the box goes back to showing whatever the slider then holds.
function makeTypable(slider, name, kernel, life) {
  const readout = slider?.querySelector(".widget-readout");
  if (!readout) return;
  const label = slider.querySelector(".widget-label").textContent;
  const box = make("input", "aif-typed", { "aria-label": `${label}, typed`, title: "Type a value", autocomplete: "off", spellcheck: false });
  const refusal = make("div", "aif-refusal", { role: "alert", hidden: "" });
  let sending = false;
  const showValue = () => {
    box.value = readout.textContent;
    box.disabled = Boolean(slider.querySelector("[disabled]:not(.aif-typed)"));
    box.style.width = `${Math.max(box.value.length, 4) + 2}ch`;
    slider.querySelector("[role=slider]")?.setAttribute("aria-valuetext", readout.textContent);
  };
  const send = async () => {
    if (sending || box.value === readout.textContent) return;
    const text = box.value;
    sending = true;
    const reply = text.trim() ? await kernel.ask({ kind: "type", name, text }) : {};
    sending = false;
    // The slider's own new value comes by another road, and may be a moment behind.
    await pause(0);
    showValue();
    refusal.textContent = reply.refusal ? `${text.slice(0, 30)} was not used. ${reply.refusal}` : "";
    refusal.hidden = !reply.refusal;
  };
  box.addEventListener("focus", () => box.select());
  box.addEventListener("blur", send);
  box.addEventListener("keydown", (event) => ({ Enter: send, Escape: showValue })[event.key]?.());
  for (const kind of ["pointerdown", "keydown"]) {
    slider.closest(".aif-panel").addEventListener(kind, () => (refusal.hidden = true), { capture: true, signal: life });
  }
  readout.hidden = true;
  slider.append(box, refusal);
  watchUntil(life, readout, showValue, { childList: true, characterData: true, subtree: true });
  watchUntil(life, slider.querySelector(".slider-container"), () => {
    // ipywidgets builds the slider anew when its steps change.
    slider.querySelector("[role=slider]")?.setAttribute("aria-label", label);
    box.disabled = Boolean(slider.querySelector("[disabled]:not(.aif-typed)"));
  }, { subtree: true, childList: true, attributeFilter: ["disabled"] });
}

// The keyboard scrolls only to the control that it reaches, which may leave the picture off the screen.
function showWholeOnEntry(panel) {
  panel.addEventListener("focusin", (event) => {
    if (panel.contains(event.relatedTarget) || !event.target.matches(":focus-visible:not(input:hover)")) return;
    requestAnimationFrame(() => {
      panel.scrollIntoView({ block: "nearest" });
      event.target.scrollIntoView({ block: "nearest" });
    });
  });
}
