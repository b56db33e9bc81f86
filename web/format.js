/* Numbers and names as people read them. */

/** @param {number} seconds */
function formatTime(seconds) {
  const size = Math.abs(seconds);
  if (size === 0) return "0 s";
  if (size >= 0.0995) return `${seconds.toFixed(size < 9.995 ? 2 : size < 99.95 ? 1 : 0)} s`;
  const [scale, unit] = size >= 0.9995e-3 ? [1e3, "ms"] : size >= 0.9995e-6 ? [1e6, "µs"] : [1e9, "ns"];
  return `${Number((seconds * scale).toPrecision(3))} ${unit}`;
}

/** @param {number} bytes */
function formatBytes(bytes) {
  const units = ["B", "kB", "MB", "GB", "TB"];
  let unit = 0;
  for (; bytes >= 999.5 && unit + 1 < units.length; unit++) bytes /= 1e3;
  return `${bytes.toFixed(unit && bytes < 9.95 ? 1 : 0)} ${units[unit]}`;
}

const countFormat = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

/** @param {number} count */
function formatCount(count) {
  return countFormat.format(count);
}

/** @param {number} share From 0 to 1. */
function formatPercent(share) {
  return `${(100 * share).toFixed(share > 0 && share < 0.0995 ? 1 : 0)}%`;
}

/** Such as "2 ranks". @param {number} count @param {string} noun */
function counted(count, noun) {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {string} path */
function baseName(path) {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** With its sign. @param {number} value @param {(size: number) => string} format */
function formatSigned(value, format) {
  return `${value > 0 ? "+" : value < 0 ? "−" : ""}${format(Math.abs(value))}`;
}

/** @param {string} text */
function capitalised(text) {
  return text.replace(/^./, (first) => first.toUpperCase());
}
