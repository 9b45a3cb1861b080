// Lets a script's `require` find its declared packages, under Node's loader and under Jest's.
import Module, { createRequire } from 'node:module';
import { TestedScripts } from './tested-scripts';

type Method = (this: unknown, ...args: unknown[]) => unknown;

// Jest runs its setup files again for each test file, in one process.
const INSTALLED = Symbol.for('toolcrib.register');
const JEST_RUNTIME = /[\\/]jest-runtime[\\/]build[\\/]index\.js$/;

function intercept(
  owner: object,
  name: string,
  first: (self: unknown, args: unknown[]) => { exports: unknown } | undefined,
): void {
  const methods = owner as Record<string, Method | undefined>;
  const original = methods[name];
  if (!original) return;
  methods[name] = function (...args) {
    const answer = first(this, args);
    return answer ? answer.exports : original.apply(this, args);
  };
}

export function install(): TestedScripts {
  const holder = Module as unknown as Record<symbol, TestedScripts | undefined>;
  if (holder[INSTALLED]) return holder[INSTALLED];
  const scripts = (holder[INSTALLED] = new TestedScripts());
  const ask = (from: unknown, specifier: unknown) =>
    typeof from === 'string' && typeof specifier === 'string' ? scripts.require(from, specifier) : undefined;

  intercept(Module.prototype, 'require', (self, [specifier]) =>
    ask((self as Module | undefined)?.filename, specifier),
  );
  for (const [file, loaded] of Object.entries(createRequire(__filename).cache)) {
    const runtime =
      JEST_RUNTIME.test(file) && (loaded?.exports as { default?: { prototype: object } }).default;
    if (!runtime) continue;
    for (const name of ['requireModuleOrMock', 'requireModule'])
      intercept(runtime.prototype, name, (_self, [from, specifier]) => ask(from, specifier));
  }
  return scripts;
}
