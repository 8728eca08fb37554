// One run's grid and operands, as numbers. A device reads these many times faster than it would read objects.
//
//   the run's number, the grid's rank, x, y, z, and then a kind and a value for each operand
import type { Handle } from './device';

const HEADER = 5;
const [ABSENT, NUMBER, BOOLEAN, ARRAY, VECTORS] = [0, 1, 2, 3, 4];

/** Its operands are the kernel's arguments, and then its bound constants. */
export class Call {
  readonly numbers: Float64Array;

  constructor(operands: number) {
    this.numbers = new Float64Array(new ArrayBuffer(8 * (HEADER + 2 * operands)));
  }

  setRun(runNumber: number, grid: number[]): void {
    this.numbers[0] = runNumber;
    this.numbers[1] = grid.length;
    // A device refuses a size long before this, which keeps it within a 64-bit integer.
    for (let axis = 0; axis < grid.length; axis++)
      this.numbers[2 + axis] = Math.min(grid[axis], Number.MAX_SAFE_INTEGER);
  }

  setScalar(operand: number, value: number | boolean | undefined): void {
    this.set(operand, value === undefined ? ABSENT : typeof value === 'number' ? NUMBER : BOOLEAN, Number(value));
  }

  /** A texture or an image knows whether its last axis is a vector. Any other array's must be declared to be. */
  setArray(operand: number, array: Handle, declaresVectors: boolean): void {
    this.set(operand, declaresVectors ? VECTORS : ARRAY, array);
  }

  private set(operand: number, kind: number, value: number): void {
    this.numbers[HEADER + 2 * operand] = kind;
    this.numbers[HEADER + 2 * operand + 1] = value;
  }
}
