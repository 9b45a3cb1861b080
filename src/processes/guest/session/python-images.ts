import { IMAGE_BYTES } from '../../../protocol/session-guest';

/** The part of the kernel that collects a cell's figures and pictures. */
export const IMAGES = String.raw`
    images = []

    def add_image(data, kind='image/png'):
        if isinstance(data, str):
            # An MCP client refuses a whole result for one such image.
            try:
                data = base64.b64decode(''.join(data.split()), validate=True)
            except ValueError:
                return print('[An image was dropped: it must be bytes, or text in base64.]')
        data = base64.b64encode(data).decode()
        if len(data) + sum(len(image['data']) for image in images) > ${IMAGE_BYTES} * 4 // 3:
            print('[An image was dropped: those of one cell may have %d MiB. Save it to a file.]' % (${IMAGE_BYTES} >> 20))
        else:
            images.append({'data': data, 'mimeType': kind})

    def show_image(value):
        if isinstance(value, getattr(sys.modules.get('matplotlib.figure'), 'Figure', ())):
            png = io.BytesIO()
            try:
                value.savefig(png, format='png', bbox_inches='tight')
            finally:
                if 'matplotlib.pyplot' in sys.modules:
                    sys.modules['matplotlib.pyplot'].close(value)
            add_image(png.getvalue())
            return True
        for kind in ('png', 'jpeg'):
            method = getattr(type(value), '_repr_%s_' % kind, None)
            data = method(value) if callable(method) else None
            data = data[0] if isinstance(data, tuple) else data
            if data and isinstance(data, (bytes, str)):
                add_image(data, 'image/' + kind)
                return True

    def show_figures(*_, **__):
        pyplot = sys.modules.get('matplotlib.pyplot')
        for number in pyplot.get_fignums() if pyplot else []:
            show_image(pyplot.figure(number))

    def display(*values, **_):
        for value in values:
            if not show_image(value):
                print(repr(value))

    class PyplotFinder:
        # Replaces show() as pyplot loads. A backend named in the environment would break the Pythons that a cell starts.
        def find_spec(self, name, path, target=None):
            spec = name == 'matplotlib.pyplot' and importlib.machinery.PathFinder.find_spec(name, path)
            if not spec:
                return None
            load = spec.loader.exec_module
            def load_and_replace(pyplot):
                load(pyplot)
                pyplot.show = show_figures
            spec.loader.exec_module = load_and_replace
            return spec

    sys.meta_path.insert(0, PyplotFinder())
    builtins.display = display
`;
