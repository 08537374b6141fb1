// Lays the page out from the data of output/html.cpp: `runs` and a `timeline`. Times are
// nanoseconds. A track's slices are triples: the time since the last begin, the length, and the
// index of a name.

function findingList(run, whole, reveal) {
  const items = run.findings.map(
      ({rule, region, evidence, change, gain}) => make(
          'li', {},
          make(
              'div', {class: 'gain faint'}, 'up to', make('b', {}, asTime(gain)),
              `${asPercent(gain / whole)} of the run`),
          make(
              'div', {},
              make(
                  'p', {}, make('b', {}, rule), ' in ',
                  make(
                      'button', {class: 'link', type: 'button', onclick: () => reveal(region)},
                      clipped(region, 300))),
              make('p', {}, evidence), make('p', {}, make('b', {}, 'Change: '), change))));
  return [
    items.length > 0 ? make('ol', {class: 'findings'}, ...items) :
                       make('p', {}, 'No rule found anything worth changing.'),
    make('p', {class: 'faint'}, run.coverage),
  ];
}

function sectionsOf(run, timelineParts) {
  const nodes = nodesOf(run);
  const tree = regionTree(nodes, run.balance.length, run.metrics);
  const metadata = [
    {title: 'Key', value: ([key]) => key}, {title: 'Value', value: ([, value]) => value, weight: 3}
  ];
  return {
    Findings: findingList(run, nodes[0].most || 1, tree.reveal),
    Regions: tree.elements,
    Icicle: nodes.length > 1 ? icicle(nodes) : [],
    Samples: functionTable(run),
    Kernels: kernelTable(run),
    Copies: copyTable(run),
    Roofline: roofline(run),
    Ranks: rankViews(run),
    Timeline: timelineParts,
    Metadata: [flatGrid('Metadata', Object.entries(run.metadata), metadata)],
  };
}

function introOf(run) {
  const about = run.metadata;
  const ranks = run.balance.length;
  const facts = [
    asTime(run.rows[0][3]), ranks > 1 && `${ranks} ranks`, about['gpu.name'], about['cpu.name'],
    about.hostname, about.date
  ];
  for (const metric of run.metrics) {
    const at = metric.values.findIndex((value, index) => index % 2 === 0 && value === 0);
    const whole = at >= 0 && metric.isShown ? metric.values[at + 1] : null;
    if (whole !== null) facts.push(`${metric.title}: ${formatOf(metric)(whole)}`);
  }
  document.title = `Sonde: ${about.cmdline || run.title}`;
  return [
    make('h1', {}, clipped(about.cmdline || run.title, 300)),
    make('p', {class: 'faint'}, facts.filter(Boolean).join(' · ')),
    ...notes(...run.notes),
  ];
}

function showRun(run, timelineParts) {
  const sections = Object.entries(run ? sectionsOf(run, timelineParts) : {Timeline: timelineParts})
                       .filter(([, parts]) => parts.length > 0);
  document.querySelector('nav').replaceChildren(
      ...sections.map(([title]) => make('a', {href: `#${title}`}, title)));
  document.querySelector('main').replaceChildren(
      ...run ? introOf(run) : [],
      ...sections.map(
          ([title, parts]) => make(
              'section', {'id': title, 'aria-label': title}, make('h2', {}, title), ...parts)));
}

function setDark(on) {
  document.documentElement.dataset.theme = on ? 'dark' : 'light';
  for (const canvas of document.querySelectorAll('canvas'))
    canvas.dispatchEvent(new Event('themechange'));
}

function start() {
  const systemIsDark = matchMedia('(prefers-color-scheme: dark)');
  systemIsDark.addEventListener('change', event => setDark(event.matches));
  setDark(systemIsDark.matches);
  document.getElementById('theme').addEventListener(
      'click', () => setDark(document.documentElement.dataset.theme !== 'dark'));
  document.addEventListener('keydown', event => {
    if (event.key !== '/' || event.target.matches('input, select')) return;
    event.preventDefault();
    document.getElementById('search')?.focus();
  });

  const data = JSON.parse(document.getElementById('data').textContent);
  const timelineParts = timeline(data.timeline);
  const choice = document.getElementById('runs');
  choice.append(...data.runs.map(run => make('option', {}, run.title)));
  choice.hidden = data.runs.length < 2;
  choice.addEventListener('change', () => showRun(data.runs[choice.selectedIndex], timelineParts));
  showRun(data.runs[0], timelineParts);
}

start();
