import Module from 'node:module';
import { messageOf, systemCodeOf, type ErrorCode } from '../../../base/errors';
import { PARAMETERS, parseValue } from '../../../protocol/json-encoding';
import type { ServerGuestApi, ServerHostApi } from '../../../protocol/server-guest';
import { Loader } from '../loader/loader';
import { locateError } from '../loader/locate';
import { thrownFailure } from '../script/failures';
import { spawnProgram } from '../spawn-program';
import { startGuest } from '../start';
import { loadValidator } from '../schemas/compiled';
import { overlayNewFiles } from './overlay';

const exit = process.exit.bind(process);

startGuest<ServerGuestApi, ServerHostApi>(
  (host) => {
    const validators = new Map<number, ReturnType<typeof loadValidator>>();
    let loader: Loader | undefined;

    function report(thrown: unknown, code: ErrorCode): void {
      const location = locateError(thrown, loader?.files ?? []);
      host.notify('failed', { ...thrownFailure(thrown, code), location });
    }

    /** Makes the process look as if Node had been started on `file`. */
    function becomeMain(file: string, args: string[], variables: Record<string, string>): void {
      process.argv = [process.execPath, file, ...args];
      Object.assign(process.env, variables);
      process.on('uncaughtExceptionMonitor', (error) => {
        if (process.listenerCount('uncaughtException') === 0) report(error, 'TOOL_FAILED');
      });
      // So that a program which starts no server ends, rather than leaving the host to wait.
      host.unref();
    }

    return {
      startFile({ args, variables, ...request }) {
        becomeMain(request.entry.file, args, variables);
        loader = new Loader({ ...request, isMain: true }, (link) => host.callSync('module', link));
        loader.redirectCreateRequire();
        loader.loadEntry().catch((error: unknown) => {
          report(error, 'INVALID_SCRIPT');
          exit(1);
        });
      },
      startBin({ file, args, variables, packageFolder, overlay }) {
        becomeMain(file, args, variables);
        overlayNewFiles(packageFolder, overlay);
        setImmediate(() => Module.runMain(file));
      },
      startCommand({ command, args, variables }) {
        const env = { ...process.env, ...variables };
        spawnProgram(command, args, { env, stdio: 'inherit', windowsHide: true })
          .on('exit', (code) => exit(code ?? 1))
          .on('error', (error) => {
            const cause = systemCodeOf(error) === 'ENOENT' ? 'there is no such program' : messageOf(error);
            const hint =
              'Name a program on PATH, with its arguments in "args". One elsewhere needs a read grant.';
            host.notify('failed', {
              code: 'INVALID_SCRIPT',
              message: `Cannot start ${command}: ${cause}.`,
              hint,
            });
            exit(1);
          });
      },
      validate({ id, code, bytes }) {
        if (code !== undefined) validators.set(id, loadValidator(code));
        return validators.get(id)!(parseValue(bytes, PARAMETERS));
      },
    };
  },
  { keepsOutput: true },
);
