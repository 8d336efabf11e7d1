// Asks for the pools each second, keeps the page in step with them, and says when it cannot.

import {call, rereadPage, whyReadOnly} from './api.js';
import {forgetViews, markStaleViews, showDetail} from './detail.js';
import {button, byId, el, fill} from './dom.js';
import {openForm} from './form.js';
import {clock, moment, timeZone} from './format.js';
import {linked} from './links.js';
import {followUp} from './outcome.js';
import {showPools, showUnmanaged} from './overview.js';
import {culpritsOf, isAdopted, troubleFirst} from './pools.js';
import {offerToken, onToken} from './token.js';

/** `wall` is for display. Ages come from `steady`, which nobody can set. */
const now = () => ({wall: Date.now(), steady: performance.now()});

const POLL_MILLIS = 1000;
const LIVE_MILLIS = 4000;
const SILENCE_HINT = ' If all of its request threads are held, it records why, and this page shows that once it answers.';

/** The last list of pools, when it was asked for, and why the request after it failed. */
let list;
let asked = now();
let failure;

let pools = [];
let openedOn;
let writable;
let restarted = false;
let changesApplied = 0;

function show() {
  // The page picks a pool only once, so the form never turns to another by itself.
  openedOn ??= pools[0]?.name;
  const {name: linkedName, incident} = linked();
  const name = linkedName || openedOn;
  const all = pools.map(pool => ({...pool, heldUpBy: culpritsOf(pool, pools)}));
  const pool = all.find(pool => pool.name === name);
  document.title = pool ? `${pool.name} · Executors` : 'Executors';
  fill(byId('missing'), !pool && (name ? `There is no pool named “${name}”.` : 'There are no pools. Declare one under executors.pools.'),
    !pool && incident && ` So this instance does not have the incident “${incident}”.`,
    pool?.error && `“${name}” cannot be read. ${pool.error} See the application's log.`);
  showPools(all, name);
  showDetail(pool?.error ? undefined : pool, writable, list.pools[name]?.revision === pool?.revision ? list.overridesYaml : null);
}

function dismissRestart() {
  restarted = false;
  showStatus();
}

const sentences = errors => errors.map(error => error.message).join(' ');

function showStatus() {
  const live = !failure && performance.now() - asked.steady < LIVE_MILLIS;
  const {failed, errors, pendingRestart = [], shadowed = [], unapplied = []} = list?.reload ?? {};
  if (list || !live) fill(byId('live'), live ? el('span.badge.good', 'live') : el('span.badge.bad', 'not live'));
  fill(byId('notice'),
    !live && el('p.notice.bad', failure?.message ?? 'Waiting for the application to answer.',
      list && ` What you see is from ${clock(asked.wall)}.`, (!failure || failure.status === 0) && SILENCE_HINT),
    restarted && el('p.notice.warn', `The application restarted at ${moment(list.startedAt)}, or another instance answers. `,
      'Earlier overrides and incidents are not in this one. ', button('Dismiss', dismissRestart)),
    pools.filter(pool => pool.overdue).map(({name, overdue}) => el('p.notice.bad',
      `A change of ${name} is overdue: it should have ended at ${moment(overdue.since)}. ${overdue.reason} It is being tried again.`)),
    failed && el('p.notice.bad', `The last reload failed: ${sentences(errors)}`),
    shadowed.length > 0 && el('p.notice.warn', 'Reloaded, but not in force on this instance:',
      shadowed.map(({key, value, inForce, by}) => `\n${key} is ${inForce}, not ${value}, because of ${by}.`)),
    unapplied.length > 0 && el('p.notice.warn', `Configured, but not in force: ${sentences(unapplied)}`),
    pendingRestart.length > 0 && el('p.notice.warn', `Waiting for a restart: ${pendingRestart.join(', ')}`));
  document.body.classList.toggle('offline', !live);
  markStaleViews();
}

function applied(changed) {
  changesApplied++;
  pools = pools.map(pool => pool.name === changed.name ? {...changed, startedAt: pool.startedAt} : pool);
  show();
}

async function refresh() {
  const [time, changes] = [now(), changesApplied];
  const answer = await call('GET', '');
  // An answer that was on its way during a change may be from before it.
  if (changes !== changesApplied) return;
  const isRestart = list != null && answer.startedAt !== list.startedAt;
  // A login in another tab brings another session, with its own CSRF token and perhaps other rights.
  const isNewSession = isRestart || [401, 403].includes(failure?.status);
  if (isNewSession) await rereadPage();
  // The dry run calls the pool, and one of our own answers at once.
  const readable = Object.values(answer.pools).filter(pool => !pool.error);
  const first = (readable.find(pool => !isAdopted(pool)) ?? readable[0])?.name;
  if (first != null && (isNewSession || writable == null)) {
    const whyNot = await whyReadOnly(first);
    writable = whyNot == null;
    openForm(whyNot, applied);
  }
  if (isRestart) {
    restarted = true;
    forgetViews();
  }
  [list, asked, failure] = [answer, time, null];
  pools = Object.values(answer.pools).map(pool => ({...pool, startedAt: answer.startedAt})).sort(troubleFirst);
  followUp(pools.filter(pool => !pool.error), time.steady);
  showUnmanaged(answer.unmanaged ?? []);
  show();
}

async function poll() {
  if (!document.hidden) {
    await refresh().catch(error => failure = error);
    offerToken(failure);
  }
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
// Another token may have other rights.
onToken(() => writable = null);
byId('filter').addEventListener('input', () => list && show());
byId('incidents').addEventListener('toggle', show, {capture: true});
byId('skip').addEventListener('click', () => byId('name').focus());
if (document.body.dataset.endpoint) {
  // A request that hangs reports nothing, so the age of the figures is watched apart from it.
  setInterval(showStatus, POLL_MILLIS / 2);
  document.addEventListener('visibilitychange', showStatus);
  poll();
} else {
  failure = new Error('The console reads the executors endpoint. Add executors to management.endpoints.web.exposure.include.');
  showStatus();
}
