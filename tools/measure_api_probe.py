"""List what one installed package holds. measure_api.py runs this on the release's own Python, 3.6 or later.

Reads {"package", "root", "known": {module: [names that earlier releases had]}} from the file argv[1], and
writes the snapshot that measure_api_table.py describes to argv[2].
"""

import ast
import dis
import fnmatch
import importlib
import inspect
import io
import json
import os
import re
import sys
import types
import warnings

# Programs, test suites and torch's compiler internals: only their presence is recorded.
NOT_IMPORTED = re.compile(
    r"\.(tests?|examples?|benchmarks?|conftest|setup\w*|__main__|_pyinstaller|_build_utils|f2py\.\w+"
    r"|distutils\.\w+|prototype\.\w+)(\.|$)"
    r"|^torch\.(\w+\.)*_\w+\.|^torch\.(distributed|ao|fx)\.\w+\.\w+\.|^torch\.(_inductor|include|share)"
)
# Where a signature can't tell (C functions, **kwargs), a call does: a TypeError means no such keyword.
TRIALS = (
    ("torch.load", "weights_only", "f(saved(), weights_only=False)"),
    ("torch.load", "mmap", "f(saved(), mmap=False)"),
    ("torch.meshgrid", "indexing", "f(ones(), ones(), indexing='ij')"),
    ("torch.div", "rounding_mode", "f(ones(), ones(), rounding_mode='floor')"),
    ("torch.sort", "stable", "f(ones(), dim=0, stable=True)"),
    ("torch.argsort", "stable", "f(ones(), dim=0, stable=True)"),
    ("torch.std", "correction", "f(ones(), dim=0, correction=0)"),
    ("torch.var", "correction", "f(ones(), dim=0, correction=0)"),
    ("torchvision.models.*", "weights", "f(weights=None)"),
)
STORE_NAME, STORE_GLOBAL, DELETE_NAME = (
    dis.opmap[op] for op in ("STORE_NAME", "STORE_GLOBAL", "DELETE_NAME")
)
MISSING = object()


def ones():
    return sys.modules["torch"].ones(2)


def saved():
    buffer = io.BytesIO()
    sys.modules["torch"].save(ones(), buffer)
    buffer.seek(0)
    return buffer


def attribute(owner, name):
    try:
        return getattr(owner, name)
    except AttributeError:
        return MISSING
    except Exception:
        return None  # there, but it needs something that this machine lacks


def module_files(root, package):
    found = {}
    for folder, folders, files in os.walk(os.path.join(root, package)):
        folders[:] = [name for name in folders if name.isidentifier() and name != "__pycache__"]
        parent = os.path.relpath(folder, root).replace(os.sep, ".")
        for file in files:
            stem = file.split(".")[0]
            if stem.isidentifier() and file.endswith((".py", ".so")) and not re.match(r"lib\w+\.so", file):
                found[parent if stem == "__init__" else parent + "." + stem] = os.path.join(folder, file)
                for depth in range(1, parent.count(".") + 2):
                    found.setdefault(".".join(parent.split(".")[:depth]), "")
    return found


def source_of(file):
    if not file.endswith(".py"):
        return b""
    with open(file, "rb") as stream:
        return stream.read()


def only_raises(file):
    return any(isinstance(statement, ast.Raise) for statement in ast.parse(source_of(file)).body)


def operands(code, wanted):
    raw, high = code.co_code, 0
    if wanted in raw[::2]:
        for index in range(0, len(raw), 2):
            if raw[index] == wanted:
                yield code.co_names[high | raw[index + 1]]
            high = (high | raw[index + 1]) << 8 if raw[index] == dis.EXTENDED_ARG else 0


def assignable(name, file):
    """Names that the module binds on some path: with another platform, a GPU or an optional package."""
    if not file.endswith(".py"):
        return set()
    top = importlib.machinery.SourceFileLoader(name, file).get_code(name)
    names, pending = set(operands(top, STORE_NAME)), [top]
    while pending:
        code = pending.pop()
        names.update(operands(code, STORE_GLOBAL))
        pending.extend(constant for constant in code.co_consts if isinstance(constant, types.CodeType))
    return names - set(operands(top, DELETE_NAME))


def signature(value):
    """[keywords, whether any other is refused, the wrappers in front], or None for a C function."""
    if inspect.isclass(value):
        if type(value).__call__ is not type.__call__ and inspect.isfunction(type(value).__call__):
            return None
        value = value.__init__
    wrappers = []
    while len(wrappers) < 9:
        value = value.__func__ if inspect.ismethod(value) else value
        if not inspect.isfunction(value) and type(value).__name__ != "_ArrayFunctionDispatcher":
            return None
        code, inner = getattr(value, "__code__", None), getattr(value, "__wrapped__", None)
        if code and (inner is None or not code.co_flags & inspect.CO_VARKEYWORDS):
            last = code.co_argcount + code.co_kwonlyargcount
            names = code.co_varnames[getattr(code, "co_posonlyargcount", 0) : last]
            return [list(names), not code.co_flags & inspect.CO_VARKEYWORDS, wrappers]
        if code:
            wrappers.append(os.path.basename(code.co_filename) + ":" + code.co_name)
        value = inner
    return None


class Survey:
    def __init__(self, package, root, known):
        self.package, self.known = package, known
        self.files = module_files(root, package)
        self.modules, self.classes, self.failed = {}, {}, {}
        self.class_ids = {}

    def is_ours(self, name):
        return isinstance(name, str) and name.split(".")[0] == self.package

    def import_all(self):
        importlib.import_module(self.package)
        for name, file in sorted(self.files.items()):
            if NOT_IMPORTED.search(name) or name.rpartition(".")[0] in self.failed:
                continue
            try:
                importlib.import_module(name)
            except (Exception, SystemExit) as error:
                self.failed[name] = repr(error)[:200]
                if only_raises(file):
                    del self.files[name]

    def lazy_candidates(self, name):
        """What a __getattr__ might answer to: old names, words of its source, a private twin's names."""
        names = set(self.known.get(name, ()))
        names.update(re.findall(r"[A-Za-z_]\w*", source_of(self.files.get(name, "")).decode("latin-1")))
        for other, module in list(sys.modules.items()):
            if module and other.replace("._", ".") == name:
                names.update(vars(module))
        return names

    def describe(self, value):
        if inspect.ismodule(value):
            name = attribute(value, "__name__")
            return {"module": name} if self.is_ours(name) and sys.modules.get(name) is value else {}
        if not inspect.isclass(value) and not inspect.isroutine(value) and not signature(value):
            return {}
        home = attribute(value, "__module__")
        if not self.is_ours(home):
            return {}
        entry = {"home": home, "signature": signature(value)}
        if inspect.isclass(value):
            entry["class"] = self.list_class(value)
        return entry

    def list_class(self, cls):
        if id(cls) not in self.class_ids:
            key = str(len(self.class_ids))
            self.class_ids[id(cls)] = (key, cls)
            names = set(dir(type(cls))).union(*map(vars, cls.__mro__))
            members = attribute(cls, "__members__")
            own = set(members) if hasattr(members, "keys") else set()
            for base in cls.__mro__:
                if base is cls or base.__name__.startswith("_") or "._C" in str(base.__module__):
                    own.update(name for name in vars(base) if not name.startswith("__"))
            methods = {name: attribute(cls, name) for name in names if not name.startswith("_")}
            self.classes[key] = {
                "names": sorted(names | own),
                "own": sorted(own),
                "closed": attribute(cls, "no_such_name") is MISSING,
                "signatures": {name: signature(f) for name, f in methods.items() if inspect.isroutine(f)},
            }
        return self.class_ids[id(cls)][0]

    def list_module(self, name, module):
        names = set(dir(module)) | set(vars(module))
        exported = attribute(module, "__all__")
        exported = [item for item in exported if isinstance(item, str)] if type(exported) is list else []
        closed = attribute(module, "no_such_name") is MISSING
        if closed and ("__getattr__" in vars(module) or type(module) is not types.ModuleType):
            names |= self.lazy_candidates(name) | set(exported)
        values = {item: attribute(module, item) for item in sorted(names) if item.isidentifier()}
        members = {item: self.describe(value) for item, value in values.items() if value is not MISSING}
        self.modules[name] = {
            "members": members,
            "exported": exported,
            "possible": sorted(assignable(name, self.files.get(name, "")) - set(members)),
            "closed": closed,
        }

    def trials(self):
        for pattern, keyword, call in TRIALS:
            module, _, names = pattern.rpartition(".")
            for name in fnmatch.filter(self.modules.get(module, {}).get("members", ()), names):
                function = getattr(sys.modules[module], name)
                listed = signature(function) or [[], False]
                if not inspect.isroutine(function) or keyword in listed[0] or listed[1]:
                    continue
                try:
                    eval(call, {"f": function, "ones": ones, "saved": saved})
                    yield module + "." + name + "(" + keyword + ")", True
                except Exception as error:
                    if isinstance(error, TypeError) and keyword in str(error):
                        yield module + "." + name + "(" + keyword + ")", False

    def snapshot(self):
        self.import_all()
        loaded = {name: module for name, module in sys.modules.items() if self.is_ours(name) and module}
        for name, module in sorted(loaded.items()):
            if not NOT_IMPORTED.search(name) and name not in self.failed:
                try:
                    self.list_module(name, module)
                except Exception as error:
                    self.failed[name] = repr(error)[:200]
        return {
            "importable": sorted(set(self.files) | set(loaded)),
            "modules": self.modules,
            "classes": self.classes,
            "trials": dict(self.trials()),
            "failed": self.failed,
        }


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    warnings.showwarning = lambda *arguments, **keywords: None
    with open(sys.argv[1]) as request:
        survey = Survey(**json.load(request))
    destination = sys.argv.pop()
    del sys.argv[1:]
    with open(destination, "w") as answer:
        json.dump(survey.snapshot(), answer)
    os._exit(0)  # torch's exit handlers would call into the CUDA stand-ins
