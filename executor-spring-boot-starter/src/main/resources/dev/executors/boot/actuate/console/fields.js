// The form's fields for settings, of a whole pool or of one name.

import {byId, el, set} from './dom.js';
import {key} from './format.js';

const NUMBERS = ['coreSize', 'maxSize', 'queueCapacity', 'maxRunning'];
const FLAGS = ['paused', 'prestart', 'allowCoreThreadTimeout', 'continueOnFailure'];
const YES_OR_NO = {false: 'no', true: 'yes'};
const CHOICES = {
  queueType: ['bounded', 'unbounded', 'synchronous', 'priority', 'fair'],
  growth: ['queue-first', 'threads-first', 'adaptive'],
  rejectionPolicy: ['abort', 'caller-runs', 'discard', 'discard-oldest', 'block'],
  ...Object.fromEntries(FLAGS.map(name => [name, Object.keys(YES_OR_NO)])),
};
/** What an empty field means, for the settings that may have no value. */
const POOL_BLANKS = {fairBy: 'task names'};
const TASK_BLANKS = {maxRunning: 'no limit', runTimeout: "the pool's", queueTimeout: "the pool's"};

export const field = name => byId('change').elements.namedItem(name);

export function addField(name, value, isForTask) {
  const input = name in CHOICES
    ? el('select', CHOICES[name].map(choice => set(el('option', YES_OR_NO[choice] ?? choice), {value: choice})))
    : set(el('input'), {
      autocomplete: 'off', inputMode: NUMBERS.includes(name) ? 'numeric' : 'text',
      placeholder: (isForTask ? TASK_BLANKS : POOL_BLANKS)[name] ?? '',
    });
  byId('another').before(el('label.added', key(name), set(input, {name})));
  setField(name, value);
}

export function setField(name, value) {
  const input = field(name);
  if (input.options && ![...input.options].some(option => option.value === value)) input.append(el('option.added', value));
  input.value = value;
}

/** The value to send. Emptying a field takes the setting away, if it can do without a value. */
export const valueOf = name => field(name).value.trim() || (field(name).placeholder ? 'unset' : '');
