// The costs of one metric as a tree, which the flame graph and the bottom-up view both show.
//
// A run's `stacks` continue its rows: `paths` has pairs of a parent's index and an index into
// `frames`. A metric's `values` are pairs of the step from the last path's index and the path's own
// value. That is the mean over the ranks, or for a peak the most.

const regionKinds = /region|loop|^openmp|^kokkos/;
const isCode = frame => frame.kind === 'function' || frame.kind === 'caller';

class Costs {
  constructor(run, rows) {
    const {paths, frames, metrics} = run.stacks;
    this.parents = run.rows.map(([parent]) => parent);
    this.frames = [{name: '(whole run)', kind: 'run'}, ...rows.slice(1)];
    for (let at = 0; at < paths.length; at += 2) {
      this.parents.push(paths[at]);
      this.frames.push(frames[paths[at + 1]]);
    }
    this.ranks = run.balance.length;
    this.clock = run.metadata['sample.clock'] === 'wall' ? 'Wall-clock time' : 'CPU time';
    this.metrics = metrics.filter(metric => metric.values.length > 0);
    const first = ['sample_time', 'gpu_time', 'time'];
    this.metrics.sort((a, b) => first.indexOf(b.name) - first.indexOf(a.name));
    this.listeners = [];
    if (this.metrics.length > 0) this.choose({metric: this.likeliestMetric()});
  }

  /** The indices of the paths that have a value, each with that value. */
  * valuesOf({values}) {
    for (let at = 0, path = 0; at < values.length; at += 2)
      yield [path += values[at], values[at + 1]];
  }

  /**
   * A host that waits for its GPU has its time in the wrong place, so a busy GPU comes first. Then
   * come the program's own regions, if they cover most of the run, and else the samples.
   */
  likeliestMetric() {
    const named = name => this.metrics.find(metric => metric.name === name);
    const sumOf = (name, counts = () => true) => {
      let sum = 0;
      for (const [path, value] of this.valuesOf(named(name) ?? {values: []}))
        sum += counts(path) ? value : 0;
      return sum;
    };
    const isInRegion = [false];
    for (let path = 1; path < this.parents.length; ++path)
      isInRegion[path] = isInRegion[this.parents[path]] || this.frames[path].kind === 'region';
    const host = sumOf('time');
    if (sumOf('gpu_time') > 0.1 * host) return named('gpu_time');
    const isAnnotated = sumOf('time', path => isInRegion[path]) > 0.5 * host;
    const isSampled = sumOf('sample_time') > sumOf('time', path => path > 0) / 2;
    return (!isAnnotated && isSampled ? named('sample_time') : named('time')) ?? this.metrics[0];
  }

  /** Takes a `metric`, `byRegion` or `isInclusive`, and tells the listeners. */
  choose(choice) {
    Object.assign(this, choice);
    const own = new Float64Array(this.parents.length);
    for (const [path, value] of this.valuesOf(this.metric)) {
      own[path] += value;
      if (this.isInclusive && this.metric.mayBeInclusive && path > 0)
        own[this.parents[path]] -= value;
    }
    const isNeeded = own.map(value => value > 0);
    for (let path = own.length - 1; path > 0; --path)
      isNeeded[this.parents[path]] ||= isNeeded[path];
    const has = test => this.frames.some((frame, path) => isNeeded[path] && test(frame.kind));
    this.canSplit = has(kind => kind === 'function') && has(kind => regionKinds.test(kind));
    this.nodes = this.treeOf(own, isNeeded, this.canSplit && !this.byRegion);
    for (const listener of this.listeners) listener();
  }

  combine(a, b) {
    return this.metric.isPeak ? Math.max(a, b) : a + b;
  }

  /** A node follows its parent, and has its children by falling `total`. */
  treeOf(own, isNeeded, onlyFunctions) {
    const nodes = [];
    const add = (frame, parent) => {
      const depth = parent ? parent.depth + 1 : 0;
      nodes.push({frame, parent, depth, children: [], self: 0, total: 0});
      parent?.children.push(nodes.at(-1));
      return nodes.at(-1);
    };
    const places = [];
    this.frames.forEach((frame, path) => {
      if (path > 0 && !isNeeded[path]) return;
      let node = path > 0 ? places[this.parents[path]] : add(frame);
      if (frame.kind === 'function') {
        const known = node.functions ??= new Map();
        if (!known.has(frame)) known.set(frame, add(frame, node));
        node = known.get(frame);
      } else if (path > 0 && !onlyFunctions) {
        node = add(frame, node);
      }
      node.self = this.combine(node.self, Math.max(own[path], 0));
      places[path] = node;
    });
    for (const node of [...nodes].reverse()) {
      node.total = this.combine(node.total, node.self);
      node.children.sort((a, b) => b.total - a.total);
      if (node.parent) node.parent.total = this.combine(node.parent.total, node.total);
    }
    return nodes;
  }

  show(value) {
    return formatOf(this.metric)(Number(value.toPrecision(this.ranks > 1 ? 6 : 12)));
  }

  shareOf(value) {
    return value / (this.nodes[0].total || 1);
  }

  /** Controls that choose what is shown. Those of several sections stay alike. */
  tools() {
    const metric = make(
        'select', {
          'aria-label': 'Metric',
          'onchange': () => this.choose({metric: this.metrics[metric.selectedIndex]})
        },
        ...this.metrics.map(({title}) => make('option', {}, title)));
    const checkbox = (title, key) => make(
        'label', {},
        make(
            'input',
            {type: 'checkbox', onchange: event => this.choose({[key]: event.target.checked})}),
        title);
    const split = checkbox('By region', 'byRegion');
    const inclusive = checkbox('A value includes the rows below', 'isInclusive');
    const scope = make('span', {class: 'faint'});
    this.follow(() => {
      metric.selectedIndex = this.metrics.indexOf(this.metric);
      split.hidden = !this.canSplit;
      split.control.checked = this.byRegion;
      inclusive.hidden = !this.metric.mayBeInclusive;
      inclusive.control.checked = this.isInclusive;
      scope.textContent = [
        this.metric.name === 'sample_time' && `${this.clock} of all threads.`,
        this.ranks > 1 && `${this.metric.isPeak ? 'Most' : 'Mean'} of ${this.ranks} ranks.`
      ].filter(Boolean).join(' ');
    });
    return [metric, split, inclusive, scope];
  }

  /** Calls the listener now, and after each choice. */
  follow(listener) {
    this.listeners.push(listener);
    listener();
  }
}

/** A long name stays closed until it is asked for. */
const fullName = full =>
    make('details', {}, make('summary', {}, 'Full name'), make('code', {}, full));

/** All that is known of a frame, with a link to its source if the page has that. */
function aboutFrame(frame, source, sites = frame.site ? [frame.site] : []) {
  const facts =
      [frame.isInlined && 'inlined', frame.module && `in ${frame.module}`].filter(Boolean);
  const hottest = isCode(frame) && source.hottestLineOf(frame.name);
  const isLong = frame.full?.length > 100;
  return [
    make('code', {}, clipped(isLong ? frame.name : frame.full ?? frame.name, 5000)),
    facts.length > 0 ? ` (${facts.join(', ')})` : '',
    ...source.linksTo(', from ', sites),
    ...source.linksTo(', hottest at ', hottest ? [hottest] : []),
    isLong ? fullName(frame.full) : '',
  ];
}

/** `wanted` is in lower case. */
const frameMatches =
    (frame, wanted) => [frame.name, frame.full, frame.module, frame.site?.text].some(
        text => text?.toLowerCase().includes(wanted));
