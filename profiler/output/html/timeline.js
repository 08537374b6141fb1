// The timeline. A frame costs a search for each pixel at most, however many slices there are.

class TimelineView {
  static mostArrows = 300;  // in sight

  /** `onSelect` gets the begin and the end of a range, or null. */
  constructor(data, onSelect) {
    const tracks = data.tracks.map(track => new Track(track));
    this.tracks = tracks.filter(track => track.levels.length > 0);
    this.levels = this.tracks.flatMap(track => track.levels);
    this.levels.forEach((level, row) => level.row = row);
    Object.assign(this, {arrows: arrowsOf(data, tracks), path: criticalPathOf(this.tracks)});
    Object.assign(this, {names: data.names, onSelect, showsArrows: true, showsPath: true});
    // What a search has found, as levels; the match that was gone to; and the selected range.
    Object.assign(this, {matches: null, chosen: null, range: null});
    Object.assign(this, {left: 170, top: 22, levelHeight: 19, firstLevel: 0});
    this.inSight = Math.min(this.levels.length, 26);
    this.end = largest(this.levels.map(level => level.ends.at(-1))) || 1;
    this.status = make('p', {class: 'status', role: 'status'});
    this.chart = new Chart({
      label: 'Timeline',
      height: this.top + this.inSight * this.levelHeight,
      draw: (...all) => this.draw(...all),
      describe: (x, y) => this.describe(x, y),
      keys: {
        '+': () => this.zoom(0.5),
        '=': () => this.zoom(0.5),
        'w': () => this.zoom(0.5),
        '-': () => this.zoom(2),
        's': () => this.zoom(2),
        'ArrowLeft': () => this.pan(-0.2),
        'a': () => this.pan(-0.2),
        'ArrowRight': () => this.pan(0.2),
        'd': () => this.pan(0.2),
        'ArrowUp': () => this.scroll(-3),
        'ArrowDown': () => this.scroll(3),
        '0': () => this.show(0, this.end),
        'r': () => this.selectView(),
        'Escape': () => this.select(null),
      },
    });
    this.followPointer(this.chart.canvas);
    this.show(0, this.end);
  }

  followPointer(canvas) {
    let grip = null;
    canvas.addEventListener('pointerdown', event => {
      canvas.setPointerCapture(event.pointerId);
      grip = {
        time: this.timeAt(event.offsetX),
        level: this.firstLevel + event.offsetY / this.levelHeight,
        selects: event.shiftKey || event.offsetY < this.top,
      };
      if (grip.selects) this.range = null;
    });
    canvas.addEventListener('lostpointercapture', () => {
      if (grip?.selects) this.select(this.range);
      grip = null;
    });
    canvas.addEventListener('pointermove', event => {
      if (!grip) return;
      if (grip.selects) {
        this.range = [grip.time, this.timeAt(event.offsetX)]
                         .map(time => Math.round(clamp(time, this.from, this.from + this.span)))
                         .sort((a, b) => a - b);
        return this.chart.update();
      }
      this.scroll(Math.round(grip.level - event.offsetY / this.levelHeight) - this.firstLevel);
      this.show(this.from + grip.time - this.timeAt(event.offsetX), this.span);
    });
    canvas.addEventListener('wheel', event => {
      if (document.activeElement !== canvas && !event.ctrlKey) return;  // the page scrolls past it
      event.preventDefault();
      this.zoom(Math.exp(clamp(event.deltaY, -150, 150) / 300), this.timeAt(event.offsetX));
    }, {passive: false});
  }

  show(from, span) {
    this.span = clamp(span, Math.min(100, this.end), this.end);
    this.from = clamp(from, 0, this.end - this.span);
    this.chart.update();
  }

  zoom(factor, around = this.from + this.span / 2) {
    const span = clamp(this.span * factor, 100, this.end);
    this.show(around - (around - this.from) * span / this.span, span);
  }

  pan(share) {
    this.show(this.from + share * this.span, this.span);
  }

  scroll(levels) {
    this.firstLevel = clamp(this.firstLevel + levels, 0, this.levels.length - this.inSight);
  }

  select(range) {
    this.range = range && range[0] < range[1] ? range : null;
    this.onSelect(this.range);
    this.chart.update();
  }

  selectView() {
    this.select([this.from, this.from + this.span].map(Math.round));
  }

  reveal(row, begin, end) {
    this.chosen = {row, begin, end};
    if (!this.isInSight(row)) this.scroll(row - this.firstLevel - (this.inSight >> 1));
    const span = clamp(this.span, 1.5 * (end - begin), Math.max(20 * (end - begin), 100));
    this.show((begin + end - span) / 2, span);
  }

  isInSight(row) {
    return row >= this.firstLevel && row < this.firstLevel + this.inSight;
  }

  xOf(time) {
    return this.left + (time - this.from) * this.scale;
  }

  yOf(row) {
    return this.top + (row - this.firstLevel) * this.levelHeight;
  }

  timeAt(x) {
    return this.from + (x - this.left) / (this.chart.width - this.left) * this.span;
  }

  describe(x, y) {
    const level = y > this.top ?
        this.levels[this.firstLevel + Math.floor((y - this.top) / this.levelHeight)] :
        undefined;
    if (!level || x < this.left) return level?.track.name;
    const at = firstAfter(level, this.timeAt(x - 1));
    if (!(level.begins[at] <= this.timeAt(x + 1))) return null;
    return `${this.names[level.names[at]]}: ${asTime(level.ends[at] - level.begins[at])}, at ${
        asTime(level.begins[at])}`;
  }

  /** Calls `visit(at, x, width)` for those in sight, but for one in a pixel at most. */
  forBoxes(boxes, visit) {
    const last = this.from + this.span;
    for (let at = firstAfter(boxes, this.from); boxes.begins[at] < last;) {
      const x = this.xOf(Math.max(boxes.begins[at], this.from));
      visit(at, x, this.xOf(Math.min(boxes.ends[at], last)) - x);
      at = firstAfter(boxes, this.from + (x + 1 - this.left) / this.scale, at + 1);
    }
  }

  draw(pen, width, colours) {
    this.scale = (width - this.left) / this.span;
    this.drawAxes(pen, width, colours);
    pen.rect(this.left, 0, width, this.chart.height);
    pen.clip();
    if (this.range) {
      const [from, to] = this.range.map(time => clamp(this.xOf(time), 0, width + 2));
      pen.globalAlpha = 0.18;
      paint(pen, from, 0, to - from, this.chart.height, colours.accent);
      pen.globalAlpha = 1;
      for (const x of [from, to]) paint(pen, x - 0.5, 0, 1, this.chart.height, colours.accent);
    }
    pen.beginPath();
    pen.rect(0, this.top - 2, width, this.chart.height);
    pen.clip();
    const showsPath = this.showsPath && this.path.length > 0;
    pen.globalAlpha = this.matches ? 0.2 : showsPath ? 0.4 : 1;
    this.drawSlices(pen, this.levels, colours);
    pen.globalAlpha = 1;
    if (this.matches) this.drawSlices(pen, this.matches, colours);
    if (showsPath) this.drawPath(pen, colours);
    if (this.chosen) {
      const [from, to] =
          [this.chosen.begin, this.chosen.end].map(time => clamp(this.xOf(time), 0, width + 2));
      Object.assign(pen, {strokeStyle: colours.ink, lineWidth: 2})
          .strokeRect(from, this.yOf(this.chosen.row), to - from, this.levelHeight - 1);
    }
    const arrows = this.showsArrows ? this.drawArrows(pen, colours) : '';
    this.status.textContent = `${asTime(this.span)} from ${asTime(this.from)}${arrows}`;
    this.onDraw?.();
  }

  drawAxes(pen, width, colours) {
    const step = [1, 2, 5, 10]
                     .map(digit => digit * 10 ** Math.floor(Math.log10(this.span / 8)))
                     .find(ns => ns * this.scale > 90) ??
        this.span;
    for (let offset = 0; offset < this.span; offset += step) {
      const x = this.xOf(this.from + offset);
      paint(pen, x, 0, 1, this.chart.height, colours.line);
      write(pen, offset > 0 ? `+${asTime(offset)}` : asTime(this.from), x + 4, 9, colours.faint);
    }
    for (const {track, depth, row} of this.levels.slice(
             this.firstLevel, this.firstLevel + this.inSight)) {
      if (depth === 0) paint(pen, 0, this.yOf(row) - 1, width, 1, colours.line);
      if (depth === 0 || row === this.firstLevel)
        write(pen, clipped(track.name, 25), 0, this.yOf(row + 0.5), colours.ink);
    }
  }

  drawSlices(pen, levels, colours) {
    const fills = new Map();
    for (let row = this.firstLevel; this.isInSight(row); ++row) {
      this.forBoxes(levels[row], (at, x, width) => {
        const name = this.names[levels[row].names[at]];
        if (!fills.has(name)) fills.set(name, colours.of(name));
        labelledBox(
            pen, name, x, this.yOf(row), width, this.levelHeight, fills.get(name), colours.ink);
      });
    }
  }

  /** The path has its slices in full colour, and a line along the top of its tracks. */
  drawPath(pen, colours) {
    const topOf = track => this.yOf(track.levels[0].row);
    const [area, line] = [new Path2D(), new Path2D()];
    for (const track of this.tracks) {
      if (!track.levels.some(level => this.isInSight(level.row))) continue;
      this.forBoxes(track.critical, (at, x, width) => {
        area.rect(x, topOf(track), width, track.levels.length * this.levelHeight);
        line.rect(x, topOf(track) - 2, Math.max(width, 1), 3);
      });
    }
    const steps = this.path.filter(
        ({begin, before}) => begin >= this.from && before?.end <= this.from + this.span);
    if (!this.matches) {
      pen.save();
      pen.clip(area);
      this.drawSlices(pen, this.levels, colours);
      pen.restore();
    }
    Object.assign(pen, {fillStyle: colours.second, strokeStyle: colours.second, lineWidth: 2})
        .fill(line);
    if (steps.length > TimelineView.mostArrows) return;
    pen.beginPath();
    for (const {track, begin, before} of steps) {
      pen.moveTo(this.xOf(before.end), topOf(before.track));
      pen.lineTo(this.xOf(begin), topOf(track));
    }
    pen.stroke();
  }

  /** Returns a remark if there are too many to draw. */
  drawArrows(pen, colours) {
    const holdsRow = ({levels}) =>
        levels[0].row < this.firstLevel + this.inSight && levels.at(-1).row >= this.firstLevel;
    const inSight = this.arrows.filter(
        ({begin, end, from, to}) => Math.max(begin, end) >= this.from &&
            Math.min(begin, end) <= this.from + this.span && (holdsRow(from) || holdsRow(to)));
    if (inSight.length > TimelineView.mostArrows)
      return ` · zoom in to see the arrows, of which there are ${asCount(inSight.length)} here`;
    const pointOf =
        (track, time) => [this.xOf(time), this.yOf(track.levels[track.depthAt(time)].row + 0.5)];
    for (const {begin, end, from, to, bytes} of inSight)
      arrow(
          pen, pointOf(from, begin), pointOf(to, end),
          bytes === null ? colours.accent : colours.ink);
    return '';
  }
}

function arrow(pen, [fromX, fromY], [x, y], colour) {
  const angle = Math.atan2(y - fromY, x - fromX);
  Object.assign(pen, {strokeStyle: colour, fillStyle: colour, lineWidth: 1}).beginPath();
  pen.moveTo(fromX, fromY);
  pen.lineTo(x, y);
  pen.stroke();
  pen.beginPath();
  pen.moveTo(x, y);
  for (const side of [-0.4, 0.4])
    pen.lineTo(x - 7 * Math.cos(angle + side), y - 7 * Math.sin(angle + side));
  pen.fill();
}
