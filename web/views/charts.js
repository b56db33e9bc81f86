/* Charts of MPI calls. Its state: call, hx and hy (the histogram's axes), sx and sy (the scatter plot's). */
{
  /**
   * @typedef {object} Axis Turns events into places from 0 to `bins`.
   * @property {(id: number) => number} place
   * @property {number} bins
   * @property {(bin: number) => string} binName
   * @property {Scale} scale Of places.
   */

  /** @typedef {{name: string, calls: number, bytes: number, time: number}} CallSum */
  /** @typedef {{ids: number[], sums: CallSum[], filter: Filter}} Calls */

  const axisTitles = { time: "Time", duration: "Duration", bytes: "Bytes", rank: "Rank", call: "Call" };
  const measureTitles = { calls: "Calls", time: "Time in calls", bytes: "Bytes" };
  const measureFormats = { calls: formatCount, time: formatTime, bytes: formatBytes };

  const callsOf = (/** @type {number} */ id) => runHistory().events.calls[id] || 1;
  const timeOf = (/** @type {number} */ id) => runHistory().events.end[id] - runHistory().events.start[id];
  const bytesOf = (/** @type {number} */ id) => runHistory().events.bytes[id];
  const measures = { calls: callsOf, time: timeOf, bytes: bytesOf };

  /** @param {number[]} ids @param {(id: number) => number} value */
  const extent = (ids, value) => {
    let [least, most] = [Infinity, -Infinity];
    for (const id of ids) {
      least = Math.min(least, value(id));
      most = Math.max(most, value(id));
    }
    return [least, most];
  };

  /** @param {number} bins @param {Scale["ticks"]} ticks @returns {Scale} */
  const binScale = (bins, ticks) => ({ share: (place) => place / bins, ticks });

  /** @param {Calls} calls @returns {Axis} */
  const timeAxis = ({ ids }) => {
    const { start } = runHistory().events;
    const [from, last] = extent(ids, (id) => start[id]);
    const bins = 50;
    const width = Math.max(last - from, 1e-6) * 1.0001 / bins;
    const ticks = timeScale(from, from + bins * width, 6).ticks.map(({ value, text }) => ({ value: (value - from) / width, text }));
    return { bins, place: (id) => (start[id] - from) / width, scale: binScale(bins, ticks),
      binName: (bin) => `${formatTime(width)} from ${formatInstant(from + bin * width)}` };
  };

  /** Four bins to a power of ten. Less than `unit` counts as 0, which gets a place of its own.
   * @param {number[]} ids @param {(id: number) => number} value @param {number} unit @param {(value: number) => string} format @returns {Axis} */
  const logAxis = (ids, value, unit, format) => {
    const power = (/** @type {number} */ id) => (value(id) < unit ? -0.9 : Math.log10(value(id) / unit) + 1e-9);
    const [least, most] = extent(ids, power).map(Math.floor);
    const bins = 4 * (most - least + 1);
    const edge = (/** @type {number} */ bin) => unit * 10 ** (least + bin / 4);
    const ticks = Array.from({ length: most - least + 2 }, (_, i) => (least + i < 0 ? { value: 0.4, text: "0" } : { value: 4 * i, text: format(edge(4 * i)) }));
    return { bins, place: (id) => 4 * (power(id) - least), scale: binScale(bins, ticks),
      binName: (bin) => (edge(bin) < unit ? format(0) : `${format(edge(bin))} to ${format(edge(bin + 1))}`) };
  };

  /** @param {Calls} calls @returns {Axis} */
  const rankAxis = ({ ids }) => {
    const { lanes, events } = runHistory();
    const rank = (/** @type {number} */ id) => lanes[events.lane[id]].rank;
    const [first, last] = extent(ids, rank);
    const step = Math.ceil((last - first + 1) / 100);
    const bins = Math.ceil((last - first + 1) / step);
    const ticks = linearScale(first, last, Math.max(1, roundStep((last - first + 1) / 8)), String).ticks;
    return { bins, place: (id) => (rank(id) - first + 0.5) / step, binName: (bin) => rankSpanName(first + bin * step, step),
      scale: binScale(bins, ticks.map(({ value, text }) => ({ value: (value - first + 0.5) / step, text }))) };
  };

  /** @param {Calls} calls @returns {Axis} */
  const callAxis = ({ sums }) => {
    const names = sums.map((sum) => sum.name);
    if (names.length > 14) names.splice(13, Infinity, "Others");
    const places = new Map(names.map((name, bin) => [name, bin]));
    return { bins: names.length, place: (id) => (places.get(eventName(id)) ?? names.length - 1) + 0.5, binName: (bin) => names[bin],
      scale: binScale(names.length, names.map((text, bin) => ({ value: bin + 0.5, text }))) };
  };

  /** @type {Record<string, (calls: Calls) => Axis>} */
  const axes = {
    time: timeAxis,
    duration: ({ ids }) => logAxis(ids, (id) => timeOf(id) / callsOf(id), 1e-9, formatTime),
    bytes: ({ ids }) => logAxis(ids, (id) => bytesOf(id) / callsOf(id), 1, formatBytes),
    rank: rankAxis,
    call: callAxis,
  };

  /** A menu that is kept in the fragment. Only a trace knows each call's bytes.
   * @template {string} Name @param {string} label @param {string} key @param {Record<Name, string>} titles @param {NoInfer<Name>} usual */
  const choice = (label, key, titles, usual) => {
    const options = /** @type {[Name, string][]} */ (Object.entries(titles)).filter(([name]) => name !== "bytes" || data.timeline.traced);
    const name = options.find(([each]) => each === getState(key))?.[0] ?? usual;
    return { name, title: titles[name], menu: menu(label, options, name, (value) => setState({ [key]: value })) };
  };

  /** @param {HTMLElement} parent @param {Calls} calls */
  const drawHistogram = (parent, calls) => {
    const [across, up] = [choice("Bins of", "hx", axisTitles, "duration"), choice("Sum of", "hy", measureTitles, "calls")];
    parent.append(el("div", { class: "controls" }, across.menu, up.menu));
    const axis = axes[across.name](calls);
    const [measure, format] = [measures[up.name], measureFormats[up.name]];
    const sums = new Float64Array(axis.bins);
    for (const id of calls.ids) sums[Math.floor(axis.place(id))] += measure(id);
    const most = Math.max(...sums) || 1;
    const step = Math.max(roundStep(most / 5), up.name === "time" ? 0 : 1);
    const { canvas, pen, box, x, y } = addPlot(parent, `${up.title} by ${across.name}`, axis.scale, linearScale(0, Math.ceil(most / step) * step, step, format));
    canvas.id = "histogram";
    pen.fillStyle = colour("mpi");
    const gap = box.width / axis.bins * 0.08;
    sums.forEach((sum, bin) => sum && pen.fillRect(x(bin) + gap, y(0), x(1) - x(0) - 2 * gap, Math.min(-1.5, y(sum) - y(0))));
    canvas.addEventListener("pointermove", (event) => {
      const bin = Math.floor((event.offsetX - box.left) / box.width * axis.bins);
      if (sums[bin]) showTooltip(event, axis.binName(bin), `${up.title}: ${format(sums[bin])}`);
      else hideTooltip();
    });
    const rows = [...sums.keys()].filter((bin) => sums[bin]).map((bin) => [axis.binName(bin), format(sums[bin])]);
    parent.append(el("details", { class: "hint" }, el("summary", {}, "As a table"), figuresTable("bins", [across.title, up.title], rows)));
  };

  /** Calls that fall on one spot share a dot. @param {HTMLElement} parent @param {Calls} calls */
  const drawScatter = (parent, calls) => {
    const [across, up] = [choice("Across", "sx", axisTitles, "time"), choice("Up", "sy", axisTitles, "duration")];
    const legend = el("div", { class: "legend" });
    parent.append(el("div", { class: "controls" }, across.menu, up.menu));
    const [first, second] = [axes[across.name](calls), axes[up.name](calls)];
    const { canvas, pen, x, y } = addPlot(parent, `${up.title} against ${across.name}`, first.scale, second.scale);
    canvas.id = "scatter";
    const spot = (/** @type {number} */ left, /** @type {number} */ top) => Math.round(left / 3) * 1024 + Math.round(top / 3);
    /** @type {Map<number, number>} */
    const dots = new Map();
    for (const id of calls.ids) dots.set(spot(x(first.place(id)), y(second.place(id))), id);

    const named = [...calls.sums].sort((a, b) => b.calls - a.calls).slice(0, 6).map((sum) => sum.name);
    const styles = [...named.map((_, index) => seriesColour(index)), colour("idle")];
    pen.globalAlpha = 0.8;
    for (const id of dots.values()) {
      pen.fillStyle = styles.at(named.indexOf(eventName(id))) ?? "";
      pen.beginPath();
      pen.arc(x(first.place(id)), y(second.place(id)), dots.size > 2000 ? 1.7 : 2.8, 0, 2 * Math.PI);
      pen.fill();
    }
    legend.append(...[...named, ...calls.sums.length > named.length ? ["Others"] : []].map((name, index) =>
      el("span", {}, el("i", { class: "swatch", style: `background: ${styles[index]}` }), name)));
    parent.append(legend, hint("Click a dot to see that call in the timeline."));

    const near = (/** @type {MouseEvent} */ event) => [0, -1, 1, -1024, 1024, -1025, -1023, 1023, 1025]
      .map((offset) => dots.get(spot(event.offsetX, event.offsetY) + offset)).find((id) => id !== undefined);
    canvas.addEventListener("pointermove", (event) => {
      const id = near(event);
      canvas.style.cursor = id === undefined ? "" : "pointer";
      if (id === undefined) hideTooltip();
      else showTooltip(event, ...pickFacts(`e${id}`));
    });
    canvas.addEventListener("click", (event) => {
      const id = near(event);
      if (id !== undefined) setState(stateShowingEvent(id, calls.filter));
    });
  };

  /** The MPI calls that start within the filter. @param {Filter} filter */
  const chosenCalls = (filter) => {
    const { lanes, events } = runHistory();
    const chosen = lanes.map((lane) => isLaneChosen(lane, filter));
    const ids = [];
    for (let id = 0; id < events.start.length; id++) {
      const isMpi = events.kind[id] === EventKind.mpi || (events.kind[id] === EventKind.wait && functionRole(eventFunction(id)) === "mpi");
      if (isMpi && chosen[events.lane[id]] && (!filter.byTime || (events.start[id] >= filter.from && events.start[id] < filter.to))) ids.push(id);
    }
    return ids;
  };

  /** Longest first. @param {number[]} ids */
  const sumByCall = (ids) => {
    /** @type {Map<string, CallSum>} */
    const sums = new Map();
    for (const id of ids) {
      const name = eventName(id);
      const sum = sums.get(name) ?? { name, calls: 0, bytes: 0, time: 0 };
      if (!sum.calls) sums.set(name, sum);
      sum.calls += callsOf(id);
      sum.bytes += bytesOf(id);
      sum.time += timeOf(id);
    }
    return [...sums.values()].sort((a, b) => b.time - a.time);
  };

  /** @param {CallSum[]} sums */
  const totalsCard = (sums) => {
    const { traced } = data.timeline;
    const rows = sums.map((sum) => [el("a", { href: linkTo({ call: sum.name }) }, sum.name), formatCount(sum.calls), traced ? formatBytes(sum.bytes) : "", formatTime(sum.time)]);
    return card(traced ? "Calls" : "Long calls", figuresTable("calls", ["Call", "Calls", traced ? "Bytes" : "", "Time"], rows));
  };

  /** @param {HTMLElement} root @param {Filter} filter @param {number[]} all @param {CallSum[]} sums */
  const drawCallCharts = (root, filter, all, sums) => {
    const only = sums.find((sum) => sum.name === getState("call"));
    const calls = { filter, sums: only ? [only] : sums, ids: only ? all.filter((id) => eventName(id) === only.name) : all };
    const [histogram, scatter] = [card("Histogram"), card("Scatter plot")];
    const options = [["", "All"], ...sums.map((sum) => [sum.name, sum.name])];
    const total = calls.sums.reduce((count, sum) => count + sum.calls, 0);
    root.append(el("div", { class: "controls" }, menu("MPI call", options, only?.name ?? "", (call) => setState({ call })),
      el("span", { class: "legend" }, counted(total, "call"),
        total > calls.ids.length && ". Those that were joined, as in a loop of polls, count with their mean duration and bytes.")),
    el("div", { class: "columns" }, histogram, scatter));
    drawHistogram(histogram, calls);
    drawScatter(scatter, calls);
  };

  registerView({
    name: "charts",
    title: "MPI charts",
    draw(root, filter) {
      const ids = chosenCalls(filter);
      const sums = sumByCall(ids);
      if (!runHistory().lanes.some((lane) => lane.rank >= 0) && !data.matrix.cells.length) return root.append(emptyState("This run made no MPI calls."));
      if (!data.timeline.traced) {
        root.append(el("p", { class: "notice" }, "This run has no trace, so the histogram and the scatter plot have only its long calls. ",
          el("code", {}, "hookline run --trace"), " records them all."));
      }
      root.append(...historyNotices());
      if (ids.length) drawCallCharts(root, filter, ids, sums);
      else root.append(card("Histogram and scatter plot", emptyState("No recorded MPI call matches the filter.")));
      drawMatrix(root, filter);
      if (ids.length) root.append(totalsCard(sums));
    },
  });
}
