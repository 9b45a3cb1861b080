export type AnyFunction = (this: unknown, ...args: unknown[]) => unknown;

/** Replaces a method, if it exists, keeping its properties: its name, `.native`, its promisified form. */
export function patch(owner: object, name: string, replace: (original: AnyFunction) => AnyFunction): void {
  const methods = owner as Record<string, unknown>;
  const original = methods[name];
  if (typeof original !== 'function') return;
  const replacement = replace(original as AnyFunction);
  for (const key of Reflect.ownKeys(original)) {
    if (key === 'name' || key === 'length' || !(key === 'prototype' || key in replacement)) {
      Object.defineProperty(replacement, key, Object.getOwnPropertyDescriptor(original, key)!);
    }
  }
  Object.defineProperty(owner, name, {
    value: replacement,
    writable: true,
    configurable: true,
    enumerable: true,
  });
}

/** The same for a method that needs its `this`, or passes most calls on. `native` makes the call as it was given. */
export function patchMethod<Self extends object>(
  prototype: Self,
  name: string,
  handle: (self: Self, args: unknown[], native: () => unknown) => unknown,
): void {
  const replace = (original: AnyFunction): AnyFunction =>
    function (...args) {
      return handle(this as Self, args, () => original.apply(this, args));
    };
  patch(prototype, name, replace);
}

/** Answers a callback-style call later, as Node would. Without a callback, an error is thrown. */
export function callBack(args: unknown[], error: unknown, ...results: unknown[]): void {
  const callback = args.at(-1);
  if (typeof callback === 'function') process.nextTick(callback, error, ...results);
  else if (error) throw error;
}
