// The timeline. A frame costs a search for each pixel at most, however many slices there are.

/** A level holds the slices of one depth of one track, which therefore never overlap. */
function levelsOf({tracks}) {
  return tracks.flatMap(track => {
    const levels = [];
    const open = [];
    for (let at = 0, begin = 0; at < track.slices.length; at += 3) {
      begin += track.slices[at];
      const end = begin + track.slices[at + 1];
      while (open.length > 0 && open.at(-1) <= begin) open.pop();
      const level = levels[open.length] ??=
          {track: track.name, depth: open.length, begins: [], ends: [], names: []};
      level.begins.push(begin);
      level.ends.push(end);
      level.names.push(track.slices[at + 2]);
      open.push(end);
    }
    return levels;
  });
}

/** The first slice from `low` on that ends after `time`. */
function firstAfter(level, time, low = 0) {
  for (let high = level.ends.length; low < high;) {
    const middle = (low + high) >> 1;
    if (level.ends[middle] > time) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

class TimelineView {
  constructor(data) {
    Object.assign(this, {names: data.names, levels: levelsOf(data)});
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
        level: this.firstLevel + event.offsetY / this.levelHeight
      };
    });
    canvas.addEventListener('lostpointercapture', () => grip = null);
    canvas.addEventListener('pointermove', event => {
      if (!grip) return;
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
    this.status.textContent = `${asTime(this.span)} from ${asTime(this.from)}`;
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

  timeAt(x) {
    return this.from + (x - this.left) / (this.chart.width - this.left) * this.span;
  }

  describe(x, y) {
    const level = y > this.top ?
        this.levels[this.firstLevel + Math.floor((y - this.top) / this.levelHeight)] :
        undefined;
    if (!level || x < this.left) return level?.track;
    const at = firstAfter(level, this.timeAt(x - 1));
    if (!(level.begins[at] <= this.timeAt(x + 1))) return null;
    return `${this.names[level.names[at]]}: ${asTime(level.ends[at] - level.begins[at])}, at ${
        asTime(level.begins[at])}`;
  }

  draw(pen, width, colours) {
    const scale = (width - this.left) / this.span;
    const xOf = time => this.left + clamp((time - this.from) * scale, 0, width);
    const step = [1, 2, 5, 10]
                     .map(digit => digit * 10 ** Math.floor(Math.log10(this.span / 8)))
                     .find(ns => ns * scale > 90) ??
        this.span;
    for (let offset = 0; offset < this.span; offset += step) {
      paint(pen, this.left + offset * scale, 0, 1, this.chart.height, colours.line);
      write(
          pen, offset > 0 ? `+${asTime(offset)}` : asTime(this.from),
          this.left + offset * scale + 4, 9, colours.faint);
    }
    const fills = new Map();
    this.levels.slice(this.firstLevel, this.firstLevel + this.inSight).forEach((level, index) => {
      const y = this.top + index * this.levelHeight;
      if (level.depth === 0) paint(pen, 0, y - 1, width, 1, colours.line);
      if (level.depth === 0 || index === 0)
        write(pen, clipped(level.track, 25), 0, y + this.levelHeight / 2, colours.ink);
      for (let at = firstAfter(level, this.from); level.begins[at] < this.from + this.span;) {
        const [x, name] = [xOf(level.begins[at]), this.names[level.names[at]]];
        if (!fills.has(name)) fills.set(name, colours.of(name));
        labelledBox(
            pen, name, x, y, xOf(level.ends[at]) - x, this.levelHeight, fills.get(name),
            colours.ink);
        at = firstAfter(level, this.from + (x + 1 - this.left) / scale, at + 1);
      }
    });
  }
}

function timeline(data) {
  if (data.tracks.every(track => track.slices.length === 0)) return [];
  const view = new TimelineView(data);
  const more = view.levels.length > view.inSight ? '; up and down show more tracks' : '';
  return [
    make(
        'div', {class: 'tools'}, button('Zoom in', () => view.zoom(0.5)),
        button('Zoom out', () => view.zoom(2)), button('All', () => view.show(0, view.end)),
        make(
            'span', {class: 'faint'},
            `Click it, then drag and use the wheel; or +, −, 0 and the arrow keys${more}.`)),
    view.chart.canvas,
    view.status,
    ...notes(
        data.leftOut > 0 &&
        `The ${asCount(data.leftOut)} shortest slices are left out; the trace file has all.`),
  ];
}
