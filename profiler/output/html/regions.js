// The tree of regions, as a table and as an icicle chart.

/** Node 0 is the whole run. */
function nodesOf(run) {
  const nodes = [];
  for (const [parentIndex, name, kind, time, own, gpu, calls, least, most, slowest] of run.rows) {
    const parent = nodes[parentIndex];
    const node = {name, kind, time, own, gpu, calls, least, most, slowest};
    Object.assign(
        node, {parent, children: [], isOpen: true, depth: parent ? parent.depth + 1 : -1});
    parent?.children.push(node);
    nodes.push(node);
  }
  return nodes;
}

/** As findings name it. */
function pathOf(node) {
  const names = [];
  for (; node.parent && names.length < 12; node = node.parent) names.unshift(node.name);
  return (node.parent ? '.../' : '') + names.join('/') || '(whole run)';
}

/** How to write a value of one of the run's `metrics`. */
function formatOf({unit}) {
  if (unit === 'ns') return asTime;
  if (unit === 'bytes') return asSize;
  return value => `${value.toLocaleString('en-US', {maximumSignificantDigits: 9})} ${unit}`.trim();
}

/** A metric's `values` are pairs of a row's index and its value, which is null if unavailable. */
function metricColumn(metric, nodes) {
  const values = new Map();
  for (let at = 0; at < metric.values.length; at += 2)
    values.set(nodes[metric.values[at]], metric.values[at + 1]);
  const show = orUnavailable(formatOf(metric));
  return {
    title: metric.title,
    value: node => metric.isMissed ? null : values.get(node),
    show: value => value === undefined ? '' : show(value)
  };
}

function treeColumns(nodes, ranks) {
  const whole = nodes[0].time || 1;
  const timed = (title, key) => field(title, key, orUnavailable(asTime));
  return [
    {title: 'Region', value: node => node.name},
    timed(ranks > 1 ? 'Mean time' : 'Time', 'time'),
    shareColumn('Of the run', node => node.time && node.time / whole, orUnavailable(asPercent)),
    timed('Own time', 'own'),
    nodes.some(node => node.gpu !== null) && field('GPU time', 'gpu', asTime),
    nodes.some(node => node.calls !== null) && field('Calls', 'calls', asCount),
    ranks > 1 && timed('Least', 'least'),
    ranks > 1 && timed('Most', 'most'),
    ranks > 1 && field('Slowest rank', 'slowest', asCount),
  ].filter(Boolean);
}

/** Its `elements`, and `reveal(path)`, which goes to a row. */
function regionTree(nodes, ranks, metrics) {
  const found = make('span', {class: 'faint', role: 'status'});
  const arrange = compare => {
    const listed = [];
    for (const waiting = [nodes[0]]; waiting.length > 0;) {
      const node = waiting.pop();
      if (node.parent) listed.push(node);
      const children = node.isOpen ? node.children.filter(child => !child.isHidden) : [];
      for (const child of (compare ? children.sort(compare) : children).reverse())
        waiting.push(child);
    }
    return listed;
  };
  const columns = [
    ...treeColumns(nodes, ranks),
    ...metrics.filter(metric => metric.isShown).map(metric => metricColumn(metric, nodes))
  ];
  const newGrid = () => new Grid({
    label: 'Regions',
    columns,
    arrange,
    nesting: {
      depth: node => node.depth,
      parent: node => node.parent,
      isOpen: node => node.children.length > 0 ? node.isOpen : undefined,
      setOpen: (node, on) => node.isOpen = on,
    },
  });
  let grid = newGrid();
  const others = metrics.filter(metric => !metric.isShown);
  const adder = make(
      'select', {
        'aria-label': 'Add a column',
        'onchange': () => {
          columns.push(metricColumn(others[adder.selectedIndex - 1], nodes));
          adder.selectedOptions[0].disabled = true;
          adder.selectedIndex = 0;
          grid.element.replaceWith((grid = newGrid()).element);
        }
      },
      make('option', {}, 'Add a column'),
      ...others.map(metric => make('option', {}, metric.title)));
  adder.hidden = others.length === 0;
  const search = make('input', {
    'id': 'search',
    'type': 'search',
    'placeholder': 'Search (/)',
    'aria-label': 'Search the regions',
    'oninput': () => filter()
  });

  /** Keeps the rows that match, and those above them. */
  function filter(chosen = undefined) {
    const wanted = search.value.toLowerCase();
    const matches = nodes.slice(1).filter(node => node.name.toLowerCase().includes(wanted));
    for (const node of nodes) Object.assign(node, {isHidden: true, isOpen: true});
    for (let node of matches) {
      for (; node?.isHidden; node = node.parent) node.isHidden = false;
    }
    found.textContent =
        `${wanted ? `${asCount(matches.length)} of ` : ''}${asCount(nodes.length - 1)} paths`;
    grid.refresh(chosen);
  }
  filter();

  const opener = (title, isOpen) => button(title, () => {
    for (const node of nodes.slice(1)) node.isOpen = isOpen;
    grid.refresh();
  });
  return {
    elements: [
      make(
          'div', {class: 'tools'}, search, opener('Expand all', true),
          opener('Collapse all', false), adder, found),
      grid.element
    ],
    reveal(path) {
      search.value = '';
      filter(nodes.find(node => path.endsWith(node.name) && pathOf(node) === path));
      grid.element.focus();
    },
  };
}

function functionTable({functions}) {
  const all = functions.reduce((sum, one) => sum + one.time, 0) || 1;
  const columns = [
    {title: 'Function', value: one => one.name, weight: 3},
    {title: 'Module', value: one => one.module},
    {title: 'Sampled time', value: one => one.time, show: asTime},
    shareColumn('Share', one => one.time / all),
    {title: 'Samples', value: one => one.count, show: asCount},
  ];
  return functions.length > 0 ? [flatGrid('Samples', functions, columns, 2)] : [];
}

function icicle(nodes) {
  const boxHeight = 22;
  const levels = Math.min(largest(nodes.map(node => node.depth)) + 2, 14);
  const status = make(
      'p', {class: 'status', role: 'status'},
      'Click or press Enter to zoom in, and Escape to zoom out; the arrow keys move.');
  let top = nodes[0];
  let chosen = top;
  let boxes = [];

  const describe = node => node &&
      `${pathOf(node)}: ${asTime(node.time)}, ${
                               asPercent(node.time / (nodes[0].time || 1))} of the run`;
  const nodeAt = (x, y) =>
      boxes
          .find(
              box => box.level === Math.floor(y / boxHeight) && x >= box.x && x < box.x + box.width)
          ?.node;
  const choose = node => {
    if (!node) return;
    chosen = node;
    if (node.depth < top.depth || (node.depth === top.depth && node !== top)) top = node;
    if (node.depth - top.depth >= levels) top = node.parent;
    status.textContent = describe(node);
  };
  const beside = step =>
      choose(chosen.parent?.children[chosen.parent.children.indexOf(chosen) + step]);

  function draw(pen, width, colours) {
    boxes = [{node: top, x: 0, width, level: 0}];
    for (const box of boxes) {
      const {node, level} = box;
      labelledBox(
          pen, node.parent ? node.name : '(whole run)', box.x, level * boxHeight, box.width,
          boxHeight, node.parent ? colours.of(node.name) : colours.line, colours.ink);
      if (node === chosen)
        Object.assign(pen, {strokeStyle: colours.ink})
            .strokeRect(box.x + 0.5, level * boxHeight + 0.5, box.width - 1.5, boxHeight - 2);
      // Threads and ranks can make the children add up to more than their parent.
      const scale = box.width /
          Math.max(node.time, node.children.reduce((sum, child) => sum + child.time, 0), 1);
      let x = box.x;
      for (const child of level + 1 < levels ? node.children : []) {
        const covers = Math.floor(x + scale * child.time) > Math.floor(x);
        if (covers) boxes.push({node: child, x, width: scale * child.time, level: level + 1});
        x += scale * child.time;
      }
    }
  }

  const chart = new Chart({
    label: 'Icicle chart of the regions',
    height: levels * boxHeight,
    draw,
    describe: (x, y) => describe(nodeAt(x, y)),
    keys: {
      ArrowDown: () =>
          choose(chosen.children.reduce((a, b) => b.time > a.time ? b : a, chosen.children[0])),
      ArrowUp: () => choose(chosen.parent),
      ArrowLeft: () => beside(-1),
      ArrowRight: () => beside(1),
      Enter: () => top = chosen,
      Escape: () => choose(nodes[0]),
    },
  });
  chart.canvas.addEventListener('click', event => {
    const node = nodeAt(event.offsetX, event.offsetY);
    choose(node === top ? node.parent : node);
    top = chosen;
    chart.update();
  });
  return [chart.canvas, status];
}
