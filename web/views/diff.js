/* The page of `hookline diff`, from the JSON that docs/diff.md describes. Its state: each table's measure, all (the table shown whole) and width (of the flame graph). */
{
  /** @typedef {Record<string, any>} Row */

  const ROWS_SHOWN = 25;

  /** @type {Record<string, (value: number) => string>} */
  const formats = { s: formatTime, bytes: formatBytes, count: formatCount };
  const formatOf = (/** @type {string} */ unit) => formats[unit] ?? formatCount;
  const formatOfKey = (/** @type {string} */ key) => formatOf(key.endsWith("_s") ? "s" : key.endsWith("bytes") ? "bytes" : "count");
  /** @type {Record<string, string>} */
  const titles = { time_s: "Time", most_work_s: "Work of the busiest rank", caused_wait_s: "Waiting caused", heap_peak_bytes: "Peak heap", io_bytes: "I/O bytes" };
  const titleOfKey = (/** @type {string} */ key) => titles[key] ?? capitalised(key.replace(/_s$/, " time").replace(/^mpi_/, "MPI ").replace(/^cpu /, "CPU ").replaceAll("_", " "));

  /** Coloured only if it is beyond the noise. @param {Row | undefined} change @param {(value: number) => string} format */
  const deltaCell = (change, format) => change && figureOrAbsent(change.delta, (delta) => el("span", {
    class: !change.changed ? "count" : delta > 0 ? "worse" : "better", title: `${format(change.base)} → ${format(change.new)}`,
  }, formatSigned(delta, format)));

  const changeTitles = ["Base", "New", "Change", "%", "Noise"];

  /** @param {Row | undefined} change @param {(value: number) => string} format @returns {Child[]} */
  const changeCells = (change, format) => (change
    ? [figureOrAbsent(change.base, format), figureOrAbsent(change.new, format), deltaCell(change, format),
      typeof change.percent === "number" && el("span", { class: !change.changed && "count" }, formatSigned(change.percent / 100, formatPercent)),
      change.margin > 0 && el("span", { class: "count" }, `± ${format(change.margin)}`)]
    : changeTitles.map(() => null));

  const totalsCard = () => {
    /** @type {Row[]} */
    const totals = data.diff.totals;
    const absent = totals.filter((total) => total.base === null && total.new === null);
    const rows = totals.filter((total) => !absent.includes(total)).map((total) =>
      [el("span", {}, capitalised(total.label), el("span", { class: "count" }, total.basis && ` (${total.basis})`)), ...changeCells(total, formatOf(total.unit))]);
    return card("Totals", figuresTable("totals", ["", ...changeTitles], rows),
      absent.length > 0 && hint(`These runs do not hold: ${absent.map((total) => total.label).join(", ")}.`));
  };

  /** The measures that any row has: those with clear changes first, and among them a row's own time. @param {Row[]} rows */
  const measuresOf = (rows) => [...new Set(rows.flatMap((row) => Object.keys(row).filter((key) => row[key]?.delta !== undefined)))]
    .map((key) => ({ key, changes: rows.filter((row) => row[key]?.changed).length, isMain: ["self_s", "time_s", "wait_s"].includes(key) }))
    .sort((a, b) => Math.sign(b.changes) - Math.sign(a.changes) || Number(b.isMain) - Number(a.isMain));

  /** The rows that changed in one measure, with their clear changes in the others. @param {string} table @param {string} noun */
  const changesCard = (table, noun) => {
    const measures = measuresOf(data.diff[table]);
    if (!measures.length) return null;
    const { key, changes } = measures.find((each) => each.key === getState(table)) ?? measures[0];
    /** @type {Row[]} */
    const all = data.diff[table].filter((/** @type {Row} */ row) => row[key]);
    all.sort((a, b) => Number(b[key].changed) - Number(a[key].changed) || Math.abs(b[key].delta) - Math.abs(a[key].delta));
    const shown = getState("all") === table ? all : all.slice(0, Math.min(changes, ROWS_SHOWN));
    const others = measures.map((each) => each.key).filter((other) => other !== key && shown.some((row) => row[other]?.changed));
    const rows = shown.map((row) => [el("span", { title: row.name }, row.name, row.only_in && el("span", { class: "count" }, ` (only in ${row.only_in})`)),
      ...changeCells(row[key], formatOfKey(key)), ...others.map((other) => deltaCell(row[other], formatOfKey(other)))]);
    const choices = measures.map((each) => [each.key, `${titleOfKey(each.key)} (${formatCount(each.changes)} changed)`]);
    return card(`${noun}s`, el("div", { class: "controls" }, menu(`${noun}s by`, choices, key, (value) => setState({ [table]: value }))),
      rows.length > 0 && el("div", { class: "scrolls" }, figuresTable(table, [noun, ...changeTitles, ...others.map((other) => `Δ ${titleOfKey(other)}`)], rows)),
      all.length > shown.length && hint(!changes && "None changed beyond the noise. ", el("a", { href: linkTo({ all: table }) }, `Show all ${formatCount(all.length)}`)));
  };

  const answerCard = () => {
    const { verdict: outcome, lead, noise, gate, differences } = data.diff;
    return el("section", { class: "card", id: "findings" },
      verdict(outcome, outcome === "worse", lead.map((/** @type {string} */ text) => el("p", { class: "sentence" }, text)), hint(noise.text)),
      gate && verdict(`Gate ${gate.status}`, gate.status !== "passed", el("p", {}, gate.text)),
      differences.length > 0 && verdict("Differences", false,
        differences.map((/** @type {Row} */ each) => el("div", {}, `${titleOfKey(each.what)}: `, el("code", {}, each.base), " → ", el("code", {}, each.new)))));
  };

  const runsCard = () => card("Runs", figuresTable("runs", ["Run", "Side", "Host", "Ranks", "Threads", "Wall time"], ["base", "new"].flatMap((side) =>
    data.diff[side].map((/** @type {Row} */ run) => [el("span", { title: run.command }, run.name, run.flaw && el("span", { class: "worse" }, `  ${run.flaw}`)),
      side, run.host, run.ranks, run.threads, figureOrAbsent(run.wall_s, formatTime)]))));

  /** With both sides, a node's own width is its larger one, so that neither removed nor added code is lost.
   * @param {Row[]} nodes @param {string} side @returns {FlameTree} */
  const flameTree = (nodes, side) => {
    const parent = nodes.map((node) => node.parent ?? -1);
    const total = Float64Array.from(nodes, (node) => (side === "both" ? Math.max(node.base_self, node.new_self) : node[`${side}_self`]));
    for (let at = nodes.length - 1; at > 0; at--) total[parent[at]] += total[at];
    return { parent, total };
  };

  /** @param {Row} node @param {number} largest Change of any node itself. @param {(value: number) => string} format @returns {FlameLook} */
  const lookOf = (node, largest, format) => {
    const delta = node.new_self - node.base_self;
    const strength = node.changed ? 30 + 70 * Math.abs(delta) / largest : 0;
    const describe = (/** @type {number} */ base, /** @type {number} */ next) => `${format(base)} → ${format(next)} (${formatSigned(next - base, format)})`;
    return {
      name: node.parent === null ? "All" : node.name, cost: formatSigned(node.new_total - node.base_total, format),
      facts: [`${describe(node.base_total, node.new_total)} with callees`, `${describe(node.base_self, node.new_self)} in itself`,
        node.kind === "waiting" && "This is waiting, not work.", delta !== 0 && !node.changed && "Its own change is slight, or within the noise."],
      colour: `color-mix(in srgb, var(--${delta > 0 ? "wait" : "user"}) ${strength.toFixed(0)}%, var(--idle))`,
    };
  };

  /** @param {HTMLElement} root */
  const drawFlameGraph = (root) => {
    /** @type {Row[]} */
    const nodes = data.diff.tree?.nodes ?? [];
    const sides = [["both", "Both sides"], ["base", "Base"], ["new", "New"]];
    const side = sides.find(([name]) => name === getState("width"))?.[0] ?? "both";
    const tree = flameTree(nodes, side);
    const graph = el("div", { class: "flame" });
    if (nodes.length < 2) return root.append(emptyState("These runs hold no call paths that can be compared."));
    root.append(el("section", { class: "card" },
      el("div", { class: "controls" }, menu("Width", sides, side, (width) => setState({ width })),
        flameTop(tree.total) > 0 && el("a", { href: linkTo({ zoom: null }) }, "Zoom out"),
        colourKey([["wait", "More"], ["user", "Less"], ["idle", "No clear change"]])),
      graph, hint(`${capitalised(data.diff.tree.label)}, ${data.diff.tree.basis}. Colour is a function's own change, and the figure includes its callees. `,
        side === "both" && "Each function is as wide as on its larger side. ", FLAME_HELP)));
    const largest = nodes.reduce((most, node) => Math.max(most, Math.abs(node.new_self - node.base_self)), Number.MIN_VALUE);
    drawFlames(graph, tree, (at) => lookOf(nodes[at], largest, formatOf(data.diff.tree.unit)));
  };

  comparisonHeadings.diff = () => {
    const { base, new: next, warnings } = data.diff;
    const names = (/** @type {Row[]} */ runs) => (runs.length > 1 ? `${runs[0].name} and ${runs.length - 1} more` : runs[0].name);
    return { title: next[0].program ?? "Runs", facts: [`${names(base)} → ${names(next)}`], warnings: warnings.map((/** @type {Row} */ each) => each.text) };
  };

  registerView({
    name: "changes",
    title: "Changes",
    page: "diff",
    draw: (root) => root.append(el("div", {}, answerCard(), totalsCard(), changesCard("functions", "Function"), changesCard("waits", "Wait"),
      changesCard("regions", "Region"), changesCard("paths", "Call path"), runsCard())),
  });
  registerView({ name: "flame", title: "Differential flame graph", page: "diff", draw: drawFlameGraph });
}
