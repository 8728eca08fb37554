// A pipeline's function gets each large array argument behind a proxy. While it only passes that to kernels, one upload
// serves them all, as in gpu.js. Once it looks inside, the array is compared with that upload at each use.
interface Observation {
  array: object;
  isTouched: boolean;
}

const observations = new WeakMap<object, Observation>();

export function observed(array: object): object {
  const observation = { array, isTouched: false };
  const touch = <T>(result: T): T => {
    observation.isTouched = true;
    return result;
  };
  const proxy = new Proxy(array, {
    get(_, key): unknown {
      const value: unknown = Reflect.get(array, key);
      if (key === 'length') return value;
      // A typed array's methods refuse a proxy as `this`.
      return touch(typeof value === 'function' && key !== 'constructor' ? value.bind(array) : value);
    },
    set: (_, key, value) => touch(Reflect.set(array, key, value)),
    getOwnPropertyDescriptor: (_, key) => touch(Reflect.getOwnPropertyDescriptor(array, key)),
  });
  observations.set(proxy, observation);
  return proxy;
}

export const isUntouched = (value: unknown): boolean => observations.get(value as object)?.isTouched === false;

/** The array behind a proxy. Any other value stands for itself. */
export const unobserved = (value: unknown): unknown => observations.get(value as object)?.array ?? value;
