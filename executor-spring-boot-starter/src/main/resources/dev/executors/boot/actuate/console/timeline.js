// A pool's timeline as the server recorded it: fetched piece by piece, and thinned to what a chart can show.

import {call} from './api.js';
import {UNBOUNDED} from './format.js';

// The server merges old points, so the pieces are replaced by the whole now and then.
const WHOLE_MILLIS = 120000;

export const pointsOf = timeline => timeline
  .map(point => ({...point, end: Date.parse(point.time), start: Date.parse(point.time) - point.seconds * 1000}));

export async function readTimeline(path, known) {
  const last = known && performance.now() - known.wholeAt < WHOLE_MILLIS ? known.points.at(-1) : null;
  const {timeline} = await call('GET', last ? `${path}?${new URLSearchParams({since: last.time})}` : path);
  const points = pointsOf(timeline);
  if (!last) return {points, wholeAt: performance.now()};
  // An idle span is one point that grows, and so comes again.
  const from = points[0]?.start ?? Infinity;
  return {points: [...known.points.filter(point => (point.start + point.end) / 2 < from), ...points], wholeAt: known.wholeAt};
}

/** The points after `from`, in steps of about `millis`. A step has its highest levels, and its mean rates and times. */
export function steps(points, from, millis) {
  const groups = [];
  let slot;
  for (const point of points.filter(point => point.end > from)) {
    const next = point.end - point.start > 2 * millis ? NaN : Math.floor(point.end / millis);
    if (next !== slot) groups.push([]);
    groups.at(-1).push(point);
    slot = next;
  }
  return groups.map(step);
}

/** What the pool does not keep comes out as NaN. */
function step(points) {
  const sum = (some, valueOf) => some.reduce((total, point) => total + valueOf(point), 0);
  const most = field => Math.max(...points.map(point => point[field]));
  const oldest = field => Math.max(...points.map(point => point[field] ?? -Infinity));
  const rate = valueOf => sum(points, valueOf) / sum(points, point => point.seconds);
  const mean = field => {
    const timed = points.filter(point => point[field] != null);
    const weight = point => Math.max(1, point.completed ?? 1);
    return sum(timed, point => point[field] * weight(point)) / sum(timed, weight);
  };
  return {
    'start': points[0].start,
    'end': points.at(-1).end,
    'arrived': rate(point => point.arrivals),
    'succeeded': rate(point => point.completed - point.failed),
    'finished': points.some(point => point.failed == null) ? rate(point => point.completed) : NaN,
    'failed': rate(point => point.failed),
    'turned away': rate(point => point.turnedAway),
    'busy': most('active'),
    'limit': most('threadLimit') < UNBOUNDED ? most('threadLimit') : NaN,
    'waiting': most('waiting'),
    'mean wait': mean('waitMillis'),
    'mean run': mean('runMillis'),
    // The oldest is seen once a second, and so may be missed. Some task has waited as long as the mean.
    'oldest waiting': Math.max(oldest('oldestWait'), mean('waitMillis') || -Infinity),
    'oldest running': oldest('oldestRunning'),
  };
}
