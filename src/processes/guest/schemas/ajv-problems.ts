import type { ErrorObject } from 'ajv';
import type { Problem } from '../../../base/errors';
import { pointerKeys } from '../../../base/json-pointer';
import { expectationOf, messageFor, mismatchMessage } from './ajv-messages';

export const MAX_PROBLEMS = 50;
const CONDITIONAL = /\/(?:then|else|anyOf|oneOf)\//;

/** A fault, and the error that says where it lies. */
interface Fault {
  error: ErrorObject;
  message: string;
}

/** Such as `edits[0].oldText`; empty for the value as a whole. */
function pathOf({ instancePath, params }: ErrorObject, root: unknown): string {
  const keys = pointerKeys(instancePath);
  const named =
    params.missingProperty ?? params.additionalProperty ?? params.unevaluatedProperty ?? params.propertyName;
  let [path, value] = ['', root];
  for (const key of named === undefined ? keys : [...keys, named]) {
    path += Array.isArray(value) ? `[${key}]` : path ? `.${key}` : key;
    value = (value as Record<string, unknown> | undefined)?.[key];
  }
  return path;
}

function isAtOrBelow(path: string, parent: string): boolean {
  return path === parent || path.startsWith(`${parent}/`);
}

/** Takes the faults that led to `summary` off the end of `faults`, by the alternative that each came from. */
function takeBranches(faults: Fault[], summary: ErrorObject): Fault[][] {
  const branches = new Map<string, Fault[]>();
  const prefix = `${summary.schemaPath}/`;
  const owner = summary.schemaPath.slice(0, -summary.keyword.length);
  const hasReferences = JSON.stringify(summary.schema).includes('"$ref"');
  for (let last = faults.at(-1); last; last = faults.at(-1)) {
    const { schemaPath, instancePath } = last.error;
    if (!isAtOrBelow(instancePath, summary.instancePath)) break;
    // Behind a $ref, an error carries the path of the definition rather than that of the alternative.
    const definition = /^#\/(?:definitions|\$defs)\/[^/]+/.exec(schemaPath)?.[0];
    const referred =
      hasReferences && (owner === '#/' || !schemaPath.startsWith(owner)) ? definition : undefined;
    const branch = schemaPath.startsWith(prefix) ? schemaPath.slice(prefix.length).split('/')[0] : referred;
    if (branch === undefined) break;
    branches.set(branch, [last, ...(branches.get(branch) ?? [])]);
    faults.pop();
  }
  return [...branches.values()].reverse();
}

/** What to say of a value that fits no alternative: the faults of the one that was evidently meant, if any. */
function chooseAmong(branches: Fault[][], summary: ErrorObject, root: unknown): Fault[] {
  const depthOf = ({ instancePath }: ErrorObject) => instancePath.split('/').length;
  const rulesOut = ({ error }: Fault) =>
    error.instancePath === summary.instancePath
      ? expectationOf(error) !== undefined
      : depthOf(error) === depthOf(summary) + 1 &&
        (error.keyword === 'const' || (error.keyword === 'enum' && error.params.allowedValues.length === 1));
  let plausible = branches.filter((branch) => !branch.some(rulesOut));
  if (plausible.length === 0) {
    const all = branches.map((branch) => branch.findLast(rulesOut)!.error);
    const deeper = all.filter((error) => error.instancePath !== summary.instancePath);
    const reasons = deeper.length > 0 ? deeper : all;
    const [first] = reasons;
    if (!first) return [{ error: summary, message: 'fits none of its alternatives' }];
    if (reasons.every((error) => error.instancePath === first.instancePath)) {
      return [{ error: first, message: mismatchMessage(reasons) }];
    }
    plausible = branches;
  }
  const sentence = ({ error, message }: Fault) => `${pathOf(error, root)} ${message}`.trim();
  const options = new Set(plausible.map((branch) => branch.map(sentence).join(' and ')));
  if (options.size === 1) return plausible[0]!;
  return [{ error: summary, message: `must fit one alternative: either ${[...options].join(', or ')}` }];
}

/** An `if` holds for want of the property that it tests. Where that is required anyway, `then` is beside the point. */
function holdsOnlyByOmission({ schema, instancePath }: ErrorObject, missing: Set<string>): boolean {
  const tested = Object.keys((schema as { properties?: object }).properties ?? {});
  return tested.some((name) => missing.has(`${instancePath}/${name}`));
}

function dropFrom(faults: Fault[], schemaPath: string, instancePath: string): void {
  const isFromThere = ({ error }: Fault) =>
    isAtOrBelow(error.schemaPath, schemaPath) && isAtOrBelow(error.instancePath, instancePath);
  faults.length = faults.findLastIndex((fault) => !isFromThere(fault)) + 1;
}

/** One problem per bad parameter, without the errors that only say how the schema is put together. */
export function problemsOf(errors: ErrorObject[], root: unknown): Problem[] {
  const faults: Fault[] = [];
  const missing = new Set(
    errors
      .filter(({ keyword, schemaPath }) => keyword === 'required' && !CONDITIONAL.test(schemaPath))
      .map(({ instancePath, params }) => `${instancePath}/${params.missingProperty}`),
  );
  for (const error of errors) {
    const { keyword, params, schemaPath, instancePath } = error;
    if (keyword === 'if' && holdsOnlyByOmission(error, missing)) {
      dropFrom(faults, schemaPath.replace(/if$/, 'then'), instancePath);
    }
    if (keyword === 'if' || error.propertyName !== undefined) continue;
    if (keyword === 'contains') dropFrom(faults, schemaPath, instancePath);
    const branches = keyword === 'anyOf' || keyword === 'oneOf' ? takeBranches(faults, error) : undefined;
    if (!branches || params.passingSchemas) faults.push({ error, message: messageFor(error) });
    else for (const fault of chooseAmong(branches, error, root)) faults.push(fault);
  }
  const byPath = new Map<string, string[]>();
  for (const { error, message } of faults) {
    const path = pathOf(error, root);
    const said = byPath.get(path) ?? [];
    if (!byPath.has(path) && byPath.size === MAX_PROBLEMS) break;
    // A value of the wrong type breaks other rules too; the choices say more than the type does.
    byPath.set(path, expectationOf(error) ? [message] : [...new Set([...said, message])]);
  }
  return [...byPath].map(([path, messages]) => ({ path, message: messages.join('; ') }));
}
