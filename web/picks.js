/* What the timeline tells of a pick: an event (e12) or a message (m3). */

/** @param {number} seconds */
function formatInstant(seconds) {
  return `${seconds.toFixed(6)} s`;
}

/** @param {string} pick */
function isPick(pick) {
  const { events, messages } = runHistory();
  return /^[em]\d+$/.test(pick) && Number(pick.slice(1)) < (pick[0] === "e" ? events.start : messages.sent).length;
}

/** A heading, and then facts. @param {number} id */
function eventFacts(id) {
  const { lanes, events } = runHistory();
  const [kind, flags, calls] = [events.kind[id], events.flags[id], events.calls[id]];
  const length = formatTime(events.end[id] - events.start[id]);
  return [
    eventName(id),
    lanes[events.lane[id]].name,
    kind === EventKind.sample ? `sampled, for about ${length} from ${formatInstant(events.start[id])}` : `${length} from ${formatInstant(events.start[id])}`,
    calls > 1 && counted(calls, "call"),
    events.bytes[id] > 0 && formatBytes(events.bytes[id]),
    events.peer[id] >= 0 && `peer ${events.peer[id]}`,
    events.tag[id] >= 0 && `tag ${events.tag[id]}`,
    !!(flags & EventFlag.folded) && "aggregated, with the stack of the longest",
    !!(flags & EventFlag.unfinished) && "not seen to end",
  ];
}

/** @param {number} id */
function messageFacts(id) {
  const { lanes, messages } = runHistory();
  return [
    `Message from ${lanes[messages.from[id]]?.name.toLowerCase()} to ${lanes[messages.to[id]]?.name.toLowerCase()}`,
    formatBytes(messages.bytes[id]),
    messages.tag[id] >= 0 && `tag ${messages.tag[id]}`,
    `${formatTime(messages.received[id] - messages.sent[id])} from the send's start to the receive's end`,
  ];
}

/** @param {string} pick */
function pickFacts(pick) {
  return (pick[0] === "e" ? eventFacts : messageFacts)(Number(pick.slice(1))).filter(Boolean);
}

/** The messages that an event sent or received. @param {number} id */
function messagesOfEvent(id) {
  const { events, messages } = runHistory();
  const found = [];
  if (events.kind[id] !== EventKind.mpi || events.flags[id] & EventFlag.folded) return [];
  for (let message = 0; message < messages.sent.length; message++) {
    const [sent, received] = [messages.sent[message], messages.received[message]];
    if (messages.from[message] < 0 || messages.to[message] < 0) continue;
    if ((messages.from[message] === events.lane[id] && sent >= events.start[id] && sent < events.end[id]) ||
        (messages.to[message] === events.lane[id] && received > events.start[id] && received <= events.end[id])) found.push(message);
  }
  return found;
}

/** @param {Frame} frame */
function sourceExcerpt(frame) {
  const { lines, problem } = sourceAround(frame.file, frame.line);
  const rows = lines.map(({ number, text }) => el("div", { class: number === frame.line && "here" }, el("span", {}, number), text));
  return el("div", {}, rows.length > 0 && el("pre", { class: "excerpt" }, rows), problem && hint(problem));
}

/** A call stack, and the source of its innermost frame in the user's code. @param {string} title @param {number} context */
function stackPanel(title, context) {
  const stack = stackOf(context);
  const placed = stack.filter((frame) => frame.file && frame.line > 0);
  const shown = placed.find((frame) => functionRole(frame.function) === "user") ?? placed[0];
  const rows = stack.map((frame) => el("li", {}, functionLink(frame.function),
    data.program.functions.kind[frame.function] === FunctionKind.region && el("span", {}, "region"),
    frame.file && el("span", { title: frame.file }, `${baseName(frame.file)}${frame.line > 0 ? `:${frame.line}` : ""}`)));
  return el("div", { class: "end" }, el("h3", {}, title), el("ol", { class: "stack" }, rows),
    shown ? sourceExcerpt(shown) : hint("No source line is known for this stack. Code that is built with -g has them."));
}

/** @param {number} id */
function messagePanels(id) {
  const { lanes, messages } = runHistory();
  return [
    stackPanel(`Sent by ${lanes[messages.from[id]]?.name.toLowerCase()} at ${formatInstant(messages.sent[id])}`, messages.sender[id]),
    stackPanel(`Received by ${lanes[messages.to[id]]?.name.toLowerCase()} at ${formatInstant(messages.received[id])}`, messages.receiver[id]),
  ];
}

/** @param {string} pick */
function pickCard(pick) {
  const id = Number(pick.slice(1));
  const [heading, ...facts] = pickFacts(pick);
  const messages = pick[0] === "m" ? [id] : messagesOfEvent(id);
  const links = pick[0] === "e" ? messages.slice(0, 12).map((message) =>
    el("li", {}, el("a", { href: linkTo({ pick: `m${message}` }) }, messageFacts(message).slice(0, 2).join(", ")))) : [];
  const panels = messages.length === 1 ? messagePanels(messages[0]) : [stackPanel("Call stack", runHistory().events.context[id])];
  return card(String(heading), el("p", { class: "facts" }, facts.join(" · ")),
    links.length > 0 && el("ul", { class: "messages" }, links, messages.length > links.length && el("li", {}, `and ${formatCount(messages.length - links.length)} more`)),
    el("div", { class: "columns" }, panels));
}
