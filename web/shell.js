/* The frame around the views: loading the data, the tabs, the filter's form and the keys.
 *
 * The build joins the scripts in web and then those in web/views, and likewise the styles. So the
 * names at the top of these files are global, and a view keeps its own inside a block: { ... }. */

/**
 * @typedef {object} View
 * @property {string} name As in `#view=`.
 * @property {string} title
 * @property {string} [page] The command whose page it is in, unless that is `html`.
 * @property {(root: HTMLElement, filter: Filter, signal: AbortSignal) => void} draw Fills `root`, which is empty
 *   and in the document. It is called again whenever the state, the theme or the window's width changes, and
 *   `signal` is aborted before that. An element with the same `data-focus` as before gets the focus back.
 */

/** @typedef {{title: string, facts: Child[], warnings: string[]}} Heading What stands above all views. */

/** One key for each writer in src/html/writers.c; or, where runs are compared, `page` with the command's name and
 * that command's JSON under the name. It is there by the time that a view draws. @type {any} */
let data;

/** By `data.page`. @type {Record<string, () => Heading>} */
const comparisonHeadings = {};

const viewOrder = ["overview", "timeline", "charts", "functions", "regions", "changes", "flame", "callers", "source", "disassembly"];
/** @type {View[]} */
const views = [];
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
let drawing = new AbortController();

/** @param {View} view */
function registerView(view) {
  views.push(view);
  views.sort((a, b) => viewOrder.indexOf(a.name) - viewOrder.indexOf(b.name));
}

/** @param {{text: string, loud: boolean}[]} notes @param {boolean} loud */
function noteTexts(notes, loud) {
  return notes.filter((note) => note.loud === loud).map((note) => note.text);
}

/** @returns {Heading} */
function pageHeading() {
  if (data.page) return comparisonHeadings[data.page]();
  const { run, notes } = data.report;
  const size = counted(run.ranks, "rank") + (holds("threads") ? ` × ${counted(run.threads || 1, "thread")}` : "");
  const ending = data.overview.ending ?? `imported from ${run.imported.tool}`;
  return { title: run.program ?? "Run", facts: [ending, size, holds("wall_time") && formatTime(run.wall_s), run.command], warnings: noteTexts(notes, true) };
}

function currentView() {
  return views.find((view) => view.name === getState("view")) ?? views[0];
}

function filterFields() {
  return [...byId("filter").querySelectorAll("input")];
}

function drawToolbar() {
  byId("tabs").replaceChildren(...views.map((view, index) => el("a", {
    href: linkTo({ view: view.name }),
    title: `Key ${index + 1}`,
    "aria-current": view === currentView() && "page",
    "data-focus": `tab ${view.name}`,
  }, view.title)));
  for (const field of filterFields()) field.value = getState(field.name) ?? "";
}

function drawPage() {
  const focus = document.activeElement?.getAttribute("data-focus");
  const view = currentView();
  const root = byId("view");
  const scroll = root.dataset.view === view.name ? scrollY : 0;
  const filter = currentFilter();
  drawing.abort();
  drawing = new AbortController();
  document.documentElement.dataset.theme = getState("theme") ?? (prefersDark.matches ? "dark" : "light");
  hideTooltip();
  drawToolbar();
  byId("notices").replaceChildren(...[...pageHeading().warnings, ...filter.problems].map((text) => el("p", { class: "notice" }, text)));
  root.replaceChildren();
  root.dataset.view = view.name;
  scrollTo(0, 0);
  view.draw(root, filter, drawing.signal);
  if (!scrollY) scrollTo(0, scroll);
  const successor = focus && document.querySelector(`[data-focus="${CSS.escape(focus)}"]`);
  if (successor instanceof HTMLElement || successor instanceof SVGElement) successor.focus({ preventScroll: true });
}

function drawMasthead() {
  const { title, facts } = pageHeading();
  document.title = `${title} · Hookline`;
  byId("title").textContent = title;
  byId("facts").textContent = facts.filter(Boolean).join("  ·  ");
  if (data.page) {
    byId("filter").style.display = "none";
    return;
  }
  for (const field of filterFields().slice(2)) field.disabled = !holds("recording");
  filterFields()[3].placeholder = data.costs.duration_s.toFixed(2);
}

function switchTheme() {
  setState({ theme: isDark() ? "light" : "dark" });
}

/** @param {KeyboardEvent} event */
function obeyKey(event) {
  const typing = event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement;
  if (typing || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
  const view = views[Number(event.key) - 1];
  if (view) setState({ view: view.name });
  else if (event.key === "t") switchTheme();
  else if (event.key === "f") filterFields()[0].focus();
  else if (event.key === "/") byId("view").querySelector("input")?.focus();
  else return;
  event.preventDefault();
}

function listen() {
  const form = byId("filter");
  form.addEventListener("change", () => setState(Object.fromEntries(filterFields().map((field) => [field.name, field.value.trim()]))));
  form.addEventListener("reset", () => setState({ rank: null, thread: null, from: null, to: null }));
  byId("theme").addEventListener("click", switchTheme);
  addEventListener("hashchange", drawPage);
  addEventListener("keydown", obeyKey);
  prefersDark.addEventListener("change", drawPage);
  let width = innerWidth;
  addEventListener("resize", () => {
    if (width !== innerWidth) drawPage();
    width = innerWidth;
  });
}

async function unpackData() {
  const text = atob(byId("data").textContent ?? "");
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

addEventListener("DOMContentLoaded", async () => {
  try {
    data = await unpackData();
  } catch {
    byId("view").append(emptyState("This page's data cannot be read. The file was cut short, or the browser is older than 2023."));
    return;
  }
  views.splice(0, Infinity, ...views.filter((view) => view.page === data.page && (view.page || holdsView(view.name))));
  drawMasthead();
  listen();
  drawPage();
});
