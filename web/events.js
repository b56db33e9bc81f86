/* The events and messages from src/html/timeline.c, which are unpacked when a view first needs them. Times are seconds. */

const EventKind = { region: 0, mpi: 1, sample: 2, wait: 3 };
const EventFlag = { unfinished: 1, folded: 64, mixed: 128 };

/**
 * @typedef {object} Lane One thread.
 * @property {number} process
 * @property {number} rank Or -1.
 * @property {number} thread
 * @property {string} name
 * @property {number} start Of its process.
 * @property {number} end
 * @property {string} heat A letter for each column of time.
 * @property {number[][]} levels For each depth its events, which follow each other.
 */

/** @template {string} Name @param {Name[]} names @param {number} count */
function numberColumns(names, count) {
  return /** @type {Record<Name, Float64Array>} */ (Object.fromEntries(names.map((name) => [name, new Float64Array(count)])));
}

/** @param {any} stored @param {boolean} withThread @returns {Lane} */
function unpackLane(stored, withThread) {
  const { process, rank, thread, heat } = stored;
  const owner = rank >= 0 ? `Rank ${rank}` : `${baseName(stored.program ?? "Process")} ${stored.pid}`;
  const name = withThread ? `${owner}, thread ${thread}` : owner;
  return { process, rank, thread, name, heat, start: stored.start_ns / 1e9, end: stored.end_ns / 1e9, levels: [] };
}

/** `before` is the length of all earlier events of the same level. @param {Lane[]} lanes */
function unpackEvents(lanes) {
  const events = numberColumns(["start", "end", "before", "lane", "context", "kind", "flags", "calls", "bytes", "peer", "tag"],
    data.timeline.kept_events);
  let id = 0;
  lanes.forEach((lane, index) => {
    const row = JSON.parse(`[${data.timeline.lanes[index].events}]`);
    for (let at = 0, ns = 0; at < row.length; at += 10, id++) {
      ns += row[at];
      events.start[id] = ns / 1e9;
      events.end[id] = (ns + row[at + 1]) / 1e9;
      events.lane[id] = index;
      events.context[id] = row[at + 2];
      events.kind[id] = row[at + 3];
      events.flags[id] = row[at + 4];
      events.calls[id] = row[at + 6];
      events.bytes[id] = row[at + 7];
      events.peer[id] = row[at + 8];
      events.tag[id] = row[at + 9];
      const level = (lane.levels[row[at + 5]] ??= []);
      const last = level.at(-1);
      if (last !== undefined) events.before[id] = events.before[last] + events.end[last] - events.start[last];
      level.push(id);
    }
    lane.levels = lane.levels.filter(Boolean);
  });
  return events;
}

/** `from` and `to` are lanes, or -1 for a thread that has none. @param {Lane[]} lanes */
function unpackMessages(lanes) {
  const messages = numberColumns(["sent", "received", "bytes", "tag", "from", "to", "sender", "receiver"], data.timeline.kept_messages);
  const places = new Map(lanes.map((lane, index) => [lane.process * 65536 + lane.thread, index]));
  let id = 0;
  for (const text of data.timeline.messages) {
    const row = JSON.parse(`[${text}]`);
    for (let at = 0, ns = 0; at < row.length; at += 10, id++) {
      ns += row[at];
      messages.sent[id] = ns / 1e9;
      messages.received[id] = (ns + row[at + 1]) / 1e9;
      messages.bytes[id] = row[at + 2];
      messages.tag[id] = row[at + 3];
      messages.from[id] = places.get(row[at + 4] * 65536 + row[at + 5]) ?? -1;
      messages.sender[id] = row[at + 6];
      messages.to[id] = places.get(row[at + 7] * 65536 + row[at + 8]) ?? -1;
      messages.receiver[id] = row[at + 9];
    }
  }
  return messages;
}

function unpackHistory() {
  /** @type {any[]} */
  const stored = data.timeline.lanes;
  const withThreads = stored.some((lane) => lane.thread > 0);
  const lanes = stored.map((lane) => unpackLane(lane, withThreads));
  return { lanes, events: unpackEvents(lanes), messages: unpackMessages(lanes) };
}

/** @type {ReturnType<typeof unpackHistory> | undefined} */
let unpackedHistory;

function runHistory() {
  return (unpackedHistory ??= unpackHistory());
}

/** @param {Lane} lane @param {Filter} filter */
function isLaneChosen(lane, filter) {
  return filter.hasRank(lane.rank) && filter.hasThread(lane.thread);
}

/** The function of an event's innermost frame. @param {number} id @returns {number} */
function eventFunction(id) {
  return data.program.calls.function[data.program.contexts.call[runHistory().events.context[id]]];
}

/** @param {number} id */
function eventName(id) {
  const name = functionName(eventFunction(id));
  return runHistory().events.flags[id] & EventFlag.mixed ? `${name} and others` : name;
}

/** The first place in a level, from `low` on, whose event ends after `time`. @param {number[]} level @param {number} time */
function firstEndingAfter(level, time, low = 0) {
  const { end } = runHistory().events;
  for (let high = level.length; low < high;) {
    const middle = (low + high) >> 1;
    if (end[level[middle]] > time) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** The changes of state that show an event in the timeline. @param {number} id @param {Filter} filter */
function stateShowingEvent(id, filter) {
  const { start, end, lane } = runHistory().events;
  const place = runHistory().lanes.slice(0, lane[id]).filter((each) => isLaneChosen(each, filter)).length;
  const margin = Math.max(2 * (end[id] - start[id]), 2e-6);
  return { view: "timeline", pick: `e${id}`, t0: Math.max(0, start[id] - margin).toFixed(9), t1: (end[id] + margin).toFixed(9),
    top: Math.max(0, place - 8), rows: 16 };
}

/** What the events leave out, as notices. */
function historyNotices() {
  const stored = data.timeline;
  return [
    stored.cut_ns !== null && `The trace reached its size limit at ${formatTime(stored.cut_ns / 1e9)}, so later events are missing. Raise --trace-limit to keep them.`,
    stored.damaged && "Part of the trace could not be read or written, so events are missing.",
    stored.lost_events && `The trace lacks ${counted(stored.lost_events, "event")} that came faster than they could be stored.`,
    stored.kept_events < stored.all_events && stored.slot_ns &&
      `To keep this page small, ${counted(stored.all_events, "event")} were aggregated into ${formatCount(stored.kept_events)}. ` +
      `Brief events within ${formatTime(stored.slot_ns / 1e9)} of each other are joined and drawn side by side; their calls, bytes and time still add up.`,
    stored.kept_messages < stored.all_messages &&
      `The page holds ${formatCount(stored.kept_messages)} of ${counted(stored.all_messages, "message")}, chosen evenly.`,
    stored.omitted_threads && `To keep this page small, it leaves out the ${counted(stored.omitted_threads, "thread")} with the highest numbers.`,
  ].filter(Boolean).map((text) => el("p", { class: "notice" }, text));
}
