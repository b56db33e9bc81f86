/* One function, between those that call it and those that it calls. */
{
  const ROWS_SHOWN = 25;

  /** The nearest caller that is code, and no region; or 0. @param {number} call @returns {number} */
  function callerOf(call) {
    const { calls, functions } = data.program;
    let caller = calls.parent[call];
    while (caller > 0 && functions.kind[calls.function[caller]] === FunctionKind.region) caller = calls.parent[caller];
    return caller;
  }

  /** Each cost goes to the caller of the function's outermost call, and to the callee of its innermost, so both sides add up.
   * @param {number} id @param {{self: Float64Array, total: Float64Array}} costs */
  function neighbours(id, { self, total }) {
    const { calls, functions } = data.program;
    /** @type {Map<number, number>[]} */
    const [callers, callees] = [new Map(), new Map()];
    const through = new Int32Array(self.length).fill(-1);
    for (let call = 1; call < self.length; call++) {
      const [own, above] = [calls.function[call], through[calls.parent[call]]];
      if (own === id && above < 0 && total[call]) {
        const caller = callerOf(call) ? calls.function[callerOf(call)] : -1;
        callers.set(caller, (callers.get(caller) ?? 0) + total[call]);
      }
      through[call] = own === id || (above === id && functions.kind[own] !== FunctionKind.region) ? own : above;
      if (self[call] && through[call] >= 0 && through[call] !== id) callees.set(through[call], (callees.get(through[call]) ?? 0) + self[call]);
    }
    return { callers, callees };
  }

  /** @param {string} title @param {Map<number, number>} costs @param {Metric} metric @param {number} whole */
  function side(title, costs, metric, whole) {
    const rows = [...costs].sort((a, b) => b[1] - a[1]);
    const items = rows.slice(0, ROWS_SHOWN).map(([id, value]) => el("li", { "data-value": value, style: `--share: ${100 * value / whole}%` },
      id < 0 ? el("span", { class: "name" }, "(start of the stack)") : functionLink(id),
      el("span", { class: "number" }, formatMetric(metric, value)), el("span", { class: "number count" }, formatPercent(value / whole))));
    const section = card(title, rows.length ? el("ol", {}, items) : emptyState("None was sampled."),
      rows.length > ROWS_SHOWN && hint(`And ${rows.length - ROWS_SHOWN} smaller ones.`));
    section.id = title.toLowerCase();
    return section;
  }

  /** @param {number} id @param {Metric} metric @param {ReturnType<typeof costsByFunction>} costs */
  function middle(id, metric, costs) {
    const { functions, files, modules } = data.program;
    const file = files[functions.file[id]];
    const place = [file && `${baseName(file)}:${functions.line[id]}`, baseName(modules[functions.module[id]] ?? "")];
    const figures = Object.entries({ Total: costs.total[id], Self: costs.self[id] }).map(([title, value]) =>
      figureTile(title, formatMetric(metric, value), `${formatPercent(value / (costs.sum || 1))} of all`));
    const links = views.filter((view) => ["source", "disassembly"].includes(view.name))
      .map((view) => el("a", { href: linkTo({ view: view.name, function: id }) }, view.title));
    return el("section", { class: "card", id: "chosen" }, el("h2", {}, colourDot(functionRole(id)), functionName(id)),
      hint(place.filter(Boolean).join(" · ")), el("div", { class: "tiles" }, figures),
      el("div", { class: "controls" }, links, el("a", { href: linkTo({ view: "flame", search: functionName(id), zoom: null }) }, "Flame graph")));
  }

  /** @type {View["draw"]} */
  function draw(root, filter) {
    const { metric, control } = chooseMetric(({ name }) => costsByFunction(name, filter).total[chosenFunction()] > 0);
    const costs = costsByFunction(metric.name, filter);
    const ranking = [...costs.total.keys()].filter((id) => costs.total[id]).sort((a, b) => costs.self[b] - costs.self[a]);
    const id = chosenFunction() >= 0 ? chosenFunction() : ranking[0];
    root.append(...filterCaveats(filter));
    if (id === undefined) {
      root.append(el("div", { class: "controls" }, control), emptyState("There are no samples under this filter."));
      return;
    }
    const { callers, callees } = neighbours(id, costsByCall(metric.name, filter));
    const choices = [...new Set([id, ...ranking.slice(0, 500)])].map((choice) => [String(choice), functionName(choice)]);
    root.append(
      el("div", { class: "controls" }, menu("Function", choices, String(id), (choice) => setState({ function: choice, metric: metric.name })), control, roleLegend()),
      el("div", { class: "butterfly" },
        side("Callers", callers, metric, costs.total[id]), middle(id, metric, costs), side("Callees", callees, metric, costs.total[id])),
      hint(`${metric.meaning}. Shares are of the chosen function's total. A recursive call counts once.`));
  }

  registerView({ name: "callers", title: "Callers", draw });
}
