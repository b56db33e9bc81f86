/* The one filter of all views. */

/**
 * @typedef {object} Filter
 * @property {(rank: number) => boolean} hasRank
 * @property {(thread: number) => boolean} hasThread
 * @property {boolean} byRank Whether the reader chose ranks.
 * @property {boolean} byThread
 * @property {boolean} byTime
 * @property {number} from Seconds since the run's start.
 * @property {number} to
 * @property {string[]} problems What could not be read, and so is not applied.
 */

/** A list such as 0,4-7 as pairs of first and last, or null if it is none. @param {string} text */
function parseList(text) {
  const parts = text.split(",").map((part) => /^\s*(\d+)\s*(?:-\s*(\d+)\s*)?$/.exec(part));
  const ranges = parts.map((part) => (part ? [Number(part[1]), Number(part[2] ?? part[1])] : [1, 0]));
  return ranges.every(([first, last]) => first <= last) ? ranges : null;
}

/** @param {string} key @param {string[]} problems */
function readList(key, problems) {
  const text = getState(key);
  const ranges = text ? parseList(text) : null;
  if (text && !ranges) problems.push(`“${text}” is no list of ${key}s, so all are shown. Write one like 0,4-7.`);
  return ranges;
}

/** @param {number[][] | null} ranges @returns {(number: number) => boolean} */
function listTest(ranges) {
  return (number) => !ranges || ranges.some(([first, last]) => first <= number && number <= last);
}

/** @returns {Filter} */
function currentFilter() {
  /** @type {string[]} */
  const problems = [];
  const ranks = readList("rank", problems);
  const threads = readList("thread", problems);
  const end = data.costs?.duration_s ?? 0;
  let from = Number(getState("from") ?? 0);
  let to = Number(getState("to") ?? end);
  if (!(from >= 0 && from < to && to < Infinity)) {
    if (getState("from") ?? getState("to")) {
      problems.push(`The time range must be seconds, rising from 0 to ${end.toFixed(2)}, so the whole run is shown.`);
    }
    [from, to] = [0, end];
  }
  const byTime = holds("recording") && (from > 0 || to < end);
  return { hasRank: listTest(ranks), hasThread: listTest(threads), byRank: !!ranks, byThread: !!threads, byTime, from, to, problems };
}
