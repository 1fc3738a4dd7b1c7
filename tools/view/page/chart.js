// Output watermarks against time or steps, with the faults and milestones drawn over them.

/** Heights on the chart. Ordinary timestamps lie from 0 to 1; the ends of time have their own. */
const INFINITE = { below: -0.16, nearlyAbove: 1.14, above: 1.28 };
const PLUS_INFINITY = 9223372036854775;
const MOST_LINES = 10;
const LINE_COLOURS = [
  "#2f7ed8",
  "#12a594",
  "#8e6bd6",
  "#d99a00",
  "#5c9e31",
  "#d6589f",
  "#3aaed8",
  "#8a7a66",
  "#5b67d6",
  "#7d8b99",
];
const DAY_MS = 86400000;

function spanText(ms) {
  const units = [
    ["d", DAY_MS],
    ["h", 3600000],
    ["m", 60000],
    ["s", 1000],
    ["ms", 1],
  ];
  const suits = ([, unit]) => ms % unit === 0 || Math.abs(ms) >= 10 * unit;
  const [name, size] = units.find(suits) ?? units.at(-1);
  return ms === 0 ? "0" : `${Number((ms / size).toPrecision(5))}${name}`;
}

function timestampText(ms) {
  if (Math.abs(ms) < 365 * DAY_MS) return spanText(ms);
  return new Date(ms)
    .toISOString()
    .replace(/(T00:00:00)?(\.000)?Z/, "")
    .replace("T", " ");
}

/** Round multiples of a unit of time, at most about `count` of them. */
function roundTimes(low, high, count) {
  const clock = [1, 2, 5, 10, 15, 30];
  const steps = [
    ...[0.001, 0.01, 0.1, 1, 10, 100].flatMap((unit) => [unit, 2 * unit, 5 * unit]),
    ...[1000, 60000].flatMap((unit) => clock.map((times) => times * unit)),
    ...[1, 2, 6, 12].map((hours) => hours * 3600000),
  ];
  const wanted = (high - low) / count;
  const step = steps.find((size) => size >= wanted) ?? DAY_MS * Math.ceil(wanted / DAY_MS);
  const times = [];
  for (let n = Math.ceil(low / step); n * step <= high && times.length <= count; n++)
    times.push(n * step);
  return times;
}

class WatermarkScale {
  constructor(frames) {
    [this.low, this.high] = [Infinity, -Infinity];
    for (const { output } of frames.flatMap((frame) => frame.steps)) {
      if (Math.abs(output) > PLUS_INFINITY / 2) continue;
      [this.low, this.high] = [Math.min(this.low, output), Math.max(this.high, output)];
    }
  }

  heightOf(time) {
    if (time >= PLUS_INFINITY) return INFINITE.above;
    if (time > this.high && time > 0) return INFINITE.nearlyAbove;
    if (time < this.low) return INFINITE.below;
    return this.high === this.low ? 0.5 : (time - this.low) / (this.high - this.low);
  }

  /** From height to label. */
  ticks() {
    const times =
      this.low < this.high
        ? roundTimes(this.low, this.high, 5).filter(Number.isInteger)
        : [this.low].filter(Number.isFinite);
    return new Map([
      [INFINITE.below, "-inf"],
      ...times.map((time) => [this.heightOf(time), timestampText(time)]),
      [INFINITE.nearlyAbove, "global end"],
      [INFINITE.above, "+inf"],
    ]);
  }
}

class WatermarkChart {
  constructor(job, onSeek) {
    this.job = job;
    this.onSeek = onSeek;
  }

  /** The blamed and the selected stage, and an even spread of the others. */
  shownStages() {
    const every = Math.ceil(this.job.stages.length / MOST_LINES);
    return [...this.job.stages.keys()].filter(
      (id) => id % every === 0 || id === this.selected || this.job.stages[id].blamed,
    );
  }

  line(id, index, all) {
    const stage = this.job.stages[id];
    // Equal watermarks are common, and would hide one another.
    const nudge = ((all.length - 1) / 2 - index) * 0.007;
    const data = this.job.frames
      .filter(
        (frame, at, frames) =>
          at === 0 ||
          at === frames.length - 1 ||
          frame.stages[id].output !== frames[at - 1].stages[id].output,
      )
      .map((frame) => ({
        x: frame[this.axis],
        y: this.job.scale.heightOf(frame.stages[id].output) + nudge,
        text: `${stage.label}: ${frame.stages[id].outputText}`,
        step: frame.step,
      }));
    data.push({ ...data.at(-1), x: this.range().max });
    const colour = stage.blamed ? themeColour("bad") : LINE_COLOURS[index % LINE_COLOURS.length];
    const strong = this.selected === undefined ? stage.blamed : id === this.selected;
    return {
      label: stage.label.length > 32 ? `…${stage.label.slice(-31)}` : stage.label,
      data,
      stepped: true,
      borderColor: colour,
      backgroundColor: colour,
      borderWidth: strong ? 3.5 : 1.6,
      order: strong ? 0 : 1,
      pointRadius: 0,
      pointHitRadius: 8,
    };
  }

  faultPoints() {
    const data = this.job.marks
      .filter((mark) => mark.kind === "fault")
      .map((mark) => ({
        x: mark[this.axis],
        y: INFINITE.below - 0.12,
        text: mark.text,
        step: mark.step,
      }));
    if (data.length === 0) return [];
    const colour = themeColour("fault");
    return [
      {
        label: "faults",
        data,
        showLine: false,
        pointStyle: "triangle",
        pointRadius: 5,
        borderColor: colour,
        backgroundColor: colour,
        order: 2,
      },
    ];
  }

  drawRules({ ctx, chartArea, scales }) {
    const rule = (moment, colour, dashes) => {
      const x = scales.x.getPixelForValue(moment[this.axis]);
      ctx.strokeStyle = ctx.fillStyle = themeColour(colour);
      ctx.setLineDash(dashes);
      ctx.beginPath();
      ctx.moveTo(x, chartArea.top);
      ctx.lineTo(x, chartArea.bottom);
      ctx.stroke();
      return x;
    };
    ctx.save();
    ctx.lineWidth = 1.5;
    ctx.font = "600 11px system-ui, sans-serif";
    this.job.marks
      .filter(({ kind }) => kind === "drain" || kind === "lost")
      .forEach((mark, row) => {
        const x = rule(mark, mark.kind === "lost" ? "bad" : "drain", [5, 4]);
        const onLeft = x > chartArea.right - 130;
        ctx.textAlign = onLeft ? "right" : "left";
        ctx.fillText(mark.text, x + (onLeft ? -5 : 5), chartArea.top - 2 - 12 * (row % 2));
      });
    rule(this.frame, "ink", []);
    ctx.restore();
  }

  /** The margin keeps the last transitions clear of the edge. */
  range() {
    const [min, last] = [this.job.frames[0][this.axis], this.job.frames.at(-1)[this.axis]];
    return { min, max: last + Math.max(1, (last - min) / 80) };
  }

  scales() {
    const { min, max } = this.range();
    const labels = this.job.scale.ticks();
    const grid = { color: themeColour("line"), drawBorder: false };
    const x = {
      type: "linear",
      min,
      max,
      grid,
      ticks: { precision: 0, maxRotation: 0, includeBounds: false },
    };
    if (this.axis === "us") {
      x.afterBuildTicks = (scale) => {
        scale.ticks = roundTimes(min / 1000, max / 1000, 9).map((ms) => ({ value: ms * 1000 }));
      };
      x.ticks.callback = (us) => spanText(us / 1000);
    }
    const y = {
      min: INFINITE.below - 0.18,
      max: INFINITE.above + 0.07,
      grid,
      afterBuildTicks: (scale) => {
        scale.ticks = [...labels.keys()].map((value) => ({ value }));
      },
      ticks: { autoSkip: false, callback: (height) => labels.get(height) },
    };
    return { x, y };
  }

  seekTo(event, points, chart) {
    if (points.length > 0) return this.onSeek(points[0].element.$context.raw.step);
    const x = chart.scales.x.getValueForPixel(event.x);
    const frames = this.job.frames;
    this.onSeek((frames.findLast((frame) => frame[this.axis] <= x) ?? frames[0]).step);
  }

  rebuild() {
    Chart.getChart("chart")?.destroy();
    Chart.defaults.color = themeColour("faint");
    Chart.defaults.font.family = "system-ui, sans-serif";
    const lines = this.shownStages().map((id, index, all) => this.line(id, index, all));
    this.chart = new Chart("chart", {
      type: "line",
      data: { datasets: [...lines, ...this.faultPoints()] },
      plugins: [{ id: "rules", afterDatasetsDraw: (chart) => this.drawRules(chart) }],
      options: {
        animation: false,
        maintainAspectRatio: false,
        parsing: false,
        scales: this.scales(),
        layout: { padding: { top: 24, right: 8 } },
        onClick: (event, points, chart) => this.seekTo(event, points, chart),
        plugins: {
          legend: { position: "bottom", labels: { boxWidth: 10, boxHeight: 10 } },
          tooltip: {
            callbacks: { title: ([{ raw }]) => `step ${raw.step}`, label: ({ raw }) => raw.text },
          },
        },
      },
    });
  }

  show(frame, selected, axis) {
    const changed = selected !== this.selected || axis !== this.axis;
    Object.assign(this, { frame, selected, axis });
    if (changed) this.rebuild();
    else this.chart.draw();
  }
}
