// The errors that a kernel can throw. An error's name is that of its class.
import { text } from './intrinsics.js';

export class Error {
  /** @param {unknown} message */
  constructor(message = '') {
    this.message = text(message);
  }
}

export class RangeError extends Error {}
export class TypeError extends Error {}
