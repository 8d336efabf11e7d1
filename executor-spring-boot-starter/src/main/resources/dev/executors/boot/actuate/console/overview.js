// The table of all pools, and its filter.

import {bar, byId, el, fill, set} from './dom.js';
import {ago, amount, count, span} from './format.js';
import {calmFor, conditionOf, isAdopted, isInTrouble, toneOf} from './pools.js';

const FILTER_FROM = 7;
const UNBOUNDED = 2 ** 31 - 1;

function gauge(used, most, tone) {
  const bounded = most != null && most < UNBOUNDED;
  return el(`div.gauge.${tone}`, el('span', amount(used), bounded && el('span.quiet', ` / ${amount(most)}`)),
    bounded && bar(most > 0 ? used / most : 0));
}

const figure = (value, format) => el('td.number.wide', value ? format(value) : el('span.quiet', value == null ? '–' : '0'));

function row(pool, selected) {
  const {stats, lastTrouble} = pool;
  const href = '#' + encodeURIComponent(pool.name);
  const alarm = pool.condition === 'ok' ? '' : toneOf(pool);
  // An adopted pool times no task, and counts neither failures nor rejections.
  const known = value => isAdopted(pool) ? null : value;
  return set(el('tr',
    el('td', set(el('a', pool.name), {href}), pool.kind !== 'pool' && el('span.quiet.kind', isAdopted(pool) ? 'adopted' : pool.kind)),
    el('td', conditionOf(pool), ' ', lastTrouble?.ended && el('span.past', `incident ${ago(calmFor(pool))}`)),
    el('td', gauge(stats.activeCount, stats.threadLimit, alarm)),
    el('td', gauge(stats.queueSize - (stats.delayedCount ?? 0), pool.settings.queueCapacity, alarm)),
    figure(known(stats.oldestWaitMillis), span),
    figure(known(stats.failedTaskCount), amount),
    figure(known(stats.rejectedTaskCount + stats.droppedTaskCount - (stats.dropped?.cancelled ?? 0)), amount),
  ), {key: pool.name, ariaCurrent: pool.name === selected ? 'true' : null, onclick: () => location.hash = href});
}

export function showPools(pools, selected) {
  const wanted = byId('filter').value.trim().toLowerCase();
  const matching = pools.filter(pool => `${pool.name} ${pool.condition}`.toLowerCase().includes(wanted));
  const troubled = pools.filter(isInTrouble).length;
  byId('search').hidden = pools.length < FILTER_FROM && wanted === '';
  fill(byId('tally'), wanted ? `${matching.length} of ` : '', count(pools.length, 'pool'), troubled > 0 && `, ${troubled} in trouble`);
  fill(byId('pools'), matching.map(pool => row(pool, selected)));
}
