// Draws each figure.replay from its data (see replay_data.py). Text is only ever set as text.
(() => {
  const PER_METRE = 20, PER_RADIAN = 100, SOON = 1e-3;
  const BODY = "-2.5,1 1.9,1 2.5,.5 2.5,-.5 1.9,-1 -2.5,-1";
  const keys = new WeakMap(); // by player: what each key does

  function add(parent, tag, attributes = {}, text = "") {
    const drawn = tag === "svg" || parent instanceof SVGElement;
    const made = drawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    made.textContent = text;
    return parent.appendChild(made);
  }

  const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
  const at = (values, frame) => values[Math.min(frame, values.length - 1)];
  const timeOf = (clip, frame) => clip.start + frame * clip.step;
  const frameAt = (clip, time) => clamp(Math.round((time - clip.start) / clip.step), 0, clip.frames - 1);
  const everyFrame = (clip, values) => Array.from({ length: clip.frames }, (_, frame) => at(values, frame));
  const short = (value) => String(+value.toPrecision(3));

  function unpack(clip) {
    for (const vehicle of clip.vehicles) {
      let x = 0, y = 0, heading = 0;
      const [dx, dy, turn] = vehicle.track;
      vehicle.poses = Array.from({ length: vehicle.frames }, (_, n) => [
        (x += dx[n] ?? 0) / PER_METRE, (y += dy[n] ?? 0) / PER_METRE, (heading += turn[n] ?? 0) / PER_RADIAN,
      ]);
    }
  }

  function reading(quantity, frame) {
    const value = at(quantity.values, frame), limits = quantity.limits.map((limit) => limit.name).join(", ");
    const shown = value === null ? "none" : `${+value.toPrecision(4)} ${quantity.unit}`.trim();
    return `${quantity.name}: ${shown}${limits ? ` (limit: ${limits})` : ""}`;
  }

  // A frame shows the end of a tick, and so belongs to the decision before it.
  function acts(clip, frame) {
    const decision = Math.ceil(timeOf(clip, frame) / clip.period - SOON) - 1 - clip.firstDecision;
    const place = clamp(decision, 0, clip.asked.length - 1);
    const asked = clip.asked[place], applied = clip.applied[place], cause = clip.causes?.[place];
    return [asked, cause && asked !== applied ? `${applied} (${cause})` : applied];
  }

  // Returns the function that shows a frame. A narrow road stays in place, and the view follows the agent along it.
  function scene(parent, data, clip, width) {
    const svg = add(parent, "svg", { class: "scene", role: "img", "aria-label": "The road from above" });
    const sideways = data.lanes.flatMap((lane) => lane.edges.flat()).concat(clip.vehicles[0].poses).map((p) => p[1]);
    const low = Math.min(...sideways) - 2, high = Math.max(...sideways) + 2, narrow = high - low < 40;
    const height = narrow ? high - low : 38;
    for (const { edges } of data.lanes) add(svg, "polygon", { class: "lane", points: [...edges[0], ...edges[1].slice().reverse()] });
    for (const { edges, lines } of data.lanes)
      lines.forEach((line, side) => line && add(svg, "polyline", { class: line === 1 ? "edge striped" : "edge", points: edges[side] }));
    for (const { outline, solid } of data.objects) add(svg, "polygon", { class: solid ? "object solid" : "object", points: outline });
    const moving = add(svg, "g");
    const body = (role, [x, y, heading]) =>
      add(moving, "polygon", { class: role, points: BODY, transform: `translate(${x} ${y}) rotate(${heading * 180 / Math.PI})` });
    return (frame) => {
      const [x, y] = clip.vehicles[0].poses[frame], time = timeOf(clip, frame), across = width();
      svg.setAttribute("viewBox", [x - across * (narrow ? 0.3 : 0.5), narrow ? low : y - height / 2, across, height].join(" "));
      moving.replaceChildren();
      for (const { role, poses, from } of clip.vehicles) if (poses[frame - from]) body(role, poses[frame - from]);
      if (clip !== data.failure) return;
      // What the latest decision was taken on keeps its place relative to the agent, until the next.
      const look = data.perceived?.findLast((one) => one.time <= time + SOON);
      for (const [u, v, heading] of look?.poses ?? []) body("seen", [u + x - look.agent[0], v + (narrow ? 0 : y - look.agent[1]), heading]);
      if (frame === frameAt(clip, data.violation)) add(moving, "circle", { class: "ring", cx: x, cy: y, r: 3.8 });
    };
  }

  function plot(parent, data, clip, quantity) {
    const box = add(parent, "div", { class: "plot" }), last = Math.max(clip.frames - 1, 1);
    const svg = add(box, "svg", { viewBox: `0 -6 ${last} 112`, preserveAspectRatio: "none", "aria-hidden": true });
    const limits = quantity.limits.flatMap((limit) => limit.values).filter((value) => value !== null);
    const all = [...quantity.values.filter((value) => value !== null), ...limits];
    if (!all.length) return;
    const low = Math.min(...all), limit = Math.max(0, ...limits), failing = at(quantity.values, frameAt(clip, data.violation));
    let high = Math.max(...all);
    if (limit > 0 && high > 8 * limit && Math.abs(failing) < 4 * limit) high = 4 * limit; // a time to collision can be enormous
    const height = (value) => high > low ? Math.max(100 * (high - value) / (high - low), -1e4) : 50;
    const line = (values) => everyFrame(clip, values)
      .map((value, n, series) => value === null ? "" : `${(series[n - 1] ?? null) === null ? "M" : "L"}${n} ${height(value).toFixed(1)}`).join("");
    if (clip === data.failure) {
      const from = frameAt(clip, data.trigger), to = frameAt(clip, data.violation);
      add(svg, "rect", { x: from, y: -6, width: to - from, height: 112 });
      add(svg, "path", { class: "moment", d: `M${to} -6V106` });
    }
    for (const { values } of quantity.limits) add(svg, "path", { class: "limit", d: line(values) });
    add(svg, "path", { d: line(quantity.values) });
    for (const value of high > low ? [high, low] : [high]) add(box, "span", high > low ? {} : { class: "level" }, short(value));
  }

  // Returns the function that moves it to a frame.
  function timeline(parent, data, clip) {
    const end = timeOf(clip, clip.frames - 1), share = (time) => 100 * clamp((time - clip.start) / (end - clip.start || 1), 0, 1);
    const readings = clip.quantities.map((quantity) => {
      const label = add(parent, "div", { class: "reading" });
      plot(parent, data, clip, quantity);
      return (frame) => (label.textContent = reading(quantity, frame));
    });
    [["asked for", clip.asked], ["applied", clip.applied]].forEach(([name, words], row) => {
      const label = add(parent, "div", { class: "reading" }), bar = add(parent, "div", { class: "acts" });
      words.forEach((word, n) => {
        const from = (clip.firstDecision + n) * clip.period, left = share(from), width = share(from + clip.period) - left;
        const differs = clip.asked[n] !== clip.applied[n];
        if (width) add(bar, "span", { class: differs ? "differs" : "", title: word, style: `left:${left}%;width:${width}%` }, word);
      });
      readings.push((frame) => (label.textContent = `${name}: ${acts(clip, frame)[row]}`));
    });
    const axis = add(parent, "div", { class: "axis" }), cursor = add(parent, "div", { class: "cursor" });
    for (const time of [clip.start, end]) add(axis, "span", {}, `${time.toFixed(1)} s`);
    return (frame) => {
      cursor.style.left = `${share(timeOf(clip, frame))}%`;
      readings.forEach((read) => read(frame));
    };
  }

  function key(parent, data, more = "") {
    const seen = data.perceived ? " Dashed outlines: what the agent perceived at its latest decision, relative to itself." : "";
    const other = data.failure.vehicles.some(({ role }) => role === "other") ? " Orange: the other vehicle." : "";
    const late = data.actuatorDelay ? ` What is applied takes effect ${data.actuatorDelay} s later.` : "";
    add(parent, "div", { class: "key" }, `Blue: the agent.${other}${seen}${late}${more}`);
  }

  function player(figure, data) {
    const box = add(figure, "div", { class: "player", tabindex: 0, role: "group", "aria-label": `Replay of seed ${data.seed}` });
    const view = add(box, "div"), controls = add(box, "div", { class: "controls" });
    const slider = add(box, "input", { type: "range", min: 0, "aria-label": "Time" }), lines = add(box, "div", { class: "timeline" });
    const changed = data.failure.asked.some((word, n) => word !== data.failure.applied[n]);
    const limited = data.failure.quantities.some(({ limits }) => limits.length);
    key(box, data, " Shaded: from the trigger to the violation, which is the red line."
      + (limited ? " Dashed line: the limit." : "") + (changed ? " Red actions: something else was applied than was asked for." : ""));
    let clip, frame, parts, timer = null;

    function show(wanted) {
      slider.value = frame = clamp(wanted, 0, clip.frames - 1);
      const violating = clip === data.failure && frame === frameAt(clip, data.violation);
      clock.textContent = `${violating ? "Violation at " : ""}${timeOf(clip, frame).toFixed(2)} s`;
      clock.classList.toggle("violating", violating);
      slider.setAttribute("aria-valuetext", clock.textContent);
      parts.forEach((part) => part(frame));
    }
    function load(chosen, time) {
      clip = chosen;
      view.replaceChildren();
      lines.replaceChildren();
      slider.max = clip.frames - 1;
      parts = [scene(view, data, clip, () => (innerWidth < 600 ? 60 : 95)), timeline(lines, data, clip)];
      seek(frameAt(clip, time));
    }
    function pause() {
      clearInterval(timer);
      timer = null;
      play.textContent = "Play";
    }
    function seek(wanted) {
      pause();
      show(wanted);
    }
    // It stops at the violation, and plays from the start again.
    function toggle() {
      if (timer) return pause();
      const stop = clip === data.failure ? frameAt(clip, data.violation) : clip.frames - 1;
      if (frame >= stop) show(0);
      play.textContent = "Pause";
      timer = setInterval(() => (frame + 1 >= stop ? seek(stop) : show(frame + 1)), 1000 * clip.step);
    }
    function button(text, act, attributes = {}) {
      const made = add(controls, "button", { type: "button", ...attributes }, text);
      made.addEventListener("click", () => act(made));
      return made;
    }

    const back = () => seek(frame - 1), forward = () => seek(frame + 1), play = button("Play", toggle, { class: "play" });
    button("‹", back, { "aria-label": "Step back" });
    button("›", forward, { "aria-label": "Step forward" });
    if (data.escape) button("Escape", (pressed) => {
      pressed.setAttribute("aria-pressed", clip === data.failure);
      load(clip === data.failure ? data.escape : data.failure, timeOf(clip, frame));
    }, { "aria-pressed": false });
    const clock = add(controls, "span", { class: "clock" });
    slider.addEventListener("input", () => seek(+slider.value));
    for (const name of ["pointerdown", "pointermove"]) lines.addEventListener(name, (event) => {
      const { left, width } = lines.getBoundingClientRect();
      if (event.buttons === 1) seek(Math.round((event.clientX - left) / width * (clip.frames - 1)));
    });
    keys.set(box, {
      " ": toggle, Enter: toggle, ArrowLeft: back, ArrowDown: back, ArrowRight: forward, ArrowUp: forward,
      Home: () => seek(0), End: () => seek(clip.frames - 1),
    });
    load(data.failure, data.violation);
  }

  // For print: the lead-in, the trigger, the moment between it and the violation, the violation, and the escape.
  function strip(figure, data) {
    const box = add(figure, "div", { class: "strip" }), clip = data.failure;
    const end = frameAt(clip, data.violation), trigger = Math.min(frameAt(clip, data.trigger + clip.step), end);
    const between = Math.round(end - trigger > trigger / 3 ? (trigger + end) / 2 : trigger / 2);
    const names = new Map([[between, ""], [0, ""], [trigger, "Triggered at "], [end, "Violation at "]]);
    const stills = [...names].sort(([a], [b]) => a - b).map(([frame, name]) => [clip, frame, name]);
    if (data.escape) stills.push([data.escape, frameAt(data.escape, data.violation), "The escape at "]);
    box.style.gridTemplateColumns = `repeat(${Math.max(stills.length, 4)}, minmax(0, 1fr))`;
    for (const [shown, frame, name] of stills) {
      const still = add(box, "div", { class: "still" }), [asked, applied] = acts(shown, frame);
      scene(still, data, shown, () => 55)(frame);
      add(still, "strong", {}, `${name}${timeOf(shown, frame).toFixed(2)} s`);
      add(still, "div", {}, asked === applied ? asked : `asked for: ${asked}; applied: ${applied}`);
      if (shown.quantities.length) add(still, "div", {}, reading(shown.quantities[0], frame));
    }
    key(box, data);
  }

  // On the way down from the window, so that no shortcut of the page around it sees these keys.
  addEventListener("keydown", (event) => {
    const act = keys.get(event.target.closest?.(".player"))?.[event.key];
    if (!act || event.altKey || event.ctrlKey || event.metaKey) return;
    event.stopImmediatePropagation();
    if (event.target.matches("button") && [" ", "Enter"].includes(event.key)) return;
    event.preventDefault();
    act();
  }, true);

  function start() {
    for (const source of document.querySelectorAll("figure.replay > script")) {
      const data = JSON.parse(source.textContent), figure = source.parentElement;
      source.remove();
      [data.failure, data.escape].filter(Boolean).forEach(unpack);
      player(figure, data);
      strip(figure, data);
    }
  }
  if (document.readyState === "loading") addEventListener("DOMContentLoaded", start);
  else start();
})();
