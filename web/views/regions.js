/* A table of all regions, for an imported run that has nothing else. */
{
  const ROWS_SHOWN = 200;

  /** @type {{key: string, title: string, meaning: string, ifRanks?: boolean}[]} */
  const allColumns = [
    { key: "self_s", title: "Self", meaning: "Time outside inner regions" },
    { key: "total_s", title: "Total", meaning: "Time with inner regions" },
    { key: "calls", title: "Calls", meaning: "How often it was entered" },
    { key: "min_s", title: "Min", meaning: "The least self time of any rank", ifRanks: true },
    { key: "mean_s", title: "Mean", meaning: "The ranks' mean self time", ifRanks: true },
    { key: "max_s", title: "Max", meaning: "The most self time of any rank", ifRanks: true },
  ];

  /** @param {any} region @param {typeof allColumns} columns */
  function row(region, columns) {
    return el("tr", {}, el("td", { class: "wide" }, el("span", { class: "name", title: region.name }, region.name)),
      columns.map(({ key }) => el("td", { class: "number", "data-column": key, "data-value": region[key] },
        key === "calls" ? formatCount(region[key]) : formatTime(region[key]))));
  }

  /** @type {View["draw"]} */
  function draw(root, filter) {
    const columns = allColumns.filter((column) => !column.ifRanks || data.report.run.ranks > 1);
    const sortKey = columns.find(({ key }) => key === getState("sort"))?.key ?? "self_s";
    const regions = [...data.report.regions].sort((a, b) => b[sortKey] - a[sortKey]);
    const body = el("tbody");
    const count = el("span", { class: "count", role: "status" });
    let limit = ROWS_SHOWN;
    const more = el("button", { type: "button", onclick: () => fill(limit *= 4) }, "Show more");

    /** @param {number} most */
    function fill(most) {
      const sought = (getState("search") ?? "").toLowerCase();
      const found = regions.filter((region) => region.name.toLowerCase().includes(sought));
      body.replaceChildren(...found.slice(0, most).map((region) => row(region, columns)));
      count.textContent = counted(found.length, "region");
      more.hidden = found.length <= most;
    }

    fill(limit);
    const head = el("tr", {}, el("th", {}, "Region"), columns.map(({ key, title, meaning }) =>
      el("th", { class: "number", title: meaning, "aria-sort": key === sortKey && "descending" },
        el("a", { href: linkTo({ sort: key }), "data-focus": `sort ${key}` }, title))));
    fillElement(root, {}, [
      (filter.byRank || filter.byThread) && el("p", { class: "notice" }, "This table is of the whole page. For some ranks, make a page with hookline html --rank."),
      el("section", { class: "card" }, el("div", { class: "controls" }, searchBox(() => fill(limit)), count),
        el("div", { class: "scrolls" }, el("table", { class: "functions" }, el("thead", {}, head), body)), more,
        hint(`Seconds of ${regionClock()} time, summed over ranks and threads.`)),
    ]);
  }

  registerView({ name: "regions", title: "Regions", draw });
}
