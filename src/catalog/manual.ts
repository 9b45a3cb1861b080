import path from 'node:path';
import { statOf } from '../base/real-path';
import { stemOf, type Script } from '../model/script';

/** The `<name>.manual.md` beside a script, if there is one now. A name cannot lead to another folder. */
export function manualOf(script: Script): string | undefined {
  return [script.manual, stemOf(script.file), script.name]
    .filter((name) => name && !/[\\/]/.test(name))
    .map((name) => path.join(path.dirname(script.file), `${name}.manual.md`))
    .find((file) => statOf(file)?.isFile());
}
