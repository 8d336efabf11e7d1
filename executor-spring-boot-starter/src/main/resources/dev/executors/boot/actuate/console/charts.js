// A stretch of a pool's timeline as charts, with its incidents and changes marked. uPlot draws them.

import {serverTime} from './api.js';
import {byId, el, fill} from './dom.js';
import {amount, clock, count, minute, moment, span} from './format.js';
import {isAdopted, wordsOf} from './pools.js';
import {steps} from './timeline.js';

const HEIGHT = 112;
const LEAST_WIDTH = 120;
const MOST_STEPS = 150;
const LEAST_MILLIS = 60000;
const TICKS = [...Array(10).keys()].flatMap(power => [1, 2, 5].map(digit => digit * 10 ** power));
const TIME_TICKS = [5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 43200];
const RANGES = {minutes: 6e5, day: 864e5};

// A series is a field of a step, and its colour. A quiet one is a bound, and dashed.
const CHARTS = [
  {title: 'Tasks a second', format: amount, least: 4, series: {'arrived': 'accent', 'succeeded': 'good', 'finished': 'good', 'failed': 'warn', 'turned away': 'bad'}},
  {title: 'Run time', format: span, least: 10, series: {'mean run': 'accent', 'oldest running': 'warn'}},
  {title: 'Waiting time', format: span, least: 10, series: {'mean wait': 'accent', 'oldest waiting': 'warn'}},
  {title: 'Queue', format: amount, least: 4, series: {waiting: 'accent'}},
  {title: 'Threads', format: amount, least: 4, series: {busy: 'accent', limit: 'quiet'}},
];

/** The charts in one element. With no cursor on them, the legends of `isLive` ones give the latest values, and others the highest. */
export class Charts {
  #element;
  #isLive;
  #plots;
  #shown = {from: 0, to: 1, incidents: [], changes: []};
  #resizes = new ResizeObserver(() => requestAnimationFrame(() => this.#fit()));

  constructor(element, isLive = false) {
    this.#element = element;
    this.#isLive = isLive;
    this.#plots = CHARTS.map(kind => this.#plot(kind));
    this.#resizes.observe(element);
  }

  /** Gives the `incidents` and `changes` that it has marked. */
  show({points, from, to, incidents, history}, pool) {
    this.#shown = {
      from, to,
      incidents: incidents.map(({began, ended}) => [Date.parse(began), ended ? Date.parse(ended) : to]).filter(([, ended]) => ended > from),
      // The moves of adaptive growth are many, and the limit's line shows them.
      changes: history.filter(change => change.source !== 'adaptive' && (Object.keys(change.changes).length > 0 || change.tasks || change.action))
        .map(change => Date.parse(change.time)).filter(time => time > from),
    };
    const found = steps(points, from, Math.ceil((to - from) / MOST_STEPS / 1000) * 1000);
    // A value is drawn back to the row before it, so the first needs one at its start.
    const rows = found.length > 0 ? [{...found[0], end: Math.max(from, found[0].start)}, ...found] : [];
    const column = field => rows.map(row => Number.isFinite(row[field]) ? row[field] : null);
    for (const {chart, figure, fields} of this.#plots) {
      chart.setData([rows.map(row => row.end / 1000), ...fields.map(column)]);
      chart.setLegend({idx: chart.cursor.idx ?? null});
      // Our own pools keep every figure, even while they are idle. Of the others, only what has a value is shown.
      // Any pool has `finished` for the time in which it could not tell successes from failures.
      const kept = fields.map(field => (!isAdopted(pool) && field !== 'finished') || column(field).some(value => value != null));
      figure.querySelectorAll('.u-series:not(:first-child)').forEach((legend, at) => legend.hidden = !kept[at]);
      figure.hidden = !kept.includes(true);
    }
    const note = isAdopted(pool) && ', partly estimated';
    CHARTS.forEach(({title, format}, at) =>
      fill(this.#plots[at].figure.firstChild, title === 'Threads' ? wordsOf(pool).threads : title, format === span && note));
    this.#fit();
    return this.#shown;
  }

  destroy() {
    this.#resizes.disconnect();
    this.#plots.splice(0).forEach(({chart}) => chart.destroy());
    fill(this.#element);
  }

  #fit() {
    for (const {chart, figure: {clientWidth: width}} of this.#plots) {
      if (width >= LEAST_WIDTH && width !== chart.width) chart.setSize({width, height: HEIGHT});
    }
  }

  #colour(name) {
    return getComputedStyle(this.#element).getPropertyValue('--' + name).trim();
  }

  #drawMarks(chart) {
    const {ctx, bbox: {left, top, width, height}} = chart;
    const x = time => Math.min(left + width, Math.max(left, chart.valToPos(time / 1000, 'x', true)));
    const pixel = devicePixelRatio;
    ctx.save();
    ctx.fillStyle = this.#colour('bad') + '24';
    for (const [began, ended] of this.#shown.incidents) {
      ctx.fillRect(x(began), top, Math.max(3 * pixel, x(ended) - x(began)), height);
    }
    ctx.fillStyle = this.#colour('change');
    for (const time of this.#shown.changes) {
      ctx.fillRect(x(time) - pixel / 2, top, pixel, height);
      ctx.fillRect(x(time) - 2.5 * pixel, top - 5 * pixel, 5 * pixel, 5 * pixel);
    }
    ctx.restore();
  }

  #legend(values, cursor, format) {
    const isPeak = cursor == null && !this.#isLive;
    const value = isPeak ? Math.max(...values.filter(each => each != null)) : values.at(cursor ?? -1);
    return Number.isFinite(value) ? (isPeak && value > 0 ? 'up to ' : '') + format(value) : '–';
  }

  #plot({title, format, least, series}) {
    const figure = this.#element.appendChild(el('figure', el('figcaption', title)));
    const fields = Object.keys(series);
    const axis = {
      stroke: () => this.#colour('quiet'), font: '11px system-ui, sans-serif', ticks: {show: false}, gap: 4,
      grid: {stroke: () => this.#colour('line'), width: 1},
    };
    const chart = new uPlot({
      width: LEAST_WIDTH, height: HEIGHT, padding: [10, 24, 0, 0],
      cursor: {y: false, drag: {x: false}, sync: {key: this.#isLive ? 'pool' : 'incident'}, points: {show: false}},
      legend: {markers: {width: 0, fill: (_, index) => `var(--${Object.values(series)[index - 1]})`}},
      hooks: {drawAxes: [self => this.#drawMarks(self)], setCursor: this.#isLive ? [showCursorTime] : []},
      scales: {
        x: {range: () => [this.#shown.from / 1000, this.#shown.to / 1000]},
        y: {range: (_, low, high) => [0, Math.max(least, high ?? 0) * 1.08]},
      },
      axes: [
        {
          ...axis, size: 22, incrs: TIME_TICKS, space: () => this.#shown.to - this.#shown.from < 5 * LEAST_MILLIS ? 60 : 44,
          values: (_, times, at, space, step) => times.map(time => (step < 60 ? clock : minute)(time * 1000)),
        },
        {...axis, size: 50, space: 20, incrs: TICKS, values: (_, values) => values.map(value => value ? format(value) : '0')},
      ],
      series: [{}, ...Object.entries(series).map(([label, tone]) => ({
        label, width: tone === 'quiet' ? 1 : 1.5, dash: tone === 'quiet' ? [4, 4] : [], points: {show: false},
        paths: uPlot.paths.stepped({align: -1}),
        stroke: () => this.#colour(tone),
        value: (self, value, at, cursor) => this.#legend(self.data[at], cursor, format),
      }))],
    }, [[], ...fields.map(() => [])], figure);
    return {chart, figure, fields};
  }
}

function showCursorTime({cursor, data}) {
  const time = data[0][cursor.idx];
  fill(byId('cursor'), time != null && `values at ${moment(time * 1000)}`);
}

const live = new Charts(byId('charts'), true);

/** Draws the chosen range of the pool's timeline. */
export function showCharts({timeline, incidents, history}, pool) {
  const points = timeline.data?.points ?? [];
  const range = byId('range').elements.namedItem('range').value;
  const to = points.at(-1)?.end ?? serverTime();
  const from = Math.max(to - RANGES[range], Math.min(points[0]?.start ?? to, to - LEAST_MILLIS));
  byId('charts').hidden = byId('range').hidden = byId('marks').hidden = !timeline.data;
  const marked = live.show({points, from, to, incidents: incidents.data?.incidents ?? [], history: history.data?.history ?? []}, pool);
  fill(byId('marks'),
    el('span', `since ${moment(from)}`, to - from > RANGES.minutes && ', in steps of minutes that show their highest levels'),
    marked.incidents.length > 0 && el('span.mark.of-incident', count(marked.incidents.length, 'incident')),
    marked.changes.length > 0 && el('span.mark.of-change', count(marked.changes.length, 'change')));
}
