// Seatbelt cannot run here. These tests read the profile as it is known to be read, and show no more than that.
import assert from 'node:assert/strict';
import path from 'node:path';
import { isInside } from '../../src/base/paths';
import { SEATBELT } from '../../src/sandbox/seatbelt';
import { SandboxSpec } from '../../src/sandbox/spec';
import { makeFolder } from '../support/folders';

function parse(profile) {
  const stack = [[]];
  for (const token of profile.match(/#"[^"]*"|"(?:\\.|[^"\\])*"|[()]|[^\s()]+/g)) {
    if (token === '(') stack.push([]);
    else if (token === ')') stack.at(-2).push(stack.pop());
    else stack.at(-1).push(token.startsWith('"') ? token.slice(1, -1).replace(/\\(.)/g, '$1') : token);
  }
  assert.equal(stack.length, 1);
  return stack[0];
}

function matches([filter, ...values], target) {
  if (filter === 'require-all') return values.every((inner) => matches(inner, target));
  if (filter === 'require-not') return !matches(values[0], target);
  if (filter === 'subpath') return target.startsWith('/') && isInside(target, values[0]);
  if (filter === 'socket-domain') return values[0] === target;
  if (values[0] === 'unix-socket') return matches(values[1], target);
  if (filter === 'remote') return ['*:*', `${target}:*`].includes(values[1]);
  // As for a socket that is not yet bound.
  return filter === 'local' || (filter === 'literal' && values[0] === target);
}

/** Any deny wins, whatever the order. */
function profileFor(policy) {
  const command = SEATBELT.wrap(new SandboxSpec({ cwd: '/', ...policy }, '/private/tmp/own'), ['node'], 3);
  const rules = parse(command[command.indexOf('-p') + 1]);
  return (operation, target) => {
    const verdicts = rules.flatMap(([verdict, ...parts]) => {
      const filters = parts.filter(Array.isArray);
      const names = parts.filter((part) => !Array.isArray(part));
      const isNamed = names.some((name) => new RegExp(`^${name.replace('*', '.*')}$`).test(operation));
      return isNamed && (filters.length === 0 || filters.some((it) => matches(it, target))) ? [verdict] : [];
    });
    return verdicts.includes('allow') && !verdicts.includes('deny');
  };
}

describe('the macOS profile', () => {
  it('opens a toolbox inside the hidden home, and nothing else there', () => {
    const user = path.join(makeFolder({ 'a "b")/state/home/secret': '' }), 'a "b")');
    const home = `${user}/state/home`;
    const own = { ownRead: [`${home}/toolbox`], ownWrite: [`${home}/data`] };
    const allows = profileFor({ write: [user], hidden: [home], ...own });
    assert.ok(allows('file-read-data', `${home}/toolbox/index.js`));
    assert.ok(allows('file-write-create', `${home}/data/file`));
    assert.ok(allows('file-write-unlink', `${user}/notes`));
    assert.ok(!allows('file-write-data', `${home}/toolbox/index.js`));
    assert.ok(!allows('file-read-data', `${home}/secret`));
    assert.ok(!allows('file-write-unlink', `${user}/state`));
    assert.ok(!allows('file-read-data', `${user}-other`));
  });

  it('lets connections leave the machine only with a grant of every host', () => {
    const reached = (policy) =>
      ['localhost', 'example.com'].filter((host) => profileFor(policy)('network-outbound', host));
    assert.deepEqual(reached({ run: true }), []);
    assert.deepEqual(reached({ net: ['example.com'] }), ['localhost']);
    assert.deepEqual(reached({ net: ['*'] }), ['localhost', 'example.com']);
  });

  it("lets a script with a host grant reach its broker's socket, and no other", () => {
    const allows = profileFor({ net: ['example.com'] });
    assert.ok(allows('system-socket', 'AF_UNIX'));
    assert.ok(allows('network-outbound', '/private/tmp/own/.net'));
    assert.ok(!allows('network-outbound', '/private/tmp/other/.net'));
  });

  it("gives programs a terminal and semaphores, and never the user's own terminal", () => {
    const [script, program] = [profileFor({}), profileFor({ run: true })];
    for (const operation of ['pseudo-tty', 'ipc-posix-sem', 'process-fork'])
      assert.deepEqual([script(operation, ''), program(operation, '')], [false, true], operation);
    assert.ok(!program('file-read-data', '/dev/ttys001'));
  });
});
