// Lays the page out from the data of output/html.cpp: `runs` and a `timeline`. Times are
// nanoseconds.

function findingList(run, whole, reveal, source) {
  const whereOf = ({region, place, kernel}) =>
      [...region ? [' in ', link(region, undefined, () => reveal(region, place))] : [],
       ...place ? [' at ', source.linkTo(place)] : [],
       ...kernel ? [', kernel ', make('code', {}, clipped(kernel, 300))] : [],
       region || place || kernel ? '' : ' in the whole run',
  ];
  const items = run.findings.map(
      finding => make(
          'li', {},
          make(
              'div', {class: 'gain faint'}, finding.atMost === null ? 'up to' : 'saves about',
              make('b', {}, asTime(finding.gain)), `${asPercent(finding.gain / whole)} of the run`),
          make(
              'div', {}, make('p', {}, make('b', {}, finding.rule), ...whereOf(finding)),
              make('p', {}, finding.evidence),
              make('p', {}, make('b', {}, 'Change: '), finding.change))));
  return [
    items.length > 0 ? make('ol', {class: 'findings'}, ...items) :
                       make('p', {}, 'No rule found anything worth changing.'),
    make('p', {class: 'faint'}, run.coverage),
  ];
}

function sectionsOf(run, ofTrace) {
  const nodes = nodesOf(run);
  const source = new SourceLines(run);
  const tree = regionTree(nodes, run.balance.length, run.metrics, source);
  const costs = new Costs(run, nodes);
  const hasCosts = costs.metrics.length > 0 && costs.frames.length > 1;
  const metadata = [
    {title: 'Key', value: ([key]) => key}, {title: 'Value', value: ([, value]) => value, weight: 3}
  ];
  return {
    Verdict: ofTrace.Verdict,
    Findings: findingList(run, nodes[0].most || 1, tree.reveal, source),
    'Flame graph': hasCosts ? new FlameGraph(costs, source).elements : [],
    'Bottom-up': hasCosts ? bottomUp(costs, source) : [],
    'Source lines': source.elements,
    Kernels: kernelTable(run, source),
    'Inside kernels': insideTable(run, source),
    Copies: copyTable(run),
    Regions: tree.elements,
    Samples: functionTable(run, source),
    Roofline: roofline(run),
    Ranks: rankViews(run),
    Timeline: ofTrace.Timeline,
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

function showRun(run, ofTrace) {
  const idOf = title => title.replace(' ', '-');
  const sections = Object.entries(run ? sectionsOf(run, ofTrace) : ofTrace)
                       .filter(([, parts]) => parts.length > 0);
  document.querySelector('nav').replaceChildren(
      ...sections.map(([title]) => make('a', {href: `#${idOf(title)}`}, title)));
  document.querySelector('main').replaceChildren(
      ...run ? introOf(run) : [],
      ...sections.map(
          ([title, parts]) => make(
              'section', {'id': idOf(title), 'aria-label': title}, make('h2', {}, title),
              ...parts)));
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
    const own = event.target.closest('section')?.querySelector('[type=search]');
    (own ?? document.getElementById('search'))?.focus();
  });

  const data = JSON.parse(document.getElementById('data').textContent);
  const ofTrace = {
    Verdict: data.timeline.verdict.map(sentence => make('p', {class: 'verdict'}, sentence)),
    Timeline: timeline(data.timeline),
  };
  const choice = document.getElementById('runs');
  choice.append(...data.runs.map(run => make('option', {}, run.title)));
  choice.hidden = data.runs.length < 2;
  choice.addEventListener('change', () => showRun(data.runs[choice.selectedIndex], ofTrace));
  showRun(data.runs[0], ofTrace);
}

start();
