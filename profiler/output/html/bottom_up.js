// The bottom-up view: what has the most cost of its own, each opening to its callers.

/** Frames that differ only in their call site, or in being inlined, are one entry. */
const keyOf = frame => frame.key ??= [frame.kind, frame.name, frame.full, frame.module].join('\n');

/** The nearest node above that is not a recursive call of the same function or region. */
function callerOf(node) {
  const {parent} = node;
  if (parent && keyOf(parent.frame) === keyOf(node.frame)) return parent.caller;
  return parent?.parent ? parent : undefined;
}

/**
 * An entry has `parts`: pairs of a node with a cost of its own, and the node above that one which
 * the entry stands for.
 */
function entriesOf(parts, parent, costs) {
  const entries = new Map();
  for (const [origin, node] of parts) {
    const key = keyOf(node.frame);
    if (!entries.has(key)) {
      const depth = parent ? parent.depth + 1 : 0;
      entries.set(key, {frame: node.frame, parent, depth, self: 0, total: null, parts: []});
    }
    const entry = entries.get(key);
    entry.self = costs.combine(entry.self, origin.self);
    if (origin.self === 0) continue;
    entry.parts.push([origin, node]);
    entry.hasCallers ||= node.caller !== undefined;
  }
  return entries;
}

/** An entry's total has each node once, however often its function is on the way to that node. */
function topEntriesOf(costs) {
  const [root] = costs.nodes;
  for (const node of costs.nodes) node.caller = callerOf(node);
  const nodes = costs.nodes.slice(root.self > 0 ? 0 : 1);
  const entries = entriesOf(nodes.map(node => [node, node]), undefined, costs);
  const active = new Set();
  for (const waiting = [...root.children]; waiting.length > 0;) {
    const next = waiting.pop();
    if (active.delete(next)) continue;  // an entry marks the end of its outermost node
    const entry = entries.get(keyOf(next.frame));
    if (!active.has(entry)) {
      entry.total = costs.combine(entry.total, next.total);
      active.add(entry);
      waiting.push(entry);
    }
    for (const child of next.children) waiting.push(child);
  }
  return [...entries.values()].sort((a, b) => b.total - a.total);
}

/** The distinct call sites of an entry's calls, or of the launches of its GPU work. */
function sitesOf(entry) {
  const sites = entry.parts.map(([{frame, parent}]) => frame.site ?? parent?.frame.site);
  return entry.sites ??=
             [...new Map(sites.filter(Boolean).map(site => [site.text, site])).values()];
}

function bottomUp(costs, source) {
  let entries = [];
  const search = searchBox('Search the bottom-up view', () => grid.refresh());
  const callersOf = entry => entry.callers ??=
      [...entriesOf(
           entry.parts.filter(([, node]) => node.caller).map(([origin,
                                                               node]) => [origin, node.caller]),
           entry, costs)
           .values()];
  const arrange = compare => {
    const wanted = search.value.toLowerCase();
    const tops = entries.filter(({frame}) => frameMatches({...frame, site: null}, wanted));
    return listTree(
        tops, entry => entry.isOpen ? callersOf(entry) : [],
        compare ?? ((a, b) => b.self - a.self));
  };
  const whereOf = entry => {
    if (entry.frame.kind === 'function') return entry.frame.module;
    const sites = sitesOf(entry);
    return sites.length > 1 ? `${sites.length} call sites` : siteText(sites[0]);
  };
  const show = value => value ? costs.show(value) : '';
  const columns = [
    {
      title: 'Name',
      value: ({frame}) => frame.kind === 'run' ? '(outside regions and calls)' : frame.name,
      hint: ({frame}) => frame.full,
      weight: 2
    },
    {title: 'Module or call site', value: whereOf},
    field('Self', 'self', show),
    shareColumn('Self share', entry => costs.shareOf(entry.self) || null),
    field('Total', 'total', show),
    shareColumn('Total share', entry => entry.total && costs.shareOf(entry.total)),
  ];
  const grid = new Grid({
    label: 'Bottom-up',
    columns,
    arrange,
    sortedBy: columns[2],
    nesting: {
      depth: entry => entry.depth,
      parent: entry => entry.parent,
      isOpen: entry => entry.hasCallers ? Boolean(entry.isOpen) : undefined,
      setOpen: (entry, on) => entry.isOpen = on,
    },
    detail: entry => {
      const sites = entry.parent || entry.frame.kind === 'function' ? [] : sitesOf(entry);
      return aboutFrame({...entry.frame, isInlined: false}, source, sites);
    },
  });
  costs.follow(() => {
    entries = topEntriesOf(costs);
    grid.refresh();
  });
  const [metric, ...others] = costs.tools();
  const hint = make('span', {class: 'faint'}, 'A row opens to its callers.');
  return [make('div', {class: 'tools'}, metric, search, ...others, hint), grid.panel];
}
