// The GPU's counter tracks, below the timeline and on its axis of time.
//
// A counter's `points` are pairs, in the order of time: the time since the last point, and a value.

class CounterTrack {
  /**
   * Counters are read only in turns. So a reading lasts until the next one only if that follows in
   * about the usual time, and a gap stays empty.
   */
  constructor({name, rank, points}) {
    Object.assign(this, {name, rank, begins: [], values: []});
    for (let at = 0, begin = 0; at < points.length; at += 2) {
      this.begins.push(begin += points[at]);
      this.values.push(points[at + 1]);
    }
    const pauses = this.begins.slice(1).map((begin, at) => begin - this.begins[at]);
    const usual = [...pauses].sort((a, b) => a - b)[(pauses.length - 1) >> 1] || 1;
    this.ends =
        this.begins.map((begin, at) => begin + (pauses[at] <= 2 * usual ? pauses[at] : usual));
    this.top = Math.max(largest(this.values), name.endsWith('%') ? 100 : 0);
  }

  /** The mean and the most of the readings in a range, and the share of the range that was read. */
  over(from, to) {
    let [sum, read, most] = [0, 0, null];
    for (let at = firstAfter(this, from); this.begins[at] < to; ++at) {
      const ns = Math.min(this.ends[at], to) - Math.max(this.begins[at], from);
      sum += ns * this.values[at];
      read += ns;
      most = Math.max(most, this.values[at]);
    }
    return {mean: read > 0 ? sum / read : null, most, share: read / (to - from)};
  }
}

const asReading = orUnavailable(value => value.toFixed(value < 100 ? 1 : 0));

class CounterView {
  static rowHeight = 34;

  /** `view` is the TimelineView. */
  constructor(counters, view) {
    Object.assign(this, {tracks: counters.map(counter => new CounterTrack(counter)), view});
    this.chart = new Chart({
      label: 'Counter tracks',
      height: this.tracks.length * CounterView.rowHeight,
      draw: (...all) => this.draw(...all),
      describe: (x, y) => this.describe(x, y),
    });
    view.onDraw = () => this.chart.update();
  }

  meanAt(track, x) {
    return track.over(this.view.timeAt(x), this.view.timeAt(x + 1)).mean;
  }

  describe(x, y) {
    const track = this.tracks[Math.floor(y / CounterView.rowHeight)];
    if (!track || x < this.view.left) return track?.name;
    const mean = this.meanAt(track, x);
    return `${track.name}: ${mean === null ? 'not read at this time' : asReading(mean)}`;
  }

  draw(pen, width, colours) {
    const height = CounterView.rowHeight;
    this.tracks.forEach((track, row) => {
      const y = row * height;
      paint(pen, 0, y, width, 1, colours.line);
      write(pen, clipped(track.name, 25), 0, y + 11, colours.ink);
      write(pen, `rank ${track.rank}, 0 to ${asReading(track.top)}`, 0, y + 25, colours.faint);
      for (let x = this.view.left; x < width; ++x) {
        const mean = this.meanAt(track, x);
        if (mean === null) continue;
        const bar = 1 + (height - 5) * (mean / track.top || 0);  // so that zero differs from a gap
        paint(pen, x, y + height - bar, 1, bar, colours.accent);
      }
    });
  }

  statistics([from, to]) {
    const columns = [
      {...field('Counter', 'name'), weight: 3},
      field('Rank', 'rank', asCount),
      field('Mean', 'mean', asReading),
      field('Most', 'most', asReading),
      field('Time read', 'share', asPercent),
    ];
    const rows =
        this.tracks.map(track => ({name: track.name, rank: track.rank, ...track.over(from, to)}));
    return flatGrid('Counters in the selected range', rows, columns);
  }
}
