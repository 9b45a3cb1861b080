import * as vscode from 'vscode';
import type { ScriptArgument } from '../services/choose-script';
import type { Services } from '../services/services';
import { RunLenses } from './code-lens';
import { askForCall } from './parameters';
import { ResultDocuments } from './result-documents';
import { Runner } from './runner';

/** Run Tool and Run Again. */
export function activate(services: Services): Runner {
  const results = services.own(new ResultDocuments());
  const runner = new Runner(services, {
    askForCall,
    showOutcome: (ref, _call, outcome) => results.show(ref, outcome),
  });

  // Menus and lenses pass a row or a Uri; a program passes a name or parameters, and is asked nothing.
  services.command('toolcrib.runTool', (target: ScriptArgument, params?: unknown) =>
    typeof target === 'string' || (target instanceof vscode.Uri && params !== undefined)
      ? runner.runUnattended(target, params ?? {})
      : runner.runWithPrompts(target),
  );
  services.command('toolcrib.runAgain', (target: ScriptArgument) => runner.runAgain(target));
  services.own(new RunLenses(services, runner));
  return runner;
}
