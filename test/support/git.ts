import { execFileSync } from 'node:child_process';

export function git(cwd, ...args) {
  const settings = ['user.name=test', 'user.email=test@example.com', 'commit.gpgsign=false'];
  return execFileSync('git', [...settings.flatMap((one) => ['-c', one]), ...args], {
    cwd,
    stdio: 'pipe',
  }).toString();
}

/** Makes the folder a repository, if it is none, and commits all that it holds. */
export function commitAll(folder) {
  git(folder, 'init');
  git(folder, 'add', '--all');
  git(folder, 'commit', '--message', 'A test');
  return folder;
}
