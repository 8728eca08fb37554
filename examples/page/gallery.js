// The kernels to start from. They are the repository's own files, which the build copies beside this one.

/**
 * @typedef {object} Scene
 * @property {string} file
 * @property {string} title
 * @property {string} values Its arguments, as they stand in the page's field.
 * @property {number} [steps] How many steps a simulation takes between two pictures.
 */

/** @type {Scene[]} */
export const GALLERY = [
  { file: 'waves.js', title: 'Waves', values: 'time' },
  { file: 'mandelbrot.js', title: 'Mandelbrot', values: '-0.7453, 0.1127, 0.012' },
  { file: 'clouds.js', title: 'Clouds', values: '' },
  { file: 'raytrace.js', title: 'Ray tracer', values: '' },
  { file: 'pathtrace.js', title: 'Path tracer', values: '16' },
  { file: 'blur.js', title: 'Blur', values: 'photo, 8' },
  { file: 'edges.js', title: 'Edges', values: 'photo' },
  { file: 'life.js', title: 'Life', values: 'noise' },
  { file: 'reaction.js', title: 'Reaction', values: 'noise, noise, step', steps: 40 },
];
