/* Draws a tree as a flame graph, with callers above their callees. Its state: zoom. */

const FLAME_ROW_HEIGHT = 22;
const NARROWEST_FLAME = 2;
const FLAME_HELP = "Click or Enter zooms in, arrow keys move, Escape zooms out.";

/** @typedef {{call: number, depth: number, left: number, width: number}} FlameBox */
/** @typedef {{parent: ArrayLike<number>, total: Float64Array}} FlameTree Node 0 is the root. */
/** @typedef {{name: string, cost: string, facts: Child[], colour: string, state?: StateChanges}} FlameLook A click adds `state`. */

/** Each node's callees, the largest first. @param {FlameTree} tree */
function flameCallees({ parent, total }) {
  /** @type {number[][]} */
  const callees = Array.from(total, () => []);
  for (let call = 1; call < total.length; call++) if (total[call]) callees[parent[call]].push(call);
  for (const list of callees) list.sort((a, b) => total[b] - total[a]);
  return callees;
}

/** The boxes of `top` and beneath it, after those of its callers. @param {FlameTree} tree @param {number} top @param {number} width */
function layOutFlames(tree, top, width) {
  const { parent, total } = tree;
  const callees = flameCallees(tree);
  const path = [top];
  while (path[0] > 0) path.unshift(parent[path[0]]);
  const boxes = path.map((call, depth) => ({ call, depth, left: 0, width }));
  for (let i = boxes.length - 1; i < boxes.length; i++) {
    let { left } = boxes[i];
    for (const call of callees[boxes[i].call]) {
      const box = { call, depth: boxes[i].depth + 1, left, width: width * total[call] / total[top] };
      if (box.width >= NARROWEST_FLAME) boxes.push(box);
      left += box.width;
    }
  }
  return boxes;
}

/** The box that an arrow key leads to. @param {FlameTree} tree @param {FlameBox[]} boxes @param {number} index @param {string} key */
function neighbourFlame({ parent }, boxes, index, key) {
  const { call, depth } = boxes[index];
  if (key === "ArrowUp") return boxes.findIndex((box) => box.call === parent[call]);
  if (key === "ArrowDown") return boxes.findIndex((box) => box.depth === depth + 1 && parent[box.call] === call);
  const next = index + (key === "ArrowLeft" ? -1 : 1);
  return boxes[next]?.depth === depth ? next : -1;
}

/** Drops namespaces and modules until the name fits, since its end tells most. @param {string} name @param {number} room In letters. */
function shortenedName(name, room) {
  while (name.length + 1 > room && /^\w+::./.test(name)) name = name.replace(/^\w+::/, "");
  return name;
}

/** The node that the reader has zoomed in on. @param {Float64Array} total */
function flameTop(total) {
  return total[Number(getState("zoom"))] ? Number(getState("zoom")) : 0;
}

/** @param {FlameBox} box @param {number} top @param {number} value @param {FlameLook} look */
function flameButton({ call, depth, left, width }, top, value, { name, cost, facts, colour, state }) {
  const explain = (/** @type {{clientX: number, clientY: number}} */ at) => showTooltip(at, name, ...facts);
  const box = el("button", {
    type: "button", tabindex: call === top ? 0 : -1, "data-focus": `call ${call}`, "data-value": value, "aria-label": `${name}, ${cost}`,
    class: call < top && "above",
    style: `left: ${left}px; width: ${width - 1}px; top: ${depth * FLAME_ROW_HEIGHT}px; --role: ${colour}`,
    onclick: () => setState({ zoom: call || null, ...state }),
    onpointermove: explain,
    onpointerleave: hideTooltip,
    onkeyup: () => explain({ clientX: box.getBoundingClientRect().left, clientY: box.getBoundingClientRect().bottom }),
    onblur: hideTooltip,
  }, width > 28 && el("span", {}, shortenedName(name, width / 7)), width > 130 + 7 * name.length && el("small", {}, cost));
  return box;
}

/** Fills `graph`, which is in the document, with a button for each of the boxes that it returns.
 * @param {HTMLElement} graph @param {FlameTree} tree @param {(call: number) => FlameLook} lookOf */
function drawFlames(graph, tree, lookOf) {
  const top = flameTop(tree.total);
  const boxes = tree.total[0] ? layOutFlames(tree, top, graph.clientWidth) : [];
  const buttons = boxes.map((box) => graph.appendChild(flameButton(box, top, tree.total[box.call], lookOf(box.call))));
  graph.style.height = `${((boxes.at(-1)?.depth ?? 0) + 1) * FLAME_ROW_HEIGHT}px`;
  graph.addEventListener("keydown", (event) => {
    if (event.key === "Escape") setState({ zoom: null });
    if (!event.key.startsWith("Arrow")) return;
    event.preventDefault();
    buttons[neighbourFlame(tree, boxes, buttons.findIndex((button) => button === event.target), event.key)]?.focus();
  });
  return boxes;
}
