/* A function's source, with the CPU time of each line. */
{
  const linesAround = 5;
  const longestGap = 400;

  /** @param {number} id @param {number} file @param {Map<number, LineCost>} costs By line. @param {number} all */
  const lineRows = (id, file, costs, all) => {
    const { functions, files } = data.program;
    const texts = keptSource(files[file])?.lines ?? {};
    const costly = [...costs.keys()].sort((a, b) => a - b);
    const scale = { all, peak: Math.max(...[...costs.values()].map((cost) => cost.total)) };
    const defined = functions.file[id] === file && functions.line[id] > 0 && functions.line[id] <= costly[0];
    let next = defined ? functions.line[id] : costly[0] - linesAround;
    /** @type {number[]} */
    const numbers = [];
    for (const end of [...costly, costly[costly.length - 1] + linesAround]) {
      for (next = Math.max(next, end - longestGap); next <= end; next++) if (next in texts || costs.has(next)) numbers.push(next);
    }
    return numbers.map((number, index) => {
      const row = listingRow(costs.get(number), scale, el("td", { class: "number place" }, number), el("td", { class: "text" }, texts[number]));
      row.classList.toggle("after-gap", index > 0 && numbers[index - 1] + 1 < number);
      return row;
    });
  };

  /** @param {number} id @param {Float64Array} costs @param {number} all */
  const listSource = (id, costs, all) => {
    const { frames, files } = data.program;
    const keyOf = (/** @type {number} */ frame) =>
      frames.function[frame] === id && frames.file[frame] >= 0 ? `${frames.file[frame]} ${frames.line[frame]}` : undefined;
    /** @type {Map<number, Map<number, LineCost>>} */
    const byFile = new Map();
    for (const [key, cost] of sumAlongPaths(costs, (location) => framesAt(location).map(keyOf))) {
      const [file, line] = key.split(" ").map(Number);
      byFile.set(file, (byFile.get(file) ?? new Map()).set(line, cost));
    }
    if (!byFile.size) return [emptyState(hasLines(id) ? "No samples in this function under this filter." : sourceProblem(null))];
    const parts = [...byFile].flatMap(([file, lines]) => [
      el("p", { class: "listing-path" }, files[file]),
      sourceProblem(files[file]) && el("p", { class: "notice" }, sourceProblem(files[file])),
      listingTable(["Line", "Source"], lineRows(id, file, lines, all)),
    ]);
    return [...parts, hint("CPU time, estimated from samples. Total includes the line's calls, which are the pale part of its bar.")];
  };

  /** @param {number} id */
  const hasLines = (id) => data.program.functions.file[id] >= 0;

  /** @param {number} id */
  const hasText = (id) => ["kept", "changed"].includes(keptSource(data.program.files[data.program.functions.file[id]] ?? null)?.state ?? "");

  registerView({ name: "source", title: "Source", draw: (root, filter) => drawListing(root, filter, hasText, listSource) });
}
