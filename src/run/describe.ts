import { annotationsWith } from '../access/hints';
import { cancelled, ToolcribError } from '../base/errors';
import { Semaphore } from '../base/semaphore';
import { byName, shownPath } from '../catalog/names';
import { kindOf } from '../kinds';
import type { Description, DescriptionProblem, ToolDescription } from '../model/description';
import type { Observer } from '../model/outcome';
import { scriptId, stateKeyOf, type Script } from '../model/script';
import { Validators } from '../schema/validators';
import { isServed, isWholeServer } from '../model/server';
import type { RunParts } from './call';
import type { Inquirer } from './inquirer';

const DESCRIBED_AT_ONCE = 4;

export interface DescribeParts extends Pick<RunParts, 'root' | 'catalog' | 'store' | 'descriptions'> {
  inquirer(): Promise<Inquirer>;
  /** Asks a guest. */
  describe(target: string, observer: Observer): Promise<Script>;
}

/** A tool as its syntax shows it, or as a guest described it, and what went wrong with the others. */
export interface DescribedScripts {
  scripts: Script[];
  problems: DescriptionProblem[];
}

function problemOf(file: string, thrown: unknown, root: string): DescriptionProblem {
  return { file: shownPath(file, root), error: ToolcribError.from(thrown).toJSON() };
}

/** A file is asked for all that it has, and a name is asked after where it is unknown. */
async function scriptsMeantBy(parts: DescribeParts, target: string, observer: Observer): Promise<Script[]> {
  const known = await parts.catalog.resolveAll(target).catch(() => []);
  if (known.length > 0 && (known[0]!.server || target.includes('#') || !parts.catalog.fileOf(target)))
    return known;
  await (await parts.inquirer()).aboutTarget(target, observer).catch((thrown: unknown) => {
    // The tools that its syntax shows will say why the file does not load.
    if (known.length === 0) throw thrown;
  });
  return parts.catalog.resolveAll(target);
}

async function toolsMeantBy(
  parts: DescribeParts,
  targets: readonly string[],
  observer: Observer,
): Promise<DescribedScripts> {
  const { catalog, root } = parts;
  const isTool = (script: Script) => kindOf(script).forAgents;
  if (targets.length === 0) {
    await catalog.list();
    const failures = await (await parts.inquirer()).aboutWorkspace(observer);
    return {
      scripts: catalog.current().filter(isTool),
      problems: failures.map(({ file, error }) => problemOf(file, error, root)),
    };
  }
  const scripts = new Map<string, Script>();
  const problems: DescriptionProblem[] = [];
  for (const target of targets) {
    try {
      const found = await scriptsMeantBy(parts, target, observer);
      if (!found.some(isTool)) {
        const message = `${found[0]!.name} is ${kindOf(found[0]!).noun}, not a tool.`;
        throw new ToolcribError('NOT_FOUND', message);
      }
      for (const script of found.filter(isTool)) scripts.set(scriptId(script), script);
    } catch (thrown) {
      problems.push(problemOf(target, thrown, root));
    }
  }
  return { scripts: [...scripts.values()], problems };
}

/** Puts each server's tools in its place. One whose tools are unknown is started. */
async function withServerTools(
  parts: DescribeParts,
  meant: DescribedScripts,
  observer: Observer,
): Promise<DescribedScripts> {
  const asking = new Semaphore(DESCRIBED_AT_ONCE);
  const problems = [...meant.problems];
  const toolsOf = async (script: Script): Promise<Script[]> => {
    if (!isServed(script) || !isWholeServer(script)) return [script];
    const known = () => parts.catalog.servers.toolsOf(script);
    try {
      if (!known()) await asking.run('', observer.signal, () => parts.describe(scriptId(script), observer));
    } catch (thrown) {
      problems.push(problemOf(script.file, thrown, parts.root));
    }
    return known() ?? [];
  };
  const all = (await Promise.all(meant.scripts.map(toolsOf))).flat();
  return { scripts: [...new Map(all.map((script) => [scriptId(script), script])).values()], problems };
}

/** The tools that `targets` name, or all, with nothing left to compute. Rejects only when it is cancelled. */
export async function describeScripts(
  parts: DescribeParts,
  targets: readonly string[],
  observer: Observer,
): Promise<DescribedScripts> {
  const validators = new Validators(parts.store.cacheFolder);
  const asking = new Semaphore(DESCRIBED_AT_ONCE);
  const complete = async (listed: Script): Promise<Script> => {
    if (listed.error) throw ToolcribError.fromInfo(listed.error);
    const script = listed.computed.every((part) => part === 'dependencies')
      ? listed
      : (parts.descriptions.get(listed) ??
        (await asking.run('', observer.signal, () => parts.describe(scriptId(listed), observer))));
    if (script.inputSchema) await validators.codeFor(script.inputSchema, { applyDefaults: true });
    if (script.outputSchema) await validators.codeFor(script.outputSchema, { applyDefaults: false });
    return script;
  };
  const { scripts: listed, problems } = await withServerTools(
    parts,
    await toolsMeantBy(parts, targets, observer),
    observer,
  );
  const results = await Promise.allSettled(listed.map(complete));
  if (observer.signal?.aborted) throw cancelled();
  const scripts: Script[] = [];
  const failed = new Map<Script, DescriptionProblem>();
  for (const [at, result] of results.entries()) {
    if (result.status === 'fulfilled') scripts.push(result.value);
    else failed.set(listed[at]!, problemOf(listed[at]!.file, result.reason, parts.root));
  }
  for (const [{ name, file }, problem] of failed) {
    // Where the file's other tools are fine, its name alone does not say which one to correct.
    const error = { ...problem.error, message: `${name}: ${problem.error.message}` };
    const isAmbiguous =
      scripts.some((script) => script.file === file) && !problem.error.message.startsWith(`${name} `);
    problems.push(isAmbiguous ? { ...problem, error } : problem);
  }
  // The tools of one file mostly fail for one reason.
  const distinct = new Map(problems.map((problem) => [JSON.stringify(problem), problem]));
  return { scripts: scripts.sort(byName), problems: [...distinct.values()] };
}

export function descriptionOf(
  { root, store }: DescribeParts,
  { scripts, problems }: DescribedScripts,
): Description {
  const tools = scripts.map(
    ({ name, file, description, server, inputSchema, outputSchema, annotations }): ToolDescription => ({
      name,
      file: shownPath(file, root),
      description,
      inputSchema: inputSchema ?? { type: 'object', properties: {} },
      ...(outputSchema && { outputSchema }),
      annotations: annotationsWith(store.grants.get(stateKeyOf({ file, server })), annotations),
    }),
  );
  // A copy, since the catalog goes on using these schemas.
  return structuredClone({ tools, problems });
}
