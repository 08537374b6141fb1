// Kernels, copies and the roofline.
//
// A run's `gpuWork` has sums over all ranks, which are null where they are unknown. A kernel also
// has the least and the most of each known figure of its launches, such as `registers`.

/** As in `256`, or `64–256`. */
const asRange = ([least, most], show = String) =>
    least === most ? show(most) : `${show(least)}–${show(most)}`;

/** A grid or a block, as in `32×8`: without the last dimensions if they are 1. */
function dimensionsOf(kernel, name) {
  const axes = [...'xyz'].map(axis => kernel[`${name}_${axis}`]).filter(Boolean);
  while (axes.length > 1 && axes.at(-1)[1] <= 1) axes.pop();
  return axes.map(axis => asRange(axis)).join('×');
}

function kernelTable(run, source) {
  const kernels = run.gpuWork.filter(work => work.kind === 'kernel');
  const timed = (title, value) => ({title, value, show: orUnavailable(asTime)});
  const figure = (title, spreadOf, show = String) => ({
    title,
    value: kernel => spreadOf(kernel)?.[1] ?? null,
    show: (most, kernel) => most === null ? 'n/a' : asRange(spreadOf(kernel), show)
  });
  const shared = ({static_shared: fixed, dynamic_shared: dynamic}) =>
      fixed && dynamic && fixed.map((bytes, end) => bytes + dynamic[end]);
  const siteOf = ({sites}) =>
      sites.length > 1 ? `${sites[0].text} (+${sites.length - 1})` : sites[0]?.text ?? '';
  // An older profile lacks these.
  const details = [
    timed('Least', kernel => kernel.ns?.[0] ?? null),
    timed('Most', kernel => kernel.ns?.[1] ?? null),
    field('Occupancy', 'meanOccupancy', orUnavailable(percent => `${percent.toFixed(0)}%`)),
    {title: 'Limited by', value: ({limits}) => limits.join(', ').replace('_', ' '), pixels: 120},
    {title: 'Grid', value: kernel => dimensionsOf(kernel, 'grid'), pixels: 110},
    {title: 'Block', value: kernel => dimensionsOf(kernel, 'block'), pixels: 80},
    figure('Registers', kernel => kernel.registers),
    figure('Shared', shared, asSize),
    figure('Local', kernel => kernel.local, asSize),
    {title: 'Launched at', value: siteOf, weight: 3, pixels: 280},
  ].filter(({value}) => kernels.some(kernel => ![null, ''].includes(value(kernel))));
  const columns = [
    {title: 'Kernel', value: kernel => kernel.name, hint: ({full}) => full, weight: 4, pixels: 260},
    timed('GPU time', kernel => kernel.time),
    shareColumn('Share', kernel => kernel.share),
    field('Launches', 'count', orUnavailable(asCount)),
    timed('Mean', kernel => kernel.mean),
    ...details,
  ];
  const detail = kernel => aboutFrame(kernel, source, kernel.sites);
  return kernels.length > 0 ? [flatGrid('Kernels', kernels, columns, 1, detail)] : [];
}

/** What samples tell of each kernel: the units that it keeps busy, and why its warps wait. */
function insideTable(run, source) {
  const kernels = run.gpuWork.filter(work => work.inside);
  if (kernels.length === 0) return [];
  const figures =
      kernels[0].inside.figures.map(([title, , decimals], at) => ({
                                      title,
                                      value: kernel => kernel.inside.figures[at][1],
                                      show: orUnavailable(value => value.toFixed(decimals))
                                    }));
  const columns = [
    {title: 'Kernel', value: kernel => kernel.name, hint: ({full}) => full, weight: 4, pixels: 260},
    {title: 'GPU time', value: kernel => kernel.time, show: orUnavailable(asTime)},
    {title: 'Bound', value: ({inside}) => inside.bound, pixels: 200},
    {title: 'Main stall', value: ({inside}) => inside.stalls[0]?.[0] ?? '', pixels: 150},
    ...figures.filter(({value}) => kernels.some(kernel => value(kernel) !== null)),
  ];
  const detail = ({inside}) =>
      [...inside.stalls.map(
           ([name, meaning, share]) => make('div', {}, `${asPercent(share)} ${name}: ${meaning}`)),
       ...inside.lines.map(
           ([place, stall, share]) => make(
               'div', {}, `${asPercent(share)} at `, source.linkTo(place), `, mostly ${stall}`)),
  ];
  return [flatGrid('Inside kernels', kernels, columns, 1, detail)];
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
  const asBound = bytes => asSize(bytes).replace(/\.0+ /, ' ');
  const asSizes = (least, {sizes: [, most] = []}) => least === null ? '' :
      most === null                                                 ? `from ${asBound(least)}` :
                                                                      `${asBound(least)} to ${asBound(most)}`;
  const quotient = (above, below) => above === null || !below ? null : above / below;
  const sizeOf = copy => copy.sizes?.[0] ?? null;
  const columns = [
    {title: 'Copy', value: copy => copy.kind === 'memset' ? 'Memset' : directions[copy.direction]},
    {title: 'Memory', value: copy => copy.memory ?? ''},
    copies.some(copy => sizeOf(copy) !== null) &&
        {title: 'Size', value: sizeOf, show: asSizes, pixels: 150},
    field('GPU time', 'time', orUnavailable(asTime)),
    field('Bytes', 'bytes', orUnavailable(asSize)),
    field('Count', 'count', orUnavailable(asCount)),
    {
      title: 'Mean size',
      value: copy => quotient(copy.bytes, copy.count),
      show: orUnavailable(asSize)
    },
    {
      title: 'GB/s',
      value: copy => copy.kind === 'memset' ? quotient(copy.bytes, copy.time) : copy.rate,
      show: orUnavailable(asFixed)
    },
  ].filter(Boolean);
  const byTime = columns.findIndex(({title}) => title === 'GPU time');
  return copies.length > 0 ? [flatGrid('Copies', copies, columns, byTime)] : [];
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
