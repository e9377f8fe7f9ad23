"""Makes up a small closure from a seed: C and C++ sources that print what they bind to."""

import random
from dataclasses import dataclass, field

FUNCTIONS = ["f0", "f1", "f2", "f3", "f4", "getpagesize"]  # libc has the last one too
DATA = ["d0", "d1", "d2"]
LOCALS = ["t0", "t1", "t2"]
UNIQUE = ["u0"]
NAMES = FUNCTIONS + DATA + LOCALS + UNIQUE
VERSIONS = ["V1", "V2", "V3"]

PROLOGUE = """
#ifdef __cplusplus
extern "C" {
#endif
int printf(const char*, ...), dlclose(void*), address_number(const void*);
void *dlopen(const char*, int), *dlsym(void*, const char*);
struct Data { const char* text; int (*function)(void); long count; };
"""
EPILOGUE = "#ifdef __cplusplus\n}\n#endif\n"

# What the root library has besides. Addresses are printed as numbers, in order of appearance.
ROOTS_HELPERS = r"""
int dladdr(const void*, const char**), sprintf(char*, const char*, ...);
int dprintf(int, const char*, ...);
char *strrchr(const char*, int), *dlerror(void);
int address_number(const void* at) {
  static const void* seen[99];
  int n = 0;
  while (seen[n] && seen[n] != at) ++n;
  seen[n] = at;
  return n;
}
static void show(const char* what, void* function) {
  printf("%s %d\n", what, function ? ((int (*)(void))function)() : 0);
}
static int opened(const char* name, void* handle) {
  printf("%s opens %d\n", name, handle != 0);
  if (!handle) dprintf(2, "%s\n", dlerror());
  return handle != 0;
}
static void run(void* function) {
  if (function) ((void (*)(void))function)();
}
static const char* beside_me(const char* name) {
  static char path[4096];
  const char* info[4];
  dladdr(path, info);
  sprintf(path, "%.*s/%s", (int)(strrchr(info[0], '/') - info[0]), info[0], name);
  return path;
}
"""
LAZY, NOW, DEEP_BIND, GLOBAL = 1, 2, 8, 0x100


@dataclass
class Unit:
    """A library or a program."""
    name: str
    number: int
    needs: list[str] = field(default_factory=list)
    defines: list[str] = field(default_factory=list)
    uses: list[str] = field(default_factory=list)
    versions: list[str] = field(default_factory=list)
    cxx: bool = False
    source: str = ""
    version_script: str = ""
    compile_flags: list[str] = field(default_factory=list)
    link_flags: list[str] = field(default_factory=list)
    linker: str = "bfd"
    linked_before_versions: bool = False  # so that its references have none
    # For a plugin:
    mode: int = LAZY
    in_own_folder: bool = False  # under a file name that others have too
    outside: bool = False  # it is not merged
    binds_deep: bool = False  # it may be loaded by a dlopen with RTLD_DEEPBIND

    @property
    def path(self) -> str:
        return f"{self.name}/module.so" if self.in_own_folder else f"lib{self.name}.so"


@dataclass
class Closure:
    libraries: list[Unit]  # the first is the root library
    plugins: list[Unit]
    program: Unit  # may need any of the libraries
    client: Unit  # needs only the root library
    kept: list[str]
    flags: list[str]
    program_flags: list[str]


class Generator:
    def __init__(self, seed: int, target: str, loader: str, linkers: list[str]):
        self.random = random.Random(seed)
        self.target = target
        self.glibc = loader != "musl"
        self.reads_relr = loader in ("host", "newest")
        self.linkers = linkers

    def chance(self, odds: float) -> bool:
        return self.random.random() < odds

    def some(self, items: list, odds: float) -> list:
        return [item for item in items if self.chance(odds)]

    def define(self, unit: Unit, name: str, is_library: bool) -> str:
        mark = unit.number * 100 + NAMES.index(name)
        weak = "__attribute__((weak)) " if self.chance(0.2) else ""
        if name in DATA:
            return (f"static int {name}_own(void) {{ return {mark}; }}\n"
                    f'{weak}struct Data {name} = {{"{unit.name}", {name}_own, {mark}}};\n')
        if name in LOCALS:
            alignment = self.random.choice([8, 8, 16, 64])
            value = f' = {{"{unit.name}", 0, {mark}}}' if self.chance(0.7) else ""
            return f"__thread struct Data {name} __attribute__((aligned({alignment}))){value};\n"
        if name in UNIQUE:
            return (f'__asm__(".data\\n.balign 8\\n.globl {name}\\n.size {name}, 8\\n'
                    f'.type {name}, %gnu_unique_object\\n{name}: .quad {mark}\\n.text");\n'
                    f"extern long {name};\n")
        if is_library and len(unit.versions) > 1 and self.chance(0.4):
            old, new = unit.versions
            text = (f"int {name}_old{unit.number}(void) {{ return -{mark}; }}\n"
                    f'__asm__(".symver {name}_old{unit.number}, {name}@{old}");\n')
            if self.chance(0.8):
                text += (f"int {name}_new{unit.number}(void) {{ return {mark}; }}\n"
                         f'__asm__(".symver {name}_new{unit.number}, {name}@@{new}");\n')
            if name in unit.uses:
                unit.uses.remove(name)
            return text
        if is_library and name != "getpagesize" and self.chance(0.15) and self.glibc:
            return (f"static int {name}_chosen(void) {{ return {mark}; }}\n"
                    f"static int (*{name}_resolve(void))(void) {{ return {name}_chosen; }}\n"
                    f'int {name}(void) __attribute__((ifunc("{name}_resolve")));\n')
        protected = '__attribute__((visibility("protected"))) ' if self.chance(0.1) else ""
        return f"{weak}{protected}int {name}(void) {{ return {mark}; }}\n"

    def use(self, unit: Unit, name: str, is_library: bool) -> tuple[str, str]:
        """A declaration, and a statement that prints what it bound to."""
        optional = is_library and name not in unit.defines + LOCALS and self.chance(0.3)
        weak = " __attribute__((weak))" if optional else ""
        guard = f"if (&{name}) " if optional else ""
        say = f'{guard}printf("{unit.name} {name}'
        if name in DATA:
            return (f"extern struct Data {name}{weak};\n",
                    f'{say} %s %d %ld\\n", {name}.text, {name}.function(), {name}.count++);\n')
        if name in LOCALS:
            return (f"extern __thread struct Data {name};\n",
                    f'{say} %s %ld\\n", {name}.text ? {name}.text : "-", {name}.count++);\n')
        if name in UNIQUE:
            return f"extern long {name}{weak};\n", f'{say} %ld\\n", {name}++);\n'
        declaration = f"int {name}(void){weak};\n"
        if self.chance(0.6) or unit.binds_deep:
            return declaration, f'{say} %d\\n", {name}());\n'
        declaration += f"static int (*volatile {name}_pointer)(void) = {name};\n"
        return declaration, (f'{say} %d at %d\\n", {name}_pointer(), '
                             f"address_number((void*){name}_pointer));\n")

    def body(self, unit: Unit, is_library: bool, statements: str = "", last: str = "") -> str:
        text = "".join(self.define(unit, name, is_library) for name in unit.defines)
        if self.chance(0.5):
            alignment = self.random.choice([1, 4, 32, 64])
            text += f"static __thread char own[3] __attribute__((aligned({alignment})));\n"
            statements += (f'{{ char* volatile at = own; printf("{unit.name} own %d %d\\n", '
                           f"at[1]++, (int)((long)at % {alignment})); }}\n")
        for name in unit.uses:
            declaration, statement = self.use(unit, name, is_library)
            text += declaration
            statements += statement
        for when, word in ("constructor", "start"), ("destructor", "stop"):
            text += (f"__attribute__(({when})) static void {word}(void) "
                     f'{{ printf("{word} {unit.name}\\n"); }}\n')
        return text + f"void report_{unit.name}(void) {{\n{statements}{last}}}\n"

    def choose_flags(self, unit: Unit) -> None:
        unit.linker = self.random.choice(self.linkers)
        models = ["global-dynamic"] * 3 + ["initial-exec"]
        dialects = ["gnu", "gnu2"] if self.target == "x86_64" else ["trad", "desc"]
        unit.compile_flags += [f"-ftls-model={self.random.choice(models)}",
                               *self.some(["-fno-plt"], 0.2)]
        if unit.linker == "bfd":
            unit.compile_flags.append(f"-mtls-dialect={self.random.choice(dialects)}")
            if self.target == "x86_64" and self.reads_relr:
                unit.link_flags += self.some(["-Wl,-z,pack-relative-relocs"], 0.2)
        unit.link_flags += [self.random.choice(["-Wl,-z,lazy", "-Wl,-z,now"]),
                            *self.some(["-Wl,-z,norelro", "-Wl,--hash-style=sysv", "-s"], 0.15)]

    def library(self, name: str, number: int) -> Unit:
        unit = Unit(name, number, defines=self.some(NAMES, 0.3),
                    cxx=self.chance(0.15) and self.glibc)
        self.choose_flags(unit)
        unit.link_flags += self.some(["-Wl,-Bsymbolic", "-Wl,-Bsymbolic-functions"], 0.1)
        unit.linked_before_versions = self.chance(0.15)
        unit.versions = self.random.sample(VERSIONS, self.random.choice([0, 0, 1, 2]))
        for version, names in zip(unit.versions, (unit.defines[::2], unit.defines[1::3])):
            listed = "".join(f"{name}; " for name in names if name not in unit.version_script)
            unit.version_script += f"{version} {{ global: {listed}nothing_{version}; }};\n"
        return unit

    def lookups(self, others: list[Unit], plugins: list[Unit]) -> str:
        """Statements for the root library that go through dlopen and dlsym."""
        text = ""
        for unit in self.some(others, 0.3) + plugins:
            path = f'beside_me("{unit.path}")' if unit.in_own_folder else f'"{unit.path}"'
            text += f"handle = dlopen({path}, {unit.mode});\n"
            text += f'if (opened("{unit.name}", handle)) {{\n'
            # A merged plugin's lazy calls bind when it is loaded, so each makes them at once.
            for plugin in plugins if unit in plugins else []:
                text += f'run(dlsym(handle, "report_{plugin.name}"));\n'
            for name in self.some(FUNCTIONS, 0 if unit.outside else 0.4):
                text += f'show("{name} in {unit.name}", dlsym(handle, "{name}"));\n'
            text += "}\n" if unit in plugins else "dlclose(handle);\n}\n"
        for name in self.some(FUNCTIONS, 0.2):
            text += f'show("{name} by default", dlsym(0, "{name}"));\n'
        return text

    def write_libraries(self, libraries: list[Unit], plugins: list[Unit]) -> None:
        for unit in libraries + plugins:
            # Each frame of the exception's way down is in another library.
            later = [other for other in libraries if other.number > unit.number]
            declarations = "".join(f"void report_{other.name}(void), down_{other.name}(void);\n"
                                   for other in later)
            down = f"down_{later[0].name}();" if later else "throw 7;" if unit.cxx else ""
            if unit.cxx:
                down = (f'try {{ {down} }} catch (int n) {{ printf("{unit.name} caught %d\\n", n);'
                        f"{' throw;' if any(u.cxx for u in libraries[:unit.number]) else ''} }}")
            text = declarations + f"void down_{unit.name}(void) {{ {down} }}\n"
            statements = lookups = ""
            if unit.number == 0:
                text += ROOTS_HELPERS
                statements = "".join(f"report_{other.name}();\n" for other in later)
                statements += "down_l0();\n"
                if plugins or self.chance(0.3):
                    lookups = "void* handle;\n" + self.lookups(later, plugins)
            unit.source = PROLOGUE + text + self.body(unit, True, statements, lookups) + EPILOGUE

    def executable(self, name: str, needs: list[Unit], overridable: list[str]) -> Unit:
        offered = [n for n in NAMES if n not in UNIQUE and any(n in u.defines for u in needs)]
        unit = Unit(name, 9, needs=[u.name for u in needs], uses=self.some(offered, 0.4))
        self.choose_flags(unit)
        unit.defines = self.some([n for n in overridable if n not in UNIQUE + FUNCTIONS[-1:]], 0.1)
        fixed = overridable and self.chance(0.4)
        unit.compile_flags.append("-fno-PIE" if fixed else "-fPIE")
        unit.link_flags += ["-no-pie" if fixed else "-pie", "-rdynamic"]
        unit.source = PROLOGUE + self.body(unit, False) + f"""
            void report_l0(void);
            int pthread_create(unsigned long*, void*, void* (*)(void*), void*);
            int pthread_join(unsigned long, void**);
            static void* work(void* unused) {{ report_{name}(); report_l0(); return unused; }}
            int main(void) {{
              unsigned long thread;
              work(0);
              return pthread_create(&thread, 0, work, 0) || pthread_join(thread, 0);
            }}
            """
        return unit

    def plugins(self, libraries: list[Unit], members_are_public: bool) -> list[Unit]:
        """In the order in which they are opened.

        Outside files cannot see merged plugins' symbols, so they come first and need none. Their
        own closure has the whole merged file, so nothing searches that first.
        """
        plugins = [self.library(f"p{n}", n) for n in self.some([10, 11, 12, 13], 0.6)]
        for position, unit in enumerate(plugins):
            unit.outside = (self.glibc and members_are_public and self.chance(0.4)
                            and all(earlier.outside for earlier in plugins[:position]))
            unit.in_own_folder = self.chance(0.3)
            unit.mode = self.random.choice([LAZY, NOW]) | sum(
                self.some([GLOBAL, DEEP_BIND] if self.glibc and not unit.outside else [GLOBAL],
                          0.3))
        merged_by_name = [unit for unit in plugins if not unit.outside and not unit.in_own_folder]
        for unit in plugins:
            others = [other for other in merged_by_name if other is not unit and not unit.outside]
            unit.needs = [other.name for other in self.some(libraries + others, 0.3)]
        for unit in plugins:
            unit.binds_deep = bool(unit.mode & DEEP_BIND) or any(
                unit.name in other.needs for other in plugins) and any(
                other.mode & DEEP_BIND for other in plugins)
        return plugins

    def closure(self) -> Closure:
        libraries = [self.library(f"l{n}", n) for n in range(self.random.randint(2, 6))]
        for unit in libraries[1:]:
            earlier = libraries[:unit.number]
            for parent in {self.random.choice(earlier).number, self.random.choice(earlier).number}:
                libraries[parent].needs.append(unit.name)
            unit.needs += [other.name for other in self.some(earlier[1:], 0.1)]  # cycles
        # With these flags, a host is not meant to override anything.
        flags = self.random.choice([[], [], [], [], ["--export=root"], ["--bind-functions"]])
        plugins = self.plugins(libraries, "--export=root" not in flags) if self.chance(0.5) else []
        for unit in libraries + plugins:
            self.random.shuffle(unit.needs)
            in_sight = libraries + [unit]
            for other in plugins if unit in plugins else []:
                if other.name in unit.needs or other.mode & GLOBAL and other.number < unit.number:
                    in_sight.append(other)
            unit.uses = self.some([n for n in NAMES if any(n in u.defines for u in in_sight)], 0.5)
            # These may get another instance of a unique symbol; see docs/limits.md.
            if unit.outside or unit.binds_deep:
                unit.uses = [name for name in unit.uses if name not in UNIQUE]
        self.write_libraries(libraries, plugins)

        extra = self.some(libraries[1:], 0.3)
        program = self.executable("program", self.random.sample(
            libraries[:1] + extra, len(extra) + 1), NAMES)
        client = self.executable("client", libraries[:1], [] if flags else NAMES)
        kept = [unit.name for unit in self.some(libraries[1:], 0.15)]
        return Closure(libraries, plugins, program, client, kept, flags,
                       self.some(["--fixed-address"], 0.15))
