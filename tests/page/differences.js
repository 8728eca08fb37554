// The conformance cases on which the package differs from the command, in Node as in a page.
'use strict';

/** These test a row that the package's habit reads as a flat cell. They run as files, which have no habits. */
const AS_FILES = new RegExp('^references/(.*row-outside-its-array-(is-falsy|in-a-field|in-an-element|in-an-object-that-is-stored|meets)'
  + '|object-outside-its-array-is-falsy|stored-input-rows)');

const LEFT_OUT = {
  "the command's types for results and data": [
    'found/negative-literal-left-by-a-decided-branch',
    'fusion/a-sum-is-not-regrouped-across-kernels',
    'fusion/an-integer-result-wraps-before-the-next-kernel-reads-it',
    'methods/a-file-of-bytes-maps-as-a-plain-array',
  ],
  "the command's ways to find a grid": [
    'outputs/colour-is-rounded-to-the-nearest-byte',
    'projects/kernel-that-escapes-names-the-flag',
    'projects/size-set-at-run-time-names-the-flag',
    'projects/size-of-zero-is-refused-at-its-line',
    'records/the-list-gives-the-grid',
    'silent/atomics-change-an-array-that-the-pipeline-made',
  ],
  'what the package refuses with an error': [
    'records/an-empty-list',
    'silent/a-clone-keeps-its-values',
    'writes/places-take-fractions',
    'writes/running-totals-are-scaled-in-place',
    'writes/running-totals-grow-in-place',
    'writes/atomics-take-running-totals',
  ],
};

module.exports = { AS_FILES, LEFT_OUT };
