// The table of all pools, its filter, and the executors that are not in it.

import {bar, byId, el, fill, set} from './dom.js';
import {ago, amount, count, span, UNBOUNDED} from './format.js';
import {linkTo} from './links.js';
import {blameOf, calmFor, conditionOf, isInTrouble, toneOf, wordFor, wordsOf} from './pools.js';

const FILTER_FROM = 7;

// A figure that the pool does not keep is undefined, and a sum with it is NaN.
const isKnown = Number.isFinite;

const unknown = () => set(el('span.quiet', '–'), {title: 'Not known for this pool'});

function gauge(used, most, tone) {
  const bounded = most != null && most < UNBOUNDED;
  return el(`div.gauge.${tone}`, el('span', isKnown(used) ? amount(used) : unknown(), bounded && el('span.quiet', ` / ${amount(most)}`)),
    bounded && isKnown(used) && bar(most > 0 ? used / most : 0));
}

/** A pool that does not count its busy threads may still count those that it has. */
function threads({activeCount, poolSize, threadLimit}, tone) {
  if (isKnown(activeCount) || !isKnown(poolSize)) return gauge(activeCount, threadLimit, tone);
  return set(el('span', amount(poolSize), el('span.quiet', threadLimit < UNBOUNDED && ` / ${amount(threadLimit)}`, ' started')),
    {title: 'How many are busy is not known'});
}

const figure = (value, format) => el('td.number.wide', !isKnown(value) ? unknown() : value ? format(value) : el('span.quiet', '0'));

function row(pool, selected) {
  const {stats = {}, settings = {}, lastTrouble} = pool;
  const href = linkTo(pool.name);
  const alarm = pool.condition === 'ok' ? '' : toneOf(pool);
  return set(el('tr',
    el('td', set(el('a', pool.name), {href}), el('span.quiet.kind', wordsOf(pool).label)),
    el('td', conditionOf(pool), ' ', blameOf(pool), pool.overdue && [el('span.badge.bad', 'overdue'), ' '],
      lastTrouble?.ended && el('span.past', `incident ${ago(calmFor(pool))}`)),
    el('td', threads(stats, alarm)),
    el('td', gauge(stats.queueSize - (stats.delayedCount ?? 0), settings.queueCapacity, alarm)),
    figure(stats.oldestWaitMillis, span),
    figure(stats.failedTaskCount, amount),
    figure(stats.rejectedTaskCount + (stats.droppedTaskCount ?? 0) - (stats.dropped?.cancelled ?? 0), amount),
  ), {key: pool.name, ariaCurrent: pool.name === selected ? 'true' : null, onclick: () => location.hash = href});
}

export function showPools(pools, selected) {
  const wanted = byId('filter').value.trim().toLowerCase();
  const matching = pools.filter(pool => `${pool.name} ${wordFor(pool)}`.toLowerCase().includes(wanted));
  const troubled = pools.filter(isInTrouble).length;
  byId('search').hidden = pools.length < FILTER_FROM && wanted === '';
  fill(byId('tally'), wanted ? `${matching.length} of ` : '', count(pools.length, 'pool'), troubled > 0 && `, ${troubled} in trouble`);
  fill(byId('pools'), matching.map(pool => row(pool, selected)));
}

export function showUnmanaged(executors) {
  byId('unmanaged').hidden = executors.length === 0;
  fill(byId('unmanaged'),
    el('summary', `${count(executors.length, 'executor')} could not be adopted`),
    el('ul', executors.map(({name, type, reason, remedy}) =>
      set(el('li', el('strong', name), ' ', el('code', type), el('div', reason, ' ', remedy)), {key: name}))));
}
