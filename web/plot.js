/* Canvases and their axes. */

/**
 * @typedef {object} Scale
 * @property {(value: number) => number} share Where a value lies, from 0 to 1.
 * @property {{value: number, text: string}[]} ticks
 */

/** Adds a canvas as wide as its parent, which is drawn on in CSS pixels.
 * @param {HTMLElement} parent @param {number} height @param {Record<string, any>} attributes */
function addCanvas(parent, height, attributes) {
  const canvas = el("canvas", { class: "plot", role: "img", style: `height: ${height}px`, ...attributes });
  parent.append(canvas);
  const width = canvas.clientWidth;
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = `12px ${getComputedStyle(canvas).fontFamily}`;
  pen.textBaseline = "middle";
  canvas.addEventListener("pointerleave", hideTooltip);
  return { canvas, pen, width, height };
}

/** 1, 2 or 5 times a power of ten. @param {number} least */
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => power * factor >= least) ?? 10);
}

/** @param {number} from @param {number} to @param {number} step @param {(value: number) => string} format @returns {Scale} */
function linearScale(from, to, step, format) {
  const ticks = [];
  for (let i = Math.ceil(from / step); i * step <= to && ticks.length < 100; i++) ticks.push({ value: i * step, text: format(i * step) });
  return { share: (value) => (value - from) / (to - from), ticks };
}

/** With as many digits as tell its ticks apart. @param {number} from @param {number} to @param {number} mostTicks */
function timeScale(from, to, mostTicks) {
  const step = roundStep((to - from) / mostTicks);
  const digits = Math.min(9, Math.max(0, -Math.floor(Math.log10(step) + 1e-9)));
  return linearScale(from, to, step, (value) => `${value.toFixed(digits)} s`);
}

/** The text, cut to a width. @param {CanvasRenderingContext2D} pen @param {string} text @param {number} width */
function fittedText(pen, text, width) {
  const whole = pen.measureText(text).width;
  return whole <= width ? text : `${text.slice(0, Math.max(0, Math.floor(text.length * width / whole) - 2))}…`;
}

/**
 * A canvas with labelled axes, and the box between them.
 * @param {HTMLElement} parent @param {string} label @param {Scale} across @param {Scale} up
 */
function addPlot(parent, label, across, up, height = 290) {
  const { canvas, pen, width } = addCanvas(parent, height, { "aria-label": label });
  const left = Math.min(150, Math.max(30, ...up.ticks.map((tick) => pen.measureText(tick.text).width))) + 10;
  const room = (width - left - 24) / Math.max(1, across.ticks.length);
  const slanted = across.ticks.some((tick) => pen.measureText(tick.text).width > room - 4);
  const box = { left, top: 10, width: width - left - 24, height: height - (slanted ? 80 : 36) };
  const x = (/** @type {number} */ value) => left + across.share(value) * box.width;
  const y = (/** @type {number} */ value) => box.top + (1 - up.share(value)) * box.height;
  const [line, faint] = [colour("line"), colour("faint")];
  pen.textAlign = "right";
  for (const tick of up.ticks) {
    pen.fillStyle = line;
    pen.fillRect(left, Math.round(y(tick.value)), box.width, 1);
    pen.fillStyle = faint;
    pen.fillText(fittedText(pen, tick.text, left - 9), left - 8, y(tick.value));
  }
  pen.textAlign = slanted ? "right" : "center";
  for (const tick of across.ticks) {
    pen.save();
    pen.translate(Math.round(x(tick.value)), box.top + box.height);
    pen.fillStyle = faint;
    pen.fillRect(0, 0, 1, 5);
    pen.translate(0, 15);
    if (slanted) pen.rotate(-0.55);
    pen.fillText(fittedText(pen, tick.text, 100), 0, 0);
    pen.restore();
  }
  return { canvas, pen, box, x, y };
}

/** @param {string} low @param {string} high */
function heatLegend(low, high) {
  const ramp = `background: linear-gradient(to right, ${heatColour(0)}, ${heatColour(0.5)}, ${heatColour(1)})`;
  return el("span", { class: "ramp" }, low, el("i", { style: ramp }), high);
}

/** A table whose first column is text, and the others numbers. @param {string} id @param {string[]} headings @param {Child[][]} rows */
function figuresTable(id, headings, rows) {
  const cells = (/** @type {"th" | "td"} */ tag, /** @type {Child[]} */ row) =>
    el("tr", {}, row.map((cell, column) => el(tag, { class: column ? "number" : "wide" }, cell)));
  return el("table", { id }, el("thead", {}, cells("th", headings)), el("tbody", {}, rows.map((row) => cells("td", row))));
}
