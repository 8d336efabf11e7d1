// What has been changed in the chosen pool and is in force: its trial, its overrides with their timers, and their YAML.

import {serverTime} from './api.js';
import {button, byId, el, fill, set} from './dom.js';
import {proposeReset, proposeTimer} from './form.js';
import {key, moment, ofTask, scopeOf} from './format.js';
import {isOnTrial} from './pools.js';
import {copy} from './share.js';

const TRIALS = {
  running: ['', 'A trial is running'],
  kept: ['good', 'The last trial was kept'],
  undone: ['warn', 'The last trial was undone'],
  inconclusive: ['warn', 'The last trial was inconclusive'],
  overdue: ['bad', 'The last trial is not undone yet'],
};

/** The outcome of a trial tells of the pool only until its next change. From then on it is in the history alone. */
export function showTrial(pool, history = []) {
  const {outcome, summary} = pool.trial ?? {};
  const isOver = outcome !== 'running' && outcome !== 'overdue';
  const end = isOver && outcome && history.find(change => change.trial === outcome && change.revision === pool.revision);
  const isAutomatic = history.find(change => change.trial === 'running')?.source === 'first-aid';
  const [tone, heading] = TRIALS[outcome] ?? [];
  fill(byId('trial'), (end || !isOver) && el(`p.verdict.${tone}`,
    el('strong', heading, end && ` at ${moment(end.time)}`), isAutomatic && ' Automatic first aid began it.', ' ', summary,
    isOnTrial(pool) && set(el('progress'), {ariaLabel: heading})));
}

/** The overrides of the pool or of one name, in groups that end together. */
function groupsOf(pool, task) {
  const {overrides, revertsAt} = scopeOf(pool, task);
  const groups = new Map();
  for (const [name, value] of Object.entries(overrides)) {
    const end = revertsAt[name] && moment(revertsAt[name]);
    groups.set(end, {task, until: revertsAt[name], values: {...groups.get(end)?.values, [name]: value}});
  }
  return [...groups.values()];
}

/** First aid knows its own values by their deadline, too. The two instants come from different readings of the clock. */
const isFirstAid = (until, history) => history.some(({source, revertAt}) =>
  source === 'first-aid' && Math.abs(Date.parse(revertAt) - Date.parse(until)) < 1000);

function override({task, until, values}, pool, history, mayWrite) {
  const what = ofTask(task, Object.entries(values).map(([name, value]) => `${key(name)} ${value}`).join(', '));
  const isLate = pool.overdue && Date.parse(until) <= Math.max(serverTime(), Date.parse(pool.overdue.since));
  const control = (label, left) => set(button(`${label}…`, () => proposeTimer({task, ...values}, left?.())), {ariaLabel: `${label} of ${what}`});
  return set(el('li', `${what} ${isLate ? 'overdue since' : 'until'} ${until ? moment(until) : 'a restart'}`,
    isFirstAid(until, history) && ', set by automatic first aid',
    mayWrite && until && el('div.buttons', control('Extend the timer', () => Date.parse(until) - serverTime()), control('Remove the timer')),
  ), {key: what});
}

/** `yaml` has the overrides of all pools. It is null while it may be from before the pool's last change. */
export function showOverrides(pool, yaml, mayWrite, history = []) {
  const groups = [undefined, ...Object.keys(pool.tasks ?? {})].flatMap(task => groupsOf(pool, task));
  fill(byId('overrides'), groups.length > 0 && [
    el('h4', 'Overridden'),
    el('ul', groups.map(group => override(group, pool, history, mayWrite))),
    yaml !== '' && set(el('details', el('summary', 'As YAML, to commit'),
      el('p.quiet', 'All that is overridden on this instance. Merge it into the configuration to keep it.'),
      el('pre', yaml ?? 'Looking…'), yaml && button('Copy the YAML', ({target}) => copy(yaml, target))), {id: 'yaml'}),
    mayWrite && set(button('Drop overrides…', () => proposeReset()), {id: 'drop'}),
  ]);
}
