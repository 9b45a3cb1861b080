export const PYTHON = process.platform === 'win32' ? 'python' : 'python3';

/** Runs cells as IPython would, with nothing but the standard library of Python 3.8 or later. */
export const KERNEL = String.raw`
def serve():
    import sys
    # A file in the working folder must not stand in for a module that is needed here.
    search_path = sys.path[:]
    sys.path[:] = [entry for entry in sys.path if entry]
    import ast, json, linecache, os, re, signal, traceback
    sys.path[:] = search_path

    requests, ends = os.fdopen(os.dup(0), 'rb'), [os.dup(1), os.dup(2)]
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    names = sys.modules['__main__'].__dict__
    names.pop('serve')
    own_pid, loops, busy = os.getpid(), [], False

    def interrupt(*_):
        if busy:
            raise KeyboardInterrupt

    def shell_line(match):
        command = match[3] if match[2] == '!' else '"%s" -m pip %s' % (sys.executable, match[3])
        # After a space, a command that begins with - or + is no option of sh.
        return '%s_exit_code = __import__("subprocess").call(%r, shell=True)' % (match[1], ' ' + command)

    def dedent(code):
        # The first line of code sets the margin. A comment, or a line inside a string, may lie left of it.
        first = re.search(r'(?m)^([ \t]*)[^\s#]', code)
        return re.sub('(?m)^' + first[1], '', code) if first and first[1] else code

    def parse(code, file):
        try:
            return ast.parse(code, file)
        except SyntaxError:
            code = re.sub(r'(?m)^[ \t]*%matplotlib\b.*', '', code)
        return ast.parse(re.sub(r'(?m)^([ \t]*)(!(?!=)|%pip )([^\r\n]*)', shell_line, code), file)

    def evaluate(tree, file, mode):
        compiled = compile(tree, file, mode, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        value = eval(compiled, names)
        if not compiled.co_flags & 0x80:  # CO_COROUTINE
            return value
        import asyncio
        if not loops:
            loops.append(asyncio.new_event_loop())
        task = loops[0].create_task(value)
        try:
            return loops[0].run_until_complete(task)
        finally:
            # An interrupted cell would otherwise go on when a later one awaits.
            if task.cancel():
                loops[0].run_until_complete(asyncio.wait([task]))

    def run(code, file, count):
        linecache.cache[file] = (len(code), None, code.splitlines(True), file)
        tree = parse(code, file)
        shows = tree.body and isinstance(tree.body[-1], ast.Expr) and not code.rstrip().endswith(';')
        last = tree.body.pop() if shows else None
        evaluate(tree, file, 'exec')
        value = evaluate(ast.Expression(last.value), file, 'eval') if last else None
        if value is not None:
            names['_'] = value
            print('Out[%d]: %r' % (count, value))

    signal.signal(signal.SIGINT, interrupt)
    for count, line in enumerate(requests, 1):
        request, file = json.loads(line), '<cell %d>' % count
        try:
            try:
                busy = True
                run(dedent(request['code'].lstrip('\ufeff')), file, count)
            finally:
                busy = False
        except BaseException as error:
            frames = error.__traceback__
            while frames and frames.tb_frame.f_code.co_filename != file:
                frames = frames.tb_next
            report = ''.join(traceback.format_exception(type(error), error, frames))
            os.write(ends[0], report.encode('utf-8', 'replace'))
        if os.getpid() != own_pid:
            os._exit(0)
        for end in ends:
            os.write(end, request['marker'].encode() + b'000')

serve()
`;
