/* Colours for canvases. style.css defines them for both themes, after Okabe and Ito's palette. */

/**
 * The present value of a variable of style.css: `text`, `faint`, `line`, `surface`, `accent`, or a kind
 * of time: `user`, `library`, `mpi`, `wait`, `openmp`, `lock`, `io`, `idle`. Look it up once for each drawing.
 * @param {string} name
 */
function colour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/** The colour of one of several series; they repeat after eight. @param {number} index */
function seriesColour(index) {
  return colour(["user", "mpi", "openmp", "lock", "library", "wait", "io", "idle"][index % 8]);
}

function isDark() {
  return getComputedStyle(document.documentElement).colorScheme === "dark";
}

/** A scale of one hue, whose lightness alone tells the value. @param {number} share From 0 to 1. */
function heatColour(share) {
  return `hsl(208 75% ${isDark() ? 16 + 58 * share : 95 - 65 * share}%)`;
}

/** @param {string} name As for colour(). */
function colourDot(name) {
  return el("i", { class: "swatch", style: `background: var(--${name})` });
}

/** @param {string[][]} entries Pairs of a colour's name and its meaning. */
function colourKey(entries) {
  return el("div", { class: "legend" }, entries.map(([name, meaning]) => el("span", {}, colourDot(name), meaning)));
}
