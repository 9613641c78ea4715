# Written by tools/measure_python.py. Each list is names separated by spaces.
source: the standard libraries of CPython 2.7.18, 3.6.15, 3.7.16, 3.8.18, 3.9.18, 3.10.13, 3.11.7, 3.12.1, 3.13.0, 3.14.8 on Linux
status: measured
modules: >-
  __future__ __hello__ __phello__ _abc _aix_support _android_support _apple_support _ast _ast_unparse _asyncio
  _bisect _blake2 _bootlocale _bootsubprocess _bz2 _codecs _codecs_cn _codecs_hk _codecs_iso2022 _codecs_jp
  _codecs_kr _codecs_tw _collections _collections_abc _colorize _compat_pickle _compression _contextvars
  _crypt _csv _ctypes _ctypes_test _curses _curses_panel _datetime _dbm _decimal _dummy_thread _elementtree
  _frozen_importlib _frozen_importlib_external _functools _gdbm _hashlib _heapq _hmac _imp _interpchannels
  _interpqueues _interpreters _io _ios_support _json _locale _lsprof _lzma _markupbase _md5 _msi
  _multibytecodec _multiprocessing _opcode _opcode_metadata _operator _osx_support _overlapped _peg_parser
  _pickle _posixshmem _posixsubprocess _py_abc _py_warnings _pydatetime _pydecimal _pyio _pylong _pyrepl
  _queue _random _remote_debugging _scproxy _sha1 _sha2 _sha256 _sha3 _sha512 _signal _sitebuiltins _socket
  _sqlite3 _sre _ssl _stat _statistics _string _strptime _struct _suggestions _symtable _sysconfig
  _sysconfigdata_x86_64_conda_linux_gnu _testbuffer _testcapi _testclinic _testclinic_limited
  _testexternalinspection _testimportmultiple _testinternalcapi _testlimitedcapi _testmultiphase
  _testsinglephase _thread _threading_local _tkinter _tokenize _tracemalloc _types _typing _uuid _warnings
  _weakref _weakrefset _winapi _wmi _xxinterpchannels _xxsubinterpreters _xxtestfuzz _zoneinfo _zstd abc aifc
  annotationlib antigravity argparse array ast asynchat asyncio asyncore atexit audioop base64 bdb binascii
  binhex bisect builtins bz2 cProfile calendar cgi cgitb chunk cmath cmd code codecs codeop collections
  colorsys compileall compression concurrent configparser contextlib contextvars copy copyreg crypt csv ctypes
  curses dataclasses datetime dbm decimal difflib dis distutils doctest dummy_threading email encodings
  ensurepip enum errno faulthandler fcntl filecmp fileinput fnmatch formatter fractions ftplib functools gc
  genericpath getopt getpass gettext glob graphlib grp gzip hashlib heapq hmac html http idlelib imaplib
  imghdr imp importlib inspect io ipaddress itertools json keyword lib2to3 linecache locale logging lzma
  macpath macurl2path mailbox mailcap marshal math mimetypes mmap modulefinder msilib msvcrt multiprocessing
  netrc nis nntplib nt ntpath nturl2path numbers opcode operator optparse os ossaudiodev parser pathlib pdb
  pickle pickletools pipes pkgutil platform plistlib poplib posix posixpath pprint profile pstats pty pwd
  py_compile pyclbr pydoc pydoc_data pyexpat queue quopri random re readline reprlib resource rlcompleter
  runpy sched secrets select selectors shelve shlex shutil signal site smtpd smtplib sndhdr socket
  socketserver spwd sqlite3 sre_compile sre_constants sre_parse ssl stat statistics string stringprep struct
  subprocess sunau symbol symtable sys sysconfig syslog tabnanny tarfile telnetlib tempfile termios textwrap
  this threading time timeit tkinter token tokenize tomllib trace traceback tracemalloc tty turtle turtledemo
  types typing unicodedata unittest urllib uu uuid venv warnings wave weakref webbrowser winreg winsound
  wsgiref xdrlib xml xmlrpc xxlimited xxlimited_35 xxsubtype zipapp zipfile zipimport zlib zoneinfo
python2_modules: >-
  BaseHTTPServer Bastion CGIHTTPServer Canvas ConfigParser Cookie Dialog DocXMLRPCServer FileDialog FixTk
  HTMLParser MimeWriter Queue ScrolledText SimpleDialog SimpleHTTPServer SimpleXMLRPCServer SocketServer
  StringIO Tix Tkconstants Tkdnd Tkinter UserDict UserList UserString _LWPCookieJar _MozillaCookieJar
  __builtin__ _abcoll _hotshot _sha _sysconfigdata anydbm audiodev bsddb cPickle cStringIO commands compiler
  cookielib copy_reg dbhash dircache dumbdbm dummy_thread exceptions fpformat future_builtins hotshot
  htmlentitydefs htmllib httplib ihooks imputil linuxaudiodev markupbase md5 mhlib mimetools mimify multifile
  mutex new os2emxpath popen2 posixfile repr rexec rfc822 robotparser sets sgmllib sha sre statvfs stringold
  strop sunaudio thread tkColorChooser tkCommonDialog tkFileDialog tkFont tkMessageBox tkSimpleDialog toaiff
  ttk urllib2 urlparse user whichdb xmllib xmlrpclib
# Modules and names that only some releases from 3.6 on have.
ranges:
  "<3.10": >-
    collections.AsyncGenerator collections.AsyncIterable collections.AsyncIterator collections.Awaitable
    collections.ByteString collections.Callable collections.Collection collections.Container
    collections.Coroutine collections.Generator collections.Hashable collections.ItemsView
    collections.Iterable collections.Iterator collections.KeysView collections.Mapping collections.MappingView
    collections.MutableMapping collections.MutableSequence collections.MutableSet collections.Reversible
    collections.Sequence collections.Set collections.Sized collections.ValuesView formatter parser symbol
  "<3.11": >-
    asyncio.coroutine binhex gettext.bind_textdomain_codeset gettext.ldgettext gettext.ldngettext
    gettext.lgettext gettext.lngettext inspect.ArgSpec inspect.formatargspec inspect.getargspec inspect.k
    inspect.mod_dict inspect.v
  "<3.12": >-
    asynchat asyncore configparser.SafeConfigParser distutils imp importlib.abc.Finder
    importlib.util.contextmanager importlib.util.module_for_loader importlib.util.set_loader
    importlib.util.set_package locale.format pkgutil.ImpImporter pkgutil.ImpLoader smtpd
  "<3.13": >-
    aifc audioop cgi cgitb chunk configparser.LegacyInterpolation crypt imghdr lib2to3 locale.resetlocale
    mailcap nis nntplib ossaudiodev pipes re.template sndhdr spwd sunau telnetlib unittest.findTestCases
    unittest.getTestCaseNames unittest.makeSuite uu xdrlib
  "<3.14": >-
    ast.Bytes ast.Ellipsis ast.NameConstant ast.Num ast.Str asyncio.AbstractChildWatcher
    asyncio.FastChildWatcher asyncio.SafeChildWatcher asyncio.get_child_watcher asyncio.set_child_watcher
    pkgutil.find_loader pkgutil.get_loader urllib.request.FancyURLopener urllib.request.URLopener
  "<3.7": >-
    abc.WeakSet asyncio.async macurl2path typing.GenericMeta uuid.lib uuid.libname
  "<3.8": >-
    cgi.escape cgi.parse_qs cgi.parse_qsl macpath platform.DEV_NULL platform.dist platform.linux_distribution
    platform.popen sys.get_coroutine_wrapper sys.set_coroutine_wrapper time.clock
  "<3.9": >-
    dummy_threading fractions.gcd sys.callstats sys.getcheckinterval sys.setcheckinterval
  ">=3.10": >-
    abc.update_abstractmethods ast.Match ast.MatchAs ast.MatchClass ast.MatchMapping ast.MatchOr
    ast.MatchSequence ast.MatchSingleton ast.MatchStar ast.MatchValue ast.match_case ast.pattern
    base64.b32hexdecode base64.b32hexencode contextlib.aclosing dataclasses.KW_ONLY
    importlib.metadata.PackageMetadata importlib.metadata.packages_distributions
    importlib.resources.ResourceReader importlib.util.Loader inspect.get_annotations io.text_encoding
    itertools.pairwise platform.freedesktop_os_release statistics.correlation statistics.covariance
    statistics.linear_regression sys.orig_argv sys.stdlib_module_names threading.getprofile threading.gettrace
    types.EllipsisType types.NoneType types.NotImplementedType types.UnionType typing.Concatenate
    typing.ParamSpec typing.ParamSpecArgs typing.ParamSpecKwargs typing.TypeAlias typing.TypeGuard
    typing.is_typeddict
  ">=3.10,<3.11": >-
    importlib.abc.BinaryIO importlib.abc.Iterable importlib.abc.Text
  ">=3.10,<3.13": >-
    msilib
  ">=3.11": >-
    ast.TryStar asyncio.Barrier asyncio.BrokenBarrierError asyncio.Runner asyncio.TaskGroup asyncio.Timeout
    asyncio.timeout asyncio.timeout_at contextlib.chdir datetime.UTC enum.CONFORM enum.CONTINUOUS enum.EJECT
    enum.EnumCheck enum.EnumType enum.FlagBoundary enum.KEEP enum.NAMED_FLAGS enum.ReprEnum enum.STRICT
    enum.StrEnum enum.UNIQUE enum.global_enum enum.global_enum_repr enum.global_flag_repr enum.global_str
    enum.member enum.nonmember enum.pickle_by_enum_name enum.pickle_by_global_name enum.property enum.verify
    inspect.getmembers_static inspect.ismethodwrapper locale.getencoding logging.getLevelNamesMapping
    math.cbrt math.exp2 operator.call re.NOFLAG sys.exception tomllib typing.LiteralString typing.Never
    typing.NotRequired typing.Required typing.Self typing.TypeVarTuple typing.Unpack typing.assert_never
    typing.assert_type typing.clear_overloads typing.dataclass_transform typing.get_overloads
    typing.reveal_type unittest.doModuleCleanups unittest.enterModuleContext
  ">=3.12": >-
    ast.ParamSpec ast.TypeAlias ast.TypeVar ast.TypeVarTuple ast.type_param asyncio.create_eager_task_factory
    asyncio.eager_task_factory collections.abc.Buffer csv.QUOTE_NOTNULL csv.QUOTE_STRINGS inspect.AGEN_CLOSED
    inspect.AGEN_CREATED inspect.AGEN_RUNNING inspect.AGEN_SUSPENDED inspect.BufferFlags
    inspect.getasyncgenlocals inspect.getasyncgenstate inspect.markcoroutinefunction itertools.batched
    logging.getHandlerByName logging.getHandlerNames math.sumprod os.path.isjunction os.path.splitroot
    random.binomialvariate sys.activate_stack_trampoline sys.deactivate_stack_trampoline
    sys.getunicodeinternedsize sys.is_stack_trampoline_active threading.setprofile_all_threads
    threading.settrace_all_threads types.get_original_bases typing.TypeAliasType typing.override uuid.main
  ">=3.13": >-
    ast.PyCF_OPTIMIZED_AST asyncio.EventLoop asyncio.QueueShutDown base64.z85decode base64.z85encode
    configparser.MultilineContinuationError configparser.UNNAMED_SECTION copy.replace enum.EnumDict
    glob.translate importlib.resources.Anchor math.fma os.path.isdevdrive pathlib.UnsupportedOperation
    platform.AndroidVer platform.IOSVersionInfo platform.android_ver platform.ios_ver queue.ShutDown
    re.PatternError statistics.kde statistics.kde_random types.CapsuleType typing.NoDefault typing.ReadOnly
    typing.TypeIs typing.get_protocol_members typing.is_protocol warnings.deprecated
  ">=3.14": >-
    annotationlib ast.Interpolation ast.TemplateStr ast.compare asyncio.FrameCallGraphEntry
    asyncio.FutureCallGraph asyncio.capture_call_graph asyncio.format_call_graph
    asyncio.future_add_to_awaited_by asyncio.future_discard_from_awaited_by asyncio.print_call_graph
    compression concurrent.futures.InterpreterPoolExecutor configparser.InvalidWriteError
    configparser.UnnamedSectionDisabledError fnmatch.filterfalse functools.Placeholder heapq.heapify_max
    heapq.heappop_max heapq.heappush_max heapq.heappushpop_max heapq.heapreplace_max inspect.CO_HAS_DOCSTRING
    inspect.CO_METHOD inspect.ispackage io.Reader io.Writer operator.is_none operator.is_not_none
    os.path.ALLOW_MISSING platform.invalidate_caches sys.is_remote_debug_enabled sys.remote_exec
    tarfile.LinkFallbackError typing.evaluate_forward_ref uuid.MAX uuid.NIL uuid.uuid6 uuid.uuid7 uuid.uuid8
    zipfile.ZIP_ZSTANDARD
  ">=3.7": >-
    asyncio.BufferedProtocol asyncio.SendfileNotAvailableError asyncio.all_tasks asyncio.create_task
    asyncio.current_task asyncio.get_running_loop asyncio.run concurrent.futures.BrokenExecutor
    contextlib.AbstractAsyncContextManager contextlib.AsyncExitStack contextlib.asynccontextmanager
    contextlib.nullcontext contextvars dataclasses gc.freeze gc.get_freeze_count gc.unfreeze
    importlib.resources importlib.util.source_hash math.remainder queue.SimpleQueue re.Match re.Pattern
    sys.breakpointhook sys.get_coroutine_origin_tracking_depth sys.get_int_max_str_digits
    sys.set_coroutine_origin_tracking_depth sys.set_int_max_str_digits time.clock_gettime_ns
    time.clock_settime_ns time.monotonic_ns time.perf_counter_ns time.process_time_ns
    time.pthread_getcpuclockid time.thread_time time.thread_time_ns time.time_ns
    types.ClassMethodDescriptorType types.MethodDescriptorType types.MethodWrapperType
    types.WrapperDescriptorType types.resolve_bases typing.ForwardRef typing.OrderedDict uuid.Enum
    uuid.SafeUUID
  ">=3.7,<3.13": >-
    importlib.resources.Resource
  ">=3.7,<3.14": >-
    importlib.abc.ResourceReader
  ">=3.8": >-
    ast.FunctionType ast.NamedExpr ast.PyCF_ALLOW_TOP_LEVEL_AWAIT ast.PyCF_TYPE_COMMENTS ast.TypeIgnore
    ast.get_source_segment ast.type_ignore concurrent.futures.InvalidStateError functools.cached_property
    functools.singledispatchmethod gettext.dnpgettext gettext.dpgettext gettext.npgettext gettext.pgettext
    gzip.BadGzipFile importlib.metadata io.open_code math.comb math.dist math.isqrt math.perm math.prod
    multiprocessing.parent_process multiprocessing.shared_memory pickle.BYTEARRAY8 pickle.NEXT_BUFFER
    pickle.PickleBuffer pickle.READONLY_BUFFER platform.win32_edition platform.win32_is_iot shlex.join
    statistics.NormalDist statistics.fmean statistics.geometric_mean statistics.multimode statistics.quantiles
    sys.addaudithook sys.audit sys.pycache_prefix sys.unraisablehook tarfile.AbsoluteLinkError
    tarfile.AbsolutePathError tarfile.FilterError tarfile.LinkOutsideDestinationError
    tarfile.OutsideDestinationError tarfile.SpecialFileError tarfile.data_filter tarfile.fully_trusted_filter
    tarfile.tar_filter threading.ExceptHookArgs threading.excepthook threading.get_native_id types.CellType
    typing.Final typing.Literal typing.Protocol typing.SupportsIndex typing.TypedDict typing.final
    typing.get_args typing.get_origin typing.runtime_checkable unittest.IsolatedAsyncioTestCase
    unittest.addModuleCleanup zipfile.Path
  ">=3.8,<3.14": >-
    asyncio.MultiLoopChildWatcher asyncio.ThreadedChildWatcher
  ">=3.9": >-
    argparse.BooleanOptionalAction ast.main ast.unparse asyncio.Server asyncio.to_thread functools.cache
    gc.is_finalized graphlib importlib.resources.as_file importlib.resources.files inspect.ClassFoundException
    math.lcm math.nextafter math.ulp random.randbytes sys.platlibdir types.GenericAlias typing.Annotated
    zoneinfo
  ">=3.9,<3.11": >-
    importlib.abc.Protocol importlib.abc.runtime_checkable
  ">=3.9,<3.14": >-
    ast.IntEnum ast.auto ast.contextmanager ast.nullcontext asyncio.PidfdChildWatcher
    importlib.abc.Traversable importlib.abc.TraversableResources
