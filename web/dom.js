/* Making elements. Strings always become text nodes, so names from a run never become markup. */

/** @typedef {Node | string | number | null | undefined | false} Child */

/**
 * @param {Element} element
 * @param {Record<string, any>} attributes A function is a listener (`onclick`); null and false are left out.
 * @param {(Child | Child[])[]} children
 */
function fillElement(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value !== null && value !== undefined && value !== false) element.setAttribute(name, String(value));
  }
  for (const child of children.flat()) {
    if (child instanceof Node) element.append(child);
    else if (child || child === 0) element.append(String(child));
  }
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, any>} attributes
 * @param {(Child | Child[])[]} children
 */
function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  fillElement(element, attributes, children);
  return element;
}

/**
 * @param {string} tag
 * @param {Record<string, any>} attributes
 * @param {(Child | Child[])[]} children
 */
function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  fillElement(element, attributes, children);
  return element;
}

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {string} title
 * @param {(Child | Child[])[]} children
 */
function card(title, ...children) {
  return el("section", { class: "card" }, el("h2", {}, title), ...children);
}

/** A line on what the figures are, or on what they leave out. @param {(Child | Child[])[]} children */
function hint(...children) {
  return el("p", { class: "hint" }, ...children);
}

/** What a view shows in place of figures that it lacks. @param {(Child | Child[])[]} children */
function emptyState(...children) {
  return el("p", { class: "empty" }, ...children);
}

/**
 * A labelled menu.
 * @param {string} label
 * @param {string[][]} options Pairs of a value and its text.
 * @param {string} chosen
 * @param {(value: string) => void} choose
 */
function menu(label, options, chosen, choose) {
  const items = options.map(([value, text]) => el("option", { value, selected: value === chosen }, text));
  const select = el("select", { "data-focus": label, onchange: () => choose(select.value) }, items);
  return el("label", {}, label, " ", select);
}

/**
 * @param {{clientX: number, clientY: number}} at
 * @param {Child[]} lines The first is the heading.
 */
function showTooltip(at, ...lines) {
  const tip = byId("tooltip");
  tip.replaceChildren(...lines.filter(Boolean).map((line) => el("div", {}, line)));
  tip.hidden = false;
  const below = at.clientY + 16;
  tip.style.left = `${Math.max(4, Math.min(at.clientX + 12, innerWidth - tip.offsetWidth - 20))}px`;
  tip.style.top = `${below + tip.offsetHeight > innerHeight ? at.clientY - tip.offsetHeight - 8 : below}px`;
}

function hideTooltip() {
  byId("tooltip").hidden = true;
}

/** A large figure between its title and a remark. @param {string} title @param {string} figure @param {string} remark */
function figureTile(title, figure, remark) {
  return el("div", { class: "tile", "data-tile": title }, el("span", {}, title), el("strong", {}, figure), el("span", {}, remark));
}

/** A sentence or more beside a badge. @param {string} label @param {boolean} grave @param {(Child | Child[])[]} children */
function verdict(label, grave, ...children) {
  return el("article", { class: grave ? "verdict grave" : "verdict" }, el("span", { class: "badge" }, label), el("div", {}, ...children));
}

/** A figure, or a dash where the run does not hold it. @param {number | null | undefined} value @param {(value: number) => Child} format */
function figureOrAbsent(value, format) {
  return typeof value === "number" ? format(value) : el("span", { class: "nothing", title: "Not recorded" }, "–");
}
