import type { ScriptGuestApi, ScriptHostApi } from '../../../protocol/script-guest';
import { startGuest } from '../start';
import { ScriptRuntime } from './script-runtime';

startGuest<ScriptGuestApi, ScriptHostApi>((host) => {
  let runtime: ScriptRuntime;
  return {
    open: (request) => (runtime = new ScriptRuntime(host, request)).open(),
    describe: ({ parts }) => runtime.describe(parts),
    prepare: (request) => runtime.prepare(request),
    call: ({ bytes, spread }) => runtime.call(bytes, spread === true),
    ping: () => undefined,
    abort: () => runtime.abort(),
    retire: () => runtime.retire(),
  };
});
