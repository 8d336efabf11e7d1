// How to present what the server says of a pool. The condition is the server's word; the page only colours and sorts.

import {serverTime} from './api.js';
import {el} from './dom.js';

const RECENT_MILLIS = 36e5;
const TONES = {ok: 'good', unknown: '', stalled: 'bad', full: 'bad', stuck: 'bad'};

const USUAL_WORDS = {tasks: 'Tasks', threads: 'Threads', share: 'Thread time', run: 'Run time', running: 'Running'};
const ROUTES = {label: 'web server', tasks: 'Routes'};
const WORDS = {
  pool: {label: ''}, scheduler: {label: 'scheduler', tasks: 'Jobs'}, tomcat: ROUTES, jetty: ROUTES, undertow: ROUTES,
  netty: {label: 'event loops'}, grpc: {label: 'gRPC server', tasks: 'Methods'},
  hikari: {label: 'connections', tasks: 'Borrowers', threads: 'Connections', share: 'Share', run: 'Held for', running: 'Holding'},
};

/** What things are called in this kind of pool. */
export const wordsOf = pool => ({label: 'adopted', ...USUAL_WORDS, ...WORDS[pool.kind]});

export const isAdopted = pool => pool.kind !== 'pool' && pool.kind !== 'scheduler';

export const toneOf = pool => TONES[pool.condition] ?? 'warn';

/** A pool that could not be read has only its name and an error. */
export const wordFor = pool => pool.error ? 'unknown' : pool.condition;

export const conditionOf = pool => el(`span.badge.${toneOf(pool)}`, wordFor(pool).replace('-', ' '));

export const culpritsOf = (victim, pools) => pools.filter(pool => pool.holdsUp?.includes(victim.name)).map(pool => pool.name);

/** Whom the pool holds up, and who holds it up. `show` may make links of their names. */
export function blameOf({holdsUp = [], heldUpBy}, show = name => name) {
  const badge = (tone, words, names) => names.length > 0
    && [el(`span.badge.blame.${tone}`, words, names.map((name, at) => [at > 0 ? ', ' : ' ', show(name)])), ' '];
  return [badge('bad', 'holds up', holdsUp), badge('warn', 'held up by', heldUpBy)];
}

/** A trial is kept only on successes, so it needs both counts. A connection pool is judged by its borrowers' own. */
export const takesTrials = ({kind, stats}) => kind === 'hikari' || (stats.completedTaskCount != null && stats.failedTaskCount != null);

export const isOnTrial = pool => pool.trial?.outcome === 'running';

const isHalted = pool => Boolean(pool.error) || ['paused', 'shut-down'].includes(pool.condition);

/** A spell of trouble outlasts the calm seconds in it, so this does not flicker as the condition does. */
export const isInTrouble = pool => pool.holdsUp != null
  || (!isHalted(pool) && (!['ok', 'unknown'].includes(pool.condition) || (pool.lastTrouble != null && !pool.lastTrouble.ended)));

/** How long ago the pool's last trouble ended: 0 while it lasts, and Infinity if there has been none. */
export function calmFor({lastTrouble}) {
  if (!lastTrouble) return Infinity;
  return lastTrouble.ended ? Math.max(0, serverTime() - Date.parse(lastTrouble.ended)) : 0;
}

function rank(pool) {
  if (pool.holdsUp) return -1;
  if (isInTrouble(pool)) return toneOf(pool) === 'bad' ? 0 : 1;
  if (pool.lastTrouble?.ended && calmFor(pool) < RECENT_MILLIS) return 2;
  if (isHalted(pool)) return 3;
  if (pool.lastTrouble) return 4;
  return isAdopted(pool) ? 6 : 5;
}

const endOfTrouble = pool => Date.parse(pool.lastTrouble?.ended) || 0;

export const troubleFirst = (one, other) => rank(one) - rank(other) || endOfTrouble(other) - endOfTrouble(one);
