// The hot source lines, and links to them. Their text, like names, is only ever set as text.
//
// A run's `source` has `files`, with the `lines` that are hot or near a hot one. A line has `code`
// if it could be read, and `costs` if it has any: its sampled time, its time in calls, the GPU
// time that it launched, and its part of a kernel's time.
// `wholes` are what those are shares of.

const lineText = ({file, line}) => `${file.slice(file.lastIndexOf('/') + 1)}:${line}`;
/** For a narrow column: the line alone, if it is known. */
const siteText = site => site?.line ? lineText(site) : site?.text ?? '';

class SourceLines {
  constructor({source, balance}) {
    Object.assign(this, source, {ranks: balance.length});
    this.hot = source.files.flatMap(
        file => file.lines.filter(line => line.isHot)
                    .map(line => ({...line, file: file.path, within: file})));
    // A file that lacks a line of the run is another version, whatever its date.
    for (const file of source.files) {
      file.isChanged = file.isNewer ||
          (this.hasText && !file.problem && file.lines.some(line => line.code === undefined));
    }
    const heat = line => largest(line.costs.map((ns, kind) => ns / (this.wholes[kind] || 1)));
    this.hot.sort((a, b) => heat(b) - heat(a));
    this.kinds = ['Sampled time', 'In calls', 'GPU time', 'Inside kernels']
                     .map((title, kind) => ({title, kind}))
                     .filter(({kind}) => this.hot.some(line => line.costs[kind] > 0));
    this.grid = this.table();
  }

  table() {
    const textOf = ({code, within}) =>
        (within.isChanged ? '(file changed) ' : '') + (code?.trim().replace(/\t/g, ' ') ?? '');
    const columns = [
      {title: 'Line', value: lineText, hint: line => line.file, pixels: 190},
      field('Function', 'function'),
      this.hot.some(textOf) && {title: 'Text', value: textOf, weight: 2.5, class: 'code'},
      ...this.kinds.map(({title, kind}) => ({
                          title,
                          value: line => line.costs[kind] || null,
                          show: asTime,
                          share: line => line.costs[kind] / this.wholes[kind]
                        })),
    ].filter(Boolean);
    const arrange = compare => compare ? [...this.hot].sort(compare) : this.hot;
    return new Grid({label: 'Source lines', columns, arrange, detail: line => this.excerpt(line)});
  }

  get elements() {
    const scope =
        this.ranks > 1 ? [make('p', {class: 'faint'}, `Mean of ${this.ranks} ranks`)] : [];
    return this.hot.length > 0 ? [...scope, this.grid.panel] : [];
  }

  remarkOn({code, within}) {
    if (!this.hasText) return 'The source text was left out of this page.';
    if (code === undefined && within.problem) return `The line cannot be read. ${within.problem}.`;
    if (code === undefined) return 'The file ends before this line, so it has changed.';
    if (within.isChanged)
      return 'The file changed after the run began, so its lines may have moved.';
    return !within.path.startsWith('/') && 'This path is relative, so it may be another file.';
  }

  excerpt(hot) {
    const near = hot.within.lines.filter(({line}) => Math.abs(line - hot.line) <= this.context);
    const kinds = this.kinds.filter(({kind}) => near.some(({costs}) => costs?.[kind] > 0));
    const row = ({line, code, costs}) => make(
        'tr', {class: line === hot.line ? 'hot' : undefined}, make('th', {scope: 'row'}, line),
        make('td', {class: 'code'}, code ?? ''),
        ...kinds.map(({kind}) => make('td', {}, costs?.[kind] ? asTime(costs[kind]) : '')));
    const titles = make(
        'thead', {}, make('th', {colspan: 2, class: 'code'}, hot.file),
        ...kinds.map(({title}) => make('th', {}, title)));
    return [
      ...notes(this.remarkOn(hot)),
      make('table', {class: 'excerpt'}, titles, make('tbody', {}, ...near.map(row))),
    ];
  }

  hottestLineOf(name) {
    const line = this.hot.find(one => one.function === name);
    return line && {...line, text: lineText(line)};
  }

  /** A place has a `text`, a `file` and a `line`. It is no link unless that line is listed. */
  linkTo({text, file, line}) {
    const listed = this.hot.find(one => one.file === file && one.line === line);
    const title = line > 0 ? `${file}:${line}` : undefined;
    if (!listed) return make('code', {title}, clipped(text, 300));
    return link(text, title, () => {
      this.grid.refresh(listed);
      this.grid.element.closest('section').scrollIntoView();
      this.grid.element.focus({preventScroll: true});
    });
  }

  /** The first few places, after `lead`. */
  linksTo(lead, places) {
    const most = 6;
    const links = places.slice(0, most).flatMap((one, at) => [at ? ', ' : lead, this.linkTo(one)]);
    return places.length > most ? [...links, ` and ${places.length - most} more`] : links;
  }
}
