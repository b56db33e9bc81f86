/* A function's machine code among its source lines, with the CPU time of each instruction. */
{
  const rowLimit = 3000;

  /** The kept code that holds the function, also where it is inlined. @param {number} id @returns {any[]} */
  const codeOf = (id) => data.listing.code.filter((/** @type {any} */ code) => code.locations.flat()
    .some((/** @type {number} */ location) => framesAt(location).some((frame) => data.program.frames.function[frame] === id)));

  /** @param {string} file @param {number} line */
  const sourceRow = (file, line) => el("tr", { class: "interleaved" }, el("td", { colspan: 5, class: "number", title: file }, `${baseName(file)}:${line}`),
    el("td", { class: "text" }, keptSource(file)?.lines[line]?.trim()));

  /** @param {any} code @param {Float64Array} costs @param {number} all */
  const listCode = (code, costs, all) => {
    /** @type {Map<number, number>} */
    const indexAt = new Map(code.locations.flatMap((/** @type {number[]} */ at, /** @type {number} */ index) => at.map((location) => [location, index])));
    const sums = sumAlongPaths(costs, (location) => [indexAt.get(location)]);
    if (!sums.size) return [];
    const scale = { all, peak: Math.max(...[...sums.values()].map((cost) => cost.total)) };
    const long = code.address.length > rowLimit;
    const nearCost = new Set([...sums.keys()].flatMap((index) => Array.from({ length: 11 }, (_, step) => index + step - 5)));
    const rows = [];
    for (let i = 0, last = -1; i < code.address.length; i++) {
      if (long && !nearCost.has(i)) continue;
      const first = rows.length;
      if (code.file[i] && (code.file[i] !== code.file[last] || code.line[i] !== code.line[last])) rows.push(sourceRow(code.file[i], code.line[i]));
      const [, mnemonic, operands] = /^(\S*)(.*)$/.exec(code.instruction[i]) ?? [];
      rows.push(listingRow(sums.get(i), scale, el("td", { class: "number place" }, code.address[i]), el("td", { class: "text" }, el("b", {}, mnemonic), operands,
        code.callee[i] && el("span", { class: "total" }, `  # ${code.callee[i]}`))));
      rows[first].classList.toggle("after-gap", last + 1 < i);
      last = i;
    }
    const holder = data.program.frames.function[framesAt([...indexAt.keys()][0]).at(-1) ?? 0];
    const doubtful = [...new Set(code.file)].filter((file) => file && sourceProblem(file));
    return [
      el("p", { class: "listing-path" }, `${functionName(holder)} in ${data.program.modules[code.module]}`),
      ...doubtful.slice(0, 3).map((file) => el("p", { class: "notice" }, sourceProblem(file))),
      listingTable(["Address", "Instruction"], rows),
      long && hint(`Of ${counted(code.address.length, "instruction")}, only those near a sample are shown.`),
    ];
  };

  /** @param {number} id @param {Float64Array} costs @param {number} all */
  const listDisassembly = (id, costs, all) => {
    if (data.listing.obstacle) return [emptyState(data.listing.obstacle)];
    const kept = codeOf(id);
    if (!kept.length) return [emptyState("This page holds only the hottest machine code. Try hookline report --view disassembly --function NAME.")];
    const parts = kept.flatMap((code) => listCode(code, costs, all));
    if (!parts.length) return [emptyState("No samples in this function under this filter.")];
    return [...parts, hint("CPU time, estimated from samples. A sample often lands just after the instruction that was slow.")];
  };

  registerView({
    name: "disassembly",
    title: "Disassembly",
    draw: (root, filter) => drawListing(root, filter, (id) => codeOf(id).length > 0, listDisassembly),
  });
}
