// `toolcrib/register`: the script globals for a user's own unit tests, with no sandbox.
import Module from 'node:module';
import path from 'node:path';
import { callerFiles } from './callers';
import { loaderGlobals } from '../../base/specifiers';
import type * as Hooks from './hooks';

declare global {
  // Each gives whatever the package exports, which only its caller knows.
  /* eslint-disable @typescript-eslint/no-explicit-any */
  function loadModule(specifier: string): Promise<any>;
  function importModule(specifier: string): Promise<any>;
  function importx(specifier: string): Promise<any>;
  /* eslint-enable @typescript-eslint/no-explicit-any */
}

// Jest hands out a subclass of Module, whose loader has no `import()`. The rest must run under Node's own.
const NodeModule = [Object.getPrototypeOf(Module) as typeof Module, Module].find(
  (one) => 'createRequire' in one,
)!;
const hooks = NodeModule.createRequire(__filename)(path.join(__dirname, 'register-hooks.js')) as typeof Hooks;
const scripts = hooks.install();

const load = async (specifier: string) => scripts.loadModule(String(specifier), callerFiles(load));
Object.assign(globalThis, loaderGlobals(load));
