// Plays a run that the kernel has worked out (see _motion.py). Nothing here sends a message.

const HOLD_S = 2;
const GLIDING = new Set(["left", "right", "bottom", "top", "x", "y"]);
const MOVING_LAYERS = ["moving_boxes", "moving_dots", "moving_text"];

// The marks of one plot at a frame, which need not be a whole number, as rows for each layer.
function marksAt(frame, tracks) {
  const rows = Object.fromEntries(MOVING_LAYERS.map((layer) => [layer, []]));
  for (const { xs, ys, along, speed, starts, colors, size } of tracks.streams ?? []) {
    starts.forEach((start, packet) => {
      const gone = (frame - start) * speed;
      if (gone < 0 || gone > along.at(-1)) return;
      const leg = Math.max(along.findIndex((reached) => reached >= gone), 1);
      const way = (gone - along[leg - 1]) / (along[leg] - along[leg - 1] || 1);
      const [x, y] = [xs, ys].map((side) => side[leg - 1] + way * (side[leg] - side[leg - 1]));
      const look = { color: colors[packet], outline: colors[packet], alpha: 1, tip: "" };
      const [dx, dy] = size.map((side) => side / 2);
      if (size.length === 1) rows.moving_dots.push({ x, y, size: size[0], ...look });
      else rows.moving_boxes.push({ left: x - dx, right: x + dx, bottom: y - dy, top: y + dy, width: 0, ...look });
    });
  }
  const whole = Math.floor(frame);
  const valueOf = (name, value) => {
    if (!Array.isArray(value)) return value;
    if (!GLIDING.has(name)) return value[whole];
    return value[whole] + (frame - whole) * ((value[whole + 1] ?? value[whole]) - value[whole]);
  };
  for (const layer of MOVING_LAYERS) {
    for (const track of tracks[layer] ?? []) {
      rows[layer].push(Object.fromEntries(Object.entries(track).map(([name, value]) => [name, valueOf(name, value)])));
    }
  }
  return rows;
}

function player(bar, picture, plots, life) {
  const toggle = make("button", "jupyter-button", { type: "button" });
  const scrubber = make("input", "", { type: "range", min: 0, "aria-label": "Moment of the run" });
  const clock = make("span", "aif-clock");
  bar.append(toggle, scrubber, clock);
  let run = null;
  let story = "";
  let frame = 0;
  let playing = !wantsNoMotion();
  let inView = false;
  let request = 0;

  const lastFrame = () => run.clock.length - 1;

  function draw() {
    const now = Math.min(frame, lastFrame());
    run.tracks.forEach((tracks, index) => {
      const rows = marksAt(now, tracks);
      for (const { name, data_source: source } of plots[index].model.renderers.filter((each) => each.name in rows)) {
        if (!rows[name].length && !source.get_length()) continue;
        source.data = Object.fromEntries(Object.keys(source.data).map((column) => [column, rows[name].map((row) => row[column])]));
      }
    });
    const reading = run.clock[Math.floor(now)];
    if (scrubber.valueAsNumber !== Math.floor(now)) scrubber.value = Math.floor(now);
    if (clock.textContent !== reading) clock.textContent = scrubber.ariaValueText = reading;
  }

  function follow() {
    cancelAnimationFrame(request);
    toggle.textContent = playing ? "❚❚ Pause" : "▶ Play";
    if (!run || !playing || !inView || life.aborted) return;
    let before = null;
    const advance = (now) => {
      // A slide that is not on show keeps its place on the screen.
      if (!picture.closest("[inert]")) {
        const perSecond = lastFrame() / run.seconds;
        frame += (Math.min(now - (before ?? now), 100) / 1000) * perSecond;
        if (frame > lastFrame() + HOLD_S * perSecond) frame = 0;
        draw();
      }
      before = now;
      request = requestAnimationFrame(advance);
    };
    request = requestAnimationFrame(advance);
  }

  function restAt(place) {
    [playing, frame] = [false, place];
    draw();
    follow();
  }

  toggle.addEventListener("click", () => {
    playing = !playing;
    if (playing && (frame >= lastFrame() || frame === run.still)) frame = 0;
    follow();
  });
  scrubber.addEventListener("input", () => restAt(scrubber.valueAsNumber));
  const watch = new IntersectionObserver((seen) => {
    inView = seen.at(-1).intersectionRatio >= 0.5;
    if (inView && playing && frame === run?.still) frame = 0;
    follow();
  }, { threshold: 0.5 });
  watch.observe(picture);
  life.addEventListener("abort", () => {
    watch.disconnect();
    follow();
  });

  return {
    rest: () => run && restAt(run.still),
    // A new run starts from its beginning if the last was playing, and shows its still frame if not.
    show(next) {
      const [before, told] = [run, story];
      [run, story] = [next, JSON.stringify(next && [next.clock, next.tracks])];
      bar.hidden = !run;
      if (!run) return follow();
      scrubber.max = lastFrame();
      if (story === told && run.still !== before.still) return restAt(run.still);
      if (story !== told) frame = playing && inView ? 0 : run.still;
      draw();
      follow();
    },
  };
}
