// The balance of the ranks, and the bytes between them.

function balanceChart(balance, knowsMpi) {
  const [height, left, top, bottom] = [280, 62, 24, 22];
  const longest = largest(balance.map(([, work, mpi]) => work + mpi)) || 1;
  const step = () => (chart.width - left) / balance.length;

  function draw(pen, width, colours) {
    const scale = (height - top - bottom) / longest;
    write(
        pen, knowsMpi ? '■ outside MPI' : '■ the whole run; MPI was not measured', left, 9,
        colours.accent);
    if (knowsMpi) write(pen, '■ in MPI', left + 110, 9, colours.second);
    for (const ns of [0, longest / 2, longest])
      write(pen, asTime(ns), left - 6, height - bottom - scale * ns, colours.faint, 'right');
    balance.forEach(([rank, work, mpi], index) => {
      const [x, bar] = [left + index * step(), Math.max(Math.min(0.8 * step(), 90), 1)];
      paint(pen, x, height - bottom - scale * work, bar, scale * work, colours.accent);
      paint(pen, x, height - bottom - scale * (work + mpi), bar, scale * mpi, colours.second);
      if (index % Math.ceil(44 / step()) === 0)
        write(pen, rank, x + bar / 2, height - 10, colours.faint, 'center');
    });
  }

  const describe = x => {
    const one = balance[Math.floor((x - left) / step())];
    return one &&
        `Rank ${one[0]}: ${asTime(one[1])}` +
        (knowsMpi ? ` outside MPI, ${asTime(one[2])} in it` : '');
  };
  const chart = new Chart(
      {label: 'Time of each rank; the table below has the figures', height, draw, describe});
  return chart.canvas;
}

/** Beyond 128 ranks, a cell is a block of them. */
function messageMatrix(traffic, balance) {
  const [side, left, top] = [234, 44, 24];
  const ranks = 1 +
      Math.max(
          largest(traffic.map(([from, to]) => Math.max(from, to))),
          largest(balance.map(([rank]) => rank)));
  const block = Math.ceil(ranks / 128);
  const cells = Math.ceil(ranks / block);
  const size = side / cells;
  const bytes = new Float64Array(cells * cells);
  for (const [from, to, amount] of traffic)
    bytes[Math.floor(from / block) * cells + Math.floor(to / block)] += amount;
  const most = largest(bytes) || 1;

  function draw(pen, width, colours) {
    write(
        pen, `Bytes from rank (down) to rank (across), up to ${asSize(most)}`, left, 9,
        colours.faint);
    paint(pen, left, top, side, side, colours.page);
    for (let cell = 0; cell < cells; cell += Math.ceil(36 / size)) {
      write(pen, cell * block, left - 6, top + (cell + 0.5) * size, colours.faint, 'right');
      write(
          pen, cell * block, left + (cell + 0.5) * size, top + side + 12, colours.faint, 'center');
    }
    bytes.forEach((amount, cell) => {
      pen.globalAlpha = amount > 0 ? 0.15 + 0.85 * amount / most : 0;
      paint(
          pen, left + cell % cells * size, top + Math.floor(cell / cells) * size, size, size,
          colours.accent);
    });
  }

  const describe = (x, y) => {
    const [from, to] = [Math.floor((y - top) / size), Math.floor((x - left) / size)];
    const named = cell => block > 1 ? `${cell * block}–${(cell + 1) * block - 1}` : cell;
    if (Math.min(from, to) < 0 || Math.max(from, to) >= cells) return null;
    return `${named(from)} to ${named(to)}: ${asSize(bytes[from * cells + to])}`;
  };
  const label = 'Message matrix; the table below has the figures';
  return new Chart({label, height: 280, draw, describe}).canvas;
}

function rankViews({balance, traffic}) {
  if (balance.length < 2) return [];
  const columns = (...all) => all.map(([title, show], index) => field(title, index, show));
  const knowsMpi = balance.some(([, , mpi]) => mpi !== null);
  const timed = knowsMpi ? [['Outside MPI', asTime], ['In MPI', asTime]] : [['Time', asTime]];
  const times = make(
      'div', {}, balanceChart(balance, knowsMpi),
      flatGrid('Ranks', balance, columns(['Rank', asCount], ...timed), 1));
  if (traffic.length === 0) return [make('div', {class: 'pair'}, times)];
  const pairs = flatGrid(
      'Messages', traffic,
      columns(['From', asCount], ['To', asCount], ['Bytes', asSize], ['Messages', asCount]), 2);
  return [make(
      'div', {class: 'pair'}, times, make('div', {}, messageMatrix(traffic, balance), pairs))];
}
