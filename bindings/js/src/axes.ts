// The axes that an operation on a whole array works along, on a device and on the CPU alike.
import type { OperationName } from './device';
import { refuse, shown } from './errors';
import { product } from './input';

const keepsShape = (name: OperationName): boolean => ['cumsum', 'sort', 'argsort'].includes(name);

/** The axis from 0, or undefined for all the elements. It refuses what the operation cannot do with such an array. */
export function axisFor(name: OperationName, given: unknown, shape: number[]): number | undefined {
  const rank = shape.length;
  const chosen = given === undefined && (keepsShape(name) || name.startsWith('arg')) ? -1 : given;
  const isAxis = typeof chosen === 'number' && Number.isInteger(chosen) && chosen >= -rank && chosen < rank;
  if (chosen !== undefined && !isAxis) {
    refuse(
      `'${name}' is given the axis ${shown(chosen)}, which an array of the shape [${shape.join(', ')}] lacks`,
      `give a whole number from ${-rank} to ${rank - 1}`,
    );
  }
  const axis = isAxis ? (chosen + rank) % rank : undefined;
  if (keepsShape(name) && axis !== rank - 1) refuse(`'${name}' works along the last axis, and takes no other`);
  if (/min|max/.test(name) && (axis === undefined ? product(shape) : shape[axis]) === 0)
    refuse(`'${name}' needs at least one element, and is given none`);
  return axis;
}

/** Empty if the result is a number. */
export const shapeAfter = (name: OperationName, axis: number | undefined, shape: number[]): number[] =>
  keepsShape(name) ? shape : shape.filter((_, i) => axis !== undefined && i !== axis);
