import { isStringList } from '../store/formats';
import type { Kind, SectionField, SectionProblem } from './kind';

function problemWith(name: string, field: SectionField, value: unknown): string | undefined {
  const { type, choices = [] } = field;
  if (value === undefined || value === null) return field.required ? `${name} is missing.` : undefined;
  if (type !== 'list')
    return typeof value === 'string' && value.trim()
      ? undefined
      : `${name} must be a string that is not empty.`;
  if (isStringList(value) && value.length > 0 && value.every((item) => choices.includes(item)))
    return undefined;
  return `${name} must be a list of any of ${choices.map((choice) => `"${choice}"`).join(', ')}.`;
}

/** Why a script with this section cannot run. A field that `section` has no key for is not known yet. */
export function sectionProblems(kind: Kind, section: Record<string, unknown>): SectionProblem[] {
  const problems = Object.entries(kind.fields).flatMap(([name, field]) => {
    const message = field.strict && name in section && problemWith(name, field, section[name]);
    return message ? { field: name, message, hint: field.doc } : [];
  });
  const own = problems.length === 0 && kind.sectionProblem?.(section);
  return own ? [own] : problems;
}
