/* Source text, from src/html/listing.c, and what the source and disassembly views share. */

/** @typedef {{self: number, total: number}} LineCost Seconds of CPU time. */

/** @param {string | null} file @returns {{state: string, lines: Record<number, string>} | null} */
function keptSource(file) {
  return file !== null && Object.hasOwn(data.listing.sources, file) ? data.listing.sources[file] : null;
}

/** Why a file's text is absent or doubtful, as a sentence; null if it is neither. @param {string | null} file */
function sourceProblem(file) {
  if (file === null) return "No source lines: this code has no debug information. If it is yours, build it with -g.";
  const state = keptSource(file)?.state;
  if (state === "kept") return null;
  if (state === "changed") return `${file} has changed since the build, so its text may not be what ran.`;
  if (state === "missing") return `${file} was missing or unreadable at the merge.`;
  return data.listing.absence ?? `${file} was not kept in the profile.`;
}

/**
 * The lines around a place in any call path, such as a frame of `stackOf`. Five are kept on each side.
 * @param {string | null} file
 * @param {number} line
 * @returns {{lines: {number: number, text: string}[], problem: string | null}} Show `problem` if there is one.
 */
function sourceAround(file, line, radius = 3) {
  const lines = [];
  for (let number = line - radius; number <= line + radius; number++) {
    const text = keptSource(file)?.lines[number];
    if (text !== undefined) lines.push({ number, text });
  }
  return { lines, problem: sourceProblem(file) };
}

/**
 * Sums CPU time by key. Each call path counts once in a key's total, however often it passes there.
 * @template Key
 * @param {Float64Array} costs By context.
 * @param {(location: number) => (Key | undefined)[]} keysAt Innermost first; only the first has self time.
 */
function sumAlongPaths(costs, keysAt) {
  const { parent, location } = data.program.contexts;
  /** @type {Map<Key, LineCost & {last: number}>} */
  const sums = new Map();
  /** @type {(Key | undefined)[][]} */
  const known = [];
  costs.forEach((cost, leaf) => {
    for (let context = cost ? leaf : 0; context > 0; context = parent[context]) {
      (known[location[context]] ??= keysAt(location[context])).forEach((key, depth) => {
        if (key === undefined) return;
        const sum = sums.get(key) ?? { self: 0, total: 0, last: 0 };
        if (context === leaf && depth === 0) sum.self += cost;
        if (sum.last !== leaf) sum.total += cost;
        sum.last = leaf;
        sums.set(key, sum);
      });
    }
  });
  return sums;
}

/** The numbers of its frames, innermost first. @param {number} location @returns {number[]} */
function framesAt(location) {
  const { first_frame: first, frame_count: count } = data.program.locations;
  return Array.from({ length: count[location] }, (_, depth) => first[location] + depth);
}

/**
 * A row of a listing. `cells` follow those of the costs.
 * @param {LineCost | undefined} cost
 * @param {{all: number, peak: number}} scale All CPU time, and the largest total of a row.
 * @param {HTMLElement[]} cells
 */
function listingRow(cost, scale, ...cells) {
  const width = (/** @type {number} */ seconds) => `width: ${100 * seconds / scale.peak}%`;
  const bar = cost && el("div", { class: "cost-bar" }, el("i", { style: width(cost.self) }),
    el("i", { class: "calls", style: width(cost.total - cost.self) }));
  return el("tr", { class: cost && "costly", style: cost && `--heat: ${Math.round(26 * cost.total / scale.peak)}%`, "data-peak": cost?.total === scale.peak },
    el("td", { class: "number self" }, cost?.self ? formatTime(cost.self) : ""),
    el("td", { class: "number" }, cost?.self ? formatPercent(cost.self / scale.all) : ""),
    el("td", { class: "number total" }, cost ? formatTime(cost.total) : ""),
    el("td", {}, bar), cells);
}

/** @param {string[]} headings Those after the costs. @param {HTMLElement[]} rows */
function listingTable(headings, rows) {
  const head = [...["Self", "Share", "Total"].map((text) => el("th", { class: "number" }, text)), el("th"),
    el("th", { class: "number" }, headings[0]), el("th", {}, headings[1])];
  return el("div", { class: "listing", tabindex: 0, role: "region", "aria-label": headings[1] },
    el("table", {}, el("thead", {}, el("tr", {}, head)), el("tbody", {}, rows)));
}

/** @param {[number, LineCost][]} ranking @param {number} chosen @param {number} all */
function listingChooser(ranking, chosen, all) {
  const links = ranking.filter(([id], place) => place < 60 || id === chosen).map(([id, cost]) =>
    el("a", { href: linkTo({ function: id }), title: functionName(id), "aria-current": id === chosen && "true", "data-focus": `function ${id}` },
      el("i", { class: "swatch", style: `background: var(--${functionRole(id)})` }),
      el("span", {}, functionName(id)), el("small", {}, formatPercent(cost.self / all))));
  return card("Functions by self time", el("nav", { class: "listing-chooser" }, links));
}

/**
 * Draws the list of functions beside the listing of the chosen one, scrolled to its costliest row.
 * @param {HTMLElement} root
 * @param {Filter} filter
 * @param {(id: number) => boolean} canShow Picks the function to start with.
 * @param {(id: number, costs: Float64Array, all: number) => Child[]} list
 */
function drawListing(root, filter, canShow, list) {
  const costs = costsByContext("cpu", filter);
  const all = costs.reduce((sum, cost) => sum + cost, 0);
  const { frames, functions } = data.program;
  const ranking = [...sumAlongPaths(costs, (location) => framesAt(location).map((frame) => Number(frames.function[frame])))]
    .filter(([id]) => functions.kind[id] <= FunctionKind.unnamed)
    .sort(([, a], [, b]) => b.self - a.self || b.total - a.total);
  if (!ranking.length) {
    root.append(emptyState("No samples under this filter."));
    return;
  }
  const id = chosenFunction() >= 0 ? chosenFunction() : (ranking.find(([each]) => canShow(each)) ?? ranking[0])[0];
  const cost = ranking.find(([each]) => each === id)?.[1] ?? { self: 0, total: 0 };
  const links = ["source", "disassembly", "callers"].filter((view) => view !== currentView().name)
    .map((view) => el("a", { href: linkTo({ view, function: id }) }, capitalised(view)));
  root.append(el("div", { class: "listing-view" }, listingChooser(ranking, id, all), card(functionName(id),
    el("div", { class: "controls" }, el("span", {}, `${formatTime(cost.self)} itself, ${formatTime(cost.total)} with its calls`), links),
    list(id, costs, all))));
  for (const box of root.querySelectorAll(".listing")) {
    const peak = box.querySelector("[data-peak]");
    if (peak instanceof HTMLElement) box.scrollTop = peak.offsetTop - box.clientHeight / 2;
  }
}
