/* The communication matrix, from src/html/matrix.c. Its state: cell (bytes or messages). */

/** @typedef {{from: number, to: number, messages: number, bytes: number}} Traffic */

/** Of the whole run. @param {Filter} filter @returns {Traffic[]} */
function storedTraffic(filter) {
  const { block, cells } = data.matrix;
  const traffic = [];
  for (let at = 0; at < cells.length; at += 4) {
    let isChosen = false;
    for (let rank = cells[at]; rank < cells[at] + block && !isChosen; rank++) isChosen = filter.hasRank(rank);
    if (isChosen) traffic.push({ from: cells[at], to: cells[at + 1], messages: cells[at + 2], bytes: cells[at + 3] });
  }
  return traffic;
}

/** Of the messages that the chosen threads sent in the time range. @param {Filter} filter */
function tracedTraffic(filter) {
  const { lanes, messages } = runHistory();
  const weight = data.timeline.all_messages / data.timeline.kept_messages;
  /** @type {Map<number, Traffic>} */
  const traffic = new Map();
  messages.sent.forEach((sent, id) => {
    const [from, to] = [lanes[messages.from[id]], lanes[messages.to[id]]];
    if (!from || !to || !isLaneChosen(from, filter) || (filter.byTime && (sent < filter.from || sent >= filter.to))) return;
    const pair = traffic.get(from.rank * 2 ** 26 + to.rank) ?? { from: from.rank, to: to.rank, messages: 0, bytes: 0 };
    pair.messages += weight;
    pair.bytes += weight * messages.bytes[id];
    traffic.set(from.rank * 2 ** 26 + to.rank, pair);
  });
  return [...traffic.values()];
}

/** @param {number} first @param {number} count */
function rankSpanName(first, count) {
  return count > 1 ? `ranks ${first}-${first + count - 1}` : `rank ${first}`;
}

/** Sums for a square of at most 256 cells a side. @param {Traffic[]} traffic @param {number} block */
function trafficGrid(traffic, block) {
  const first = traffic.reduce((least, pair) => Math.min(least, pair.from, pair.to), Infinity);
  const ranks = traffic.reduce((most, pair) => Math.max(most, pair.from, pair.to), 0) + block - first;
  const step = block * Math.ceil(ranks / block / 256);
  const side = Math.ceil(ranks / step);
  const sums = numberColumns(["messages", "bytes"], side * side);
  for (const pair of traffic) {
    const cell = Math.floor((pair.from - first) / step) * side + Math.floor((pair.to - first) / step);
    sums.messages[cell] += pair.messages;
    sums.bytes[cell] += pair.bytes;
  }
  return { first, step, side, ...sums };
}

/** @param {HTMLElement} parent @param {ReturnType<typeof trafficGrid>} grid @param {"bytes" | "messages"} measure */
function paintMatrix(parent, grid, measure) {
  const { first, step, side } = grid;
  const { canvas, pen, width } = addCanvas(parent, 340, { id: "matrix", "aria-label": "Senders down, receivers across. The table has the largest pairs." });
  const size = Math.min(width - 70, 296) / side;
  const [left, top] = [Math.max(64, (width - size * side) / 2), 42];
  const most = grid[measure].reduce((a, b) => Math.max(a, b), 1);
  const format = measure === "bytes" ? formatBytes : formatCount;
  const [empty, gap] = [colour("raised"), size > 8 ? 1 : 0];
  const shades = Array.from({ length: 65 }, (_, i) => heatColour(0.15 + 0.85 * i / 64));
  pen.textAlign = "center";
  grid[measure].forEach((value, cell) => {
    const [x, y] = [left + (cell % side) * size, top + Math.floor(cell / side) * size];
    pen.fillStyle = grid.messages[cell] ? shades[Math.round(64 * value / most)] : empty;
    pen.fillRect(Math.round(x), Math.round(y), Math.round(x + size) - Math.round(x) - gap, Math.round(y + size) - Math.round(y) - gap);
    if (size < 48 || !grid.messages[cell]) return;
    pen.fillStyle = value / most > 0.55 ? colour("surface") : colour("text");
    pen.fillText(format(value), x + size / 2, y + size / 2);
  });
  pen.fillStyle = colour("faint");
  pen.fillText("Receiver", left + size * side / 2, 10);
  const every = Math.max(1, roundStep(side * step / 7));
  for (let rank = Math.ceil(first / every) * every; rank < first + side * step; rank += every) {
    const along = (rank - first + 0.5) / step * size;
    pen.textAlign = "center";
    pen.fillText(String(rank), left + along, top - 11);
    pen.textAlign = "right";
    pen.fillText(String(rank), left - 8, top + along);
  }
  pen.translate(left - 50, top + size * side / 2);
  pen.rotate(-Math.PI / 2);
  pen.textAlign = "center";
  pen.fillText("Sender", 0, 0);
  canvas.addEventListener("pointermove", (event) => {
    const [column, row] = [Math.floor((event.offsetX - left) / size), Math.floor((event.offsetY - top) / size)];
    if (Math.min(column, row) < 0 || Math.max(column, row) >= side) return hideTooltip();
    showTooltip(event, `From ${rankSpanName(first + row * step, step)} to ${rankSpanName(first + column * step, step)}`,
      counted(grid.messages[row * side + column], "message"), formatBytes(grid.bytes[row * side + column]));
  });
  return heatLegend("0", format(most));
}

/** @param {boolean} fromTrace @param {Filter} filter */
function matrixBasis(fromTrace, filter) {
  const { all_messages: all, kept_messages: kept } = data.timeline;
  if (fromTrace) return kept < all ? `Estimated from ${formatCount(kept)} of the trace's ${counted(all, "message")}.` : "From the trace's matched messages.";
  const unfiltered = filter.byTime || filter.byThread ? " Without traced messages, the filter's threads and time do not apply." : "";
  return `Exact, for the whole run: point-to-point and one-sided messages, without collective calls.${unfiltered}`;
}

/** @param {HTMLElement} root @param {Filter} filter */
function drawMatrix(root, filter) {
  const fromTrace = (filter.byTime || filter.byThread) && data.timeline.kept_messages > 0;
  const traffic = fromTrace ? tracedTraffic(filter) : storedTraffic(filter);
  const measure = getState("cell") === "messages" ? "messages" : "bytes";
  const block = fromTrace ? 1 : data.matrix.block;
  if (!traffic.length) return root.append(card("Communication matrix", emptyState("The chosen ranks sent no point-to-point messages.")));

  const controls = el("div", { class: "controls" }, menu("Colour by", [["bytes", "Bytes"], ["messages", "Messages"]], measure, (cell) => setState({ cell })));
  const [picture, list] = [el("div"), el("div")];
  root.append(card("Communication matrix", controls, el("div", { class: "columns" }, picture, list)));
  const grid = trafficGrid(traffic, block);
  controls.append(paintMatrix(picture, grid, measure));
  const largest = traffic.sort((a, b) => b[measure] - a[measure]).slice(0, 9);
  list.append(figuresTable("pairs", [traffic.length > largest.length ? `Largest of ${counted(traffic.length, "pair")}` : "Pair", "Messages", "Bytes"],
    largest.map((pair) => [`From ${rankSpanName(pair.from, block)} to ${rankSpanName(pair.to, block)}`, formatCount(pair.messages), formatBytes(pair.bytes)])),
  hint(matrixBasis(fromTrace, filter), grid.step > 1 && ` Each cell aggregates ${grid.step} senders and ${grid.step} receivers.`));
}
