// A pool's diagnosis, advice and history, as elements.
// `propose` puts a recommended change into the form; it is null if none is to be offered.

import {button, el, set} from './dom.js';
import {ACTIONS, count, difference, moment, ofTask, span} from './format.js';
import {linkTo} from './links.js';

const TONES = {
  'healthy': 'good', 'unknown': '', 'keep': 'good', 'too-little-data': '',
  'blocked': 'bad', 'deadlocked': 'bad', 'stuck-task': 'bad', 'failing': 'bad', 'short-of-memory': 'bad',
};

export const toneOf = verdict => TONES[verdict] ?? 'warn';
export const nameOf = verdict => verdict.replaceAll('-', ' ').replace('cpu', 'CPU').replace(/^./, letter => letter.toUpperCase());

function finding({verdict, summary}) {
  return set(el(`p.verdict.${toneOf(verdict)}`, el('strong', nameOf(verdict)), ' ', withFrames(summary)), {key: 'verdict'});
}

/** Sets the frames in a sentence as code, without their packages, which the tooltip keeps. Instants become local times. */
export function withFrames(sentence) {
  return sentence.replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, instant => moment(instant))
    .split(/((?:[\w$]+\.)+[\w$<>]+\([^()]*\))/).map((part, index) => index % 2 ? code(part) : part);
}

export function code(name) {
  // A narrow screen breaks a frame before its file, and so keeps the line's number whole.
  const [method, ...file] = name.replace(/^(?:[a-z_][a-z0-9_]*\.)+(?=[A-Z])/, '').split(/(?=\()/);
  return set(el('code', method, file.map(part => [el('wbr'), part])), {title: name});
}

export const list = (tag, sentences) => el(tag, sentences.map(sentence => el('li', withFrames(sentence))));
const rows = (items, cells) => el('table.rows', el('tbody', items.map(item => el('tr', cells(item).map(cell => el('td', cell))))));
const part = (title, items, content) => items.length > 0 && set(el('div', el('h4', title), content), {key: title});
export const folded = (title, ...content) => set(el('details', el('summary', title), content), {key: title});

/** A change for another pool says so, unless its label does. */
function offer({label, request, pool}, here, propose) {
  const where = pool === here || label.includes(`'${pool}'`) ? '' : ` in ${pool}`;
  return button(`${label}${where}…`, () => propose(request, label, pool));
}

export function causeOf({pool, cause}) {
  return cause && cause.pool !== pool && set(el('p.cause', 'The cause is ', cause.task && [el('code', cause.task), ' '], 'in ',
    set(el('a', cause.pool), {href: linkTo(cause.pool)}), '.'), {key: 'cause'});
}

function stackGroup({workers, threads, doing, frame, stack, lockOwner}) {
  return set(el('details.stack',
    el('summary', el('strong', `${workers} `), `${doing} at `, code(frame)),
    lockOwner && [
      el('p', code(lockOwner.lock), ` is held by ${lockOwner.thread}`),
      lockOwner.stack.length > 0 && set(el('pre', lockOwner.stack.join('\n')), {frame: lockOwner.frame ?? frame}),
    ],
    el('p.quiet', lockOwner && 'Waiting for it: ', threads.join(', ') + (workers > threads.length ? ', …' : '')),
    set(el('pre', stack.join('\n')), {frame}),
  ), {key: `${doing} ${frame}`});
}

/** A summary names the culprit's place after its victims'. Some victims may wait at that same place, for something else. */
function culpritFirst(stacks, summary) {
  const rank = ({doing, frame}) => 2 * summary.lastIndexOf(frame) + summary.includes(`${doing} at ${frame}`);
  return [...stacks].sort((one, other) => rank(other) - rank(one));
}

export function grounds({summary, evidence, stacks, longestRunning, recentFailures}) {
  return [
    part('Evidence', evidence, list('ul', evidence)),
    part('Threads', stacks, culpritFirst(stacks, summary).map(stackGroup)),
    longestRunning.length > 0 && folded('Longest running',
      rows(longestRunning, task => [span(task.runningMillis), code(task.task), task.thread, task.doing])),
    recentFailures.length > 0 && folded('Recent failures', rows(recentFailures,
      failure => [moment(failure.time), code(failure.task), code(failure.exception), failure.frame && code(failure.frame)])),
  ];
}

function diagnosisReport(diagnosis, propose) {
  const {verdict, actions, changes = []} = diagnosis;
  return [
    finding(diagnosis),
    causeOf(diagnosis),
    part('What to do', actions, list('ul', actions)),
    propose && changes.length > 0
      && set(el('div.buttons.offers', changes.map(change => offer(change, diagnosis.pool, propose))), {key: 'changes'}),
    // A healthy pool takes little room, so that its last incident is in sight.
    toneOf(verdict) === 'good' ? folded('Details', grounds(diagnosis)) : grounds(diagnosis),
  ];
}

function adviceReport(advice, propose) {
  // Under "Keep", other sizes would pass for those in force.
  const advisesSizes = advice.verdict !== 'keep' && Object.keys(advice.settings).length > 0;
  return [
    finding(advice),
    propose && advisesSizes
      && el('div.buttons.offers', button('Use the advised sizes…', () => propose(advice.settings, 'Use the advised sizes'))),
    advice.arithmetic.length > 0 && folded('The arithmetic', list('ol', advice.arithmetic)),
    advisesSizes && folded('The advised sizes as YAML, and as a request', el('pre', advice.yaml), el('pre', advice.request)),
  ];
}

/** A request that changes no value changes how long the values last. */
function lastingOf({source, revertAt}) {
  if (revertAt) return 'the timer changed, and no value';
  return source === 'operator' ? 'no value changed; what was sent has no timer now' : 'no value changed';
}

function effectOf(change) {
  const {trial, changes, tasks = {}, action} = change;
  if (action) return ofTask(action.task, `${count(action.hit, 'task')} ${ACTIONS[action.action].done}`);
  const values = [[null, changes], ...Object.entries(tasks)].flatMap(([task, changed]) =>
    Object.entries(changed).map(([name, {from, to}]) => ofTask(task, difference(name, from, to)))).join(', ');
  return [trial && `trial ${trial === 'running' ? 'begun' : trial}`, values].filter(Boolean).join(': ') || lastingOf(change);
}

/** A change that names a `pool` other than this one says so. */
export function historyList(changes, here) {
  return el('ol.history', changes.map(change => set(el('li',
    el('div.quiet', [
      moment(change.time), change.pool !== here && `in ${change.pool}`,
      change.source === 'first-aid' ? 'automatic first aid' : change.user ?? change.source,
      change.revertAt && `until ${moment(change.revertAt)}`,
    ].filter(Boolean).join(', ')),
    el('div', effectOf(change)),
    change.reason && el('div.quiet', change.reason),
  ), {key: `${change.time} ${change.revision}`})));
}

const historyReport = ({history}) => history.length > 0 ? historyList(history) : el('p.quiet', 'Nothing has been changed since the start.');

export const REPORTS = {diagnosis: diagnosisReport, advice: adviceReport, history: historyReport};
