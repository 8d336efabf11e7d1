// The form that changes a pool or one name in it.
// Apply sends exactly the request that the last dry run showed, under the revision that it saw.

import {send} from './api.js';
import {button, byId, el, fill, set} from './dom.js';
import {addField, field, setField, valueOf} from './fields.js';
import {ACTIONS, differences, key, ofTask, scopeOf} from './format.js';
import {linkTo} from './links.js';
import {forgetOutcome, showOutcome, submit} from './outcome.js';
import {isOnTrial, takesTrials, wordsOf} from './pools.js';

const USUAL = ['coreSize', 'maxSize', 'queueType', 'queueCapacity', 'fairBy', 'growth', 'paused'];
const OF_TASK = ['maxRunning', 'runTimeout', 'queueTimeout', 'paused'];
const OF_FAIR_QUEUE = ['queueCapacity', 'fairBy'];
const TYPING_MILLIS = 250;
const OPTIONS = ['reason', 'revertAfter'];

const form = byId('change');

let pool;
/**
 * What the user is preparing, besides the fields' values. `settings` have a field. `pinned` ones are sent even with their
 * present value. `unseenSince` is the pool as it was before a change by someone else that awaits acknowledgement.
 * With a `task` it is for that name alone, and an `action` takes the place of settings. `entered` has the options that the user has set.
 */
let draft;
let previewed = null;
let edits = 0;
let typing;
let onApplied;
let whyShut;
/** A proposal for another pool, until the page has turned to that pool. */
let forwarded;

const scope = () => scopeOf(pool, draft.task);
const changeable = () => draft.action ? [] : draft.task == null ? pool.changeable : pool.changeablePerTask;
const inForce = name => String(scope().settings[name] ?? (name === 'paused' ? false : ''));
const isEdited = name => draft.pinned.has(name) || field(name).value.trim() !== inForce(name);
const edited = () => draft.settings.filter(isEdited);
const isReady = () => draft.reset || draft.action != null || edited().length > 0;
const isStarted = () => isReady() || draft.task != null || field('reason').value !== '' || field('revertAfter').value !== '';
/** The timer and the reason that the user has entered. They outrank those of a proposal. */
const entered = () => Object.fromEntries([...draft.entered].map(name => [name, field(name).value]).filter(([name, value]) => value || name !== 'reason'));

function withdraw() {
  edits++;
  clearTimeout(typing);
  previewed = null;
  showDraft();
}

function include(name) {
  if (draft.settings.includes(name)) return;
  draft.settings.push(name);
  addField(name, inForce(name), draft.task != null);
}

/** After a change, the next starts clean: a timer or a reason that carried over would apply to something that it was not meant for. */
function clear(task, action, options = {}) {
  form.querySelectorAll('.added').forEach(added => added.remove());
  form.reset();
  draft = {task, action, settings: [], pinned: new Set(), entered: new Set(Object.keys(options)), reset: false, unseenSince: null};
  Object.entries(options).forEach(([name, value]) => setField(name, value));
  fill(byId('form-pool'), task != null && `${task} in `, pool.name);
  fill(byId('preview'));
  withdraw();
}

function request() {
  const {task, action, reset} = draft;
  const options = reset || action ? ['reason'] : OPTIONS;
  const names = [...edited(), ...options.filter(name => field(name).value.trim())];
  const fields = Object.fromEntries(names.map(name => [name, valueOf(name)]));
  if (field('trial').checked && !reset) fields.trial = true;
  return {name: pool.name, reset, fields: {...fields, ...task != null && {task}, ...action && {action}, revision: pool.revision}};
}

function describe({reset, fields, before, after}) {
  const notes = (after.notes ?? []).map(note => el('p.notice.warn', note));
  if (fields.action) return [el('h4', 'Preview'), notes, el('p.quiet', 'This instance only. It happens once, and cannot be undone.')];
  const [from, to] = [before, after].map(state => scopeOf(state, fields.task).settings);
  const staying = Object.keys(fields).filter(name => name in from && from[name] === to[name])
    .map(name => ofTask(fields.task, `${key(name)} stays ${to[name]}`));
  const lasting = fields.revertAfter ? `reverts after ${field('revertAfter').selectedOptions[0].text}` : 'lasts until a restart';
  const trial = `It is undone unless more tasks succeed. If kept, it ${lasting}.`;
  return [
    el('h4', reset ? 'Preview: back to the configuration' : 'Preview'),
    el('ul', [...differences(before, after), ...staying].map(line => el('li', line))),
    notes,
    el('p.quiet', 'This instance only. ', !reset && (fields.trial ? trial : `It ${lasting}.`)),
    isOnTrial(pool) && el('p.error', 'This ends the trial that is running.'),
  ];
}

async function preview() {
  withdraw();
  if (!isReady()) return fill(byId('preview'));
  const [begun, change] = [edits, {...request(), before: pool}];
  try {
    change.after = await send(change, {dryRun: true});
    if (begun !== edits) return;
    fill(byId('preview'), describe(change));
    previewed = change;
    showDraft();
  } catch (refusal) {
    if (begun !== edits) return;
    fill(byId('preview'), refusal.message.split('\n').map(line => el('p.error', line)), button('Check again', preview));
  }
}

async function apply() {
  const {revision, ...fields} = previewed.fields;
  const change = {...previewed, again: () => change.reset ? proposeReset(fields.task, fields.reason) : bringUp(load(fields))};
  clear();
  byId('controls').disabled = true;
  byId('outcome').focus();
  const changed = await submit(change);
  byId('controls').disabled = false;
  if (changed) {
    onApplied(changed);
  } else if (change.failedAt == null && !change.reset && pool.name === change.name && !isStarted()) {
    // A refused change comes back, to be checked against the pool as it is now, unless the user has begun another.
    load(fields);
  }
}

function showFields() {
  const isFair = field('queueType')?.value === 'fair';
  const usual = USUAL.filter(name => name in pool.settings || (isFair && OF_FAIR_QUEUE.includes(name)));
  (draft.task == null ? usual : OF_TASK).filter(name => changeable().includes(name)).forEach(include);
  draft.settings.forEach(name => field(name).parentElement.hidden = !changeable().includes(name));
  field('trial').parentElement.hidden = !(takesTrials(pool) || field('trial').checked) || draft.action != null;
  field('revertAfter').parentElement.hidden = draft.action != null;
  const others = changeable().filter(name => !draft.settings.includes(name));
  byId('another').hidden = others.length === 0;
  fill(byId('other'), el('option'), others.map(name => set(el('option', key(name)), {value: name, key: name})));
}

function whyFixed() {
  if (pool.changeable.length > 0 || isReady() || draft.task != null) return null;
  const hasControls = pool.changeablePerTask.length + pool.actions.length > 0;
  return `${pool.name} has no setting of its own that can change while it runs: the code or the library that made it has fixed them. `
    + (hasControls ? `See the controls under ${wordsOf(pool).tasks}.` : 'Change it where it is made, and restart.');
}

function showDraft() {
  const {task, action, unseenSince} = draft;
  const whyNot = whyShut ?? whyFixed();
  form.hidden = whyNot != null;
  fill(byId('closed'), whyNot);
  byId('meanwhile').hidden = !unseenSince;
  fill(byId('unseen'), unseenSince && differences(unseenSince, pool).map(line => el('li', line)));
  byId('apply').disabled = !previewed || unseenSince != null;
  const verb = action ? `${ACTIONS[action].label}:` : field('trial').checked && !draft.reset ? 'Try on' : 'Apply to';
  fill(byId('apply'), `${verb} ${task ?? pool.name}`);
  byId('cancel').hidden = !isStarted();
  showFields();
}

/** Shows the pool as it is now, and keeps what has been typed. */
export function showForm(next) {
  if (next.name !== pool?.name) {
    pool = next;
    showOutcome(pool.name);
    clear();
    if (forwarded?.name === pool.name) propose(forwarded.body, forwarded.reason, pool.name, forwarded.options);
    forwarded = null;
  } else if (next.revision !== pool.revision) {
    const untouched = draft.settings.filter(name => !isEdited(name));
    if (isStarted()) draft.unseenSince ??= pool;
    pool = next;
    untouched.forEach(name => setField(name, inForce(name)));
    preview();
  } else {
    pool = next;
  }
}

/** Puts the body of a POST into the fields, whatever settings it names. */
function load({task, action, trial, revertAfter = '', reason = '', ...settings}, options = {}) {
  clear(task, action, options);
  for (const [name, value] of Object.entries(settings)) {
    include(name);
    setField(name, String(value));
    draft.pinned.add(name);
  }
  field('trial').checked = trial === true;
  Object.entries({revertAfter, reason, ...options}).forEach(([name, value]) => setField(name, value));
  return preview();
}

async function bringUp(previewing) {
  forgetOutcome();
  const focused = document.activeElement;
  await previewing;
  // The user may have gone on to a field while the answer was on its way.
  if (document.activeElement !== focused && document.activeElement.matches('input, select')) return;
  byId('preview').focus({preventScroll: true});
  byId('apply').scrollIntoView({block: 'nearest'});
}

/** Previews a change. For another pool, the page first turns to that one, so that its state is in sight. */
export function propose(body, reason, name = pool.name, options = entered()) {
  if (name === pool.name) return bringUp(load({reason, ...body}, options));
  forwarded = {body, reason, name, options};
  location.hash = linkTo(name);
}

/** Previews giving these overrides a timer that ends well after the `left` milliseconds of their present one or, without those, none. */
export function proposeTimer(body, left) {
  const choices = [...field('revertAfter').options].filter(option => option.dataset.minutes);
  const longer = (choices.find(option => option.dataset.minutes * 6e4 > 2 * left) ?? choices.at(-1)).value;
  const {revertAfter, ...options} = entered();
  bringUp(load({...body, revertAfter: left == null ? '' : revertAfter || longer}, options));
}

/** Previews dropping the overrides of one name, or all. */
export function proposeReset(task, reason = entered().reason) {
  clear(task, undefined, reason ? {reason} : {});
  draft.reset = true;
  bringUp(preview());
}

/** Turns the form to one name, for a value that the user has to choose. */
export function edit(task, setting) {
  forgetOutcome();
  clear(task, undefined, entered());
  byId('apply').scrollIntoView({block: 'nearest'});
  field(setting).focus();
}

/** Opens the form or, given the reason, says why it stays shut. `applied` gets each pool that the form has changed. */
export function openForm(whyNot, applied) {
  [whyShut, onApplied] = [whyNot, applied];
  byId('read-only').hidden = whyNot == null;
  if (pool) showDraft();
}

/** A list takes its first match at each key that is typed, so choosing in it is not enough. */
function addAnother() {
  const name = byId('other').value;
  if (!name) return byId('other').focus();
  include(name);
  showDraft();
  field(name).focus();
}

form.addEventListener('input', ({target}) => {
  if (target === byId('other')) return;
  if (OPTIONS.includes(target.name)) draft.entered.add(target.name);
  draft.reset &&= target === field('reason');
  forgetOutcome();
  withdraw();
  typing = setTimeout(preview, TYPING_MILLIS);
});
form.addEventListener('submit', event => {
  event.preventDefault();
  if (!byId('apply').disabled) apply();
});
byId('add').addEventListener('click', addAnother);
byId('other').addEventListener('keydown', event => {
  if (event.key !== 'Enter') return;
  event.preventDefault();
  addAnother();
});
byId('seen').addEventListener('click', () => {
  draft.unseenSince = null;
  showDraft();
  byId('preview').focus();
});
byId('cancel').addEventListener('click', () => clear());
