// Elements, units and canvases. Names come from users' programs, so they are only ever set as text.

/** Children are nodes or strings; an attribute whose name starts with `on` is a listener. */
function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) {
      element.addEventListener(name.slice(2), value);
    } else if (value !== undefined) {
      element.setAttribute(name, value);
    }
  }
  element.append(...children);
  return element;
}

const button = (title, onclick) => make('button', {type: 'button', onclick}, title);
const link = (text, title, onclick) =>
    make('button', {class: 'link', type: 'button', title, onclick}, clipped(text, 300));
const searchBox = (label, oninput) =>
    make('input', {'type': 'search', 'placeholder': 'Search (/)', 'aria-label': label, oninput});
const notes = (...texts) => texts.filter(Boolean).map(text => make('p', {class: 'note'}, text));

function inUnits(value, units) {
  if (value === null) return '';
  const step = Math.max(0, Math.min(Math.floor(Math.log10(value * 1.0005) / 3), units.length - 1));
  const scaled = value / 1000 ** step;
  const decimals = step === 0 ? 0 : [99.95, 9.995].filter(limit => scaled < limit).length;
  return `${scaled.toFixed(decimals)} ${units[step]}`;
}

const asTime = ns => inUnits(ns, ['ns', 'µs', 'ms', 's']);
const asSize = bytes => inUnits(bytes, ['B', 'kB', 'MB', 'GB', 'TB', 'PB']);
const asCount = count => count === null ? '' : count.toLocaleString('en-US');
const asFixed = value => value ? value.toFixed(value < 1 ? 3 : 1) : '';
const asPercent = share => share === null ? '' : `${(100 * share).toFixed(1)}%`;
const orUnavailable = show => value => value === null ? 'n/a' : show(value);
const clamp = (value, least, most) => Math.max(least, Math.min(value, most));
const largest = values => values.reduce((a, b) => Math.max(a, b), 0);
const clipped = (text, most) => text.length > most ? `${text.slice(0, most - 1)}…` : text;

function hueOf(name) {
  let hash = 7;
  for (let at = 0; at < Math.min(name.length, 200); ++at)
    hash = (hash * 131 + name.charCodeAt(at)) % 9973;
  return hash % 360;
}

/** A canvas that keeps its pixels sharp and follows the theme. */
class Chart {
  /**
   * `draw(pen, width, colours)` paints it, and `describe(x, y)` says what is under the pointer.
   * `keys` maps the names of keys to actions; without any it is a picture and takes no focus.
   */
  constructor({label, height, draw, describe, keys}) {
    this.draw = draw;
    const tip = document.getElementById('tip');
    this.canvas = make('canvas', {
      'role': keys ? 'application' : 'img',
      'aria-label': label,
      'tabindex': keys ? 0 : undefined,
      'onpointerleave': () => tip.hidden = true,
      'onpointermove': event => {
        tip.textContent = clipped(describe(event.offsetX, event.offsetY) ?? '', 400);
        tip.hidden = !tip.textContent;
        tip.style.left = `${clamp(event.clientX + 12, 0, innerWidth - tip.offsetWidth - 20)}px`;
        tip.style.top = `${clamp(event.clientY + 16, 0, innerHeight - tip.offsetHeight)}px`;
      },
      'onkeydown': event => {
        if (!keys?.[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
        event.preventDefault();
        keys[event.key]();
        this.update();
      },
      'onthemechange': () => this.update(),
    });
    this.height = height;
    new ResizeObserver(() => this.update()).observe(this.canvas);
  }

  get width() {
    return this.canvas.clientWidth;
  }

  get height() {
    return parseInt(this.canvas.style.height);
  }

  set height(pixels) {
    this.canvas.style.height = `${pixels}px`;
  }

  /** Paints once before the next frame, however often it is called. */
  update() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = undefined;
      const scale = devicePixelRatio;
      Object.assign(this.canvas, {width: this.width * scale, height: this.height * scale});
      const pen = this.canvas.getContext('2d');
      pen.scale(scale, scale);
      Object.assign(pen, {font: '12px system-ui, sans-serif', textBaseline: 'middle'});
      const style = getComputedStyle(this.canvas);
      const names = ['ink', 'faint', 'line', 'accent', 'second', 'card', 'page', 'lightness'];
      const colours =
          Object.fromEntries(names.map(name => [name, style.getPropertyValue(`--${name}`)]));
      colours.of = name => `hsl(${hueOf(name)} 55% ${colours.lightness})`;
      this.draw(pen, this.width, colours);
    });
  }
}

function write(pen, text, x, y, colour, align = 'left') {
  Object.assign(pen, {fillStyle: colour, textAlign: align}).fillText(text, x, y);
}

function paint(pen, x, y, width, height, colour) {
  pen.fillStyle = colour;
  pen.fillRect(x, y, width, height);
}

/** A box, with as much of a name as fits. */
function labelledBox(pen, name, x, y, width, height, fill, ink) {
  paint(pen, Math.floor(x), y, Math.max(Math.round(width) - 1, 1), height - 1, fill);
  if (width <= 30) return;
  Object.assign(pen, {fillStyle: ink, textAlign: 'left'})
      .fillText(clipped(name, Math.floor((width - 6) / 7)), x + 4, y + height / 2, width - 7);
}
