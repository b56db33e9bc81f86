/* A table of all functions, to sort and search. */
{
  const ROWS_SHOWN = 200;

  /** @typedef {{key: string, title: string, unit: string, meaning: string, values: Float64Array}} Column */

  /** As in the report, a cost goes to the nearest function of the user's own; a call such as MPI_Send has it too.
   * @param {Metric} metric @param {Filter} filter */
  function costsByOwner(metric, filter) {
    const { contexts, calls, functions } = data.program;
    const values = new Float64Array(functions.name.length);
    costsByContext(metric.name, filter).forEach((value, context) => {
      if (!value) return;
      const leaf = calls.function[contexts.call[context]];
      values[contexts.owner[context]] += value;
      if (metric.atCallSite && leaf !== contexts.owner[context]) values[leaf] += value;
    });
    return values;
  }

  /** @param {Filter} filter @returns {Column[]} */
  function counterColumns(filter) {
    const columns = new Map();
    for (const counter of chosenGroups(filter).flatMap((group) => group.counters)) {
      const column = columns.get(counter.name) ?? {
        key: `counter ${counter.name}`, title: counter.name, unit: "count",
        meaning: data.report.run.imported ? "Events in the function itself, of all threads"
          : "Events in the function and the system's libraries that it calls, estimated from samples, of all threads and the whole run",
        values: new Float64Array(data.program.functions.name.length),
      };
      for (let i = 0; i < counter.value.length; i++) column.values[counter.function[i]] += counter.value[i];
      columns.set(counter.name, column);
    }
    return [...columns.values()];
  }

  /** @param {Filter} filter @param {{self: Float64Array, total: Float64Array}} cpu @returns {Column[]} */
  function makeColumns(filter, cpu) {
    const { title, unit } = leadMetric();
    const { event } = data.report.run;
    return [
      { key: "self", title: `Self ${event ?? "CPU"}`, unit, meaning: `${title} in the function itself`, values: cpu.self },
      { key: "total", title: `Total ${event ?? "CPU"}`, unit, meaning: `${title} with all that it calls`, values: cpu.total },
      ...metrics().slice(1).map((metric) => ({
        ...metric, key: metric.name,
        values: metric.name === "off_cpu" ? costsByFunction(metric.name, filter).total : costsByOwner(metric, filter),
      })),
      ...counterColumns(filter).filter((column) => column.title !== event),
    ];
  }

  /** @param {{key: string, title: string, meaning?: string}} column @param {string} sortKey */
  function heading({ key, title, meaning }, sortKey) {
    const rising = (key === "name") !== (getState("order") === "reverse");
    const order = key === sortKey && !getState("order") ? "reverse" : null;
    return el("th", { class: key !== "name" && "number", title: meaning, "aria-sort": key === sortKey && (rising ? "ascending" : "descending") },
      el("a", { href: linkTo({ sort: key, order }), "data-focus": `sort ${key}` }, title));
  }

  /** @param {number} id @param {Column[]} columns @param {number} cpuSum */
  function row(id, columns, cpuSum) {
    const { functions, modules } = data.program;
    const module = modules[functions.module[id]] ?? "";
    const cells = columns.map((column, index) => {
      const value = column.values[id];
      const share = cpuSum ? value / cpuSum : 0;
      return el("td", { class: "number", "data-column": column.key, "data-value": value },
        value ? formatMetric(column, value) : el("span", { class: "nothing" }, "–"),
        index < 2 && el("span", { class: "share", style: `--share: ${100 * share}%` }, value > 0 && formatPercent(share)));
    });
    return el("tr", {}, el("td", { class: "wide" }, functionLink(id)), cells, el("td", { class: "module", title: module }, baseName(module)));
  }

  /** @param {Column[]} columns @param {string} sortKey */
  function sortedFunctions(columns, sortKey) {
    /** @type {{name: string[], kind: number[]}} */
    const { name, kind } = data.program.functions;
    const values = columns.find((column) => column.key === sortKey)?.values;
    const total = columns[1].values;
    const ids = [...name.keys()].filter((id) => kind[id] !== FunctionKind.region && columns.some((column) => column.values[id]));
    ids.sort((a, b) => (values ? values[b] - values[a] || total[b] - total[a] : name[a].localeCompare(name[b])));
    return getState("order") === "reverse" ? ids.reverse() : ids;
  }

  /** @type {View["draw"]} */
  function draw(root, filter) {
    const cpu = costsByFunction("cpu", filter);
    const columns = makeColumns(filter, cpu);
    const sortKey = ["name", ...columns.map((column) => column.key)].find((key) => key === getState("sort")) ?? "self";
    const ids = sortedFunctions(columns, sortKey);
    const body = el("tbody");
    const count = el("span", { class: "count", role: "status" });
    let limit = ROWS_SHOWN;
    const more = el("button", { type: "button", onclick: () => fill(limit *= 4) }, "Show more");

    /** @param {number} most */
    function fill(most) {
      const found = ids.filter(searchTest());
      body.replaceChildren(...found.slice(0, most).map((id) => row(id, columns, cpu.sum)));
      count.textContent = `${found.length > most ? `${formatCount(most)} of ` : ""}${counted(found.length, "function")} · ${formatMetric(leadMetric(), cpu.sum)} of ${leadMetric().title} in all`;
      more.hidden = found.length <= most;
    }

    fill(limit);
    const head = el("tr", {}, [{ key: "name", title: "Function" }, ...columns].map((column) => heading(column, sortKey)), el("th", {}, "Module"));
    root.append(...filterCaveats(filter), el("section", { class: "card" },
      el("div", { class: "controls" }, searchBox(() => fill(limit)), count, roleLegend()),
      el("div", { class: "scrolls" }, el("table", { class: "functions" }, el("thead", {}, head), body)), more,
      hint("Sums over the chosen ranks and threads. ", data.report.run.imported ? "Total includes callees." : [
        "CPU time and memory are estimated from samples. Total and off CPU include callees. ",
        "MPI, wait, lock and memory go to the nearest function in your own code; the first three also show beside the call itself."],
        columns.some((column) => column.unit === "count") && " Counters cover all threads.")));
  }

  registerView({ name: "functions", title: "Functions", draw });
}
