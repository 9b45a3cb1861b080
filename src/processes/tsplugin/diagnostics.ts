import type ts from 'typescript';
import { packageNameOf } from '../../base/specifiers';
import type { ScriptService } from './script-service';

/** "Cannot find module" and "Could not find a declaration file". */
const MISSING_MODULE = new Set([2307, 2792, 2882, 7016]);

/** The first run installs a declared package, and one without types still works. */
function isAboutDeclaredPackage({ reading }: ScriptService, { code, start, length }: ts.Diagnostic): boolean {
  if (!MISSING_MODULE.has(code) || start === undefined) return false;
  const specifier = reading.annotated.text.slice(start + 1, start + length! - 1);
  return reading.packages.includes(packageNameOf(specifier));
}

/** Moves diagnostics to `source`, the script as it is written. Those about added text are left out. */
export function diagnosticsIn<T extends ts.Diagnostic>(
  source: ts.SourceFile | undefined,
  script: ScriptService,
  diagnostics: T[],
): T[] {
  function moved<Item extends ts.DiagnosticRelatedInformation>(item: Item): Item[] {
    const { file, start, length = 0 } = item;
    if (file?.fileName === script.ownDeclarations) return [];
    if (file?.fileName !== script.file || start === undefined) return [item];
    const span = script.reading.annotated.toOriginal({ start, length });
    return span ? [{ ...item, ...span, file: source }] : [];
  }
  return diagnostics
    .filter((diagnostic) => !isAboutDeclaredPackage(script, diagnostic))
    .flatMap(moved)
    .map((diagnostic) => ({
      ...diagnostic,
      relatedInformation: diagnostic.relatedInformation?.flatMap(moved),
    }));
}
