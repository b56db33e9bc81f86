/* The flame graph, with callers above their callees. */
{
  /** @param {number} call @returns {number} */
  const functionAt = (call) => data.program.calls.function[call];

  /** @param {number} call @param {Metric} metric @param {{self: Float64Array, total: Float64Array}} costs @returns {FlameLook} */
  function lookOf(call, metric, { self, total }) {
    const cost = `${formatMetric(metric, total[call])} · ${formatPercent(total[call] / total[0])}`;
    return {
      name: call ? functionName(functionAt(call)) : "All", cost, facts: [`${cost} with callees`, `${formatMetric(metric, self[call])} in itself`],
      colour: `var(--${call ? functionRole(functionAt(call)) : "idle"})`, state: { function: call ? functionAt(call) : null },
    };
  }

  /** @type {View["draw"]} */
  function draw(root, filter) {
    const { metric, control } = chooseMetric();
    const costs = costsByCall(metric.name, filter);
    const top = flameTop(costs.total);
    const graph = el("div", { class: "flame" });
    const matched = el("span", { class: "count", role: "status" });
    root.append(...filterCaveats(filter), el("section", { class: "card" },
      el("div", { class: "controls" }, searchBox(highlight), control,
        top > 0 && el("a", { href: linkTo({ zoom: null }) }, "Zoom out"),
        top > 0 && holdsView("callers") && el("a", { href: linkTo({ view: "callers", function: functionAt(top) }) }, "Callers and callees"), matched, roleLegend()),
      costs.total[0] ? graph : emptyState("There are no samples under this filter."),
      hint(`${metric.meaning}. Callers are above their callees, and width is cost, not order in time. `, FLAME_HELP)));
    const boxes = drawFlames(graph, { parent: data.program.calls.parent, total: costs.total }, (call) => lookOf(call, metric, costs));
    highlight();

    function highlight() {
      const isSought = searchTest();
      const searching = Boolean(getState("search"));
      boxes.forEach(({ call }, i) => graph.children[i].classList.toggle("dim", searching && !(call && isSought(functionAt(call)))));
      const inside = new Uint8Array(costs.self.length);
      let sum = 0;
      for (let call = 1; searching && call < inside.length; call++) {
        inside[call] = inside[data.program.calls.parent[call]] || Number(isSought(functionAt(call)));
        sum += inside[call] * costs.self[call];
      }
      matched.textContent = searching ? `Matches: ${formatMetric(metric, sum)} · ${formatPercent(sum / (costs.total[0] || 1))}` : "";
    }
  }

  registerView({ name: "flame", title: "Flame graph", draw });
}
