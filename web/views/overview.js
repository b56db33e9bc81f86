/* The answer first: how the run ended and what is worth mending, then where its time and memory went. */
{
  const ROWS_SHOWN = 8;

  /** A link if the profile has a function of that name. @param {string | null} name */
  function namedFunction(name, view = "callers") {
    const id = data.program.functions.name.indexOf(name);
    return id < 0 || !holdsView(view) ? name : functionLink(id, view);
  }

  /** Such as 0,4-7. @param {number[]} ranks */
  function rankList(ranks) {
    return ranks.map((rank, i) => {
      if (ranks[i - 1] !== rank - 1) return `,${rank}`;
      return ranks[i + 1] === rank + 1 ? "" : `-${rank}`;
    }).join("").slice(1);
  }

  /** @param {number[]} ranks */
  function describeRanks(ranks) {
    const list = rankList(ranks);
    return list.length > 40 ? counted(ranks.length, "rank") : `Rank${ranks.length > 1 ? "s" : ""} ${list}`;
  }

  /** @param {string[]} titles Those that begin with a blank are over numbers. @param {Child[][]} rows */
  function table(titles, rows) {
    const look = titles.map((title) => (title.startsWith(" ") ? "number" : "text"));
    return el("table", { class: "brief" }, el("thead", {}, el("tr", {}, titles.map((title, i) => el("th", { class: look[i] }, title)))),
      el("tbody", {}, rows.map((cells) => el("tr", {}, cells.map((cell, i) => el("td", { class: look[i] }, cell))))));
  }

  /** @param {any[]} stack */
  function stackList(stack) {
    return el("ol", { class: "frames" }, stack.map((frame) => el("li", {}, namedFunction(frame.function, "source"),
      el("span", { class: "count" }, frame.file ? ` ${baseName(frame.file)}:${frame.line}` : ` ${baseName(frame.module ?? "")}`,
        frame.repeats > 1 && ` (${frame.repeats} times)`),
      typeof frame.source === "string" && el("pre", {}, frame.source, frame.source_changed && "  (the file has changed since)"))));
  }

  /** @param {Filter} filter */
  function endings(filter) {
    /** @type {any[]} */
    const failures = data.report.endings.filter((/** @type {any} */ ending) => ending.failed && ending.ranks.some(filter.hasRank));
    const shown = failures.slice(0, ROWS_SHOWN).map((ending, index) => verdict(ending.first_failure ? "First failure" : "Ending", true,
      el("p", {}, `${describeRanks(ending.ranks)}: ${ending.text}`), ending.advice && hint(ending.advice),
      ending.order_uncertain && hint("Another rank failed at nearly the same time, so the order is uncertain."),
      ending.stack?.length > 0 && el("details", { open: index === 0 },
        el("summary", {}, ending.sampled ? "Last sampled call stack" : "Call stack"), stackList(ending.stack))));
    return [...shown, failures.length > ROWS_SHOWN && hint("There are more endings: hookline report --view endings lists all.")];
  }

  function hang() {
    const { text, groups = [], suspects = [] } = data.report.hang ?? {};
    return text && verdict("Hang", true, el("p", {}, text),
      el("ul", {}, groups.slice(0, 20).map((/** @type {any} */ group) => el("li", {}, group.text))),
      groups.length > 20 && hint(`And others, in ${counted(groups.length - 20, "more place")}.`),
      suspects.length > 0 && el("a", { href: linkTo({ view: "timeline", rank: rankList(suspects) }) }, "The suspects' timeline"));
  }

  /** The functions that a sentence names, in its order. @param {string} text */
  function functionsIn(text) {
    const words = ` ${text.replace(/[.,;:]?(\s|$)/g, " ")}`;
    /** @type {string[]} */
    const names = data.program.functions.name;
    // A system function with a plain name, such as time or read, is more likely a word of the sentence.
    const isTelling = (/** @type {string} */ name, /** @type {number} */ id) => /[_:]/.test(name) || functionRole(id) === "user";
    return [...new Set(names.filter((name, id) => isTelling(name, id) && words.includes(` ${name} `)))]
      .sort((a, b) => words.indexOf(a) - words.indexOf(b));
  }

  /** @param {any} finding @param {number} index */
  function findingEntry(finding, index) {
    const source = data.overview.evidence_views[index];
    const [text, command] = finding.text.split(/\n(?=export )/);
    const kind = finding.kind.replace("-", " ").replace(/\bio\b/, "I/O");
    return verdict(kind, false, el("p", {}, text), command && el("pre", {}, command),
      el("div", { class: "controls" }, finding.cost_s > 0 && el("span", { class: "count" }, `Costs ${formatTime(finding.cost_s)}`),
        functionsIn(text).slice(0, 4).map((name) => namedFunction(name)),
        source === "waits" && el("a", { href: linkTo({ view: "timeline" }) }, "Timeline")),
      el("details", {}, el("summary", {}, "Evidence"), el("pre", {}, data.overview.evidence[source]?.trim())));
  }

  /** @param {Filter} filter */
  function conclusions(filter) {
    const answer = data.overview.answer.trim().replaceAll("\n  ", " ");
    const found = [hang(), ...endings(filter), ...data.overview.findings.map(findingEntry)].filter(Boolean);
    return el("section", { class: "card", id: "findings" }, found,
      !found.length && holds("recording") && verdict("No finding", false, el("p", {}, filter.byRank ? "None of the chosen ranks is known to have failed." : "Nothing was found that needs mending.")),
      answer && verdict(data.report.run.event ?? "Time", false, el("p", {}, answer)));
  }

  /** @param {Filter} filter @returns {{rank: number, window: number, useful: number, peak: number}[]} */
  function chosenRanks(filter) {
    const { rank, window_us: window, useful_us: useful, peak_kb: peak } = data.overview.ranks;
    return [...rank.keys()].filter((i) => filter.hasRank(rank[i]))
      .map((i) => ({ rank: rank[i], window: window[i] / 1e6, useful: useful[i] / 1e6, peak: peak[i] * 1e3 }));
  }

  /** @param {number[]} values */
  const largest = (values) => values.reduce((most, value) => Math.max(most, value), 0);

  /** @param {Filter} filter @param {number} cpu */
  function cpuTile(filter, cpu) {
    const { run } = data.report;
    if (run.event) return figureTile(run.event, formatCount(cpu), `counted, on ${counted(groupedRankCount(filter), "rank")}`);
    if (holds("function_times")) return figureTile("CPU time", formatTime(cpu), `sampled, on ${counted(groupedRankCount(filter), "rank")}`);
    if (holds("cpu_time")) return figureTile("CPU time", formatTime(run.user_s), `of the whole run, on ${counted(run.ranks, "rank")}`);
    return figureTile("CPU time", "–", absence());
  }

  /** @param {Filter} filter @param {number} cpu */
  function tiles(filter, cpu) {
    const ranks = chosenRanks(filter);
    const inMpi = ranks.filter((rank) => rank.window);
    const mean = inMpi.reduce((sum, rank) => sum + rank.useful, 0) / inMpi.length;
    const [most, window] = [largest(inMpi.map((rank) => rank.useful)), largest(inMpi.map((rank) => rank.window))];
    const peak = largest(ranks.map((rank) => rank.peak));
    return el("div", { class: "tiles" },
      holds("wall_time") ? figureTile("Wall time", formatTime(data.report.run.wall_s), data.report.run.started?.replace("T", " ").replace(/:\d\dZ/, " UTC"))
        : figureTile("Wall time", "–", absence()),
      cpuTile(filter, cpu),
      inMpi.length > 1 && most > 0 && [
        figureTile("Parallel efficiency", formatPercent(mean / window), "balance × communication"),
        figureTile("Load balance", formatPercent(mean / most), "mean work ÷ most work"),
        figureTile("Communication", formatPercent(most / window), "most work ÷ elapsed"),
      ],
      peak > 0 && figureTile("Peak memory", formatBytes(peak), `resident, on rank ${ranks.find((rank) => rank.peak === peak)?.rank}`));
  }

  /** @param {ReturnType<typeof costsByFunction>} cpu */
  function hotFunctions({ self, sum }) {
    const ids = [...self.keys()].filter((id) => self[id]).sort((a, b) => self[b] - self[a]).slice(0, ROWS_SHOWN);
    const rows = ids.map((id) => [functionLink(id), el("span", {}, formatMetric(leadMetric(), self[id]),
      el("span", { class: "share", style: `--share: ${100 * self[id] / sum}%` }, formatPercent(self[id] / sum)))]);
    const { event } = data.report.run;
    return card(`Where the ${leadMetric().title} went`, ids.length ? table(["Function", ` Self ${event ?? "CPU"}`], rows) : emptyState("There are no samples."),
      hint(el("a", { href: linkTo({ view: "functions" }) }, "All functions")));
  }

  /** @param {Filter} filter */
  function rankBars(filter) {
    const all = chosenRanks(filter).filter((rank) => rank.window);
    const half = ROWS_SHOWN / 2;
    const shown = all.length > ROWS_SHOWN ? all.sort((a, b) => b.useful - a.useful).filter((_, i) => i < half || i >= all.length - half) : all;
    const longest = largest(all.map((rank) => rank.window));
    const part = (/** @type {string} */ name, /** @type {number} */ seconds) =>
      el("span", { style: `width: ${100 * seconds / longest}%; --role: var(--${name})`, title: formatTime(seconds) }, seconds > longest / 9 && formatTime(seconds));
    return all.length > 1 && card("Work and MPI, by rank", colourKey([["user", "Outside MPI"], ["mpi", "In MPI"]]),
      shown.map(({ rank, useful, window }) => el("div", { class: "rank-bar" }, el("a", { href: linkTo({ view: "functions", rank }) }, `Rank ${rank}`),
        el("div", {}, part("user", useful), part("mpi", window - useful)))),
      shown.length < all.length && hint(`Of ${counted(all.length, "rank")}, those with the most work and the least.`));
  }

  /** @param {Filter} filter */
  function waits(filter) {
    /** @type {any[]} */
    const rows = data.report.waits.filter((/** @type {any} */ wait) => filter.hasRank(wait.rank) && filter.hasThread(wait.thread));
    const who = (/** @type {string} */ kind, /** @type {number | null} */ rank, /** @type {number | null} */ thread) =>
      (kind === "mpi" ? (rank === null ? "–" : `rank ${rank}`) : thread === null ? "–" : `thread ${thread}`);
    return rows.length > 0 && card("Longest waits", table(["Who", "For", "Call", "In", "Meanwhile", " Time"], rows.slice(0, 6).map((wait) => [
      wait.kind === "mpi" ? `rank ${wait.rank}` : `rank ${wait.rank}, thread ${wait.thread}`, who(wait.kind, wait.for_rank, wait.for_thread),
      wait.call, namedFunction(wait.function), namedFunction(wait.meanwhile), formatTime(wait.wait_s)])),
    data.report.waits_left_out > 0 && hint(`The run's ${counted(data.report.waits_left_out, "shorter wait")} are not in this page.`));
  }

  /** The lowest and the highest of the ranks at each step; with few ranks, each. @param {any[]} curves */
  function memorySeries(curves) {
    if (curves.length <= 4) return curves.map((curve) => ({ title: describeRanks(curve.ranks) + (curve.ranks.length > 1 ? ", the highest" : ""), bytes: curve.bytes }));
    /** @type {number[][]} */
    const steps = curves[0].bytes.map((/** @type {number} */ _, /** @type {number} */ i) => curves.map((curve) => curve.bytes[i]).filter(Boolean));
    const lowest = curves[0].ranks.length > 1 ? `Lowest peak among groups of ${curves[0].ranks.length} ranks` : "Lowest rank";
    return [{ title: "Highest rank", bytes: steps.map(largest) }, { title: lowest, bytes: steps.map((step) => (step.length ? Math.min(...step) : 0)) }];
  }

  /** Round numbers from 0 to at least `most`. @param {number} most */
  function roundSteps(most) {
    const power = 10 ** Math.floor(Math.log10(most / 4));
    const step = power * ([1, 2, 5].find((factor) => factor * power * 4 >= most) ?? 10);
    return Array.from({ length: Math.ceil(most / step) + 1 }, (_, i) => i * step);
  }

  /** @param {Filter} filter */
  function memory(filter) {
    const curves = data.overview.memory.filter((/** @type {any} */ curve) => curve.ranks.some(filter.hasRank) && curve.bytes?.some(Boolean));
    if (!curves.length) return null;
    /** @type {{title: string, bytes: number[]}[]} */
    const series = memorySeries(curves);
    const step = curves[0].step_s;
    const end = step * series[0].bytes.length;
    const levels = roundSteps(largest(series.flatMap((line) => line.bytes)));
    const x = (/** @type {number} */ seconds) => 56 + 534 * Math.min(seconds / end, 1);
    const y = (/** @type {number} */ bytes) => 170 - 160 * bytes / largest(levels);
    const colours = ["user", "mpi", "openmp", "lock"];
    return card("Resident memory over time", colourKey(series.map((line, i) => [colours[i], line.title])),
      svg("svg", { class: "memory", viewBox: "0 0 610 192", role: "img", "aria-label": "Resident memory over time" },
        filter.byTime && svg("rect", { x: x(filter.from), width: x(filter.to) - x(filter.from), y: 10, height: 160 }),
        levels.flatMap((level) => [svg("line", { x1: x(0), x2: x(end), y1: y(level), y2: y(level) }),
          svg("text", { x: 48, y: y(level) + 4, "text-anchor": "end" }, formatBytes(level))]),
        roundSteps(end).filter((time) => time <= end).map((time) => svg("text", { x: x(time), y: 187, "text-anchor": "middle" }, formatTime(time))),
        series.map((line, i) => svg("polyline", {
          style: `stroke: var(--${colours[i]})`, "stroke-dasharray": ["", "7 3", "2 3", "9 3 2 3"][i],
          points: line.bytes.map((bytes, at) => (bytes ? `${x((at + 0.5) * step)},${y(bytes)}` : "")).join(" "),
        }))));
  }

  /** A region's name, and whether its times are estimates. @param {any} region */
  function markedRegion(region) {
    const mark = (region.timed_share ?? 1) < 1
      ? ` (estimated: ${Math.max(1, Math.floor(100 * region.timed_share))}% timed)`
      : region.self_estimated && " (self estimated)";
    return mark ? el("span", {}, namedFunction(region.name), mark) : namedFunction(region.name);
  }

  function regions() {
    /** @type {any[]} */
    const rows = data.report.regions.slice(0, ROWS_SHOWN);
    return rows.length > 0 && card(`Regions: ${regionClock()} time, over all ranks and threads`, table(["Region", " Calls", " Self", " Total"],
      rows.map((region) => [markedRegion(region), formatCount(region.calls), formatTime(region.self_s), formatTime(region.total_s)])));
  }

  /** @type {View["draw"]} */
  function draw(root, filter) {
    const cpu = costsByFunction("cpu", filter);
    /** @type {{text: string, loud: boolean}[]} */
    const notes = data.report.notes;
    const quiet = notes.filter((note) => !note.loud);
    const filtered = filter.byRank || filter.byThread || filter.byTime;
    fillElement(root, {}, [
      filtered && el("p", { class: "notice" }, "Findings and regions are of the whole run. Efficiency and memory follow only the choice of ranks."),
      filterCaveats(filter), conclusions(filter), tiles(filter, cpu.sum),
      el("div", { class: "columns" }, el("div", {}, !hasOnlyRegions() && hotFunctions(cpu), regions()), el("div", {}, rankBars(filter), memory(filter))),
      waits(filter),
      quiet.length > 0 && card("What was lost, estimated or not measured", el("ul", { id: "notes" }, quiet.map((note) => el("li", {}, note.text)))),
    ]);
  }

  registerView({ name: "overview", title: "Overview", draw });
}
