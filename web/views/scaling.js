/* The page of `hookline scaling`, from the JSON that docs/scaling.md describes. */
{
  /** @typedef {{name: string, colour: string, values: (number | null)[], dashed?: boolean}} Series One value for each size. */
  /** @typedef {Record<string, any>} Row */

  const ROWS_SHOWN = 20;
  const LINES_SHOWN = 6;
  const LEAST_SHARE_OF_WALL = 0.005;

  /** The POP efficiencies: a name, its depth in their hierarchy, and its value. @type {[string, number, (size: Row) => number | null][]} */
  const factors = [
    ["Global efficiency", 0, (size) => size.global_efficiency],
    ["Computation scalability", 1, (size) => size.computation_scalability],
    ["Parallel efficiency", 1, (size) => size.parallel_efficiency],
    ["MPI parallel efficiency", 2, (size) => size.mpi?.parallel_efficiency],
    ["MPI load balance", 3, (size) => size.mpi?.load_balance],
    ["MPI communication", 3, (size) => size.mpi?.communication_efficiency],
    ["OpenMP parallel efficiency", 2, (size) => size.openmp?.parallel_efficiency],
    ["OpenMP serial code", 3, (size) => size.openmp?.serial_efficiency],
    ["OpenMP load balance", 3, (size) => size.openmp?.load_balance],
    ["OpenMP synchronisation", 3, (size) => size.openmp?.communication_efficiency],
  ];

  /** @returns {Row[]} */
  const sizes = () => data.scaling.sizes;
  const knownFactors = () => factors.filter(([, , value]) => sizes().some((size) => typeof value(size) === "number"));
  const signedTime = (/** @type {number} */ seconds) => {
    const digits = Math.min(6, Math.max(0, 3 - Math.floor(Math.log10(sizes()[0].wall_s))));
    const rounded = Number(seconds.toFixed(digits));
    return el("span", { class: !rounded && "nothing" }, formatSigned(rounded, (size) => `${size.toFixed(digits)} s`));
  };

  /** Sizes with as many cores, such as 2x4 and 4x2, would lie on each other if placed by cores. */
  const byShape = () => new Set(sizes().map((size) => size.cores)).size < sizes().length;

  /** Of sizes by their index: cores on a logarithmic axis, or else evenly spaced. @returns {Scale} */
  const sizeScale = () => {
    const places = sizes().map((size, at) => (byShape() ? at : Math.log(size.cores / sizes()[0].cores)));
    return {
      share: (at) => 0.04 + 0.92 * places[at] / places[places.length - 1],
      ticks: sizes().map((size, at) => ({ value: at, text: byShape() ? `${size.ranks}×${size.threads}` : formatCount(size.cores) })),
    };
  };

  /** @param {string} key @returns {Row[]} */
  const losersOf = (key) => {
    const { wall_s: wall } = sizes().find((size) => size.size === data.scaling.losses_at) ?? sizes()[0];
    return data.scaling[key].filter((/** @type {Row} */ row) => row.harm_s >= LEAST_SHARE_OF_WALL * wall);
  };

  /** @param {ReturnType<typeof addPlot>} plot @param {Series} series */
  const drawLine = ({ pen, x, y }, { colour: style, values, dashed }) => {
    const points = values.flatMap((value, i) => (typeof value === "number" ? [[x(i), y(value)]] : []));
    pen.strokeStyle = pen.fillStyle = style;
    pen.lineWidth = dashed ? 1.5 : 2;
    pen.setLineDash(dashed ? [5, 4] : []);
    pen.beginPath();
    for (const [left, top] of points) pen.lineTo(left, top);
    pen.stroke();
    for (const [left, top] of dashed ? [] : points) {
      pen.beginPath();
      pen.arc(left, top, 3.5, 0, 2 * Math.PI);
      pen.fill();
    }
  };

  /** Gives what draws it, once all cards are in the document and have their widths.
   * @param {HTMLElement} parent @param {string} title @param {Series[]} lines @param {(value: number) => string} format */
  const plotCard = (parent, title, lines, format) => {
    const holder = parent.appendChild(card(`${title}, by ${byShape() ? "ranks × threads" : "cores"}`));
    return () => {
      const most = Math.max(...lines.flatMap((line) => line.values.map((value) => value ?? 0))) || 1;
      const step = roundStep(most / 6);
      const plot = addPlot(holder, title, sizeScale(), linearScale(0, Math.ceil(most / step - 1e-9) * step * 1.0001, step, format), 250);
      for (const line of lines) drawLine(plot, line);
      plot.canvas.addEventListener("pointermove", (event) => {
        const distances = sizes().map((_, at) => Math.abs(plot.x(at) - event.offsetX));
        const at = distances.indexOf(Math.min(...distances));
        showTooltip(event, sizes()[at].size, ...lines.map(({ name, values }) => typeof values[at] === "number" && `${name}: ${format(values[at])}`));
      });
      holder.append(el("div", { class: "legend" }, lines.map((line) => el("span", {}, el("i", { class: "swatch", style: `background: ${line.colour}` }), line.name))));
    };
  };

  /** @param {HTMLElement} root */
  const drawPlots = (root) => {
    const grid = root.appendChild(el("div", { class: "columns plots" }));
    const line = (/** @type {string} */ name, /** @type {number} */ index, /** @type {(size: Row, at: number) => number | null} */ value) =>
      ({ name, colour: seriesColour(index), values: sizes().map(value) });
    const perfect = (/** @type {(size: Row) => number} */ value) => ({ ...line("Perfect", 7, value), dashed: true });
    const leaves = knownFactors().filter(([name, depth]) => depth === 3 || name.startsWith("Computation"));
    const routines = losersOf(losersOf("functions").length ? "functions" : "regions").slice(0, LINES_SHOWN);
    const drawers = [
      plotCard(grid, "Speed-up", [perfect((size) => size.cores / sizes()[0].cores), line("Measured", 0, (size) => size.speedup)], (value) => `${Number(value.toFixed(2))}×`),
      plotCard(grid, "Wall time", [perfect((size) => size.wall_s - size.lost_s), line("Measured", 0, (size) => size.wall_s)], formatTime),
      plotCard(grid, "Efficiencies", [line("Efficiency", 0, (size) => size.efficiency), ...leaves.map(([name, , value], i) => line(name, i + 1, value))], formatPercent),
      routines.length > 0 && plotCard(grid, "Time of the routines that lose most", routines.map((row, i) => line(row.name, i, (_, at) => row.times_s[at])), formatTime),
    ];
    for (const draw of drawers) if (draw) draw();
  };

  /** @param {number} share */
  const rated = (share) => el("span", { class: share < 0.8 && "worse" }, formatPercent(share));

  const sizesCard = () => card("Sizes", figuresTable("sizes", ["Size", "Cores", "Runs", "Wall time", sizes().some((size) => size.runs > 1) ? "Range" : "", "Speed-up", "Efficiency"], sizes().map((size) => [
    el("span", {}, size.size, el("span", { class: "worse" }, !size.sound ? " failed or incomplete" : size.oversubscribed && " oversubscribed")),
    formatCount(size.cores), size.runs, formatTime(size.wall_s), size.runs > 1 && `${formatTime(size.min_wall_s)} to ${formatTime(size.max_wall_s)}`,
    size.speedup.toFixed(2), rated(size.efficiency)])));

  /** A column for each size. @param {string} id @param {Child[][]} rows */
  const bySize = (id, rows) => el("div", { class: "scrolls" }, figuresTable(id, ["", ...sizes().map((size) => size.size)], rows));

  const factorsCard = () => card("POP efficiencies", knownFactors().length
    ? [bySize("factors", knownFactors().map(([name, depth, value]) =>
      [el("span", { style: `padding-left: ${16 * depth}px` }, name), ...sizes().map((size) => figureOrAbsent(value(size), rated))])),
    hint("Each is the product of those indented beneath it. Starting and ending MPI is in none of them.")]
    : hint("These runs hold no times of waiting."));

  const causesCard = () => {
    /** @type {Row[]} */
    const causes = sizes()[0].causes ?? [];
    const rows = [...causes.keys()].filter((i) => sizes().some((size) => Math.abs(size.causes?.[i].lost_s) > size.wall_s / 1000)).map((i) =>
      [capitalised(causes[i].label), ...sizes().map((size) => figureOrAbsent(size.causes?.[i].lost_s, signedTime))]);
    return card("Time lost against perfect scaling", bySize("causes", [...rows, [el("strong", {}, "In all"), ...sizes().map((size) => signedTime(size.lost_s))]]));
  };

  /** @param {string} key @param {string} noun @param {string} meaning */
  const lossesCard = (key, noun, meaning) => {
    const losers = losersOf(key);
    const rows = losers.slice(0, ROWS_SHOWN).map((row) => [el("span", { title: row.name }, row.name),
      ...[row.lost_s, row.work_s, row.wait_s, row.uneven_s].map((seconds) => figureOrAbsent(seconds, signedTime))]);
    return rows.length > 0 && card(`${noun}s that lose most with ${data.scaling.losses_at}`, figuresTable(key, [noun, "Lost", "Work", "Waiting", "Uneven"], rows),
      hint(`${meaning} Uneven is what the busiest does beyond that, while others wait.`, losers.length > rows.length && " --format json has all rows."));
  };

  comparisonHeadings.scaling = () => {
    const { program, scaling, runs, notes } = data.scaling;
    const meaning = scaling === "weak" ? "the problem grows with the cores" : "the same problem on more cores";
    return { title: program ?? "Runs", facts: [counted(runs.length, "run"), `taken as ${scaling} scaling: ${meaning}`], warnings: noteTexts(notes, true) };
  };

  registerView({
    name: "scaling",
    title: "Scaling",
    page: "scaling",
    draw(root) {
      const { verdict: sentences, stops_at_cores: stop, notes } = data.scaling;
      root.append(el("section", { class: "card", id: "findings" }, verdict(stop ? `Stops at ${counted(stop, "core")}` : "Scaling", Boolean(stop),
        sentences.map((/** @type {string} */ text) => el("p", { class: "sentence" }, text)), noteTexts(notes, false).map((text) => hint(text)))));
      drawPlots(root);
      root.append(el("div", {}, sizesCard(), factorsCard(), causesCard(),
        lossesCard("functions", "Function", "Lost is a mean over cores, estimated from samples."),
        lossesCard("regions", "Region", "Lost is a mean over ranks, of each rank's longest thread.")));
    },
  });
}
