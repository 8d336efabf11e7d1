// Asks for the pools each second, keeps the page in step with them, and says when it cannot.

import {call, rereadPage, whyReadOnly} from './api.js';
import {forgetViews, markStaleViews, showDetail} from './detail.js';
import {button, byId, el, fill} from './dom.js';
import {openForm} from './form.js';
import {clock, moment, timeZone} from './format.js';
import {followUp} from './outcome.js';
import {showPools} from './overview.js';
import {troubleFirst} from './pools.js';

const POLL_MILLIS = 1000;
const LIVE_MILLIS = 4000;

/** The last list of pools, when it was asked for, and why the request after it failed. */
let list;
let askedAt = Date.now();
let failure;

let pools = [];
let openedOn;
let writable;
let restarted = false;
let changesApplied = 0;

function linkedName() {
  const name = location.hash.slice(1);
  try {
    return decodeURIComponent(name);
  } catch {
    return name;
  }
}

function show() {
  // The page picks a pool only once, so the form never turns to another by itself.
  openedOn ??= pools[0]?.name;
  const name = linkedName() || openedOn;
  const pool = pools.find(pool => pool.name === name);
  document.title = pool ? `${pool.name} · Executors` : 'Executors';
  fill(byId('missing'), !pool && (name ? `There is no pool named “${name}”.` : 'There are no pools. Declare one under executors.pools.'));
  showPools(pools, name);
  showDetail(pool, writable);
}

function dismissRestart() {
  restarted = false;
  showStatus();
}

function showStatus() {
  const live = !failure && Date.now() - askedAt < LIVE_MILLIS;
  const {failed, errors, pendingRestart = []} = list?.reload ?? {};
  if (list || !live) fill(byId('live'), live ? el('span.badge.good', 'live') : el('span.badge.bad', 'not live'));
  fill(byId('notice'),
    !live && el('p.notice.bad', failure ?? 'Waiting for the application to answer.', list && ` What you see is from ${clock(askedAt)}.`),
    restarted && el('p.notice.warn', `The application restarted at ${moment(list.startedAt)}, or another instance answers. `,
      'Earlier overrides and incidents are not in this one. ', button('Dismiss', dismissRestart)),
    failed && el('p.notice.bad', `The last reload changed nothing: ${errors.map(error => error.message).join(' ')}`),
    pendingRestart.length > 0 && el('p.notice.warn', `Waiting for a restart: ${pendingRestart.join(', ')}`));
  document.body.classList.toggle('offline', !live);
  markStaleViews();
}

function applied(changed) {
  changesApplied++;
  pools = pools.map(pool => pool.name === changed.name ? changed : pool);
  show();
}

async function refresh() {
  const [time, changes] = [Date.now(), changesApplied];
  const answer = await call('GET', '');
  // An answer that was on its way during a change may be from before it.
  if (changes !== changesApplied) return;
  const isRestart = list != null && answer.startedAt !== list.startedAt;
  if (isRestart) await rereadPage();
  const first = Object.keys(answer.pools)[0];
  if (first != null && (isRestart || writable == null)) {
    const whyNot = await whyReadOnly(first);
    writable = whyNot == null;
    openForm(whyNot, applied);
  }
  if (isRestart) {
    restarted = true;
    forgetViews();
  }
  [list, askedAt, failure] = [answer, time, null];
  pools = Object.values(answer.pools).sort(troubleFirst);
  followUp(pools);
  show();
}

async function poll() {
  if (!document.hidden) await refresh().catch(error => failure = error.message);
  showStatus();
  setTimeout(poll, POLL_MILLIS);
}

fill(byId('host'), location.host);
fill(byId('zone'), `times in ${timeZone()}`);
addEventListener('hashchange', () => {
  if (!list) return;
  show();
  byId('name').focus();
});
byId('filter').addEventListener('input', show);
byId('skip').addEventListener('click', () => byId('name').focus());
if (document.body.dataset.endpoint) {
  // A request that hangs reports nothing, so the age of the figures is watched apart from it.
  setInterval(showStatus, POLL_MILLIS / 2);
  document.addEventListener('visibilitychange', showStatus);
  poll();
} else {
  failure = 'The console reads the executors endpoint. Add executors to management.endpoints.web.exposure.include.';
  showStatus();
}
