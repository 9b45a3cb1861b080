// What a change to a script means for those who call it.
import type { JsonSchema } from '../../base/json';
import { kindOf } from '../../kinds';
import type { Script } from '../../model/script';
import { declaredVariables } from '../../model/variables';
import { coversHosts } from '../../sandbox/network/host-grants';
import { declaredPaths, gapsBetween, isSameSchema, type Gap } from './subset';

type Side = 'input' | 'output';

export interface Change {
  tool: string;
  /** Also where that cannot be decided. */
  breaking: boolean;
  message: string;
  /** The script as it is now, unless it is gone. */
  script?: Script;
  /** The part of its schemas that changed. */
  place?: { side: Side; at: readonly string[] };
}

type Note = Pick<Change, 'breaking' | 'message' | 'place'>;

const SHOWN_CHARACTERS = 80;

const pathText = (at: readonly string[]) => `"${at.join('.').replaceAll('.[', '[')}"`;
const startsWith = (at: readonly string[], lead: readonly string[]) =>
  lead.every((step, index) => at[index] === step);
const note = (message: string): Note => ({ breaking: false, message });

function shown(value: unknown): string {
  const text = JSON.stringify(value) ?? 'none';
  return text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)}…` : text;
}

function valuesText({ kind, what }: { kind: string; what: string }): string {
  return kind === 'value' || what === 'null' ? what : `${/^[aio]/.test(what) ? 'an' : 'a'} ${what}`;
}

function inputMessage(gap: Gap, isNew: boolean): string {
  const name = gap.at.length > 0 ? `parameter ${pathText(gap.at)}` : 'input';
  switch (gap.kind) {
    case 'undeclared':
      return `The ${name} was removed.`;
    case 'required':
      return isNew ? `The new ${name} is required.` : `The ${name} is now required.`;
    case 'default':
      return `The default of the ${name} does not fit its schema.`;
    case 'closed':
      return `The ${name} no longer accepts other properties.`;
    case 'limit':
      return `The ${name} is narrower: ${gap.keyword} was ${shown(gap.inner)}, and is ${shown(gap.outer)}.`;
    case 'unknown':
      return `Cannot tell whether the ${name} still accepts all that it did: ${gap.what}.`;
    default:
      return `The ${name} no longer accepts ${valuesText(gap)}.`;
  }
}

function outputMessage(gap: Gap): string {
  const name = gap.at.length > 0 ? `output field ${pathText(gap.at)}` : 'output';
  switch (gap.kind) {
    case 'undeclared':
      return `The ${name} is new, and the old schema allowed no others.`;
    case 'required':
    case 'default':
      return `The ${name} may now be missing.`;
    case 'closed':
      return `The ${name} may now have other properties.`;
    case 'limit':
      return `The ${name} is wider: ${gap.keyword} was ${shown(gap.outer)}, and is ${shown(gap.inner)}.`;
    case 'unknown':
      return `Cannot tell whether the ${name} stays within its old schema: ${gap.what}.`;
    default:
      return `The ${name} may now be ${valuesText(gap)}.`;
  }
}

/** The outermost properties that `schema` declares and `other` does not. */
function onlyIn(schema: JsonSchema, other: JsonSchema): string[][] {
  const known = new Set(declaredPaths(other).map(pathText));
  const own = new Set(
    declaredPaths(schema)
      .map(pathText)
      .filter((text) => !known.has(text)),
  );
  return declaredPaths(schema).filter(
    (at) =>
      own.has(pathText(at)) && !at.some((_, length) => length > 0 && own.has(pathText(at.slice(0, length)))),
  );
}

function inputNotes(old: JsonSchema = {}, now: JsonSchema = {}): Note[] {
  if (isSameSchema(old, now)) return [];
  const breaking = (at: readonly string[], message: string): Note => ({
    breaking: true,
    message,
    place: { side: 'input', at },
  });
  const [removed, added] = [onlyIn(old, now), onlyIn(now, old)];
  const gaps = gapsBetween(old, now, 'input').filter(
    ({ at }) => !removed.some((gone) => startsWith(at, gone)),
  );
  const notes = [
    ...removed.map((at) => {
      const siblings = (paths: string[][]) =>
        paths.filter((other) => other.length === at.length && startsWith(other, at.slice(0, -1)));
      const [successor, another] = siblings(removed).length === 1 ? siblings(added) : [];
      const guess = successor && !another ? `, or renamed to ${pathText(successor)}` : '';
      return breaking(guess ? successor! : at, `The parameter ${pathText(at)} was removed${guess}.`);
    }),
    ...gaps.map((gap) =>
      breaking(
        gap.at,
        inputMessage(
          gap,
          added.some((at) => pathText(at) === pathText(gap.at)),
        ),
      ),
    ),
  ];
  const harmless = added.filter((at) => !notes.some(({ place }) => startsWith(place!.at, at)));
  notes.push(...harmless.map((at) => note(`The parameter ${pathText(at)} is new, and optional.`)));
  return notes.length > 0 ? notes : [note('The input schema changed, and accepts all that it did.')];
}

function outputNotes(old: JsonSchema | undefined, now: JsonSchema | undefined): Note[] {
  if (isSameSchema(old ?? {}, now ?? {})) return [];
  if (!old) return [note('It now has an output schema.')];
  const breaking = (at: readonly string[], message: string): Note => ({
    breaking: true,
    message,
    place: { side: 'output', at },
  });
  if (!now) return [breaking([], 'The output is wider: its schema was removed.')];
  const notes = gapsBetween(now, old, 'output').map((gap) => breaking(gap.at, outputMessage(gap)));
  return notes.length > 0 ? notes : [note('The output schema changed, and stays within the old one.')];
}

function argumentNotes(old: Script, now: Script): Note[] {
  const [before, after] = [old, now].map(({ entry }) => {
    const parameters = entry?.parameters ?? [];
    const least = parameters.findLastIndex(({ optional }) => !optional) + 1;
    return { least, most: parameters.some(({ rest }) => rest) ? Infinity : parameters.length };
  });
  if (after!.least > before!.least)
    return [{ breaking: true, message: 'It needs more arguments than it did.' }];
  return after!.most < before!.most
    ? [{ breaking: true, message: 'It takes fewer arguments than it did.' }]
    : [];
}

function needs(old: Script | undefined, now: Script): Note[] {
  const [had, asks] = [old?.permissions ?? {}, now.permissions ?? {}];
  const fresh = (kind: 'read' | 'write' | 'build') =>
    (asks[kind] ?? []).filter((target) => !had[kind]?.includes(target)).map((target) => `${kind} ${target}`);
  const permissions = [
    ...fresh('read'),
    ...fresh('write'),
    ...(asks.net ?? []).filter((host) => !coversHosts(had.net ?? [], host)).map((host) => `net ${host}`),
    ...fresh('build'),
    ...(asks.run && !had.run ? ['run'] : []),
  ];
  const required = (script?: Script) =>
    (script ? declaredVariables(script) : [])
      .filter((one) => one.required && one.default === undefined)
      .map(({ name }) => name);
  return [
    ...permissions.map((permission) => note(`It asks for a new permission: ${permission}.`)),
    ...required(now)
      .filter((name) => !required(old).includes(name))
      .map((name) => note(`It needs a new variable: ${name}.`)),
  ];
}

function notesOn(old: Script, now: Script): Note[] {
  if (old.kind !== now.kind)
    return [{ breaking: true, message: `It was ${kindOf(old).noun}, and is ${kindOf(now).noun}.` }];
  const notes = [
    ...inputNotes(old.inputSchema, now.inputSchema),
    ...outputNotes(old.outputSchema, now.outputSchema),
    ...(kindOf(now).input === 'arguments' ? argumentNotes(old, now) : []),
    ...needs(old, now),
    ...(old.description === now.description ? [] : [note('Its description changed.')]),
  ];
  return [...new Map(notes.map((one) => [one.message, one])).values()];
}

/** Scripts are told apart by name, so moving one changes nothing. The `file` of both sides is where it would be now. */
export function changesBetween(before: readonly Script[], after: readonly Script[]): Change[] {
  const unmatched = new Set(after);
  const take = (fits: (script: Script) => boolean) => {
    const found = [...unmatched].find(fits);
    if (found) unmatched.delete(found);
    return found;
  };
  const pairs = before
    .map((old) => ({ old, now: take(({ name, file }) => name === old.name && file === old.file) }))
    .map(({ old, now }) => ({ old, now: now ?? take(({ name }) => name === old.name) }));
  const changes = pairs.flatMap(({ old, now }): Change[] => {
    const tool = old.name;
    if (now) return notesOn(old, now).map((one) => ({ tool, script: now, ...one }));
    const successor = take((script) => script.file === old.file && script.export === old.export);
    if (!successor) return [{ tool, breaking: true, message: 'It was removed.' }];
    const renamed = { breaking: true, message: `It was renamed to "${successor.name}".` };
    return [renamed, ...notesOn(old, successor)].map((one) => ({ tool, script: successor, ...one }));
  });
  const added = [...unmatched].flatMap((script) =>
    [note('It is new.'), ...needs(undefined, script)].map((one) => ({ tool: script.name, script, ...one })),
  );
  return [...changes, ...added];
}
