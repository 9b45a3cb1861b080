/** A proxy that a front end's own settings name. */
export interface ProxySettings {
  url: string;
  /** Hosts that are reached directly, with the names below them. */
  except: readonly string[];
}

/** Asked whenever a guest or an install starts. */
export type ProxySource = () => ProxySettings | undefined;

export function namesProxy(env: Record<string, string | undefined>): boolean {
  return Object.entries(env).some(([name, value]) => value && /^(https?|all)_proxy$/i.test(name));
}

export function isExcepted({ except }: ProxySettings, host: string, port?: number): boolean {
  return except.some((entry) => {
    const suffix = `.${entry.toLowerCase().replace(/^\*?\./, '')}`;
    return entry === '*' || [`.${host}`, `.${host}:${port}`].some((name) => name.endsWith(suffix));
  });
}
