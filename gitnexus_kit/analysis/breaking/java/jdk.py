"""What the kit knows of Java's own types. Of any other library's it knows only the name."""

from __future__ import annotations

from gitnexus_kit.analysis.rules.base import name_set

OBJECT = "java.lang.Object"
BOXES = {
    "boolean": "java.lang.Boolean", "byte": "java.lang.Byte", "char": "java.lang.Character",
    "short": "java.lang.Short", "int": "java.lang.Integer", "long": "java.lang.Long",
    "float": "java.lang.Float", "double": "java.lang.Double",
}  # fmt: skip
# A number fits a type that is at least as wide. The narrow ones also take a constant `int`.
WIDTHS = {"byte": 0, "char": 0, "short": 0, "int": 0, "long": 1, "float": 2, "double": 3}

# By package: types, each with its nearest supertypes among those that are listed here.
_TYPES = {
    "java.io": """
        Closeable:AutoCloseable EOFException:IOException File:Comparable,Serializable
        FileNotFoundException:IOException Flushable IOException:Exception InputStream:Closeable
        OutputStream:Closeable,Flushable Reader:Closeable Serializable
        UncheckedIOException:RuntimeException Writer:Appendable,Closeable,Flushable
    """,
    "java.lang": """
        Appendable AutoCloseable Boolean:Comparable,Serializable Byte:Comparable,Number
        CharSequence Character:Comparable,Serializable Class:Serializable
        ClassNotFoundException:Exception CloneNotSupportedException:Exception Cloneable Comparable
        Double:Comparable,Number Enum:Comparable,Serializable Error:Throwable Exception:Throwable
        Float:Comparable,Number IllegalArgumentException:RuntimeException
        IllegalStateException:RuntimeException Integer:Comparable,Number
        InterruptedException:Exception Iterable Long:Comparable,Number Number:Serializable Object
        Record Runnable RuntimeException:Exception Short:Comparable,Number
        String:CharSequence,Comparable,Serializable
        StringBuilder:Appendable,CharSequence,Comparable,Serializable Throwable:Serializable
    """,
    "java.lang.annotation": "Annotation",
    "java.math": "BigDecimal:Comparable,Number BigInteger:Comparable,Number",
    "java.net": """
        URI:Comparable,Serializable URISyntaxException:Exception URL:Serializable
        MalformedURLException:IOException
    """,
    "java.nio.charset": "Charset:Comparable",
    "java.nio.file": "Path:Comparable,Iterable",
    "java.security": "GeneralSecurityException:Exception",
    "java.sql": "SQLException:Exception,Iterable",
    "java.text": "ParseException:Exception",
    "java.time": """
        Duration:Comparable,Serializable Instant:Comparable,Serializable
        LocalDate:Comparable,Serializable LocalDateTime:Comparable,Serializable
    """,
    "java.util": """
        ArrayDeque:Cloneable,Deque,Serializable ArrayList:Cloneable,List,Serializable
        Collection:Iterable Comparator Stack:Vector Vector:Cloneable,List,Serializable
        Date:Cloneable,Comparable,Serializable Deque:Queue HashMap:Cloneable,Map,Serializable
        HashSet:Cloneable,Serializable,Set Iterator LinkedHashMap:HashMap LinkedHashSet:HashSet
        LinkedList:Cloneable,Deque,List,Serializable List:Collection Map Optional Queue:Collection
        Set:Collection TreeMap:Cloneable,Map,Serializable TreeSet:Cloneable,Serializable,Set
        UUID:Comparable,Serializable
    """,
    "java.util.concurrent": """
        Callable CompletableFuture:Future ExecutionException:Exception Future
        TimeoutException:Exception
    """,
    "java.util.function": """
        BiConsumer BiFunction BiPredicate BinaryOperator:BiFunction BooleanSupplier Consumer
        Function IntBinaryOperator IntConsumer IntFunction IntPredicate IntSupplier
        IntUnaryOperator Predicate Supplier ToIntFunction UnaryOperator:Function
    """,
    "java.util.stream": "Stream:AutoCloseable",
}


def _read_types() -> tuple[dict[str, str], dict[str, list[str]]]:
    full_names, nearest = {}, {}
    for package, entries in _TYPES.items():
        for entry in entries.split():
            name, *parents = entry.replace(":", ",").split(",")
            full_names[name] = f"{package}.{name}"
            nearest[name] = parents
    by_full_name = {}
    for name, parents in nearest.items():
        by_full_name[full_names[name]] = [full_names[parent] for parent in parents]
    return full_names, by_full_name


FULL_NAMES, PARENTS = _read_types()


def _full(names: str) -> frozenset[str]:
    return frozenset(FULL_NAMES[name] for name in names.split())


FINAL = _full("Class Duration Instant LocalDate LocalDateTime Optional String StringBuilder UUID")
FINAL |= frozenset(BOXES.values())
MAPS = _full("HashMap LinkedHashMap Map TreeMap")
COLLECTIONS = _full("""
    ArrayDeque ArrayList Collection Deque HashSet Iterable LinkedHashSet LinkedList List Queue Set
    Stack TreeSet Vector
""")
HOLDERS = COLLECTIONS | _full("CompletableFuture Future Iterator Optional Stream Supplier")

# How many parameters a lambda of each type has.
LAMBDA_SIZES = {
    **dict.fromkeys(_full("BooleanSupplier Callable IntSupplier Runnable Supplier"), 0),
    **dict.fromkeys(_full("Consumer Function Predicate ToIntFunction UnaryOperator"), 1),
    **dict.fromkeys(_full("IntConsumer IntFunction IntPredicate IntUnaryOperator"), 1),
    **dict.fromkeys(_full("BiConsumer BiFunction BiPredicate BinaryOperator"), 2),
    **dict.fromkeys(_full("Comparator IntBinaryOperator"), 2),
}

_OF_ERRORS = name_set("""
    addSuppressed fillInStackTrace getCause getLocalizedMessage getMessage getStackTrace
    getSuppressed initCause printStackTrace setStackTrace
""")
# All methods that these add to those of `Object`. None of them has a field to inherit.
METHODS = {
    OBJECT: name_set("clone equals finalize getClass hashCode notify notifyAll toString wait"),
    **dict.fromkeys(_full("Cloneable Record Serializable"), name_set("")),
    **dict.fromkeys(_full("AutoCloseable Closeable"), name_set("close")),
    **dict.fromkeys(_full("Error Exception IOException RuntimeException Throwable"), _OF_ERRORS),
    "java.io.Flushable": name_set("flush"),
    "java.lang.Comparable": name_set("compareTo"),
    "java.lang.Enum": name_set("""
        compareTo describeConstable getDeclaringClass name ordinal valueOf values
    """),
    "java.lang.Iterable": name_set("forEach iterator spliterator"),
    "java.lang.Runnable": name_set("run"),
    "java.lang.String": name_set("""
        charAt chars codePointAt codePointBefore codePointCount codePoints compareTo
        compareToIgnoreCase concat contains contentEquals copyValueOf describeConstable endsWith
        equalsIgnoreCase format formatted getBytes getChars indent indexOf intern isBlank isEmpty
        join lastIndexOf length lines matches offsetByCodePoints regionMatches repeat replace
        replaceAll replaceFirst resolveConstantDesc split splitWithDelimiters startsWith strip
        stripIndent stripLeading stripTrailing subSequence substring toCharArray toLowerCase
        toUpperCase transform translateEscapes trim valueOf
    """),
    "java.lang.annotation.Annotation": name_set("annotationType"),
    "java.util.Optional": name_set("""
        empty filter flatMap get ifPresent ifPresentOrElse isEmpty isPresent map of ofNullable or
        orElse orElseGet orElseThrow stream
    """),
}

# The types of `java.lang`, which need no import. Any name that ends in Error is taken for one.
_IMPLICIT = name_set("""
    Appendable AutoCloseable Boolean Byte CharSequence Character Class ClassLoader ClassValue
    Cloneable Comparable Compiler Deprecated Double Enum Float FunctionalInterface IO
    InheritableThreadLocal Integer Iterable Long Math Module ModuleLayer Number Object Override
    Package Process ProcessBuilder ProcessHandle Readable Record Runnable Runtime RuntimePermission
    SafeVarargs ScopedValue SecurityManager Short StableValue StackTraceElement StackWalker
    StrictMath String StringBuffer StringBuilder SuppressWarnings System Thread ThreadDeath
    ThreadGroup ThreadLocal Throwable Void
""")
_IMPLICIT_EXCEPTIONS = name_set("""
    Arithmetic ArrayIndexOutOfBounds ArrayStore ClassCast ClassNotFound CloneNotSupported
    EnumConstantNotPresent IllegalAccess IllegalArgument IllegalCaller IllegalMonitorState
    IllegalState IllegalThreadState IndexOutOfBounds Instantiation Interrupted LayerInstantiation
    Match NegativeArraySize NoSuchField NoSuchMethod NullPointer NumberFormat ReflectiveOperation
    Runtime Security StringIndexOutOfBounds TypeNotPresent UnsupportedOperation WrongThread
""")

# All types of the two packages that are most often imported whole, as of Java 25.
PACKAGES = {
    "java.util": name_set("""
        AbstractCollection AbstractList AbstractMap AbstractQueue AbstractSequentialList AbstractSet
        ArrayDeque ArrayList Arrays Base64 BitSet Calendar Collection Collections Comparator
        ConcurrentModificationException Currency Date Deque Dictionary DoubleSummaryStatistics
        DuplicateFormatFlagsException EmptyStackException EnumMap EnumSet Enumeration EventListener
        EventListenerProxy EventObject FormatFlagsConversionMismatchException Formattable
        FormattableFlags Formatter FormatterClosedException GregorianCalendar HashMap HashSet
        Hashtable HexFormat IdentityHashMap IllegalFormatCodePointException
        IllegalFormatConversionException IllegalFormatException IllegalFormatFlagsException
        IllegalFormatPrecisionException IllegalFormatWidthException IllformedLocaleException
        InputMismatchException IntSummaryStatistics InvalidPropertiesFormatException Iterator
        LinkedHashMap LinkedHashSet LinkedList List ListIterator ListResourceBundle Locale
        LongSummaryStatistics Map MissingFormatArgumentException MissingFormatWidthException
        MissingResourceException NavigableMap NavigableSet NoSuchElementException Objects Observable
        Observer Optional OptionalDouble OptionalInt OptionalLong PrimitiveIterator PriorityQueue
        Properties PropertyPermission PropertyResourceBundle Queue Random RandomAccess
        ResourceBundle Scanner SequencedCollection SequencedMap SequencedSet
        ServiceConfigurationError ServiceLoader Set SimpleTimeZone SortedMap SortedSet Spliterator
        Spliterators SplittableRandom Stack StringJoiner StringTokenizer TimeZone Timer TimerTask
        TooManyListenersException TreeMap TreeSet UUID UnknownFormatConversionException
        UnknownFormatFlagsException Vector WeakHashMap
    """),
    "java.io": name_set("""
        BufferedInputStream BufferedOutputStream BufferedReader BufferedWriter ByteArrayInputStream
        ByteArrayOutputStream CharArrayReader CharArrayWriter CharConversionException Closeable
        Console DataInput DataInputStream DataOutput DataOutputStream EOFException Externalizable
        File FileDescriptor FileFilter FileInputStream FileNotFoundException FileOutputStream
        FilePermission FileReader FileWriter FilenameFilter FilterInputStream FilterOutputStream
        FilterReader FilterWriter Flushable IOError IOException InputStream InputStreamReader
        InterruptedIOException InvalidClassException InvalidObjectException LineNumberInputStream
        LineNumberReader NotActiveException NotSerializableException ObjectInput ObjectInputFilter
        ObjectInputStream ObjectInputValidation ObjectOutput ObjectOutputStream ObjectStreamClass
        ObjectStreamConstants ObjectStreamException ObjectStreamField OptionalDataException
        OutputStream OutputStreamWriter PipedInputStream PipedOutputStream PipedReader PipedWriter
        PrintStream PrintWriter PushbackInputStream PushbackReader RandomAccessFile Reader
        SequenceInputStream Serial Serializable SerializablePermission StreamCorruptedException
        StreamTokenizer StringBufferInputStream StringReader StringWriter SyncFailedException
        UTFDataFormatException UncheckedIOException UnsupportedEncodingException
        WriteAbortedException Writer
    """),
}


def may_need_no_import(name: str) -> bool:
    if name in FULL_NAMES:
        return FULL_NAMES[name] == f"java.lang.{name}"
    if name.endswith("Exception"):
        return name.removesuffix("Exception") in _IMPLICIT_EXCEPTIONS
    return name in _IMPLICIT or name.endswith("Error")


def ancestors_of(name: str) -> set[str]:
    """Of a listed type: itself, and all listed ones that it extends."""
    return {name, OBJECT}.union(*map(ancestors_of, PARENTS[name]))
