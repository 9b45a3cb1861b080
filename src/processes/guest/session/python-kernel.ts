import { IMAGES } from './python-images';
import { MAGICS } from './python-magics';

/** The bits of a cell's status. With the second, a line of JSON on descriptor 3 lists its images. */
export const [RAISED, HAS_IMAGES] = [1, 2];

export const PYTHON = process.platform === 'win32' ? 'python' : 'python3';

/** Runs cells as IPython would. It needs nothing but the standard library of Python 3.8 or later. */
export const KERNEL = String.raw`
def serve():
    import sys
    # A file in the working folder must not stand in for a module that is needed here.
    search_path = sys.path[:]
    sys.path[:] = [entry for entry in sys.path if entry]
    import ast, base64, builtins, contextlib, importlib.machinery, io, json, linecache, os, re, signal, time, traceback
    sys.path[:] = search_path

    requests, ends = os.fdopen(os.dup(0), 'rb'), [os.dup(1), os.dup(2)]
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    # Scripts often wrap these anew, and a wrapper that is dropped would close them for every later cell.
    sys.stdout.buffer.close = sys.stderr.buffer.close = lambda: None
    names = sys.modules['__main__'].__dict__
    names.pop('serve')
    own_pid, loops, busy, status = os.getpid(), [], False, 0
    image_pipe = None
    with contextlib.suppress(OSError):
        image_pipe = os.fdopen(os.dup(3), 'wb')
        os.close(3)

    @contextlib.contextmanager
    def own_modules():
        before = sys.path[:]
        sys.path[:] = [entry for entry in before if entry]
        # Packages may have been installed since Python started.
        import site
        if site.ENABLE_USER_SITE and site.getusersitepackages() not in before:
            sys.path.append(site.getusersitepackages())
            before.append(site.getusersitepackages())
        importlib.invalidate_caches()
        try:
            yield
        finally:
            sys.path[:] = before

    def report(error):
        nonlocal status
        status |= ${RAISED}
        frames = error and error.__traceback__
        while frames and frames.tb_frame.f_code.co_filename != file:
            frames = frames.tb_next
        text = ''.join(traceback.format_exception(type(error), error, frames))
        os.write(ends[0], text.encode('utf-8', 'replace'))
${IMAGES}${MAGICS}
    def interrupt(*_):
        if busy:
            raise KeyboardInterrupt

    def dedent(code):
        # The first line of code sets the margin. A comment, or a line inside a string, may lie left of it.
        first = re.search(r'(?m)^([ \t]*)[^\s#]', code)
        return re.sub('(?m)^' + first[1], '', code) if first and first[1] else code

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

    def value_of(code, file):
        linecache.cache[file] = (len(code), None, code.splitlines(True), file)
        tree = parse(code, file)
        shows = tree.body and isinstance(tree.body[-1], ast.Expr) and not code.rstrip().endswith(';')
        last = tree.body.pop() if shows else None
        evaluate(tree, file, 'exec')
        return evaluate(ast.Expression(last.value), file, 'eval') if last else None

    def run(code, file, count):
        try:
            value = value_of(code, file)
        except Exception:
            # The next cell would otherwise draw on this one's figures.
            with contextlib.suppress(Exception):
                show_figures()
            raise
        if value is not None:
            names['_'] = value
            print('Out[%d]: %r' % (count, value))
            show_image(value)
        show_figures()

    signal.signal(signal.SIGINT, interrupt)
    for count, line in enumerate(requests, 1):
        request, file, status = json.loads(line), '<cell %d>' % count, 0
        try:
            try:
                busy = True
                run(dedent(request['code'].lstrip('\ufeff')), file, count)
            finally:
                busy = False
                # The cell may have put a buffered stream in place of one.
                for name in ('stdout', 'stderr'):
                    with contextlib.suppress(Exception):
                        getattr(sys, name).flush()
        except BaseException as error:
            report(error)
        if os.getpid() != own_pid:
            os._exit(0)
        if images and image_pipe:
            status |= ${HAS_IMAGES}
        for end in ends:
            os.write(end, request['marker'].encode() + b'%03d' % status)
        if status & ${HAS_IMAGES}:
            image_pipe.write(json.dumps(images).encode() + b'\n')
            image_pipe.flush()
        images.clear()

serve()
`;
