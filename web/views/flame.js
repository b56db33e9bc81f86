/* The flame graph, with callers above their callees. */
{
  const ROW_HEIGHT = 22;
  const NARROWEST = 2;

  /** @typedef {{call: number, depth: number, left: number, width: number}} Box */

  /** Each node's callees, the largest first. @param {Float64Array} total */
  function calleesOf(total) {
    /** @type {number[][]} */
    const callees = Array.from(total, () => []);
    for (let call = 1; call < total.length; call++) if (total[call]) callees[data.program.calls.parent[call]].push(call);
    for (const list of callees) list.sort((a, b) => total[b] - total[a]);
    return callees;
  }

  /** The boxes of `top` and beneath it, after those of its callers. @param {Float64Array} total @param {number} top @param {number} width */
  function layOut(total, top, width) {
    const callees = calleesOf(total);
    const path = [top];
    while (path[0] > 0) path.unshift(data.program.calls.parent[path[0]]);
    const boxes = path.map((call, depth) => ({ call, depth, left: 0, width }));
    for (let i = boxes.length - 1; i < boxes.length; i++) {
      let { left } = boxes[i];
      for (const call of callees[boxes[i].call]) {
        const box = { call, depth: boxes[i].depth + 1, left, width: width * total[call] / total[top] };
        if (box.width >= NARROWEST) boxes.push(box);
        left += box.width;
      }
    }
    return boxes;
  }

  /** The box that an arrow key leads to. @param {Box[]} boxes @param {number} index @param {string} key */
  function neighbour(boxes, index, key) {
    const { parent } = data.program.calls;
    const { call, depth } = boxes[index];
    if (key === "ArrowUp") return boxes.findIndex((box) => box.call === parent[call]);
    if (key === "ArrowDown") return boxes.findIndex((box) => box.depth === depth + 1 && parent[box.call] === call);
    const next = index + (key === "ArrowLeft" ? -1 : 1);
    return boxes[next]?.depth === depth ? next : -1;
  }

  /** Drops namespaces and modules until the name fits, since its end tells most. @param {string} name @param {number} room In letters. */
  function shortened(name, room) {
    while (name.length + 1 > room && /^\w+::./.test(name)) name = name.replace(/^\w+::/, "");
    return name;
  }

  /** @param {number} call @returns {number} */
  const functionAt = (call) => data.program.calls.function[call];

  /** @param {Box} box @param {number} top @param {Metric} metric @param {{self: Float64Array, total: Float64Array}} costs */
  function drawBox({ call, depth, left, width }, top, metric, { self, total }) {
    const name = call ? functionName(functionAt(call)) : "All";
    const cost = `${formatMetric(metric, total[call])} · ${formatPercent(total[call] / total[0])}`;
    const explain = (/** @type {{clientX: number, clientY: number}} */ at) =>
      showTooltip(at, name, `${cost} with callees`, `${formatMetric(metric, self[call])} in itself`);
    const box = el("button", {
      type: "button", tabindex: call === top ? 0 : -1, "data-focus": `call ${call}`, "data-value": total[call], "aria-label": `${name}, ${cost}`,
      class: call < top && "above",
      style: `left: ${left}px; width: ${width - 1}px; top: ${depth * ROW_HEIGHT}px; --role: var(--${call ? functionRole(functionAt(call)) : "idle"})`,
      onclick: () => setState({ zoom: call || null, function: call ? functionAt(call) : null }),
      onpointermove: explain,
      onpointerleave: hideTooltip,
      onkeyup: () => explain({ clientX: box.getBoundingClientRect().left, clientY: box.getBoundingClientRect().bottom }),
      onblur: hideTooltip,
    }, width > 28 && el("span", {}, shortened(name, width / 7)), width > 130 + 7 * name.length && el("small", {}, cost));
    return box;
  }

  /** @param {HTMLElement} graph @param {Box[]} boxes @param {KeyboardEvent} event */
  function navigate(graph, boxes, event) {
    const buttons = [...graph.querySelectorAll("button")];
    if (event.key === "Escape") setState({ zoom: null });
    if (!event.key.startsWith("Arrow")) return;
    event.preventDefault();
    buttons[neighbour(boxes, buttons.findIndex((button) => button === event.target), event.key)]?.focus();
  }

  /** @type {View["draw"]} */
  function draw(root, filter) {
    const { metric, control } = chooseMetric();
    const costs = costsByCall(metric.name, filter);
    const top = costs.total[Number(getState("zoom"))] ? Number(getState("zoom")) : 0;
    const graph = el("div", { class: "flame" });
    const matched = el("span", { class: "count", role: "status" });
    root.append(...filterCaveats(filter), el("section", { class: "card" },
      el("div", { class: "controls" }, searchBox(highlight), control,
        top > 0 && el("a", { href: linkTo({ zoom: null }) }, "Zoom out"),
        top > 0 && holdsView("callers") && el("a", { href: linkTo({ view: "callers", function: functionAt(top) }) }, "Callers and callees"), matched, roleLegend()),
      costs.total[0] ? graph : emptyState("There are no samples under this filter."),
      hint(`${metric.meaning}. Callers are above their callees, and width is cost, not order in time. `,
        "Click or Enter zooms in, arrow keys move, Escape zooms out.")));
    const boxes = costs.total[0] ? layOut(costs.total, top, graph.clientWidth) : [];
    for (const box of boxes) graph.append(drawBox(box, top, metric, costs));
    graph.style.height = `${((boxes.at(-1)?.depth ?? 0) + 1) * ROW_HEIGHT}px`;
    graph.addEventListener("keydown", (event) => navigate(graph, boxes, event));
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
