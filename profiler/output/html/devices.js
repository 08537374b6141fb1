// Kernels, copies and the roofline.

function quotientColumn(title, above, below, show) {
  const value = item => item[above] === null || !item[below] ? null : item[above] / item[below];
  return {title, value, show: orUnavailable(show)};
}

function kernelTable(run) {
  const kernels = run.gpuWork.filter(work => work.kind === 'kernel');
  const all = kernels.reduce((sum, kernel) => sum + kernel.time, 0) || 1;
  const columns = [
    {title: 'Kernel', value: kernel => kernel.name || '(GPU work without a name)'},
    field('GPU time', 'time', asTime),
    shareColumn('Share', kernel => kernel.time / all),
    field('Launches', 'count', orUnavailable(asCount)),
    quotientColumn('Mean', 'time', 'count', asTime),
  ];
  return kernels.length > 0 ? [flatGrid('Kernels', kernels, columns, 1)] : [];
}

function copyTable(run) {
  const directions = {
    to_device: 'To the GPU',
    to_host: 'To the host',
    on_device: 'Within GPUs',
    on_host: 'Within the host',
    none: 'Copies'
  };
  const copies = run.gpuWork.filter(work => work.kind !== 'kernel');
  const nameOf = copy => copy.kind === 'memset' ?
      'Memset' :
      directions[copy.direction] + (copy.pageable ? ', pageable' : '');
  const columns = [
    {title: 'Copy', value: nameOf},
    field('GPU time', 'time', asTime),
    field('Bytes', 'bytes', orUnavailable(asSize)),
    field('Count', 'count', orUnavailable(asCount)),
    quotientColumn('Mean size', 'bytes', 'count', asSize),
    quotientColumn('GB/s', 'bytes', 'time', asFixed),
  ];
  return copies.length > 0 ? [flatGrid('Copies', copies, columns, 1)] : [];
}

/** GFLOP/s over FLOP per byte, both in powers of ten. */
function rooflinePlot(device, roof, points) {
  const [height, left, bottom] = [300, 62, 38];
  const peaks = ['fp32', 'fp64'].filter(name => roof.memory > 0 && roof[name] > 0);
  const spots =
      points.map(point => ({point, x: point.flops / point.bytes, y: point.flops / point.time}));
  const decades = values =>
      [Math.floor(Math.log10(Math.min(...values) / 2)),
       Math.ceil(Math.log10(Math.max(...values) * 1.5))];
  const across =
      decades([...spots.map(spot => spot.x), ...peaks.map(name => roof[name] / roof.memory)]);
  const up = decades([...spots.map(spot => spot.y), ...peaks.map(name => roof[name])]);
  const xOf = value =>
      left + (chart.width - left - 16) * (Math.log10(value) - across[0]) / (across[1] - across[0]);
  const yOf = value =>
      height - bottom - (height - bottom - 24) * (Math.log10(value) - up[0]) / (up[1] - up[0]);
  const tick = power =>
      power < 0 ? (10 ** power).toFixed(Math.min(-power, 20)) : asCount(10 ** power);

  function draw(pen, width, colours) {
    for (let power = across[0]; power <= across[1]; ++power) {
      paint(pen, xOf(10 ** power), 24, 1, height - bottom - 24, colours.line);
      write(pen, tick(power), xOf(10 ** power), height - bottom + 11, colours.faint, 'center');
    }
    for (let power = up[0]; power <= up[1]; ++power) {
      paint(pen, left, yOf(10 ** power), width - left - 16, 1, colours.line);
      write(pen, tick(power), left - 6, yOf(10 ** power), colours.faint, 'right');
    }
    write(pen, 'FLOP per byte', (left + width) / 2, height - 9, colours.faint, 'center');
    write(
        pen,
        `GFLOP/s on the ${device}${
            peaks.length > 0 ? `; memory ${asFixed(roof.memory)} GB/s` : ''}`,
        0, 9, colours.faint);
    for (const name of peaks) {
      const start = Math.max(10 ** across[0], 10 ** up[0] / roof.memory);
      Object.assign(pen, {strokeStyle: colours.accent, lineWidth: 2}).beginPath();
      pen.moveTo(xOf(start), yOf(start * roof.memory));
      pen.lineTo(xOf(roof[name] / roof.memory), yOf(roof[name]));
      pen.lineTo(width - 16, yOf(roof[name]));
      pen.stroke();
      write(
          pen, `${name} ${asCount(Math.round(roof[name]))}`, width - 20,
          yOf(roof[name]) + (name === 'fp32' ? -9 : 11), colours.accent, 'right');
    }
    const labelled = [];
    for (const {point, x, y} of spots) {
      Object.assign(pen, {fillStyle: colours.second}).beginPath();
      pen.arc(xOf(x), yOf(y), 5, 0, 2 * Math.PI);
      pen.fill();
      if (labelled.some(other => Math.abs(other - yOf(y)) < 14)) continue;
      labelled.push(yOf(y));
      const side = xOf(x) > width * 0.65 ? -1 : 1;
      write(
          pen, clipped(point.name.split(/\/|:: ?|: /).pop(), 30), xOf(x) + 9 * side, yOf(y) + 6,
          colours.ink, side > 0 ? 'left' : 'right');
    }
  }

  const describe = (x, y) => {
    const spot = spots.find(one => Math.hypot(xOf(one.x) - x, yOf(one.y) - y) < 9);
    return spot &&
        `${spot.point.name}: ${asFixed(spot.y)} GFLOP/s at ${asFixed(spot.x)} FLOP per byte`;
  };
  const chart = new Chart(
      {label: `Roofline of the ${device}; the table below has its points`, height, draw, describe});
  return chart.canvas;
}

function roofline(run) {
  if (run.points.length === 0) return [];
  const longestFirst = [...run.points].sort((a, b) => b.time - a.time);
  const plots = Object.entries(run.roofs).flatMap(([device, roof]) => {
    const points = longestFirst.filter(
        point => point.device === device && point.time > 0 && point.bytes > 0 && point.flops > 0);
    return points.length > 0 ? [rooflinePlot(device, roof, points.slice(0, 200))] : [];
  });
  const lacksRoof = run.points.some(point => point.time !== null && point.share === null);
  return [
    make('div', {class: 'pair'}, ...plots),
    flatGrid(
        'Points of the roofline', run.points,
        [
          {title: 'Work', value: point => point.name, weight: 5},
          {title: 'Device', value: point => point.device},
          {title: 'Time', value: point => point.time, show: asTime},
          {title: 'GB/s', value: point => point.time && point.bytes / point.time, show: asFixed},
          {title: 'GFLOP/s', value: point => point.time && point.flops / point.time, show: asFixed},
          shareColumn('Of the roof', point => point.share),
          {title: 'Bound', value: point => point.bound},
        ],
        2),
    ...notes(...run.roofNotes),
    ...notes(lacksRoof && 'Ceilings are missing: run "sonde calibrate" on that machine.'),
  ];
}
