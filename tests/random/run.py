#!/usr/bin/env python3
"""Builds random closures, runs them unmerged and merged, and compares what they print.

Each runs as a program, as a linked library and as a library opened with dlopen, and in those three
ways as a bundle too. They must agree, unless sold refused for a reason in docs/limits.md. A warning
excuses only the lines about the symbols that it names, and never a crash. closures.sh gives this
script its flags.
"""

import argparse
import collections
import concurrent.futures
import itertools
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from closure import Closure, Generator, Unit

REFUSALS = "one file cannot keep|will bind .* differently(.|\n)*fails verification"
HOST = """
void *dlopen(const char*, int), *dlsym(void*, const char*);
int dlclose(void*);
int main(int argc, char** argv) {
  const char how = argc > 2 ? argv[2][0] : 0; /* "close" or "global" */
  void* handle = dlopen(argv[1], how == 'g' ? 0x101 : 1);
  if (handle) ((void (*)(void))dlsym(handle, "report_l0"))();
  return !handle || (how == 'c' && dlclose(handle));
}
"""


class Unusable(Exception):
    """A linker or the loader rejects the unmerged closure."""


def symbols_warned_of(messages: str) -> set[str]:
    names = set(re.findall(r"will bind (\w+)\S* differently", messages))
    for listed in re.findall(r"define the same symbols.*\n +symbols: +(.*)", messages):
        names.update(re.findall(r"\w+", listed))
    return names


def without_symbols(lines: list[str], names: set[str]) -> list[str]:
    """Addresses are printed as numbers, given in order of appearance, and so need new ones."""
    numbers: dict[str, int] = {}
    return [re.sub(r" at (\d+)$", lambda at: f" at {numbers.setdefault(at[1], len(numbers))}", line)
            for line in lines if names.isdisjoint(line.split())]


def until_first_plugin(lines: list[str]) -> list[str]:
    return list(itertools.takewhile(lambda line: not re.search(r"\bp1\d\b", line), lines))


class Machine:
    def __init__(self, arguments: argparse.Namespace, scratch: Path):
        self.target = target = arguments.target
        self.cc, self.run, self.search = arguments.cc, arguments.run, arguments.search
        self.scratch = scratch
        self.musl = arguments.loader == "musl"
        self.sorts_depth_first = arguments.loader not in ("2.17", "2.28")
        self.linkers = []
        for linker in "bfd", "gold", "lld", "mold":
            path = shutil.which(f"{target}-linux-gnu-ld.{linker}")
            path = path or shutil.which(f"ld.{linker}")
            if path:
                (scratch / linker).mkdir()
                (scratch / linker / "ld").symlink_to(path)
                self.linkers.append(linker)
        self.host = scratch / "host"
        subprocess.run([*self.cc, "-x", "c", "-", "-o", self.host, "-pthread", "-ldl"], input=HOST,
                       text=True, check=True)


class Trial:
    def __init__(self, sold: Path, machine: Machine, closure: Closure, folder: Path):
        self.sold, self.machine, self.closure, self.folder = sold, machine, closure, folder

    def call(self, command: list) -> subprocess.CompletedProcess:
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True,
                              errors="replace", timeout=60)

    def cc(self, *arguments) -> None:
        if self.call([*self.machine.cc, *arguments]).returncode != 0:
            raise Unusable

    def link(self, unit: Unit, output: str, *flags: str) -> None:
        self.cc(f"-B{self.machine.scratch / unit.linker}", f"{unit.name}.o", "-o", output,
                "-Wl,--no-as-needed", *unit.link_flags, *flags)

    def build(self) -> None:
        """Each library is linked against drafts of the others, which allows cycles."""
        closure = self.closure
        libraries = closure.libraries + closure.plugins
        for name in "in", "draft", "unversioned":
            (self.folder / name).mkdir()
        for unit in libraries + [closure.program, closure.client]:
            source = self.folder / (unit.name + (".cc" if unit.cxx else ".c"))
            source.write_text(unit.source)
            self.cc("-c", "-O1", "-w", "-fexceptions", "-fno-builtin", "-fPIC",
                    *unit.compile_flags, source)
        shared = {}
        for unit in libraries:
            shared[unit.name] = ["-shared", f"-Wl,-soname,lib{unit.name}.so"]
            if unit.versions:
                (self.folder / f"{unit.name}.map").write_text(unit.version_script)
                shared[unit.name].append(f"-Wl,--version-script={unit.name}.map")
            self.link(unit, f"draft/lib{unit.name}.so", "-nostdlib", *shared[unit.name])
            if any(unit.name in u.needs for u in libraries if u.linked_before_versions):
                self.cc("-shared", "-nostdlib", "-x", "c", os.devnull, "-o",
                        f"unversioned/lib{unit.name}.so")
        for unit in libraries:
            (self.folder / "in" / unit.path).parent.mkdir(exist_ok=True)
            self.link(unit, f"in/{unit.path}", *shared[unit.name],
                      "-Wl,-rpath,$ORIGIN/.." if unit.in_own_folder else "-Wl,-rpath,$ORIGIN",
                      "-Lunversioned" if unit.linked_before_versions else "-Ldraft",
                      *(f"-l{need}" for need in unit.needs), "-ldl", *["-lstdc++"][:unit.cxx])
        for unit in closure.program, closure.client:
            self.link(unit, f"in/{unit.name}", "-Ldraft", "-Wl,-rpath,$ORIGIN", "-pthread",
                      "-Wl,--allow-shlib-undefined", *(f"-l{need}" for need in unit.needs))

    def merge(self, root: str, flags: list[str]) -> tuple[subprocess.CompletedProcess, set[str]]:
        """Fills out/ with the merged root and the files that stay outside, and no member."""
        shutil.rmtree(self.folder / "out", ignore_errors=True)
        (self.folder / "out").mkdir()
        for name in self.closure.kept:
            flags = flags + ["-e", f"lib{name}.so"]
        for unit in self.closure.plugins:
            if unit.outside:
                (self.folder / "out" / unit.path).parent.mkdir(exist_ok=True)
                shutil.copy(self.folder / "in" / unit.path, self.folder / "out" / unit.path)
            else:
                flags = flags + ["--add-plugin", f"in/{unit.path}"]
        result = self.call([self.sold, f"in/{root}", "-o", f"out/{root}", "--check-output",
                            "--report", "report.json", *self.machine.search, *flags])
        kept = {unit.name for unit in self.closure.plugins if unit.outside}
        if result.returncode == 0:
            for library in json.loads((self.folder / "report.json").read_text())["libraries"]:
                if library["status"] == "kept" and (self.folder / "in" / library["name"]).exists():
                    shutil.copy(self.folder / "in" / library["name"], self.folder / "out")
                    kept.add(library["name"][3:-3])
            shutil.copy(self.folder / "in/client", self.folder / "out")
        return result, kept

    def bundle(self) -> tuple[subprocess.CompletedProcess, set[str]]:
        """Fills out/ with a bundle of the programs, the root library and all that it opens."""
        libraries, tree = self.closure.libraries, self.folder / "tree"
        carried = [unit for unit in libraries[1:] if f'"{unit.path}"' not in libraries[0].source]
        shutil.copytree(self.folder / "in", tree,
                        ignore=shutil.ignore_patterns(*(unit.path for unit in carried)))
        shutil.rmtree(self.folder / "out", ignore_errors=True)
        # -L comes before a run path, so it must not lead to the libraries that the tree has.
        (self.folder / "system").mkdir()
        for unit in carried:
            shutil.copy(self.folder / "in" / unit.path, self.folder / "system")
        result = self.call([self.sold, "--bundle", tree, "-o", "out", "--check-output",
                            "-L", "system", *self.machine.search])
        # Those with static TLS, and what they need, may start early.
        early = {unit.name for unit in carried if "-ftls-model=initial-exec" in unit.compile_flags}
        for _ in libraries:
            early |= {need for unit in libraries if unit.name in early for need in unit.needs}
        return result, early

    def events_in_any_order(self, command: list) -> tuple[str, ...]:
        """The beginnings of the lines whose order docs/limits.md says that a merge may change."""
        if not self.machine.sorts_depth_first:
            return "start ", "stop "
        # The loader sorts outside files among the libraries that they need, and it now knows one.
        if any(unit.outside for unit in self.closure.plugins):
            return ("stop ",)
        # musl stops a plugin before the program that was linked against its opener.
        if self.machine.musl and self.closure.plugins and command[0] == "{}/client":
            return ("stop ",)
        # Under dlopen, glibc also orders destructors by the bindings that happen to have been
        # made. Merged members stop as they would have if the root had been linked.
        trace = self.call(["env", "LD_DEBUG=files,bindings", *self.machine.run,
                           *(str(word).format("in") for word in command)]).stderr
        users = re.findall(r"needed by (\S+) .*relocation dependency", trace)
        if command[0] == self.machine.host and users:
            return ("stop ",)
        # Plugins do stop before those that they are bound to. But glibc does not count one that
        # cannot be unloaded, and takes several in the order of the first calls.
        if len(set(users)) < len(users) or re.search(r"marking \S*p1\d\S* .* NODELETE", trace):
            return ("stop ",)
        # Such a binding can close a cycle, and where glibc breaks it depends on all earlier sorts.
        if users and any(need[0] == "p" for unit in self.closure.plugins for need in unit.needs):
            return ("stop ",)
        return ()

    def compare(self, command: list, merge: subprocess.CompletedProcess, kept: set[str]) -> str:
        events = self.events_in_any_order(command)
        errors = []

        def run(side: str) -> tuple[int, list[str]]:
            result = self.call(self.machine.run + [str(word).format(side) for word in command])
            # The loader has little room for the TLS of what it opens later. Plugins that are
            # merged do not need any.
            if side == "in" and "TLS" in result.stderr:
                return 1, []
            errors.append(result.stderr)
            lines = result.stdout.splitlines()
            # Under dlopen, glibc adds a plugin's closure to the scope of each library in it.
            if command[0] == self.machine.host and self.closure.plugins:
                lines = [line for line in lines if " by default " not in line]
            unordered = [line for line in lines if line.startswith(events)]
            lines = [line for line in lines if line not in unordered] + sorted(unordered)
            # Kept libraries start before all members, so only the members' order counts.
            aside = [line for line in lines if re.fullmatch(r"(start|stop) \w+", line)
                     and line.split()[1] in kept]
            return result.returncode, [line for line in lines if line not in aside] + sorted(aside)

        before = run("in")
        if before[0] != 0:
            return "unusable"
        if re.search(REFUSALS, merge.stderr):
            return "refused"
        if merge.returncode != 0:
            return f"FAILED to merge:\n{merge.stderr}"
        after = run("out")
        if before == after:
            return "agree"
        # The host exits with 1, having printed nothing, if dlopen fails.
        if command[0] == self.machine.host and after == (1, []) and "static TLS" in merge.stderr:
            return "does not open, as sold warned"
        if "all plugins are bound at start-up" in merge.stderr:
            if after[0] != 0 and not after[1] and "may now stop the whole file" in merge.stderr:
                return "does not open, as sold warned"
            before = before[0], until_first_plugin(before[1])
            after = after[0], until_first_plugin(after[1])
        names = symbols_warned_of(merge.stderr)
        if after[0] == 0 and without_symbols(before[1], names) == without_symbols(after[1], names):
            return "differ, as sold warned"
        pairs = [(a, b) for a, b in zip(before[1] + ["(end)"], after[1] + ["(end)"]) if a != b]
        return (f"FAILED: {command[-2:]} exits with {after[0]};"
                f" before and after: {pairs[:3]} {errors}")

    def run(self) -> list[str]:
        try:
            self.build()
        except Unusable:
            return ["unusable"]
        return self.run_merged() + self.run_bundled()

    def run_bundled(self) -> list[str]:
        bundled = self.bundle()
        commands: list[list] = [["{}/program"], ["{}/client"]]
        if not (self.machine.musl and self.closure.plugins):
            commands.append([self.machine.host, "{}/libl0.so"])
        return [self.compare(command, *bundled).replace("FAILED", "FAILED as a bundle")
                for command in commands]

    def run_merged(self) -> list[str]:
        closure = self.closure
        merged = self.merge("program", closure.flags + closure.program_flags)
        verdicts = [self.compare(["{}/program"], *merged)]
        merged = self.merge("libl0.so", closure.flags)
        verdicts.append(self.compare(["{}/client"], *merged))
        # musl's dlopen would search the host's run path for plugins, and not the library's.
        if self.machine.musl and closure.plugins:
            return verdicts
        # A local library's members are in sight of an outside file that needs any one of them.
        if not any(unit.outside for unit in closure.plugins):
            verdicts.append(self.compare([self.machine.host, "{}/libl0.so"], *merged))
        # An open plugin holds the whole merged file, where it held only what it needed.
        how = "global" if closure.plugins else "close"
        verdicts.append(self.compare([self.machine.host, "{}/libl0.so", how], *merged))
        return verdicts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sold", type=Path)
    parser.add_argument("--first", type=int, default=1, help="the first seed")
    parser.add_argument("--count", type=int, default=40)
    parser.add_argument("--target", required=True)
    parser.add_argument("--loader", required=True, help="host, musl, newest, or a glibc release")
    parser.add_argument("--cc", type=shlex.split, required=True)
    parser.add_argument("--run", type=shlex.split, required=True, help="goes before each program")
    parser.add_argument("--search", type=shlex.split, required=True, help="flags for sold")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="copy failing closures here")
    arguments = parser.parse_args()
    counts: collections.Counter[str] = collections.Counter()
    with tempfile.TemporaryDirectory() as scratch:
        machine = Machine(arguments, Path(scratch))

        def attempt(seed: int) -> list[str]:
            closure = Generator(seed, machine.target, arguments.loader, machine.linkers).closure()
            with tempfile.TemporaryDirectory() as folder:
                verdicts = Trial(arguments.sold.resolve(), machine, closure, Path(folder)).run()
                if arguments.keep and any(v.startswith("FAILED") for v in verdicts):
                    shutil.copytree(folder, arguments.keep / str(seed), dirs_exist_ok=True)
            return verdicts

        seeds = range(arguments.first, arguments.first + arguments.count)
        with concurrent.futures.ThreadPoolExecutor(arguments.jobs) as pool:
            for seed, verdicts in zip(seeds, pool.map(attempt, seeds)):
                counts["closures that ran"] += set(verdicts) != {"unusable"}
                for verdict in verdicts:
                    failed = verdict.startswith("FAILED")
                    counts["FAILED" if failed else verdict] += 1
                    if failed:
                        print(f"seed {seed}: {verdict}", flush=True)
    print(", ".join(f"{verdict}: {count}" for verdict, count in sorted(counts.items())))
    return int(counts["FAILED"] > 0 or counts["closures that ran"] * 2 < arguments.count)


if __name__ == "__main__":
    sys.exit(main())
