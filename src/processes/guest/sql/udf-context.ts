import vm from 'node:vm';

// Shared, so that `instanceof` holds for the bytes that SQLite, Node and packages hand to a UDF.
const BINARY_TYPES = /^(\w+(8|16|32|64)(Clamped)?Array|ArrayBuffer|DataView)$/;

/** Globals for one UDF: the language's own are new, and Node's are lent. */
export function newUdfContext(variables: Record<string, string>): vm.Context {
  // Without this constant, which Node has from 20.18, each use of a global is several times slower.
  const context = vm.createContext(vm.constants?.DONT_CONTEXTIFY);
  const own = vm.runInContext('globalThis', context) as Record<string, unknown>;
  const shared = globalThis as Record<string, unknown>;
  const set = (name: string, value: unknown) =>
    Object.defineProperty(context, name, { value, writable: true, configurable: true });
  for (const name of Object.getOwnPropertyNames(shared)) {
    if (BINARY_TYPES.test(name)) set(name, shared[name]);
    else if (!(name in own)) {
      // Node makes many of its globals only when they are first read.
      const get = () => shared[name];
      Object.defineProperty(context, name, { get, set: (value) => set(name, value), configurable: true });
    }
  }
  set('global', own);
  set('console', console);
  set('process', Object.create(process, { env: { value: { ...process.env, ...variables } } }));
  return context;
}
