// The tree of regions and the sampled functions, as tables.

/** Node 0 is the whole run. */
function nodesOf(run) {
  const nodes = [];
  for (const row of run.rows) {
    const [parentIndex, name, kind, time, own, gpu, calls, least, most, slowest, site] = row;
    const parent = nodes[parentIndex];
    const node = {name, kind, time, own, gpu, calls, least, most, slowest, site};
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
    {title: 'Region', value: node => node.name, weight: 1.3, pixels: 250},
    nodes.some(node => node.site) && {
      title: 'Call site',
      value: ({site}) => siteText(site),
      hint: ({site}) => site?.text,
      pixels: 210
    },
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

/**
 * Its `elements`, and `reveal(path, place)`, which goes to a row, of that call site if any has it.
 */
function regionTree(nodes, ranks, metrics, source) {
  const found = make('span', {class: 'faint', role: 'status'});
  const childrenOf = node => node.isOpen ? node.children.filter(child => !child.isHidden) : [];
  const arrange = compare => listTree(childrenOf(nodes[0]), childrenOf, compare);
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
    detail: nodes.some(node => node.site) && (node => aboutFrame(node, source)),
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
          grid.panel.replaceWith((grid = newGrid()).panel);
        }
      },
      make('option', {}, 'Add a column'),
      ...others.map(metric => make('option', {}, metric.title)));
  adder.hidden = others.length === 0;
  const search = searchBox('Search the regions', () => filter());
  search.id = 'search';

  /** Keeps the rows that match, and those above them. */
  function filter(chosen = undefined) {
    const wanted = search.value.toLowerCase();
    const matches = nodes.slice(1).filter(node => frameMatches(node, wanted));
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
      grid.panel
    ],
    reveal(path, place) {
      search.value = '';
      const named = nodes.filter(node => path.endsWith(node.name) && pathOf(node) === path);
      filter(named.find(node => node.site?.text === place?.text) ?? named[0]);
      grid.element.focus();
    },
  };
}

function functionTable({functions}, source) {
  const all = functions.reduce((sum, one) => sum + one.time, 0) || 1;
  const columns = [
    {title: 'Function', value: one => one.name, hint: one => one.full, weight: 3},
    {title: 'Module', value: one => one.module},
    {title: 'Sampled time', value: one => one.time, show: asTime},
    shareColumn('Share', one => one.time / all),
    {title: 'Samples', value: one => one.count, show: asCount},
  ];
  const detail = one => aboutFrame({...one, kind: 'function'}, source);
  return functions.length > 0 ? [flatGrid('Samples', functions, columns, 2, detail)] : [];
}
