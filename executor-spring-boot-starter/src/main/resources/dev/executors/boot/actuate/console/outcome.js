// Sends a change, and tells what became of it. A request without an answer may still arrive, so it is followed up.

import {send} from './api.js';
import {button, byId, el, fill} from './dom.js';
import {clock, differences, scopeOf} from './format.js';

const PATIENCE_MILLIS = 3000;

/**
 * The last change of each pool, by its name, while there is something to say of it. Besides the request it has `told`, which
 * makes that word; `isOpen` while its fate is unknown; `failedAt` if it got no answer; and `revision` once it has been applied.
 */
const changes = new Map();
let shown;

/** Shows what became of that pool's last change. */
export function showOutcome(name = shown) {
  shown = name;
  fill(byId('outcome'), changes.get(name)?.told());
}

function tell(change, tone, heading, ...lines) {
  change.told = () => el(`div.verdict.${tone}`, el('strong', heading), lines.map(line => el('div', line)),
    change.mayRepeat && button('Send it again…', change.again));
  showOutcome();
}

function settle(change, ...word) {
  Object.assign(change, {isOpen: false, failedAt: null, mayRepeat: false});
  tell(change, ...word);
}

function settleApplied(change, pool, heading) {
  const [tone, what] = pool.hit === 0 ? ['warn', 'Nothing was hit in'] : ['good', `${heading} to`];
  change.revision = pool.revision;
  settle(change, tone, `${what} ${change.name} at ${clock(Date.now())}`, differences(change.before, change.after).join(', '),
    ...pool.notes ?? []);
}

/** Takes a request with the pool `before` and `after` its dry run, and `again`, which proposes it anew. Gives the changed pool, or null. */
export async function submit(change) {
  const doubt = why => tell(change, 'warn', `It is unknown whether ${change.name} was changed`, `${why} The change may still be made.`);
  change.isOpen = true;
  changes.set(change.name, change);
  tell(change, '', `Sending the change to ${change.name}…`);
  const timer = setTimeout(doubt, PATIENCE_MILLIS, 'There is no answer yet.');
  try {
    const pool = await send(change);
    settleApplied(change, pool, 'Applied');
    return pool;
  } catch (refusal) {
    if (refusal.isFinal) {
      settle(change, 'bad', `${change.name} was not changed`, ...refusal.message.split('\n'));
    } else {
      change.failedAt = performance.now();
      doubt(refusal.message);
    }
    return null;
  } finally {
    clearTimeout(timer);
  }
}

/** Whether the pool has the values of a dry run, with the same ones overridden and timed. */
function isAs(pool, {after, fields}) {
  const kinds = state => String(['overrides', 'revertsAt'].map(part => Object.keys(scopeOf(state, fields.task)[part]).sort()));
  return differences(pool, after).length === 0 && kinds(pool) === kinds(after);
}

/** A change names a revision, so it cannot arrive once the pool has another, nor in another run of the application. */
function settleUnanswered(change, pool) {
  const {name, fields, before} = change;
  if (pool.startedAt !== before.startedAt) {
    settle(change, 'bad', `The change was not applied to ${name} as it runs now`, 'The application has restarted, or another instance answers.');
  } else if (fields.action) {
    // An action leaves the revision as it is, so nothing would keep a second one from acting too.
    settle(change, 'warn', `It is unknown whether ${name} was changed`, 'The application answers again. If it acted, the history shows it.');
  } else if (pool.revision === fields.revision) {
    Object.assign(change, {isOpen: false, mayRepeat: true});
    tell(change, 'warn', `${name} has not been changed`, 'The application answers again, and the pool is as it was.');
  } else if (isAs(pool, change)) {
    settleApplied(change, pool, 'Applied late');
  } else {
    settle(change, 'warn', `${name} does not have the values that you sent`, 'It has changed in another way since. See its history.');
  }
}

/** Takes the pools as they were at `askedAt`. It settles unanswered changes, and withdraws "applied" once a pool has moved on. */
export function followUp(pools, askedAt) {
  for (const pool of pools) {
    const change = changes.get(pool.name);
    if (change?.revision != null && change.revision !== pool.revision) changes.delete(pool.name);
    else if (change?.failedAt != null && change.failedAt < askedAt) settleUnanswered(change, pool);
  }
  showOutcome();
}

/** Clears the shown pool's last outcome, unless it is still open. */
export function forgetOutcome() {
  if (!changes.get(shown)?.isOpen) changes.delete(shown);
  showOutcome();
}
