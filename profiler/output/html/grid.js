// A sortable table that has elements only for the rows in sight, so that its length costs nothing.

const rowHeight = 24;

class Grid {
  /**
   * A column has a `title` and `value(item)`. Numbers also have `show(value, item)`, and may have
   * `share(item)` for a bar; texts may have `hint(item)` for a tooltip. Any may ask for its width
   * in `pixels`. `arrange(compare)` lists the items, in their own order if it gets null. A tree
   * passes `nesting`: `depth(item)`, `parent(item)`, `isOpen(item)` and `setOpen(item, on)`.
   * `detail(item)` gives what the `panel` shows below the table for the chosen row.
   */
  constructor({label, columns, arrange, sortedBy = null, nesting = null, detail = null}) {
    Object.assign(this, {columns, arrange, nesting, sortedBy, detail});
    Object.assign(this, {direction: -1, chosen: 0, id: `grid${++Grid.count}`});
    this.titles = columns.map(
        column => make(
            'div', {role: 'columnheader', class: column.show ? undefined : 'text'},
            button(column.title, () => this.sort(column))));
    this.body = make('div', {class: 'body', role: 'rowgroup'});
    this.element = make(
        'div', {
          'class': 'grid',
          'role': nesting ? 'treegrid' : 'grid',
          'aria-label': label,
          'tabindex': 0,
          'onscroll': () => this.render(),
          'onkeydown': event => this.press(event),
        },
        make('div', {class: 'titles', role: 'row'}, ...this.titles), this.body);
    this.about = make('div', {class: 'detail'});
    this.panel = make('div', {}, this.element, detail ? this.about : '');
    const pixels = columns.map(
        column =>
            column.pixels ?? (column.show ? Math.max(80, 36 + 8 * column.title.length) : 140));
    const widths = columns.map(
        (column, index) => column.show ? `${pixels[index]}px` :
                                         `minmax(${pixels[index]}px, ${column.weight ?? 1}fr)`);
    this.element.style.setProperty('--columns', widths.join(' '));
    this.element.style.setProperty('--least', `${pixels.reduce((a, b) => a + b)}px`);
    this.refresh();
  }

  /** Again on one column reverses it, and a third time gives the items their own order back. */
  sort(column) {
    const first = column.show ? -1 : 1;
    const isThird = this.sortedBy === column && this.direction !== first;
    this.direction = this.sortedBy === column ? -this.direction : first;
    this.sortedBy = isThird ? null : column;
    this.refresh();
  }

  refresh(chosenItem = undefined) {
    const value = item => this.sortedBy.value(item) ?? -1;
    this.items = this.arrange(
        this.sortedBy &&
        ((a, b) => this.direction * (value(a) < value(b) ? -1 : +(value(a) > value(b)))));
    this.titles.forEach(
        (title, index) => title.setAttribute(
            'aria-sort',
            this.columns[index] !== this.sortedBy ? 'none' :
                this.direction < 0                ? 'descending' :
                                                    'ascending'));
    this.element.setAttribute('aria-rowcount', this.items.length + 1);
    this.body.style.height = `${this.items.length * rowHeight}px`;
    this.choose(this.items.indexOf(chosenItem));
  }

  choose(index) {
    this.chosen = clamp(index, 0, this.items.length - 1);
    const {scrollTop, clientHeight} = this.element;
    const top = this.chosen * rowHeight;
    this.element.scrollTop = Math.min(Math.max(scrollTop, top + 2 * rowHeight - clientHeight), top);
    const item = this.items[this.chosen];
    if (this.detail) this.about.replaceChildren(...item ? this.detail(item) : []);
    this.render();
  }

  toggle(item, on) {
    this.nesting.setOpen(item, on);
    this.refresh(item);
  }

  press(event) {
    const item = this.items[this.chosen];
    if (event.target !== this.element || item === undefined) return;
    const steps =
        {ArrowDown: 1, ArrowUp: -1, PageDown: 16, PageUp: -16, End: Infinity, Home: -Infinity};
    const isOpen = this.nesting?.isOpen(item);
    if (event.key in steps) {
      this.choose(this.chosen + steps[event.key]);
    } else if (isOpen !== undefined && [
                 'Enter', isOpen ? 'ArrowLeft' : 'ArrowRight'
               ].includes(event.key)) {
      this.toggle(item, !isOpen);
    } else if (this.nesting && event.key === 'ArrowLeft') {
      this.choose(this.items.indexOf(this.nesting.parent(item)));
    } else {
      return;
    }
    event.preventDefault();
  }

  cell(column, item) {
    const value = column.value(item);
    if (!column.show) {
      const title = clipped(column.hint?.(item) ?? value, 2000);
      return make(
          'div', {role: 'gridcell', class: `text ${column.class ?? ''}`, title},
          clipped(value, 400));
    }
    const cell = make(
        'div', {role: 'gridcell', class: column.share ? 'share' : undefined},
        column.show(value, item));
    if (column.share) cell.style.setProperty('--share', `${100 * column.share(item)}%`);
    return cell;
  }

  row(item, index) {
    const row = make(
        'div', {
          'id': `${this.id}-${index}`,
          'role': 'row',
          'aria-rowindex': index + 2,
          'aria-selected': index === this.chosen,
          'aria-expanded': this.nesting?.isOpen(item),
          'aria-level': this.nesting ? this.nesting.depth(item) + 1 : undefined,
          'onclick': event => event.target.matches('.twist') ?
              this.toggle(item, !this.nesting.isOpen(item)) :
              this.choose(index),
        },
        ...this.columns.map(column => this.cell(column, item)));
    row.style.top = `${index * rowHeight}px`;
    if (this.nesting) {
      row.firstChild.prepend(make('span', {class: 'twist'}));
      row.firstChild.style.paddingLeft = `${6 + 14 * Math.min(this.nesting.depth(item), 24)}px`;
    }
    return row;
  }

  render() {
    const first = Math.max(Math.floor(this.element.scrollTop / rowHeight) - 4, 0);
    this.body.replaceChildren(
        ...this.items.slice(first, first + 28).map((item, at) => this.row(item, first + at)));
    this.element.setAttribute('aria-activedescendant', `${this.id}-${this.chosen}`);
  }
}
Grid.count = 0;

const field = (title, key, show = undefined) => ({title, value: item => item[key], show});
const shareColumn = (title, share, show = asPercent) => ({title, value: share, show, share});

/** A table of items that do not nest; `sortedBy` is the index of a column. */
function flatGrid(label, items, columns, sortedBy = undefined, detail = undefined) {
  const arrange = compare => compare ? [...items].sort(compare) : items;
  return new Grid({label, columns, arrange, sortedBy: columns[sortedBy], detail}).panel;
}

/** Each item followed by those below it, with siblings in the order of `compare` if it is given. */
function listTree(tops, childrenOf, compare) {
  const backwards = items => (compare ? [...items].sort(compare) : [...items]).reverse();
  const listed = [];
  for (const waiting = backwards(tops); waiting.length > 0;) {
    listed.push(waiting.pop());
    for (const child of backwards(childrenOf(listed.at(-1)))) waiting.push(child);
  }
  return listed;
}
