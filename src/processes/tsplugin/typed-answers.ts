import type ts from 'typescript';
import { definitionsIn } from './definitions';
import { diagnosticsIn } from './diagnostics';
import type { ScriptService } from './script-service';

type Service = ts.LanguageService;

/** For each question that depends on types: its answer for a script, from the arguments after the file's name. */
type TypedAnswers = {
  [Name in keyof Service]?: Service[Name] extends (file: string, ...rest: infer Rest) => infer Result
    ? (script: ScriptService, ...rest: Rest) => Result
    : never;
};

const toAnnotated = ({ reading }: ScriptService, offset: number) => reading.annotated.toAnnotated(offset);
const toOriginal = ({ reading }: ScriptService, span: ts.TextSpan | undefined) =>
  span && reading.annotated.toOriginal(span);

/** In JavaScript the server adds every word of the text, annotations included. None helps beside known members. */
function withoutGuesses({ reading }: ScriptService, { entries, isMemberCompletion }: ts.CompletionInfo) {
  const isGuess = ({ kind }: ts.CompletionEntry) => kind === 'warning';
  const isSettled = isMemberCompletion && !entries.every(isGuess);
  return entries.filter(
    (entry) => !isGuess(entry) || (!isSettled && reading.annotated.original.includes(entry.name)),
  );
}

/** Only a corrected spelling is taken from the annotated text: other fixes may copy the annotations. */
function spellingFixIn(script: ScriptService, { fixName, description, changes }: ts.CodeFixAction) {
  const [edit] = changes[0]?.textChanges ?? [];
  const span = fixName === 'spelling' && toOriginal(script, edit?.span);
  if (!edit || !span) return [];
  return { fixName, description, changes: [{ fileName: script.file, textChanges: [{ ...edit, span }] }] };
}

/** A fix may assert on an error that only the annotated text has. */
function unlessItThrows(fixes: () => readonly ts.CodeFixAction[]): readonly ts.CodeFixAction[] {
  try {
    return fixes();
  } catch {
    return [];
  }
}

/** `own` is the project's service. It alone knows the project's other files, and so what could be imported. */
export function typedAnswers(own: Service): TypedAnswers {
  const sourceOf = ({ file }: ScriptService) => own.getProgram()?.getSourceFile(file);
  return {
    getSemanticDiagnostics: (script) =>
      diagnosticsIn(sourceOf(script), script, script.service.getSemanticDiagnostics(script.file)),

    getSuggestionDiagnostics: (script) =>
      diagnosticsIn(sourceOf(script), script, script.service.getSuggestionDiagnostics(script.file)),

    getCompletionsAtPosition(script, position, options, format) {
      const local = { ...options, includeCompletionsForModuleExports: false };
      const { file, service } = script;
      const found = service.getCompletionsAtPosition(file, toAnnotated(script, position), local, format);
      if (!found) return undefined;
      const entries = withoutGuesses(script, found).map((entry) => ({
        ...entry,
        replacementSpan: toOriginal(script, entry.replacementSpan),
      }));
      const mayImport = options?.includeCompletionsForModuleExports && !found.isMemberCompletion;
      const wider = mayImport ? own.getCompletionsAtPosition(file, position, options, format) : undefined;
      const names = new Set(entries.map(({ name }) => name));
      return {
        ...found,
        isIncomplete: wider?.isIncomplete,
        optionalReplacementSpan: toOriginal(script, found.optionalReplacementSpan),
        entries: [...entries, ...(wider?.entries.filter(({ name, data }) => data && !names.has(name)) ?? [])],
      };
    },

    getCompletionEntryDetails(script, position, ...rest) {
      const [, , , , importData] = rest;
      const { file, service } = script;
      if (importData) return own.getCompletionEntryDetails(file, position, ...rest);
      const details = service.getCompletionEntryDetails(file, toAnnotated(script, position), ...rest);
      return details && { ...details, codeActions: undefined };
    },

    getQuickInfoAtPosition(script, position, ...rest) {
      const info = script.service.getQuickInfoAtPosition(script.file, toAnnotated(script, position), ...rest);
      const textSpan = toOriginal(script, info?.textSpan);
      return info && textSpan && { ...info, textSpan };
    },

    getSignatureHelpItems(script, position, options) {
      const help = script.service.getSignatureHelpItems(script.file, toAnnotated(script, position), options);
      const applicableSpan = toOriginal(script, help?.applicableSpan);
      return help && applicableSpan && { ...help, applicableSpan };
    },

    getDefinitionAndBoundSpan(script, position) {
      const found = script.service.getDefinitionAndBoundSpan(script.file, toAnnotated(script, position));
      const textSpan = toOriginal(script, found?.textSpan);
      return textSpan && { textSpan, definitions: definitionsIn(script, found?.definitions) };
    },

    getTypeDefinitionAtPosition: (script, position) =>
      definitionsIn(
        script,
        script.service.getTypeDefinitionAtPosition(script.file, toAnnotated(script, position)),
      ),

    getCodeFixesAtPosition(script, start, end, ...rest) {
      const { file, service } = script;
      const typed = service.getCodeFixesAtPosition(
        file,
        toAnnotated(script, start),
        toAnnotated(script, end),
        ...rest,
      );
      const plain = unlessItThrows(() => own.getCodeFixesAtPosition(file, start, end, ...rest));
      return [
        ...typed.flatMap((fix) => spellingFixIn(script, fix)),
        ...plain.filter(({ fixName }) => fixName !== 'spelling'),
      ];
    },
  };
}
