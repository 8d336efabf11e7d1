// The chosen pool: its heading and its views.

import {showCharts} from './charts.js';
import {byId, el, fill, set} from './dom.js';
import {propose, showForm} from './form.js';
import {clock, key, worded} from './format.js';
import {incidentsReport, showIncidents} from './incidents.js';
import {showOverrides, showTrial} from './inforce.js';
import {linkTo} from './links.js';
import {blameOf, conditionOf, isAdopted, isOnTrial, wordsOf} from './pools.js';
import {REPORTS} from './reports.js';
import {tasksReport} from './tasks.js';
import {newViews} from './views.js';

const SUMMARISED = ['coreSize', 'maxSize', 'queueType', 'queueCapacity', 'fairBy', 'growth', 'rejectionPolicy'];
const CHARTED = ['timeline', 'incidents', 'history'];

let pool;
let views;
let writable;
let offering;

function content({name, data, refusal, isAbsent}) {
  if (data && name === 'tasks') return tasksReport(data, pool, writable);
  if (data && name === 'incidents') return incidentsReport(data, pool, views);
  if (data) return REPORTS[name]?.(data, offering ? propose : null);
  return refusal ? el(isAbsent ? 'p.quiet' : 'p.error', refusal.message) : el('p.quiet', 'Looking…');
}

function showView(view) {
  fill(byId(view.name), content(view));
  // Some pools do not name their tasks, and nothing can be done about that.
  if (view.name === 'tasks') byId('tasks').closest('.card').hidden = view.isAbsent;
  if (view.name === 'incidents') showIncidents(view.data, pool);
  if (view.name === 'history') showTrial(pool, view.data?.history);
  if (CHARTED.includes(view.name)) showCharts(views, pool);
}

async function read(view) {
  await view.read(pool);
  if (views?.[view.name] !== view) return;
  showView(view);
  markStaleViews();
}

/** Greys each view that no longer tells the present, says so, and disables what it recommends. */
export function markStaleViews() {
  for (const view of Object.values(views ?? {})) {
    const card = byId(view.name).closest('.card');
    const stale = view.isStale(pool);
    card.classList.toggle('stale', stale);
    // The incidents are no fieldset, so one can be handed on while the application is down.
    byId(view.name).disabled = stale;
    fill(card.querySelector('.age'), stale && `out of date, from ${clock(view.time)}. ${view.refusal?.message ?? 'Looking again…'}`);
  }
}

/** Forgets the views, which after a restart tell of another run of the application. */
export function forgetViews() {
  views = null;
}

export function showDetail(next, mayWrite, yaml) {
  byId('detail').hidden = !next;
  if (!next) return forgetViews();
  const isNew = !views || next.name !== pool.name;
  // Another change would end a trial before it has decided.
  const mayOffer = mayWrite && !isOnTrial(next);
  const redraw = isNew || mayOffer !== offering || mayWrite !== writable;
  [pool, writable, offering] = [next, mayWrite, mayOffer];
  if (isNew) views = newViews();
  // The answer to an action has no new revision, which is what tells the views of a change.
  if (pool.hit != null) Object.values(views).forEach(view => view.expire());
  if (redraw) Object.values(views).forEach(showView);
  fill(byId('name'), pool.name);
  fill(byId('condition'), conditionOf(pool), ' ', blameOf(pool, name => set(el('a', name), {href: linkTo(name)})),
    isOnTrial(pool) && el('span.badge', 'trial running'));
  fill(byId('settings'), [isAdopted(pool) ? `adopted ${pool.kind}` : pool.kind,
    ...SUMMARISED.filter(name => name in pool.settings).map(name => `${key(name)} ${worded(pool.settings[name])}`)].join(' · '));
  fill(byId('tasks-title'), wordsOf(pool).tasks);
  showForm(pool);
  showTrial(pool, views.history.data?.history);
  showOverrides(pool, yaml, mayWrite, views.history.data?.history);
  Object.values(views).filter(view => view.isDue(pool)).forEach(read);
  markStaleViews();
}

byId('range').addEventListener('change', () => showCharts(views, pool));
byId('range').addEventListener('submit', event => event.preventDefault());
