// Times, numbers and settings as text.

export const clock = time => new Date(time).toLocaleTimeString([], {hourCycle: 'h23'});

export const minute = time => new Date(time).toLocaleTimeString([], {hourCycle: 'h23', hour: '2-digit', minute: '2-digit'});

/** A time of day, with its date unless that is today. */
export function moment(time) {
  const date = new Date(time);
  const today = date.toDateString() === new Date().toDateString();
  return today ? clock(time) : `${date.toLocaleDateString([], {month: 'short', day: 'numeric'})} ${clock(time)}`;
}

export const timeZone = () => new Intl.DateTimeFormat('en', {timeZoneName: 'short'})
  .formatToParts().find(part => part.type === 'timeZoneName').value;

const compact = new Intl.NumberFormat('en', {notation: 'compact', maximumFractionDigits: 1});

export function amount(number) {
  if (number >= 10000) return compact.format(number);
  return String(number < 1 ? +number.toPrecision(1) : +number.toFixed(number < 10 ? 1 : 0));
}

export const percent = share => share > 0 && share < 0.005 ? '<1%' : `${Math.round(share * 100)}%`;

export const count = (number, noun) => `${number} ${noun}${number === 1 ? '' : 's'}`;

const UNITS = [['d', 864e5, 2], ['h', 36e5, 2], ['min', 6e4, 2], ['s', 1e3, 1]];

export function span(millis) {
  const [unit, size] = UNITS.find(([, size, least]) => millis >= size * least) ?? ['ms', 1];
  return `${amount(millis / size)} ${unit}`;
}

export function ago(millis) {
  const [unit, size] = UNITS.find(([, size]) => millis >= size) ?? [];
  return size >= 6e4 ? `${Math.floor(millis / size)} ${unit} ago` : 'just now';
}

/** A setting's name as the configuration has it. */
export const key = name => name.replace(/[A-Z]/g, letter => '-' + letter.toLowerCase());

export const UNBOUNDED = 2 ** 31 - 1;

/** A setting's value. */
export const worded = value => value === UNBOUNDED ? 'unlimited' : value ?? 'unset';

export const ofTask = (task, text) => task == null ? text : `${task}: ${text}`;

export const difference = (name, from, to) => `${key(name)} ${worded(from)} → ${worded(to)}`;

/** The `settings`, `overrides` and `revertsAt` of one name, or of the whole pool if there is no name. */
export function scopeOf(pool, task) {
  if (task == null) return pool;
  return pool.tasks && Object.hasOwn(pool.tasks, task) ? pool.tasks[task] : {settings: {}, overrides: {}, revertsAt: {}};
}

/** What differs between two states of a pool, in its own settings and in those of its names. */
export function differences(before, after) {
  return [null, ...Object.keys({...before.tasks, ...after.tasks})].flatMap(task => {
    const [from, to] = [before, after].map(pool => ({paused: false, ...scopeOf(pool, task).settings}));
    return Object.keys({...from, ...to}).filter(name => from[name] !== to[name])
      .map(name => ofTask(task, difference(name, from[name], to[name])));
  });
}

/** Each action's name on a button, and in the history. */
export const ACTIONS = {
  interrupt: {label: 'Interrupt', done: 'interrupted'},
  drop: {label: 'Drop waiting', done: 'dropped'},
  run: {label: 'Run now', done: 'started by hand'},
};
