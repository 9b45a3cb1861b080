/** The part of the kernel that turns magics into Python: IPython's where it is installed, else the common ones. */
export const MAGICS = String.raw`
    shells = []

    def system(command):
        import shutil, subprocess
        bash = os.name != 'nt' and shutil.which('bash') or None
        # After a space, a command that begins with - or + is no option of the shell.
        names['_exit_code'] = subprocess.call(' ' + command, shell=True, executable=bash)

    def publish(data, *_, **__):
        kind = next((kind for kind in ('image/png', 'image/jpeg') if data.get(kind)), None)
        if kind:
            add_image(data[kind], kind)
        elif 'text/plain' in data:
            print(data['text/plain'])

    def start_ipython():
        with own_modules():
            try:
                from IPython.core.interactiveshell import InteractiveShell
                from traitlets.config import Config
            except ImportError:
                return
            config = Config({'HistoryManager': {'enabled': False}})
            shell = InteractiveShell.instance(
                config=config, user_module=sys.modules['__main__'], colors='nocolor', display_page=True)
        shell.system = lambda command: system(shell.var_expand(command, depth=1))
        shell.ask_yes_no = lambda *_, **__: True
        shell.ask_exit = sys.exit
        shell.showtraceback = lambda *_, **__: report(sys.exc_info()[1])
        shell.display_pub.publish = publish
        builtins.display = display
        shells.append(shell)

    def magic(name, rest):
        if name == 'pip':
            system('"%s" -m pip %s' % (sys.executable, rest))
        elif name == 'ls':
            system('ls ' + rest)
        elif name == 'reset':
            for key in [key for key in names if not key.startswith('__')]:
                del names[key]
        elif name == 'cd':
            os.chdir(os.path.expanduser(rest.strip('\'"') or '~'))
            print(os.getcwd())
        elif name == 'pwd':
            return os.getcwd()
        elif name == 'env':
            key, *value = re.split(r'\s*=\s*|\s+', rest, maxsplit=1)
            if not value:
                return os.environ[key] if key else dict(os.environ)
            os.environ[key] = value[0]
            print('env: %s=%s' % (key, value[0]))
        elif name in ('time', '%time'):
            began = time.perf_counter()
            value = value_of(rest, '<timed>')
            print('Wall time: %.3g s' % (time.perf_counter() - began))
            return value
        else:
            raise NameError('%%%s needs IPython, which is not installed. Try: %%pip install ipython' % name)

    builtins._toolcrib_magic, builtins._toolcrib_system = magic, system

    def plain_line(match):
        if match[2] == '!':
            return '%s_toolcrib_system(%r)' % (match[1], match[3])
        return '%s_toolcrib_magic(%r, %r)' % (match[1], match[2][1:], match[3].strip())

    def without_magics(code):
        code = re.sub(r'(?m)^([ \t]*)%matplotlib\b.*', r'\1pass', code)
        if not shells:
            start_ipython()
        if shells:
            return shells[0].transform_cell(code)
        whole = re.match(r'\s*%(%\w+).*\n?', code)
        if whole:
            return '_toolcrib_magic(%r, %r)' % (whole[1], code[whole.end():])
        return re.sub(r'(?m)^([ \t]*)(!(?!=)|%[a-z]\w*)([^\r\n]*)', plain_line, code)

    def parse(code, file):
        # IPython is slow to load, so it waits for the first cell that needs it.
        if not shells and re.search(r'\bIPython\b|\bget_ipython\b', code):
            start_ipython()
        with contextlib.suppress(SyntaxError):
            return ast.parse(code, file)
        return ast.parse(without_magics(code), file)
`;
