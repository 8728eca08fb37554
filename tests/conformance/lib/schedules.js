// Counts the kinds of schedule that gave a right answer, so that a run can fail when one of them is no longer tested.
// Under `--tune always`, the schedule that `--explain` describes is the one that runs.
'use strict';

/** Each kind, and the remark that shows it. */
const REMARKS = {
  'register-tiles': /remark: blocked:/,
  'shared-tiles': /remark: the workgroup shares this read in shared memory/,
  prefetch: /remark: .*, fetched ahead/,
  'row-work': /help: the work that a row's cells share is done once/,
  'ordered-team': /remark: a team works out this loop's terms/,
  'order-free-team': /remark: a team divides this loop's turns/,
  transposition: /remark: transposed:/,
  reduction: /remark: .*a reduction has its own schedule/,
  segments: /remark: the workgroup reads its cells' segments together/,
  'privatised-atomics': /remark: '.*' is kept in shared memory/,
};

class ScheduleCounts {
  counts = Object.fromEntries(Object.keys(REMARKS).map((kind) => [kind, 0]));

  /** @param {string} stderr of a run that was right. */
  add(stderr) {
    for (const [kind, remark] of Object.entries(REMARKS)) if (remark.test(stderr)) this.counts[kind] += 1;
  }

  /**
   * Prints the counts, and says whether each required kind ran.
   * @param {string} [required] kinds with commas between, or `all`.
   */
  report(required) {
    console.log(`schedules: ${Object.entries(this.counts).map(([kind, count]) => `${count} ${kind}`).join(', ')}`);
    const kinds = required === 'all' ? Object.keys(REMARKS) : required?.split(',') ?? [];
    const missing = kinds.filter((kind) => !this.counts[kind]);
    for (const kind of missing) console.log(`FAIL: no right answer came from the schedule '${kind}'`);
    return missing.length === 0;
  }
}

module.exports = { ScheduleCounts };
