// Keeps the views of one pool up to date, and knows when one is not.

import {call, pathOf} from './api.js';
import {lacksWhole, readIncidents} from './incidents.js';
import {isInTrouble} from './pools.js';
import {readTimeline} from './timeline.js';

const GRACE_MILLIS = 5000;

const spell = pool => [pool.lastTrouble?.began, pool.lastTrouble?.ended];
const situation = pool => [pool.revision, isInTrouble(pool) || pool.condition, pool.holdsUp, ...spell(pool)];

// A view is read again after its period, and at once when its basis changes or its data lacks something.
const VIEWS = {
  diagnosis: {period: pool => isInTrouble(pool) ? 5000 : 10000, basis: situation},
  incidents: {period: pool => isInTrouble(pool) ? 3000 : 15000, basis: spell, read: readIncidents, lacks: lacksWhole},
  timeline: {period: () => 1500, read: readTimeline},
  tasks: {period: () => 1500, basis: pool => pool.revision},
  history: {period: () => 10000, basis: pool => [pool.revision, pool.trial?.outcome]},
  advice: {period: () => 10000, basis: situation},
};

class View {
  /** The last answer, and when it was asked for. */
  data;
  time;
  /** Why the last request failed, if it did. */
  refusal;

  #kind;
  #basis;
  // These are on the page's own clock, which nobody can set.
  #asked;
  #tried = -Infinity;
  #pending = false;

  constructor(name) {
    this.name = name;
    this.#kind = VIEWS[name];
  }

  /** Whether the pool has no such view, as an adopted pool has no tasks. */
  get isAbsent() {
    return !this.data && [400, 404].includes(this.refusal?.status);
  }

  isStale(pool) {
    return this.data != null && (this.refusal != null || this.#basis !== this.#basisOf(pool)
      || performance.now() - this.#asked > this.#kind.period(pool) + GRACE_MILLIS);
  }

  isDue(pool) {
    return !this.#pending && !this.isAbsent
      && (this.#kind.lacks?.(this.data) || this.#basis !== this.#basisOf(pool) || performance.now() - this.#tried > this.#kind.period(pool));
  }

  /** Makes it due now. */
  expire() {
    this.#tried = -Infinity;
  }

  async read(pool) {
    const [time, asked, basis, path] = [Date.now(), performance.now(), this.#basisOf(pool), `${pathOf(pool.name)}/${this.name}`];
    this.#pending = true;
    this.#tried = asked;
    try {
      this.data = await (this.#kind.read?.(path, this.data, pool.name) ?? call('GET', path));
      this.time = time;
      this.#asked = asked;
      this.refusal = null;
    } catch (refusal) {
      this.refusal = refusal;
    }
    this.#basis = basis;
    this.#pending = false;
  }

  #basisOf(pool) {
    return String(this.#kind.basis?.(pool));
  }
}

export const newViews = () => Object.fromEntries(Object.keys(VIEWS).map(name => [name, new View(name)]));
