// The form that changes a pool. Apply sends exactly the request that the last dry run showed, under the revision that it saw.

import {send, serverTime} from './api.js';
import {button, byId, el, fill, set} from './dom.js';
import {differences, key, moment} from './format.js';
import {forgetOutcome, submit} from './outcome.js';
import {isOnTrial, takesTrials} from './pools.js';

const USUAL = ['coreSize', 'maxSize', 'queueCapacity', 'growth', 'paused'];
const TYPING_MILLIS = 250;
const TRIALS = {
  running: ['', 'A trial is running'],
  kept: ['good', 'The last trial was kept'],
  undone: ['warn', 'The last trial was undone'],
  inconclusive: ['warn', 'The last trial was inconclusive'],
  overdue: ['bad', 'The last trial is not undone yet'],
};

const form = byId('change');
const field = name => form.elements.namedItem(name);

let pool;
/**
 * What the user is preparing, besides the fields' values. `settings` have a field. `pinned` ones are sent even with their
 * present value. `unseenSince` is the pool as it was before a change by someone else that awaits acknowledgement.
 */
let draft;
let previewed = null;
let edits = 0;
let typing;
let onApplied;

const inForce = name => String(pool.settings[name] ?? '');
const isEdited = name => draft.pinned.has(name) || field(name).value.trim() !== inForce(name);
const edited = () => draft.settings.filter(isEdited);
const isStarted = () => draft.reset || edited().length > 0 || field('reason').value !== '' || field('revertAfter').value !== '';
const timed = () => Object.fromEntries(Object.keys(pool.revertsAt).map(name => [name, pool.settings[name]]));

function withdraw() {
  edits++;
  clearTimeout(typing);
  previewed = null;
  showDraft();
}

function addField(name) {
  if (draft.settings.includes(name)) return;
  draft.settings.push(name);
  byId('settings-fields').append(el('label.added', key(name), set(el('input'), {name, value: inForce(name), autocomplete: 'off'})));
}

function setField(name, value) {
  const input = field(name);
  if (input.options && ![...input.options].some(option => option.value === value)) input.append(el('option.added', value));
  input.value = value;
}

/** Each change starts clean: a timer or a reason that carried over would apply to something that it was not meant for. */
function clear() {
  form.querySelectorAll('.added').forEach(added => added.remove());
  form.reset();
  draft = {settings: [...USUAL], pinned: new Set(), reset: false, unseenSince: null};
  USUAL.forEach(name => field(name).value = inForce(name));
  fill(byId('preview'));
  withdraw();
}

function request() {
  const options = draft.reset ? ['reason'] : ['reason', 'revertAfter'];
  const names = [...edited(), ...options.filter(name => field(name).value)];
  const fields = Object.fromEntries(names.map(name => [name, field(name).value.trim()]));
  if (field('trial').checked && !draft.reset) fields.trial = true;
  return {name: pool.name, reset: draft.reset, fields: {...fields, revision: pool.revision}};
}

function describe({reset, fields, before, after, notes = []}) {
  const staying = Object.keys(fields).filter(name => name in before && before[name] === after[name]);
  const lasting = fields.revertAfter ? `reverts after ${field('revertAfter').selectedOptions[0].text}` : 'lasts until a restart';
  const trial = `It is undone unless more tasks succeed. If kept, it ${lasting}.`;
  return [
    el('h4', reset ? 'Preview: back to the configuration' : 'Preview'),
    el('ul', [...differences(before, after), ...staying.map(name => `${key(name)} stays ${after[name]}`)].map(line => el('li', line))),
    notes.map(note => el('p.notice.warn', note)),
    el('p.quiet', 'This instance only. ', !reset && (fields.trial ? trial : `It ${lasting}.`)),
    isOnTrial(pool) && el('p.error', 'This ends the trial that is running.'),
  ];
}

async function preview() {
  withdraw();
  if (!draft.reset && edited().length === 0) return fill(byId('preview'));
  const [edit, change] = [edits, {...request(), before: pool.settings}];
  try {
    ({settings: change.after, notes: change.notes} = await send(change, {dryRun: true}));
    if (edit !== edits) return;
    fill(byId('preview'), describe(change));
    previewed = change;
    showDraft();
  } catch (refusal) {
    if (edit !== edits) return;
    fill(byId('preview'), refusal.message.split('\n').map(line => el('p.error', line)), button('Check again', preview));
  }
}

async function apply() {
  const change = previewed;
  clear();
  byId('controls').disabled = true;
  byId('outcome').focus();
  const changed = await submit(change);
  byId('controls').disabled = false;
  if (changed) {
    onApplied(changed);
  } else if (!change.isUnanswered && !change.reset && pool.name === change.name) {
    // A refused change comes back, to be checked against the pool as it is now.
    const {revision, ...fields} = change.fields;
    load(fields);
  }
}

function showDraft() {
  const {unseenSince} = draft;
  byId('meanwhile').hidden = !unseenSince;
  fill(byId('unseen'), unseenSince && differences(unseenSince.settings, pool.settings).map(line => el('li', line)));
  byId('apply').disabled = !previewed || unseenSince != null;
  fill(byId('apply'), `${field('trial').checked && !draft.reset ? 'Try on' : 'Apply to'} ${pool.name}`);
  byId('cancel').hidden = !isStarted();
  USUAL.forEach(name => field(name).parentElement.hidden = !(name in pool.settings && pool.changeable.includes(name)));
  field('trial').parentElement.hidden = !takesTrials(pool);
  const others = pool.changeable.filter(name => !draft.settings.includes(name));
  byId('other').parentElement.hidden = others.length === 0;
  fill(byId('other'), el('option'), others.map(name => set(el('option', key(name)), {value: name, key: name})));
}

function showState() {
  const isLate = name => pool.overdue && Date.parse(pool.revertsAt[name]) <= Math.max(serverTime(), Date.parse(pool.overdue.since));
  const overrides = Object.entries(pool.overrides).map(([name, value]) =>
    `${key(name)} ${value}${pool.revertsAt[name] ? ` ${isLate(name) ? 'overdue since' : 'until'} ${moment(pool.revertsAt[name])}` : ''}`);
  fill(byId('form-pool'), pool.name);
  fill(byId('overrides'), overrides.length > 0 && `Overridden: ${overrides.join(', ')}.`);
  byId('drop').hidden = overrides.length === 0;
  byId('extend').hidden = byId('keep').hidden = Object.keys(pool.revertsAt).length === 0;
  const [tone, heading] = TRIALS[pool.trial?.outcome] ?? [];
  fill(byId('trial'), heading && el(`p.verdict.${tone}`, el('strong', heading), ' ', pool.trial.summary,
    isOnTrial(pool) && set(el('progress'), {ariaLabel: heading})));
}

/** Shows the pool as it is now, and keeps what has been typed. */
export function showForm(next) {
  if (next.name !== pool?.name) {
    pool = next;
    forgetOutcome();
    clear();
  } else if (next.revision !== pool.revision) {
    const untouched = draft.settings.filter(name => !isEdited(name));
    if (isStarted()) draft.unseenSince ??= pool;
    pool = next;
    untouched.forEach(name => field(name).value = inForce(name));
    preview();
  } else {
    pool = next;
  }
  showState();
}

/** Puts the body of a POST into the fields, whatever settings it names. */
function load({trial, revertAfter = '', reason = '', ...settings}) {
  clear();
  for (const [name, value] of Object.entries(settings)) {
    addField(name);
    setField(name, String(value));
    draft.pinned.add(name);
  }
  field('trial').checked = trial === true;
  setField('revertAfter', revertAfter);
  setField('reason', reason);
  return preview();
}

/** The shortest choice that ends well after the present timers. */
function extension() {
  const left = Math.max(...Object.values(pool.revertsAt).map(Date.parse)) - serverTime();
  const choices = [...field('revertAfter').options].filter(option => option.dataset.minutes);
  return (choices.find(option => option.dataset.minutes * 6e4 > 2 * left) ?? choices.at(-1)).value;
}

async function bringUp(previewing) {
  forgetOutcome();
  await previewing;
  byId('preview').focus({preventScroll: true});
  byId('apply').scrollIntoView({block: 'nearest'});
}

export const propose = (body, reason) => bringUp(load({reason, ...body}));

/** Opens the form or, given the reason, says why it stays shut. `applied` gets each pool that the form has changed. */
export function openForm(whyNot, applied) {
  onApplied = applied;
  form.hidden = whyNot != null;
  byId('read-only').hidden = whyNot == null;
  fill(byId('closed'), whyNot);
}

form.addEventListener('input', ({target}) => {
  if (target === byId('other')) return;
  draft.reset &&= target === field('reason');
  forgetOutcome();
  withdraw();
  typing = setTimeout(preview, TYPING_MILLIS);
});
form.addEventListener('submit', event => {
  event.preventDefault();
  if (!byId('apply').disabled) apply();
});
byId('other').addEventListener('change', ({target}) => {
  const name = target.value;
  if (!name) return;
  addField(name);
  showDraft();
  field(name).focus();
});
byId('seen').addEventListener('click', () => {
  draft.unseenSince = null;
  showDraft();
  byId('preview').focus();
});
byId('cancel').addEventListener('click', clear);
byId('keep').addEventListener('click', () => propose(timed()));
byId('extend').addEventListener('click', () => propose({...timed(), revertAfter: extension()}));
byId('drop').addEventListener('click', () => {
  clear();
  draft.reset = true;
  bringUp(preview());
});
