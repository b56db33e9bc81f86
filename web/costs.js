/* The costs of call paths under the filter, from src/html/costs.c. */

/**
 * @typedef {object} Metric
 * @property {string} name
 * @property {string} title
 * @property {"s" | "bytes" | "count"} unit
 * @property {string} meaning
 * @property {boolean} [atCallSite] It knows only the place of the call, and not the whole stack.
 */

/** @type {Metric[]} */
const allMetrics = [
  { name: "cpu", title: "CPU time", unit: "s", meaning: "CPU time, estimated from samples" },
  { name: "region", title: "Regions", unit: "s", meaning: "Measured time in regions, summed over threads" },
  { name: "off_cpu", title: "Off CPU", unit: "s", meaning: "Time asleep or blocked, estimated from samples" },
  { name: "mpi", title: "MPI", unit: "s", meaning: "Measured time in MPI calls", atCallSite: true },
  { name: "wait", title: "Wait", unit: "s", meaning: "Estimated waiting for late ranks and threads", atCallSite: true },
  { name: "lock", title: "Lock", unit: "s", meaning: "Waiting for locks", atCallSite: true },
  { name: "heap", title: "Heap at peak", unit: "bytes", meaning: "Memory held at each rank's peak, estimated from samples" },
  { name: "allocated", title: "Allocated", unit: "bytes", meaning: "All memory that was allocated, estimated from samples" },
];

/** What stands first everywhere: CPU time, or the first event of a run that has no times. @returns {Metric} */
function leadMetric() {
  const { event } = data.report.run;
  if (event) return { name: "cpu", title: event, unit: "count", meaning: `Counts of ${event}; deeper paths are estimated` };
  return holds("call_paths") ? allMetrics[0] : { ...allMetrics[0], meaning: `${allMetrics[0].meaning}, on paths estimated from a call graph` };
}

/** Those that the run has, CPU time first. */
function metrics() {
  if (hasOnlyRegions()) return allMetrics.filter(({ name }) => name === "region");
  return [leadMetric(), ...allMetrics.slice(1).filter(({ name }) => data.costs.groups.some((/** @type {any} */ group) => group.costs[name]))];
}

/** @param {{unit: string}} metric @param {number} value */
function formatMetric(metric, value) {
  return metric.unit === "s" ? formatTime(value) : metric.unit === "bytes" ? formatBytes(value) : formatCount(value);
}

/** The groups of ranks that have a chosen rank. Unless the run is large, each rank is a group. @param {Filter} filter @returns {any[]} */
function chosenGroups(filter) {
  return data.costs.groups.filter((/** @type {any} */ group) => group.ranks.some(filter.hasRank));
}

/** @param {Filter} filter @returns {number} */
function groupedRankCount(filter) {
  return chosenGroups(filter).reduce((count, group) => count + group.ranks.length, 0);
}

/** A slice of time that the range cuts counts in proportion. @param {Float64Array} sums @param {any} samples @param {Filter} filter */
function addSamples(sums, samples, filter) {
  const width = data.costs.slice_s;
  for (let i = 0; i < samples.context.length; i++) {
    const start = samples.slice[i] * width;
    const overlap = Math.min(start + width, filter.to) - Math.max(start, filter.from);
    if (overlap > 0 && filter.hasThread(samples.thread[i])) sums[samples.context[i]] += samples.us[i] * overlap / width / 1e6;
  }
}

/**
 * The cost of each context itself, in the metric's unit. Only `cpu` follows a time range.
 * @param {string} name Of a metric.
 * @param {Filter} filter
 * @param {any[]} groups
 */
function costsByContext(name, filter, groups = chosenGroups(filter)) {
  const sums = new Float64Array(data.program.contexts.parent.length);
  const scale = [leadMetric(), ...allMetrics].find((metric) => metric.name === (name === "stated" ? "cpu" : name))?.unit === "s" ? 1e-9 : 1;
  for (const group of groups) {
    if (name === "cpu" && filter.byTime) {
      addSamples(sums, group.samples, filter);
      continue;
    }
    // As in the report, idle helper threads count only when they are asked for by number.
    for (const costs of [group.costs[name], name === "off_cpu" && filter.byThread && group.costs.idle]) {
      for (let i = 0; costs && i < costs.context.length; i++) {
        if (filter.hasThread(costs.thread[i])) sums[costs.context[i]] += costs.value[i] * scale;
      }
    }
  }
  return sums;
}

/** For each node of the tree of functions, its own cost and that with its callees. @param {string} name @param {Filter} filter */
function costsByCall(name, filter) {
  const { contexts, calls } = data.program;
  const self = new Float64Array(calls.parent.length);
  costsByContext(name, filter).forEach((value, context) => (self[contexts.call[context]] += value));
  const total = self.slice();
  for (let call = total.length - 1; call > 0; call--) total[calls.parent[call]] += total[call];
  return { self, total };
}

/** Whether no caller is the same function. Summing only these counts a recursion once. @param {number} call */
function isOutermost(call) {
  const { calls } = data.program;
  let caller = calls.parent[call];
  while (caller > 0 && calls.function[caller] !== calls.function[call]) caller = calls.parent[caller];
  return caller <= 0;
}

/** The same for each function. @param {string} name @param {Filter} filter */
function costsByFunction(name, filter) {
  const { calls, functions } = data.program;
  const byCall = costsByCall(name, filter);
  const self = new Float64Array(functions.name.length);
  const total = self.slice();
  for (let call = 1; call < calls.parent.length; call++) {
    self[calls.function[call]] += byCall.self[call];
    if (byCall.total[call] && isOutermost(call)) total[calls.function[call]] += byCall.total[call];
  }
  // An imported file may state totals, which are truer than its estimated paths.
  if (name === "cpu" && data.report.run.imported) {
    costsByCall("stated", filter).self.forEach((value, call) => value && (total[calls.function[call]] = value));
  }
  return { self, total, sum: byCall.total[0] };
}

/** The metric that the reader chose for call paths, and the menu for it.
 * @param {(metric: Metric) => boolean} suits Without a choice, the first that suits is taken. */
function chooseMetric(suits = () => true) {
  const choices = metrics().filter((metric) => !metric.atCallSite);
  const metric = choices.find(({ name }) => name === getState("metric")) ?? choices.find(suits) ?? choices[0];
  const options = choices.map(({ name, title }) => [name, title]);
  return { metric, control: menu("Measure", options, metric.name, (name) => setState({ metric: name })) };
}

/** Lines on where these costs do not follow the filter exactly. @param {Filter} filter */
function filterCaveats(filter) {
  const groupRanks = data.costs.groups[0].ranks.length;
  const rankCount = groupedRankCount(filter);
  return [
    filter.byTime && `In a time range, CPU time is an estimate from the samples that kept their time, in steps of ${
      formatTime(data.costs.slice_s)}. The range does not apply to other measures, which cover the whole run.`,
    groupRanks > 1 && `To keep the page small, ranks are folded into groups of ${groupRanks}. The filter takes whole groups: ${
      counted(rankCount, "rank")} now. For single ranks, make a page with hookline html --rank.`,
    !rankCount && "The run has no such rank.",
  ].map((text) => text && el("p", { class: "notice" }, text)).filter((line) => line instanceof Node);
}
