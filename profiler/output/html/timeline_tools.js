// The timeline's section: its controls, its search and the statistics of a range.

function timelineSearch(view) {
  const found = make('span', {class: 'faint', role: 'status'});
  let matches = [];
  let chosen = -1;
  const box = searchBox('Search the timeline', () => {
    const wanted = box.value.trim().toLowerCase();
    const isMatch = view.names.map(name => name.toLowerCase().includes(wanted));
    view.matches = wanted ? view.tracks.flatMap(one => one.levelsOf(name => isMatch[name])) : null;
    matches = (view.matches ?? [])
                  .flatMap((level, row) => level.begins.map((begin, at) => ({begin, row, at})))
                  .sort((a, b) => a.begin - b.begin);
    chosen = -1;
    view.chosen = null;
    found.textContent = wanted && `${asCount(matches.length)} found`;
    view.chart.update();
  });
  box.addEventListener('keydown', ({key, shiftKey}) => {
    if (key !== 'Enter' || matches.length === 0) return;
    chosen = ((shiftKey ? Math.max(chosen, 0) - 1 : chosen + 1) + matches.length) % matches.length;
    const {begin, row, at} = matches[chosen];
    view.reveal(row, begin, view.matches[row].ends[at]);
    found.textContent = `${asCount(chosen + 1)} of ${asCount(matches.length)}`;
  });
  return [box, found];
}

function rangeStatistics(view, data, [from, to]) {
  const timed = (title, key) => field(title, key, asTime);
  const columns = [
    {...field('Name', 'name'), weight: 3},
    field('Slices', 'count', asCount),
    timed('Total', 'time'),
    timed('Self', 'self'),
    timed('Longest', 'longest'),
    ...view.path.length > 0 ? [timed('On the critical path', 'critical')] : [],
  ];
  const begun = view.arrows.filter(({begin}) => from <= begin && begin < to);
  const messages = begun.filter(({bytes}) => bytes !== null);
  const estimate = (value, show) =>
      `${data.oneArrowIn > 1 ? 'about ' : ''}${show(value * data.oneArrowIn)}`;
  const facts = [
    `Selected: ${asTime(to - from)} from ${asTime(from)}`,
    messages.length > 0 &&
        `messages sent: ${estimate(messages.length, asCount)}, with ${
            estimate(messages.reduce((sum, {bytes}) => sum + bytes, 0), asSize)}`,
    begun.length > messages.length &&
        `kernels and copies launched: ${estimate(begun.length - messages.length, asCount)}`,
  ];
  return [
    make(
        'div', {class: 'tools'}, make('span', {role: 'status'}, facts.filter(Boolean).join(' · ')),
        button('Zoom to it', () => view.show(from, to - from)),
        button('Clear', () => view.select(null))),
    flatGrid('The selected range', totalsIn(view.tracks, view.names, from, to), columns, 3),
  ];
}

function timeline(data) {
  if (data.tracks.every(track => track.slices.length === 0)) return [];
  const statistics = make('div');
  const view = new TimelineView(data, range => {
    statistics.replaceChildren(...range ? rangeStatistics(view, data, range) : []);
    if (range && counters) statistics.append(counters.statistics(range));
  });
  const counters = data.counters.length > 0 ? new CounterView(data.counters, view) : null;
  const option = (title, key) => make(
      'label', {}, make('input', {
        type: 'checkbox',
        checked: '',
        onchange: event => {
          view[key] = event.target.checked;
          view.chart.update();
        }
      }),
      title);
  const more = view.levels.length > view.inSight ? '; up and down show more tracks' : '';
  return [
    make(
        'div', {class: 'tools'}, button('Zoom in', () => view.zoom(0.5)),
        button('Zoom out', () => view.zoom(2)), button('All', () => view.show(0, view.end)),
        button('Select the view', () => view.selectView()),
        view.arrows.length > 0 ? option('Arrows', 'showsArrows') : '',
        view.path.length > 0 ? option('Critical path', 'showsPath') : '', ...timelineSearch(view)),
    make(
        'p', {class: 'faint'},
        `Click it, then drag and use the wheel; or +, −, 0 and the arrow keys${more}. `,
        'Drag along the time axis, or with Shift, for the statistics of a range.'),
    view.chart.canvas,
    counters?.chart.canvas ?? '',
    view.status,
    statistics,
    ...notes(
        data.leftOut > 0 &&
            `The ${asCount(data.leftOut)} shortest slices are left out, also of searches and ` +
                'statistics; the trace file has all.',
        counters && 'The counters are read in turns. Their tracks are empty in between.',
        data.countersLeftOut > 0 &&
            `The trace file has ${asCount(data.countersLeftOut)} more counter tracks.`,
        data.oneArrowIn > 1 && `The page has one in ${asCount(data.oneArrowIn)} of the arrows.`),
  ];
}
