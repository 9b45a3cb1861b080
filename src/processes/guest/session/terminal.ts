import type { ProgramRequest } from '../../../protocol/session-guest';
import { PYTHON } from './python-kernel';

// Node cannot open a pseudo-terminal without a native addon. Python can.
const BRIDGE = String.raw`
import fcntl, json, os, pty, shutil, struct, sys, termios, threading

def resize(fd, rows, columns):
    fcntl.ioctl(fd, termios.TIOCSWINSZ, struct.pack('HHHH', rows, columns, 0, 0))

pid, terminal = pty.fork()
if pid == 0:
    resize(0, int(sys.argv[1]), int(sys.argv[2]))
    if shutil.which('bash'):
        os.execvpe('bash', ['bash', '--norc'], dict(os.environ, PS1=r'\w $ '))
    os.execv('/bin/sh', ['sh'])

def relay_input():
    for line in os.fdopen(0, 'rb'):
        message = json.loads(line)
        if isinstance(message, list):
            resize(terminal, *message)
            continue
        typed = message.encode('utf-8', 'replace')
        while typed:
            typed = typed[os.write(terminal, typed):]

def wait_for_shell():
    os.waitpid(pid, 0)
    output.join(0.2)
    os._exit(0)

def relay_output():
    try:
        for shown in iter(lambda: os.read(terminal, 65536), b''):
            sys.stdout.buffer.write(shown)
            sys.stdout.buffer.flush()
    except OSError:
        pass

output = threading.Thread(target=relay_output)
output.start()
threading.Thread(target=relay_input).start()
wait_for_shell()
`;

export function terminalCommand(rows: number, columns: number): ProgramRequest {
  const args = ['-I', '-c', BRIDGE, String(rows), String(columns)];
  return { command: PYTHON, args, env: { TERM: 'xterm-256color' } };
}
