/* Paints the timeline, and finds what lies at a point of it. The work grows with the pixels, and not with the events. */

/** @typedef {{from: number, to: number, top: number, rows: number}} Viewport Seconds, and places in the list of chosen lanes. */

const LaneLayout = { axis: 26, level: 20, gap: 16, leastHeight: 9, mostArrows: 400 };

/** The legend's entries, by colour. @type {Record<string, string>} */
const eventColourMeanings = {
  user: "Your code", library: "Libraries", mpi: "MPI", wait: "MPI, collective", openmp: "OpenMP", lock: "Locks", idle: "Other",
};
const collectiveCall = /^P?MPI_I?(all|barrier|bcast|reduce|gather|scatter|scan|exscan|neighbor)/i;
/** @type {string[]} */
const functionColourNames = [];

/** @param {number} id Of an event. @param {number} depth */
function eventColourName(id, depth) {
  if (runHistory().events.kind[id] === EventKind.region) return depth % 2 ? "library" : "user";
  const called = eventFunction(id);
  return (functionColourNames[called] ??= collectiveCall.test(functionName(called)) ? "wait" : functionRole(called));
}

class LanePainter {
  /** @param {ReturnType<typeof addCanvas>} surface @param {number[]} chosen Lanes. @param {Viewport} viewport */
  constructor(surface, chosen, viewport) {
    const { lanes } = runHistory();
    this.pen = surface.pen;
    this.chosen = chosen;
    this.viewport = viewport;
    this.left = Math.min(170, Math.max(...[chosen[0], chosen[chosen.length - 1]].map((lane) => this.pen.measureText(lanes[lane].name).width)) + 22);
    this.width = surface.width - this.left;
    this.height = surface.height - LaneLayout.axis;
    this.places = new Int32Array(lanes.length).fill(-1);
    chosen.forEach((lane, place) => (this.places[lane] = place));
    const names = [...Object.keys(eventColourMeanings), "io", "text", "faint", "line", "raised", "surface", "accent"];
    this.colours = Object.fromEntries(names.map((name) => [name, colour(name)]));
    /** @type {number[]} The messages that are drawn. */
    this.arrows = [];
    this.messagesInView = 0;
    /** @type {Set<string>} */
    this.usedColours = new Set();
    /** @type {{key: string, sheet: OffscreenCanvas} | null} */
    this.heat = null;
    this.heatPixels = Array.from({ length: 26 }, (_, level) => this.pixelOf(heatColour(level / 25)));
  }

  /** As four bytes of an image. @param {string} style */
  pixelOf(style) {
    this.pen.fillStyle = style;
    const hex = String(this.pen.fillStyle);
    return new Uint32Array(Uint8Array.of(...[1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16)), 255).buffer)[0];
  }

  get laneHeight() { return this.height / this.viewport.rows; }
  get isFolded() { return this.laneHeight < LaneLayout.leastHeight; }
  get pixelTime() { return (this.viewport.to - this.viewport.from) / this.width; }

  /** @param {number} time */
  x(time) { return this.left + (time - this.viewport.from) / this.pixelTime; }
  /** @param {number} x */
  timeAt(x) { return this.viewport.from + (x - this.left) * this.pixelTime; }
  /** @param {number} place */
  y(place) { return LaneLayout.axis + (place - this.viewport.top) * this.laneHeight; }
  /** @param {number} y */
  placeAt(y) { return Math.floor(this.viewport.top + (y - LaneLayout.axis) / this.laneHeight); }

  placesInView() {
    const first = Math.floor(this.viewport.top);
    const end = Math.min(this.chosen.length, Math.ceil(this.viewport.top + this.viewport.rows));
    return Array.from({ length: end - first }, (_, i) => first + i);
  }

  /** Where a depth of a lane lies. Depths that find no room share the last strip. @param {number} place @param {number} depth */
  strip(place, depth) {
    const gap = Math.min(LaneLayout.gap, this.laneHeight * 0.22);
    const room = this.laneHeight - gap;
    const count = Math.max(1, Math.min(runHistory().lanes[this.chosen[place]].levels.length, Math.floor(room / 14)));
    return { top: this.y(place) + gap / 2 + Math.min(depth, count - 1) * room / count, height: room / count - (count > 1 ? 1 : 0),
      isCovered: depth >= count - 1 && depth < runHistory().lanes[this.chosen[place]].levels.length - 1 };
  }

  /** @param {string} pick Such as e12 or m3, for an event or a message. @param {boolean} withArrows */
  paint(pick, withArrows) {
    const { pen } = this;
    pen.clearRect(0, 0, this.left + this.width, LaneLayout.axis + this.height);
    this.paintAxis();
    this.clipped(0, () => this.paintNames());
    this.arrows = [];
    this.messagesInView = 0;
    this.clipped(this.left, () => {
      if (this.isFolded) return this.paintHeat();
      const places = this.placesInView();
      const levels = places.reduce((sum, place) => sum + runHistory().lanes[this.chosen[place]].levels.length, 0);
      for (const place of places) this.paintLane(place, Math.ceil(levels / 16));
      if (withArrows) this.paintArrows();
      this.paintPick(pick);
    });
  }

  /** @param {number} left @param {() => void} paint */
  clipped(left, paint) {
    this.pen.save();
    this.pen.beginPath();
    this.pen.rect(left, LaneLayout.axis, this.left + this.width, this.height);
    this.pen.clip();
    this.pen.textAlign = "left";
    paint();
    this.pen.restore();
  }

  paintAxis() {
    const { pen, viewport } = this;
    pen.textAlign = "left";
    for (const tick of timeScale(viewport.from, viewport.to, this.width / 110).ticks) {
      const x = Math.round(this.x(tick.value));
      pen.fillStyle = this.colours.line;
      pen.fillRect(x, 4, 1, LaneLayout.axis + this.height);
      pen.fillStyle = this.colours.faint;
      if (x + 5 + pen.measureText(tick.text).width < this.left + this.width) pen.fillText(tick.text, x + 5, 12);
    }
  }

  paintNames() {
    const step = this.laneHeight >= 15 ? 1 : roundStep(24 / this.laneHeight);
    this.pen.fillStyle = this.colours.text;
    for (const place of this.placesInView().filter((each) => each % step === 0)) {
      const name = fittedText(this.pen, runHistory().lanes[this.chosen[place]].name, this.left - 8);
      this.pen.fillText(name, 0, this.y(place) + Math.max(7, this.laneHeight / 2));
    }
  }

  /** @param {number} place @param {number} grain Events that are narrower than so many pixels are blended. */
  paintLane(place, grain) {
    const lane = runHistory().lanes[this.chosen[place]];
    const [first, last] = [this.strip(place, 0), this.strip(place, Infinity)];
    const left = Math.max(0, this.x(lane.start));
    this.pen.fillStyle = this.colours.raised;
    this.pen.fillRect(left, first.top, Math.max(0, Math.min(1e4, this.x(lane.end)) - left), last.top + last.height - first.top);
    lane.levels.forEach((level, depth) => this.paintLevel(level, depth, this.strip(place, depth), grain));
  }

  /** @param {number[]} level @param {number} depth @param {ReturnType<LanePainter["strip"]>} strip @param {number} grain */
  paintLevel(level, depth, strip, grain) {
    const { start, end, before } = runHistory().events;
    const { pen, viewport } = this;
    let done = this.left;
    for (let at = firstEndingAfter(level, viewport.from); at < level.length && start[level[at]] < viewport.to && done < this.left + this.width;) {
      const id = level[at];
      const left = Math.max(done, this.x(start[id]));
      const right = Math.min(this.left + this.width, this.x(end[id]));
      if (right - left >= grain) {
        this.usePaintOf(id, depth);
        pen.fillRect(left, strip.top, right - left - (right - left > 4 ? 0.5 : 0), strip.height);
        if (right - left > 34 && strip.height >= 12 && !strip.isCovered) this.paintLabel(id, left, right, strip.top + strip.height / 2);
        done = right;
        at++;
        continue;
      }
      // A slice is as strong as its events fill it, so that brief calls neither vanish nor seem to take all the time.
      done = Math.floor(left) + grain;
      if (done <= left + 0.01) done += grain;
      const [from, to] = [this.timeAt(left), this.timeAt(done)];
      // It has the colour of its middle, so that each colour gets its share of the slices.
      const next = Math.max(at + 1, firstEndingAfter(level, to, at));
      const last = next < level.length && start[level[next]] < to ? level[next] : level[next - 1];
      const busy = before[last] + Math.min(to, end[last]) - start[last] - before[id] - Math.max(0, from - start[id]);
      this.usePaintOf(Math.min(last, level[firstEndingAfter(level, (from + to) / 2, at)] ?? last), depth);
      pen.globalAlpha = Math.min(1, 0.25 + 0.75 * busy / (to - from));
      pen.fillRect(Math.floor(left), strip.top, grain, strip.height);
      pen.globalAlpha = 1;
      at = next;
    }
  }

  /** @param {number} id @param {number} depth */
  usePaintOf(id, depth) {
    const name = eventColourName(id, depth);
    if (runHistory().events.kind[id] !== EventKind.region) this.usedColours.add(name);
    else this.usedColours.add("region");
    this.pen.fillStyle = this.colours[name];
  }

  /** @param {number} id @param {number} left @param {number} right @param {number} y */
  paintLabel(id, left, right, y) {
    this.pen.fillStyle = "#0b1520";
    this.pen.fillText(fittedText(this.pen, eventName(id), right - left - 8), left + 4, y + 0.5);
  }

  /** The mean share in calls of some lanes, from 0 to 25, for each of some columns; -1 where none ran.
   * @param {number} place @param {number} count @param {number} column @param {number} columns */
  heatLevels(place, count, column, columns) {
    const { lanes } = runHistory();
    const [sums, known] = [new Float32Array(columns), new Uint16Array(columns)];
    for (const lane of this.chosen.slice(place, place + count)) {
      const { heat } = lanes[lane];
      for (let i = 0; i < columns; i++) {
        const level = heat.charCodeAt(column + i) - 97;
        if (!(level >= 0)) continue;
        sums[i] += level;
        known[i]++;
      }
    }
    return sums.map((sum, i) => (known[i] ? sum / known[i] : -1));
  }

  get lanesPerHeatRow() { return Math.ceil(1 / this.laneHeight); }

  /** Of the whole run, so that panning in time reuses it. @param {number} top @param {number} rows @param {number} count */
  heatSheet(top, rows, count) {
    const columns = runHistory().lanes[0].heat.length;
    const image = new ImageData(columns, rows);
    const pixels = new Uint32Array(image.data.buffer);
    for (let row = 0; row < rows; row++) {
      const levels = this.heatLevels(top + row * count, count, 0, columns);
      for (let i = 0; i < columns; i++) if (levels[i] >= 0) pixels[row * columns + i] = this.heatPixels[Math.round(levels[i])];
    }
    const sheet = new OffscreenCanvas(columns, rows);
    sheet.getContext("2d")?.putImageData(image, 0, 0);
    return sheet;
  }

  paintHeat() {
    const { viewport, lanesPerHeatRow: count } = this;
    const top = Math.floor(viewport.top / count) * count;
    const rows = Math.ceil(viewport.rows / count) + 1;
    const key = `${top} ${rows} ${count}`;
    if (this.heat?.key !== key) this.heat = { key, sheet: this.heatSheet(top, rows, count) };
    const width = data.timeline.heat_column_ns / 1e9;
    this.pen.imageSmoothingEnabled = false;
    this.pen.drawImage(this.heat.sheet, viewport.from / width, 0, (viewport.to - viewport.from) / width, rows,
      this.left, this.y(top), this.width, rows * count * this.laneHeight);
  }

  /** The height of the innermost event of a lane at a time. @param {number} lane @param {number} time */
  anchor(lane, time) {
    const { lanes, events } = runHistory();
    const depth = lanes[lane].levels.findLastIndex((level) => events.start[level[firstEndingAfter(level, time)]] <= time);
    const strip = this.strip(this.places[lane], Math.max(0, depth));
    return strip.top + strip.height / 2;
  }

  /** @param {number} id */
  arrowEnds(id) {
    const { sent, received, from, to } = runHistory().messages;
    return [this.x(sent[id]), this.anchor(from[id], sent[id]), this.x(received[id]), this.anchor(to[id], received[id] - 5e-10)];
  }

  /** @param {number} id */
  hasBothEnds(id) {
    const { from, to } = runHistory().messages;
    return from[id] >= 0 && to[id] >= 0 && this.places[from[id]] >= 0 && this.places[to[id]] >= 0;
  }

  paintArrows() {
    const { sent, received, from, to } = runHistory().messages;
    const { viewport, places } = this;
    const isShown = (/** @type {number} */ place) => place > viewport.top - 1 && place < viewport.top + viewport.rows;
    const found = [];
    for (let id = 0; id < sent.length; id++) {
      if (sent[id] >= viewport.to || received[id] <= viewport.from) continue;
      const sender = places[from[id]];
      const receiver = places[to[id]];
      if (sender >= 0 && receiver >= 0 && (isShown(sender) || isShown(receiver))) found.push(id);
    }
    this.messagesInView = found.length;
    // Too many would hide the events. The choice goes by number, so that it holds still while panning.
    const share = 2 ** -Math.max(0, Math.ceil(Math.log2(found.length / Math.min(LaneLayout.mostArrows, 40 * viewport.rows))));
    this.arrows = found.filter((id) => (Math.imul(id, 0x9e3779b1) >>> 0) / 2 ** 32 < share);
    this.pen.globalAlpha = share < 1 ? 0.4 : 0.75;
    for (const id of this.arrows) this.paintArrow(id, this.colours.text, 1);
    this.pen.globalAlpha = 1;
  }

  /** @param {number} id @param {string} style @param {number} weight */
  paintArrow(id, style, weight) {
    const { pen } = this;
    const [x0, y0, x1, y1] = this.arrowEnds(id);
    const angle = Math.atan2(y1 - y0, x1 - x0);
    pen.strokeStyle = pen.fillStyle = style;
    pen.lineWidth = weight;
    pen.beginPath();
    pen.moveTo(x0, y0);
    pen.lineTo(x1, y1);
    pen.stroke();
    pen.beginPath();
    pen.moveTo(x1, y1);
    for (const side of [-0.4, 0.4]) pen.lineTo(x1 - (5 + 2 * weight) * Math.cos(angle + side), y1 - (5 + 2 * weight) * Math.sin(angle + side));
    pen.fill();
  }

  /** @param {string} pick */
  paintPick(pick) {
    const { lanes, events } = runHistory();
    const id = Number(pick.slice(1));
    if (pick[0] === "m" && this.hasBothEnds(id)) this.paintArrow(id, this.colours.text, 2.5);
    if (pick[0] !== "e" || !(this.places[events.lane[id]] >= 0)) return;
    const strip = this.strip(this.places[events.lane[id]], lanes[events.lane[id]].levels.findIndex((level) => level.includes(id)));
    const left = Math.max(0, this.x(events.start[id]));
    this.pen.strokeStyle = this.colours.text;
    this.pen.lineWidth = 2;
    this.pen.strokeRect(left, strip.top, Math.max(1, Math.min(1e4, this.x(events.end[id])) - left), strip.height);
  }

  /** The message or event at a point, as a pick, or "". @param {number} x @param {number} y */
  pickAt(x, y) {
    const place = this.placeAt(y);
    if (x < this.left || y < LaneLayout.axis || place >= this.chosen.length) return "";
    const arrow = this.arrows.find((id) => {
      const [x0, y0, x1, y1] = this.arrowEnds(id);
      const along = Math.max(0, Math.min(1, ((x - x0) * (x1 - x0) + (y - y0) * (y1 - y0)) / ((x1 - x0) ** 2 + (y1 - y0) ** 2)));
      return Math.hypot(x0 + along * (x1 - x0) - x, y0 + along * (y1 - y0) - y) < 3;
    });
    if (arrow !== undefined) return `m${arrow}`;
    const { lanes, events } = runHistory();
    const { levels } = lanes[this.chosen[place]];
    for (const slack of [0, 2]) {
      for (let depth = levels.length - 1; depth >= 0; depth--) {
        const strip = this.strip(place, depth);
        const id = levels[depth][firstEndingAfter(levels[depth], this.timeAt(x - slack))];
        if (y >= strip.top && y <= strip.top + strip.height + 1 && events.start[id] <= this.timeAt(x + slack)) return `e${id}`;
      }
    }
    return "";
  }
}
