// The flame graph, with the whole run on top.

/** A title for the legend, the kinds of frames that it stands for, and their hue. */
const flameHues = [
  ['function', /^function$|^caller$/, 26],
  ['kernel', /^kernel$/, 125],
  ['copy or memset', /^memcpy$|^memset$/, 65],
  ['CUDA call', /^cuda/, 175],
  ['MPI call', /^mpi/, 285],
  ['OpenMP', /^openmp/, 335],
  ['region', /./, 215],
];

/** A sampled function that is a call of MPI or CUDA looks as the row of that call does. */
function looksOf({kind, name, isLibrary}) {
  const sampledCall = /^MPI_/.test(name) ? 'mpi' : /^cu(da)?[A-Z]/.test(name) && 'cuda';
  if (isLibrary && !sampledCall) return {title: 'library function', hue: 26, saturation: 14};
  const [title, , hue] = flameHues.find(([, kinds]) => kinds.test(isLibrary ? sampledCall : kind));
  return {title, hue, saturation: 66};
}

function flameColour(frame, lightness) {
  const {hue, saturation} = looksOf(frame);
  return `hsl(${hue + hueOf(frame.name) % 25 - 12} ${saturation}% ${lightness})`;
}

class FlameGraph {
  static boxHeight = 20;
  static mostLevels = 150;
  static levelsAbove = 3;  // of the callers of the box that is zoomed into

  constructor(costs, source) {
    Object.assign(this, {costs, source});
    this.search = searchBox('Search the flame graph', () => this.markMatches());
    this.found = make('span', {class: 'faint', role: 'status'});
    this.detail = make('div', {class: 'detail', role: 'status'});
    this.legend = make('p', {class: 'legend faint'});
    const beside = step => {
      const siblings = this.chosen.parent?.children ?? [];
      this.choose(siblings[siblings.indexOf(this.chosen) + step]);
    };
    this.chart = new Chart({
      label: 'Flame graph; the bottom-up table has its figures',
      height: FlameGraph.boxHeight,
      draw: (...all) => this.draw(...all),
      describe: (x, y) => this.describe(this.nodeAt(x, y)),
      keys: {
        ArrowDown: () => this.choose(this.chosen.children[0]),
        ArrowUp: () => this.choose(this.chosen.parent),
        ArrowLeft: () => beside(-1),
        ArrowRight: () => beside(1),
        Enter: () => this.zoom(this.chosen),
        Escape: () => this.zoom(costs.nodes[0]),
      },
    });
    this.chart.canvas.addEventListener('click', event => {
      const node = this.nodeAt(event.offsetX, event.offsetY);
      if (node) this.zoom(node === this.top ? node.parent ?? node : node);
    });
    this.search.addEventListener('keydown', ({key}) => key === 'Enter' && this.chooseNextMatch());
    this.window = make('div', {class: 'flame'}, this.chart.canvas);
    this.reset = button('Zoom out', () => this.zoom(costs.nodes[0]));
    costs.follow(() => {
      this.zoom(costs.nodes[0]);
      this.markMatches();
    });
  }

  get elements() {
    const [metric, ...others] = this.costs.tools();
    const tools = make('div', {class: 'tools'}, metric, this.search, this.reset, ...others);
    tools.append(this.found);
    return [tools, this.window, this.detail, this.legend];
  }

  /** A box has `x` and `width` as shares of the whole width. */
  zoom(top) {
    this.top = top;
    this.reset.disabled = !top.parent;
    const above = [];
    for (let node = top.parent; node && above.length < FlameGraph.levelsAbove; node = node.parent)
      above.unshift(node);
    this.boxes = [...above, top].map((node, level) => ({node, level, x: 0, width: 1}));
    for (const {node, level, x, width} of this.boxes) {
      if (level < above.length || level + 1 >= FlameGraph.mostLevels) continue;
      // The peaks of children may add up to more than their parent's.
      const below = node.children.reduce((sum, child) => sum + child.total, 0);
      const scale = width / Math.max(node.total, below);
      let left = x;
      for (const child of node.children) {
        if (scale * child.total < 1 / 1500) break;
        this.boxes.push({node: child, level: level + 1, x: left, width: scale * child.total});
        left += scale * child.total;
      }
    }
    this.chart.height = (this.boxes.at(-1).level + 1) * FlameGraph.boxHeight;
    this.showLegend();
    this.choose(top);
  }

  showLegend() {
    const all = this.boxes.filter(({node}) => node.parent).map(({node}) => looksOf(node.frame));
    const keys = [...new Map(all.map(looks => [looks.title, looks])).values()].map(looks => {
      const style = `background: hsl(${looks.hue} ${looks.saturation}% var(--lightness))`;
      return make('span', {}, make('i', {style}), looks.title);
    });
    const help = 'Click or Enter zooms in, Escape zooms out, and the arrow keys move.';
    this.legend.replaceChildren(...keys, make('span', {}, help));
  }

  /** Zooms if the node would else have no box of its own. */
  choose(node) {
    if (!node) return;
    const box = this.boxes.find(one => one.node === node);
    if (!box || node.depth < this.top.depth) return this.zoom(node);
    this.chosen = node;
    this.detail.replaceChildren(
        make('b', {}, this.figuresOf(node)), ' ', ...aboutFrame(node.frame, this.source));
    const [y, {scrollTop, clientHeight}] = [box.level * FlameGraph.boxHeight, this.window];
    this.window.scrollTop =
        Math.min(Math.max(scrollTop, y + FlameGraph.boxHeight - clientHeight), y);
    this.chart.update();
  }

  /** A match below another adds nothing to the sum. */
  markMatches() {
    const {costs} = this;
    const wanted = this.search.value.toLowerCase();
    this.matches = [];
    for (const node of costs.nodes) {
      node.isMatch = wanted !== '' && node.depth > 0 && frameMatches(node.frame, wanted);
      node.isInMatch = node.isMatch || node.parent?.isInMatch;
      if (node.isMatch && !node.parent.isInMatch) this.matches.push(node);
    }
    this.matches.sort((a, b) => b.total - a.total);
    const sum = this.matches.reduce((all, node) => costs.combine(all, node.total), 0);
    this.found.textContent =
        wanted && `Matches: ${costs.show(sum)}, ${asPercent(costs.shareOf(sum))}`;
    this.chart.update();
  }

  chooseNextMatch() {
    const next = this.matches[(this.matches.indexOf(this.chosen) + 1) % this.matches.length];
    if (next) this.zoom(this.costs.nodes[0]);
    this.choose(next);
  }

  nodeAt(x, y) {
    const [share, level] = [x / this.chart.width, Math.floor(y / FlameGraph.boxHeight)];
    return this.boxes
        .find(box => box.level === level && share >= box.x && share < box.x + box.width)
        ?.node;
  }

  figuresOf({total, self, children}) {
    const {costs} = this;
    const own = self > 0 && children.length > 0 ? `, self ${costs.show(self)}` : '';
    return `${costs.show(total)} (${asPercent(costs.shareOf(total))})${own}`;
  }

  describe(node) {
    const site = node?.frame.site ? `, from ${node.frame.site.text}` : '';
    return node && `${this.figuresOf(node)}: ${node.frame.name}${site}`;
  }

  draw(pen, width, colours) {
    const height = FlameGraph.boxHeight;
    for (const box of this.boxes) {
      const {node, node: {frame}} = box;
      const [x, y] = [Math.round(box.x * width), box.level * height];
      const across = Math.round((box.x + box.width) * width) - x;
      const isFaded = this.search.value ? !node.isMatch : node.depth < this.top.depth;
      pen.globalAlpha = isFaded ? 0.35 : 1;
      const fill = node.parent ? flameColour(frame, colours.lightness) : colours.line;
      const line = frame.site?.line ? `  ${lineText(frame.site)}` : '';
      labelledBox(pen, frame.name + line, x, y, across, height, fill, colours.ink);
      if (node === this.chosen && node.parent) {
        Object.assign(pen, {globalAlpha: 1, strokeStyle: colours.ink})
            .strokeRect(x + 0.5, y + 0.5, across - 2, height - 2);
      }
    }
  }
}
