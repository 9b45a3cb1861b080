type Exports = Record<PropertyKey, unknown>;

const isObjectLike = (value: unknown): value is Exports =>
  typeof value === 'function' || (typeof value === 'object' && value !== null);

/** An ES namespace in the shape that compiled `import` statements expect. */
export function asCompiledExports(namespace: object): Exports {
  const exports = {};
  for (const key of Object.keys(namespace)) {
    // Getters, since a module may assign to what it exports.
    const get = () => (namespace as Exports)[key];
    Object.defineProperty(exports, key, { get, enumerable: true, configurable: true });
  }
  return Object.defineProperty(exports, '__esModule', { value: true, enumerable: false });
}

/**
 * A module as `loadModule` gives it: one value that is the default export and has the named ones too, so that
 * `chalk.blue()`, `axios(url)`, `new Cls()`, destructuring and `m.default || m` all work.
 */
export function withDefaultAndNamedExports(exports: unknown): unknown {
  if (!isObjectLike(exports)) return exports;
  if (exports.__esModule) return isObjectLike(exports.default) ? merge(exports.default, exports) : exports;
  if ('default' in exports) return exports;
  if (!Object.isExtensible(exports)) return merge(exports, { default: exports });
  // Not a proxy, so that it stays the very object that `require` gives.
  return Object.defineProperty(exports, 'default', { value: exports, writable: true, configurable: true });
}

function merge(main: Exports, named: Exports): unknown {
  const callable = main as unknown as (new (...args: unknown[]) => object) &
    ((...args: unknown[]) => unknown);
  const ownerOf = (key: PropertyKey) => (Object.hasOwn(named, key) ? named : main);
  // A proxy may not contradict its target's fixed properties, so the target is a blank that has none.
  const blank = typeof main === 'function' ? function () {}.bind(undefined) : Array.isArray(main) ? [] : {};
  const merged: object = new Proxy(blank, {
    get(_blank, key) {
      const value = ownerOf(key)[key];
      // A method of a class instance may use private fields, which a proxy does not have.
      const isMethod = typeof main === 'object' && key !== 'constructor' && !Object.hasOwn(ownerOf(key), key);
      return isMethod && typeof value === 'function' ? value.bind(main) : value;
    },
    set: (_blank, key, value) => Reflect.set(main, key, value),
    has: (_blank, key) => key in ownerOf(key),
    ownKeys: () => [
      ...new Set([...Reflect.ownKeys(main), ...Object.keys(named).filter((key) => key !== 'default')]),
    ],
    getOwnPropertyDescriptor(_blank, key) {
      const descriptor = Reflect.getOwnPropertyDescriptor(ownerOf(key), key);
      return descriptor && { ...descriptor, configurable: !(Array.isArray(main) && key === 'length') };
    },
    getPrototypeOf: () => Reflect.getPrototypeOf(main),
    apply: (_blank, self, args) => Reflect.apply(callable, self, args),
    construct: (_blank, args, target) =>
      Reflect.construct(callable, args, target === merged ? callable : target),
  });
  return merged;
}

/** Stands in for a package that is not installed yet. Anything done to it gives itself. */
export function inertModule(): unknown {
  const inert: object = new Proxy(function () {}, {
    get: (_target, key) => (key === 'then' ? undefined : key === Symbol.toPrimitive ? () => '' : inert),
    apply: () => inert,
    construct: () => inert,
  });
  return inert;
}
