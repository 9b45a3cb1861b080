// Keeps secrets and credentials out of a recording. docs/recording.md states these rules.
import { snakeCase } from '../../base/words';
import { SECRET_MASK, spellingsOf, type Masker } from '../../model/masker';
import { replaceUrlPasswords } from '../../model/secrets';

/** In a recorded request, it matches any text. */
export const REDACTED = 'REDACTED';

const PLACEHOLDER = /(PLACEHOLDER_\w+)/;
const SHORTEST_SECRET = 4;
/** A shorter value is redacted only where its name gives it away, as searching for it would garble other text. */
const SHORTEST_LEARNT = 8;
const SHORTEST_KEY = 16;

// Narrower than the rule for variables: in an API's data, `key` and `next_page_token` are no secrets.
const CREDENTIAL =
  /(^|_)(password|passwd|pwd|passphrase|secret|credentials?|authorization|cookies?|jwt|assertion|(access|refresh|id|auth|oauth|session|bearer|api|csrf|xsrf|private|secret|security|client|subscription|bot|user)_?(token|key)|session_?id)$|^(token|session|sid)$/;
const URL_CREDENTIAL = /(^|_)(sig|signature|appid|auth|hmac)$/;

/** Each finds a name, and then a value: in JSON, in a query or form, in XML, and in a multipart form. */
const JSON_FIELD = /("([\w.-]{1,64})"\s*:\s*")([^"\\]*(?:\\.[^"\\]*)*)(?=")/g;
const PARAMETER = /((?:^|[?&#]|&amp;|\\u0026)([\w.-]{1,64})=)([^&\s"'<>\\#]+)/g;
const XML_FIELD = /(<([\w:.-]{1,64})>)([^<]+)(?=<\/)/g;
const FORM_FIELD = /(; name="([\w.-]{1,64})"\r\n\r\n)([^\r\n]+)/g;

const wordsOf = (name: string) =>
  snakeCase(name)
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '_');

export const placeholderFor = (variable: string): string => `PLACEHOLDER_${variable.replace(/\W/g, '_')}`;

export function isCredentialHeader(name: string): boolean {
  const words = wordsOf(name);
  if (/(^|_)(next|page|continuation|idempotency)_/.test(words)) return false;
  return CREDENTIAL.test(words) || /(^|_)(token|key|auth|signature|cookie2)$/.test(words);
}

function replaceCredentials(text: string, replace: (value: string) => string): string {
  const replaceIn = (current: string, pattern: RegExp) =>
    current.replace(pattern, (whole, lead: string, name: string, value: string) => {
      const words = wordsOf(name);
      const isKey = words === 'key' && value.length >= SHORTEST_KEY;
      const isCredential =
        CREDENTIAL.test(words) || (pattern === PARAMETER && (isKey || URL_CREDENTIAL.test(words)));
      return isCredential && value ? lead + replace(value) : whole;
    });
  return replaceUrlPasswords([JSON_FIELD, PARAMETER, XML_FIELD, FORM_FIELD].reduce(replaceIn, text), replace);
}

/** Knows the secrets of one run of a case file, and the credentials that turn up in its traffic. */
export class Redactor {
  /** The value of each secret variable, by its placeholder. */
  private readonly values = new Map<string, string>();
  /** The placeholder for each spelling of a value. */
  private readonly placeholders = new Map<string, string>();

  /** `masker` knows the run's other secrets, and is told of credentials, so that no case file gets one. */
  constructor(private readonly masker: Masker) {}

  addVariable(name: string, value: string): void {
    const placeholder = placeholderFor(name);
    this.values.set(placeholder, value);
    if (value.length < SHORTEST_SECRET || value === placeholder) return;
    // As a URL's path spells it, and JSON with escaped slashes.
    const inUrl = [encodeURI(value.replace(/\p{Surrogate}/gu, '')), value.replaceAll('/', '\\/')];
    for (const spelling of [...spellingsOf(value), ...inUrl])
      if (spelling.length >= SHORTEST_SECRET) this.placeholders.set(spelling, placeholder);
    this.learn(Buffer.from(value).toString('base64').replace(/=+$/, ''));
  }

  /** Notes the credentials in a message, to redact them wherever else they turn up. */
  learnFrom(headers: readonly [string, string][], ...texts: string[]): void {
    for (const [name, value] of headers.filter(([header]) => isCredentialHeader(header))) {
      if (name.includes('cookie')) {
        const cookies = value.split(';').slice(0, name.startsWith('set-') ? 1 : undefined);
        for (const cookie of cookies) this.learn(cookie.slice(cookie.indexOf('=') + 1).trim());
        continue;
      }
      const credential = value.replace(/^[A-Za-z]+ +/, '');
      this.learn(credential);
      if (/^basic /i.test(value))
        this.learn(
          Buffer.from(credential, 'base64')
            .toString()
            .replace(/^[^:]*:/, ''),
        );
    }
    for (const text of texts) replaceCredentials(text, (value) => (this.learn(value), value));
  }

  readonly redact = (text: string): string => {
    const spellings = [...this.placeholders].sort(([a], [b]) => b.length - a.length);
    const marked = spellings.reduce((current, [from, to]) => current.replaceAll(from, to), text);
    const masked = marked
      .split(PLACEHOLDER)
      .map((part, at) => (at % 2 === 1 ? part : this.masker.mask(part)));
    return replaceCredentials(masked.join('').replaceAll(SECRET_MASK, REDACTED), (value) =>
      this.values.has(value) ? value : REDACTED,
    );
  };

  /** A response that repeats a secret variable repeats the value that it has in this run. */
  readonly restore = (text: string): string => {
    const values = [...this.values].sort(([a], [b]) => b.length - a.length);
    return values.reduce(
      (current, [placeholder, value]) =>
        current.replaceAll(placeholder, () => JSON.stringify(value).slice(1, -1)),
      text,
    );
  };

  private learn(value: string): void {
    if (value.length < SHORTEST_LEARNT || value === REDACTED || PLACEHOLDER.test(value)) return;
    this.masker.add([value, value.replaceAll('\\/', '/')]);
  }
}
