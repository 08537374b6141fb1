// What the timeline knows of a trace.
//
// A track's `slices` are triples: the time since the last begin, the length, and the index of a
// name. Its `critical` has the begin and the end of each stretch of the critical path. The `arrows`
// are in fives: the time since the last tail, the length, the two tracks, and the bytes, which are
// null for a launch.

/** The first from `low` on that ends after `time`, of `begins` and `ends` that do not overlap. */
function firstAfter({ends}, time, low = 0) {
  for (let high = ends.length; low < high;) {
    const middle = (low + high) >> 1;
    if (ends[middle] > time) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

class Track {
  constructor({name, slices, critical}) {
    Object.assign(this, {name, slices, critical: {begins: [], ends: [], before: [0]}});
    this.levels = this.levelsOf(() => true);
    for (let at = 0; at < critical.length; at += 2) {
      this.critical.begins.push(critical[at]);
      this.critical.ends.push(critical[at + 1]);
      this.critical.before.push(this.critical.before.at(-1) + critical[at + 1] - critical[at]);
    }
  }

  /** Calls `visit(begin, end, name, depth)` for each slice, before those inside it. */
  forSlices(visit) {
    const open = [];
    for (let at = 0, begin = 0; at < this.slices.length; at += 3) {
      begin += this.slices[at];
      while (open.length > 0 && open.at(-1) <= begin) open.pop();
      open.push(begin + this.slices[at + 1]);
      visit(begin, open.at(-1), this.slices[at + 2], open.length - 1);
    }
  }

  /** A level holds the slices of one depth, which therefore never overlap. */
  levelsOf(keepsName) {
    const levels = [];
    this.forSlices((begin, end, name, depth) => {
      const level = levels[depth] ??= {track: this, depth, begins: [], ends: [], names: []};
      if (!keepsName(name)) return;
      level.begins.push(begin);
      level.ends.push(end);
      level.names.push(name);
    });
    return levels;
  }

  /** Of the innermost slice at that time. One that begins or ends just then counts too. */
  depthAt(time) {
    const holds = level => level.begins[firstAfter(level, time - 1)] <= time;
    return Math.max(this.levels.findLastIndex(holds), 0);
  }

  criticalBefore(time) {
    const at = firstAfter(this.critical, time);
    return this.critical.before[at] + Math.max(time - (this.critical.begins[at] ?? time), 0);
  }
}

function arrowsOf({arrows}, tracks) {
  const list = [];
  for (let at = 0, begin = 0; at < arrows.length; at += 5) {
    const [pause, ns, from, to, bytes] = arrows.slice(at, at + 5);
    begin += pause;
    if (tracks[from].levels.length > 0 && tracks[to].levels.length > 0)
      list.push({begin, end: begin + ns, from: tracks[from], to: tracks[to], bytes});
  }
  return list;
}

/** The stretches of all tracks, in the order of time, each with the one `before` it. */
function criticalPathOf(tracks) {
  const stretchesOf = track =>
      track.critical.begins.map((begin, at) => ({track, begin, end: track.critical.ends[at]}));
  const path = tracks.flatMap(stretchesOf).sort((a, b) => a.begin - b.begin);
  path.forEach((stretch, at) => stretch.before = path[at - 1]);
  return path;
}

/** The slices of each name, cut to a range and summed over the tracks. */
function totalsIn(tracks, names, from, to) {
  const totals = [];
  for (const track of tracks) {
    const above = [];
    const outermostEnds = [];  // by name, so that a recursion counts once
    track.forSlices((begin, end, name, depth) => {
      if (end <= from || begin >= to) return;
      const [first, last] = [Math.max(begin, from), Math.min(end, to)];
      const critical = track.criticalBefore(last) - track.criticalBefore(first);
      const total = above[depth] =
          totals[name] ??= {name: names[name], count: 0, time: 0, self: 0, longest: 0, critical: 0};
      total.count += 1;
      total.longest = Math.max(total.longest, last - first);
      total.self += last - first;
      total.critical += critical;
      if (!(outermostEnds[name] > begin)) {
        total.time += last - first;
        outermostEnds[name] = end;
      }
      if (depth === 0) return;
      above[depth - 1].self -= last - first;
      above[depth - 1].critical -= critical;
    });
  }
  return totals.filter(Boolean);
}
