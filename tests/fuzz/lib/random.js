// A seeded source of choices, so that a case is the same on every run.
'use strict';
const { createHash } = require('node:crypto');

class Random {
  constructor(seed) {
    this.state = createHash('sha256').update(String(seed)).digest().readUInt32LE();
  }

  /** In [0, 1). */
  next() {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return ((Math.imul(this.state ^ (this.state >>> 15), 2246822519) >>> 0) >>> 4) / 2 ** 28;
  }

  /** From low to high, both included. */
  int(low, high) { return low + Math.floor(this.next() * (high - low + 1)); }

  chance(probability) { return this.next() < probability; }

  pick(items) { return items[this.int(0, items.length - 1)]; }

  shuffled(items) { return items.map((item) => [this.next(), item]).sort(([p], [q]) => p - q).map(([, item]) => item); }

  /** From low to high results of `make`. */
  several(low, high, make) { return Array.from({ length: this.int(low, high) }, (_, i) => make(i)); }

  /** Calls one of the [weight, make] options; where that gives nothing, another. */
  choose(options) {
    const total = options.reduce((sum, [weight]) => sum + weight, 0);
    for (;;) {
      let left = this.next() * total;
      const made = options.find(([weight]) => (left -= weight) < 0)[1]();
      if (made) return made;
    }
  }
}

module.exports = { Random };
