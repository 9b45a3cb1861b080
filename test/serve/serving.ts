import { once } from 'node:events';
import { commandLine } from '../support/cli';

export const TOKEN = 'open-sesame';

/** `toolcrib serve` as a real process on a free loopback port. */
export async function serve(workspace: string, flags = ['--token', TOKEN], env = {}) {
  const cli = commandLine(workspace);
  const { child, printed, ended } = cli.start(['serve', '--port', '0', ...flags], { env });
  const failed = await Promise.race([once(child.stdout, 'data').then(() => undefined), ended]);
  if (failed) throw new Error(`It did not start: ${failed.stderr}`);
  const url = /^listening on (\S+)$/m.exec(printed.stdout)[1];

  async function post(route: string, body: unknown = {}, token = TOKEN) {
    const response = await fetch(`${url}/${route}`, {
      method: 'POST',
      headers: token ? { authorization: `Bearer ${token}` } : {},
      body: typeof body === 'string' ? body : JSON.stringify(body),
    });
    return { status: response.status, ...(await response.json()) };
  }

  return {
    url,
    printed,
    post,
    ask: async (route: string, body?: unknown) => (await post(route, body)).data,
    stop: () => (child.kill('SIGTERM'), ended),
    kill: () => (child.kill('SIGKILL'), ended),
  };
}
