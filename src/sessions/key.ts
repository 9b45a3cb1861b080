export interface SessionIds {
  sessionId: string;
  /** Empty where it is left out. */
  userId?: string;
}

// The separator, the escape itself, and what JSON or UTF-8 might not carry.
const RESERVED = /[_%\p{Cc}\p{Cs}]/gu;

const escape = (id: string) =>
  id.replace(RESERVED, (character) => `%${character.charCodeAt(0).toString(16).padStart(4, '0')}`);

const unescape = (text: string) =>
  text.replace(/%([\da-f]{4})/g, (_match, code: string) => String.fromCharCode(Number.parseInt(code, 16)));

/** Distinct for each pair, and the same as AgentScope's key wherever that one is unambiguous. */
export function keyOf({ sessionId, userId = '' }: SessionIds): string {
  return `${escape(sessionId)}_${escape(userId)}`;
}

/** The pair behind a key. Another client's key that cannot be split is shown whole. */
export function idsOf(key: string): Required<SessionIds> {
  const [sessionId = '', userId, ...more] = key.split('_');
  if (userId === undefined || more.length > 0) return { sessionId: key, userId: '' };
  return { sessionId: unescape(sessionId), userId: unescape(userId) };
}
