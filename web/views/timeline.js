/* Threads against time. Its state: t0 and t1 (seconds), top and rows (lanes), pick, arrows. */
{
  const leastSpan = 1e-7;
  const clamp = (/** @type {number} */ value, /** @type {number} */ low, /** @type {number} */ high) => Math.max(low, Math.min(high, value));

  /** @param {string} key @param {number} otherwise */
  const numberState = (key, otherwise) => {
    const value = Number(getState(key) ?? otherwise);
    return Number.isFinite(value) ? value : otherwise;
  };

  class Timeline {
    /** @param {HTMLElement} root @param {number[]} chosen @param {Filter} filter @param {AbortSignal} signal */
    constructor(root, chosen, filter, signal) {
      this.chosen = chosen;
      this.signal = signal;
      this.first = filter.from;
      this.last = filter.byTime ? filter.to : Math.max(filter.to, data.timeline.end_ns / 1e9);
      this.viewport = { from: numberState("t0", this.first), to: numberState("t1", this.last), top: numberState("top", 0), rows: numberState("rows", chosen.length) };
      this.pick = isPick(getState("pick") ?? "") ? String(getState("pick")) : "";
      this.withArrows = getState("arrows") !== "off";
      this.frame = this.timer = 0;
      this.legend = el("div", { class: "legend" });
      this.status = el("p", { class: "hint", id: "timeline-status" });
      this.details = el("div", { id: "picked", "aria-live": "polite" });

      const holder = el("div");
      root.append(el("section", { class: "card" }, this.controls(), holder, this.status), this.details);
      const levels = chosen.reduce((most, lane) => Math.max(most, runHistory().lanes[lane].levels.length), 2);
      const height = Math.min(chosen.length * (levels * LaneLayout.level + LaneLayout.gap), Math.max(320, innerHeight - 470));
      const surface = addCanvas(holder, LaneLayout.axis + height,
        { id: "timeline", tabindex: 0, role: "application", "data-focus": "timeline", "aria-label": "Timeline. Its keys are listed below it." });
      this.canvas = surface.canvas;
      this.painter = new LanePainter(surface, chosen, this.viewport);
      this.listen();
      this.confine();
      this.paint();
      this.showPick();
    }

    controls() {
      const button = (/** @type {string} */ text, /** @type {string} */ title, /** @type {() => void} */ act) =>
        el("button", { type: "button", title, "data-focus": text, onclick: () => { act(); this.settle(); } }, text);
      const arrows = el("input", { type: "checkbox", checked: this.withArrows, "data-focus": "arrows",
        onchange: () => setState({ ...this.state(), arrows: this.withArrows ? "off" : null }) });
      return el("div", { class: "controls" },
        button("Zoom in", "Key +", () => this.zoom(0.5)), button("Zoom out", "Key -", () => this.zoom(2)),
        button("Show all", "Key 0", () => this.showAll()),
        el("button", { type: "button", title: "Makes the visible time the filter of all views (key r)", "data-focus": "range", onclick: () => this.filterByRange() }, "Filter by this range"),
        data.timeline.kept_messages > 0 && el("label", {}, arrows, " Messages"), this.legend);
    }

    confine() {
      const { viewport } = this;
      const wanted = viewport.to - viewport.from;
      const span = wanted > 0 ? Math.min(Math.max(wanted, leastSpan), this.last - this.first) : this.last - this.first;
      viewport.from = clamp(viewport.from, this.first, this.last - span);
      viewport.to = viewport.from + span;
      viewport.rows = clamp(viewport.rows, 1, this.chosen.length);
      viewport.top = clamp(viewport.top, 0, this.chosen.length - viewport.rows);
    }

    state() {
      const { from, to, top, rows } = this.viewport;
      const [allTime, allLanes] = [to - from >= (this.last - this.first) * (1 - 1e-9), rows >= this.chosen.length];
      return { t0: allTime ? null : Number(from.toFixed(9)), t1: allTime ? null : Number(to.toFixed(9)), pick: this.pick,
        top: allLanes ? null : Number(top.toFixed(2)), rows: allLanes ? null : Number(rows.toFixed(2)) };
    }

    filterByRange() {
      const { from, to } = this.viewport;
      const digits = clamp(3 - Math.floor(Math.log10(to - from)), 0, 9);
      setState({ ...this.state(), t0: null, t1: null, from: Number(from.toFixed(digits)), to: Number(to.toFixed(digits)) });
    }

    paint() {
      const { painter, viewport } = this;
      this.frame = 0;
      painter.paint(this.pick, this.withArrows);
      const entry = (/** @type {string} */ name, /** @type {string} */ text) =>
        el("span", {}, el("i", { class: "swatch", style: `background: var(--${name})` }), text);
      this.legend.replaceChildren(...painter.isFolded ? [heatLegend("In MPI or waiting: 0%", "100%")] : [
        ...painter.usedColours.has("region") ? [entry("user", "Regions")] : [],
        ...Object.entries(eventColourMeanings).filter(([name]) => painter.usedColours.has(name)).map(([name, text]) => entry(name, text))]);
      const arrows = painter.arrows.length < painter.messagesInView ? `${formatCount(painter.arrows.length)} of ` : "";
      this.status.textContent = [
        `Showing ${formatTime(viewport.to - viewport.from)} of ${counted(Math.round(viewport.rows), "thread")}`,
        painter.isFolded && `, folded into a heat map of ${counted(painter.lanesPerHeatRow, "thread")} a row and ` +
          `${formatTime(data.timeline.heat_column_ns / 1e9)} a column. Click it to see events`,
        painter.messagesInView > 0 && `, with ${arrows}${counted(painter.messagesInView, "message")}`,
        arrows && ". Zoom in to see the others", ".",
      ].filter(Boolean).join("");
    }

    /** During a gesture. Browsers limit how often the fragment may change, so that waits for a pause. */
    moved() {
      this.confine();
      hideTooltip();
      this.frame ||= requestAnimationFrame(() => this.paint());
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.signal.aborted || this.settle(), 150);
    }

    settle() {
      clearTimeout(this.timer);
      this.confine();
      this.paint();
      noteState(this.state());
      this.showPick();
    }

    showPick() {
      this.details.replaceChildren(this.pick ? pickCard(this.pick) : card("Nothing is picked",
        hint("Click an event or a message for its call stack and source. Drag to pan, and scroll to zoom; with Shift, scrolling zooms the threads."),
        hint("Keys: arrows pan, + and - zoom time, ] and [ zoom threads, 0 shows all, n and p pick the next and previous event, m picks a message, and r filters by the visible range.")));
    }

    showAll() {
      Object.assign(this.viewport, { from: this.first, to: this.last, top: 0, rows: this.chosen.length });
    }

    /** @param {number} factor @param {number} still The share of the width that stays in place. */
    zoom(factor, still = 0.5) {
      const { viewport } = this;
      const span = viewport.to - viewport.from;
      const wanted = Math.max(leastSpan, span * factor);
      viewport.from += (span - wanted) * still;
      viewport.to = viewport.from + wanted;
    }

    /** @param {number} factor */
    zoomLanes(factor, still = 0.5) {
      const rows = clamp(this.viewport.rows * factor, 1, this.chosen.length);
      this.viewport.top += (this.viewport.rows - rows) * still;
      this.viewport.rows = rows;
    }

    /** By shares of what is visible. @param {number} across @param {number} down */
    pan(across, down) {
      const { viewport } = this;
      const shift = across * (viewport.to - viewport.from);
      viewport.from += shift;
      viewport.to += shift;
      viewport.top += down * viewport.rows;
    }

    /** Picks the picked event's neighbour in its thread, or else the first in view. @param {number} step */
    stepEvent(step) {
      const { lanes, events } = runHistory();
      const { viewport } = this;
      let id = Number(this.pick.slice(1));
      if (this.pick[0] === "e" && this.painter.places[events.lane[id]] >= 0) {
        if (events.lane[id + step] === events.lane[id]) id += step;
      } else {
        const { levels } = lanes[this.chosen[Math.round(viewport.top)]];
        id = Math.min(...levels.map((level) => level[firstEndingAfter(level, viewport.from)] ?? level[level.length - 1]));
      }
      this.pick = `e${id}`;
      if (events.end[id] < viewport.from || events.start[id] > viewport.to) this.pan((events.start[id] - viewport.from) / (viewport.to - viewport.from) - 0.5, 0);
    }

    stepMessage() {
      const { arrows } = this.painter;
      const at = this.pick[0] === "m" ? arrows.indexOf(Number(this.pick.slice(1))) : -1;
      if (arrows.length) this.pick = `m${arrows[(at + 1) % arrows.length]}`;
    }

    /** @param {KeyboardEvent} event */
    obey(event) {
      if (event.ctrlKey || event.metaKey || event.altKey || (event.target !== this.canvas && event.target !== document.body)) return;
      if (event.key === "r") return this.filterByRange();
      const scrolls = this.viewport.rows < this.chosen.length;
      /** @type {Record<string, false | (() => void)>} */
      const actions = {
        ArrowLeft: () => this.pan(-0.2, 0), ArrowRight: () => this.pan(0.2, 0),
        ArrowUp: scrolls && (() => this.pan(0, -0.25)), ArrowDown: scrolls && (() => this.pan(0, 0.25)),
        "+": () => this.zoom(0.5), "=": () => this.zoom(0.5), "-": () => this.zoom(2),
        "]": () => this.zoomLanes(0.5), "[": () => this.zoomLanes(2), 0: () => this.showAll(),
        n: () => this.stepEvent(1), p: () => this.stepEvent(-1), m: () => this.stepMessage(), Escape: () => (this.pick = ""),
      };
      const action = actions[event.key];
      if (!action) return;
      event.preventDefault();
      action();
      if (event.repeat) this.moved();
      else this.settle();
    }

    /** @param {WheelEvent} event */
    turnWheel(event) {
      const { painter } = this;
      const pixels = event.deltaMode ? 30 : 1;
      event.preventDefault();
      if (event.shiftKey) this.zoomLanes(1.003 ** ((event.deltaY || event.deltaX) * pixels), (event.offsetY - LaneLayout.axis) / painter.height);
      else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.pan(event.deltaX * pixels / painter.width, 0);
      else this.zoom(1.003 ** (event.deltaY * pixels), clamp((event.offsetX - painter.left) / painter.width, 0, 1));
      this.moved();
    }

    /** @param {PointerEvent} event */
    hover(event) {
      const { painter } = this;
      const place = painter.placeAt(event.offsetY);
      const pick = painter.isFolded ? "" : painter.pickAt(event.offsetX, event.offsetY);
      this.canvas.style.cursor = pick || painter.isFolded ? "pointer" : "grab";
      if (pick) return showTooltip(event, ...pickFacts(pick));
      if (!painter.isFolded || event.offsetX < painter.left || !(place >= 0 && place < this.chosen.length)) return hideTooltip();
      const time = painter.timeAt(event.offsetX);
      const count = painter.lanesPerHeatRow;
      const [level] = painter.heatLevels(place, count, Math.floor(time * 1e9 / data.timeline.heat_column_ns), 1);
      showTooltip(event, `${runHistory().lanes[this.chosen[place]].name}${count > 1 ? ` and the next ${count - 1}` : ""}`,
        level < 0 ? "Not recorded" : `${formatPercent(level / 25)} in MPI or waiting`, `at ${formatInstant(time)}`);
    }

    /** @param {PointerEvent} event */
    click(event) {
      if (this.painter.isFolded) Object.assign(this.viewport, { top: this.painter.placeAt(event.offsetY) - 8, rows: 16 });
      else this.pick = this.painter.pickAt(event.offsetX, event.offsetY);
    }

    listen() {
      const { canvas, painter } = this;
      /** @type {{x: number, y: number, moved: boolean} | null} */
      let drag = null;
      canvas.addEventListener("wheel", (event) => this.turnWheel(event), { passive: false });
      canvas.addEventListener("pointerdown", (event) => {
        if (event.button) return;
        drag = { x: event.clientX, y: event.clientY, moved: false };
        canvas.setPointerCapture(event.pointerId);
      });
      canvas.addEventListener("pointermove", (event) => {
        if (!drag) return this.hover(event);
        if (!drag.moved && Math.hypot(event.clientX - drag.x, event.clientY - drag.y) < 4) return;
        this.pan((drag.x - event.clientX) / painter.width, (drag.y - event.clientY) / painter.height);
        drag = { x: event.clientX, y: event.clientY, moved: true };
        this.moved();
      });
      canvas.addEventListener("pointerup", (event) => {
        if (drag && !drag.moved) this.click(event);
        drag = null;
        this.settle();
      });
      canvas.addEventListener("pointercancel", () => (drag = null));
      addEventListener("keydown", (event) => this.obey(event), { signal: this.signal });
    }
  }

  registerView({
    name: "timeline",
    title: "Timeline",
    draw(root, filter, signal) {
      const { lanes } = runHistory();
      const chosen = [...lanes.keys()].filter((lane) => isLaneChosen(lanes[lane], filter));
      const { traced, unmatched_messages: unmatched } = data.timeline;
      if (!traced) {
        root.append(el("p", { class: "notice" }, "This run has no trace, so the timeline is drawn from samples and long waits, and has no messages. In its gaps, a thread was mostly off the CPU. ",
          el("code", {}, "hookline run --trace"), " records every region and MPI call."));
      }
      root.append(...historyNotices());
      if (!chosen.length) root.append(emptyState(lanes.length ? "No thread with events matches the filter." : "This run has no events or samples."));
      else new Timeline(root, chosen, filter, signal);
      if (unmatched) root.append(hint(`Sends and receives without an arrow, since their other end is not in the trace: ${formatCount(unmatched)}.`));
    },
  });
}
