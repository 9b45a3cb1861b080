import fs from 'node:fs';

/** Live processes, from /proc. */
export function processes() {
  return fs
    .readdirSync('/proc')
    .filter(Number)
    .flatMap((pid) => {
      try {
        const [state, parent, group] = fs
          .readFileSync(`/proc/${pid}/stat`, 'utf8')
          .split(') ')
          .pop()
          .split(' ');
        return state === 'Z' ? [] : [{ pid: Number(pid), parent: Number(parent), group: Number(group) }];
      } catch {
        return []; // It ended meanwhile.
      }
    });
}

/** Kills the process group that `leader` leads, and all its descendants. Returns their ids. */
export function killTree(leader) {
  const all = processes();
  const tree = new Set(all.filter(({ group }) => group === leader).map(({ pid }) => pid));
  for (const member of tree) {
    for (const { pid, parent, group } of all) if (parent === member || group === member) tree.add(pid);
  }
  for (const pid of tree) {
    try {
      process.kill(pid, 'SIGKILL');
    } catch {
      // It ended meanwhile.
    }
  }
  return tree;
}
