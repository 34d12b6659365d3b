#!/usr/bin/env python3
"""Writes libspinifex, without its transport, as spinifex.c and spinifex.h.

The sources are joined with their comments, each after the headers that it includes. Whatever
spinifex.h does not declare becomes static, and the names that are private to a file get its number.
It needs a C compiler, `cc`, to work out two tables.
"""
import argparse
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Dict, Iterator, List, NamedTuple, Set

ROOT = Path(__file__).resolve().parent.parent
HEADER = ROOT / "clients/c/include/spinifex/spinifex.h"
PROLOGUE = ROOT / "clients/c/single_file/prologue.h"
INCLUDE_FOLDERS = [ROOT / "src", ROOT / "clients/c/src"]

TABLE_MAKERS = "src/core/*/*_make.c"
PORTABLE = [
    "src/core/*/*.c",
    "src/assets/packs/archive.c",
    "src/assets/packs/calibration_file.c",
    "src/assets/packs/model_table.c",
    "src/assets/packs/pack.c",
    "src/assets/previews/ground*.c",
    "src/platform/tasks.c",
    "clients/c/src/*.c",
    "clients/c/src/world/*.c",
    "clients/c/src/transport/absent.c",
]
WITHOUT_SYSTEM = ["src/platform/no_system.c"]
# These come last, so that the macros of a system's headers touch nothing else.
WITH_SYSTEM = [
    "src/platform/c_locale.c",
    "src/platform/threads.c",
    "src/platform/whole_file.c",
    "src/platform/wide_text.c",
]

TOKEN = re.compile(
    r"""(?P<skipped>/\*.*?\*/|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\d[\w.]*|\#include[^\n]*)
      | (?P<word>\w+|->|\\\n|\n|\S)""",
    re.DOTALL | re.VERBOSE,
)
OWN_INCLUDE = re.compile(r'^#include (?:"(.+)"|<spinifex/spinifex\.h>).*\n', re.MULTILINE)
TAGGED = ("struct", "union", "enum")


class Token(NamedTuple):
    text: str
    at: int
    in_directive: bool


def tokens_of(code: str) -> List[Token]:
    """Its names and punctuation."""
    tokens, in_directive = [], False
    for match in TOKEN.finditer(code):
        word = match["word"]
        if word in ("#", "\n"):
            in_directive = word == "#"
        elif word and word != "\\\n":
            tokens.append(Token(word, match.start(), in_directive))
    return tokens


def declarations_of(tokens: List[Token]) -> Iterator[List[Token]]:
    """Those at file scope, without the bodies of functions."""
    current: List[Token] = []
    depth, in_body = 0, False
    for token in (token for token in tokens if not token.in_directive):
        if token.text == "{" and depth == 0:
            in_body = current[-1].text == ")"
        depth += (token.text == "{") - (token.text == "}")
        if not in_body:
            current.append(token)
        if depth == 0 and (in_body or token.text == ";"):
            yield current
            current, in_body = [], False


def declared_names(declaration: List[Token]) -> Iterator[str]:
    """The functions, variables and typedefs that it declares."""
    words = ["", ""] + [token.text for token in declaration] + ["", ""]
    if words[2] == "SPX_KERNEL":
        yield words[4]
        return
    depth, in_value = 0, False
    for i, word in enumerate(words[:-2]):
        depth += (word in ("(", "[", "{")) - (word in (")", "]", "}"))
        if depth == 0 and word in ("=", ","):
            in_value = word == "="
        if in_value or not word.isidentifier() or words[i - 1] in TAGGED:
            continue
        if depth == 0 and words[i + 1] in ("(", "[", "=", ",", ";") and words[i + 2] != "*":
            yield word
        elif depth == 1 and words[i - 2 : i] == ["(", "*"] and words[i + 1] == ")":
            yield word


def type_names(declaration: List[Token]) -> Iterator[str]:
    """The tags and enumerators that it defines."""
    words = [token.text for token in declaration]
    in_enum = False
    for i, word in enumerate(words):
        if word == "{":
            in_enum = "enum" in words[max(i - 2, 0) : i]
            if words[i - 2] in TAGGED:
                yield words[i - 1]
        in_enum &= word != "}"
        if in_enum and word in ("{", ",") and words[i + 1] != "}":
            yield words[i + 1]


def members_of(tokens: List[Token]) -> Set[Token]:
    """The tokens that declare or name a member of a struct."""
    words = ["", ""] + [token.text for token in tokens] + [""]
    members, in_struct = set(), [False]
    for i, token in enumerate(tokens, 2):
        if token.text in ("{", "["):
            in_struct.append(token.text == "{" and bool({"struct", "union"} & {*words[i - 2 : i]}))
        elif token.text in ("}", "]"):
            in_struct.pop()
        is_declared = words[i + 1] in (";", ",", "[") or words[i - 2 : i] == ["(", "*"]
        if words[i - 1] in (".", "->") or (in_struct[-1] and is_declared):
            members.add(token)
    return members


def inserted(code: str, insertions: Dict[int, str]) -> str:
    places = sorted(insertions)
    pieces = [code[start:end] for start, end in zip([0, *places], [*places, len(code)])]
    return pieces[0] + "".join(insertions[at] + piece for at, piece in zip(places, pieces[1:]))


def with_suffix(code: str, suffix: str) -> str:
    """Adds it to each name at file scope that is not one of the shared spx_ names."""
    tokens = tokens_of(code)
    names = {
        name
        for declaration in declarations_of(tokens)
        for name in (*declared_names(declaration), *type_names(declaration))
        if not name.lower().startswith(("spx_", "_"))
    }
    private = {token for token in tokens if token.text in names} - members_of(tokens)
    return inserted(code, {token.at + len(token.text): suffix for token in private})


def made_static(code: str, public: Set[str]) -> str:
    code = re.sub(r"^extern ", "", code, flags=re.MULTILINE)
    starts = [
        declaration[0].at
        for declaration in declarations_of(tokens_of(code))
        if declaration[0].text not in ("static", "typedef")
        and any(name.startswith("spx_") for name in set(declared_names(declaration)) - public)
    ]
    return inserted(code, dict.fromkeys(starts, "static "))


def table_of(maker: Path) -> str:
    """What the program of NAME_make.c and any other NAME_*.c prints, in long lines."""
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "make")
        flags = ["-O1", "-ffp-contract=off", "-I", str(ROOT / "src")]
        sources = maker.parent.glob(maker.name.replace("_make", "_*"))
        subprocess.run(["cc", *flags, "-o", program, *sources, "-lm"], check=True)
        table = subprocess.check_output([program], text=True)
    return re.sub(r"([^\n]{88}\d*}*,)", "\\1\n", table.replace(",\n", ","))


class SingleFile:
    def __init__(self) -> None:
        self.public = set(re.findall(r"^SPX_API[^(]*\b(spx_\w+)\(", read(HEADER), re.MULTILINE))
        self.parts: List[str] = []
        self.inputs: List[Path] = []

    def add_headers(self, path: Path, code: str) -> None:
        for name in filter(None, OWN_INCLUDE.findall(code)):
            paths = (folder / name for folder in [path.parent, *INCLUDE_FOLDERS])
            header = next(candidate for candidate in paths if candidate.exists())
            if header not in self.inputs:
                self.add(header, read(header))

    def add(self, path: Path, code: str) -> None:
        self.inputs.append(path)
        self.add_headers(path, code)
        code = made_static(OWN_INCLUDE.sub("", code), self.public)
        code = code.replace("[static ", "[")  # Microsoft's compiler lacks it
        if path.suffix == ".c":
            code = with_suffix(code, f"_f{len(self.inputs)}")
            macros = sorted(set(re.findall(r"^#define (\w+)", code, re.MULTILINE)))
            code += "".join(f"#undef {macro}\n" for macro in macros)
        self.parts.append(f"/* ======== {path.relative_to(ROOT).as_posix()} */\n\n{code}")

    def add_sources(self, patterns: List[str]) -> None:
        for path in (path for pattern in patterns for path in sorted(ROOT.glob(pattern))):
            self.add(path, table_of(path) if path.match(TABLE_MAKERS) else read(path))


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8")


def generate() -> SingleFile:
    version = re.findall(r"\bversion: '(.+?)'", read(ROOT / "meson.build"))[0]
    file = SingleFile()
    file.parts += [
        f"/* Spinifex {version}. scripts/single-file.py made this from the sources named in it. */",
        read(PROLOGUE),
        f'#define SPX_VERSION "{version}"\n#include "spinifex.h"\n',
    ]
    file.add_sources(PORTABLE)
    file.parts.append("#ifdef SPX_NO_SYSTEM")
    file.add_sources(WITHOUT_SYSTEM)
    file.parts.append("#else")
    file.add_sources(WITH_SYSTEM)
    file.parts.append("#endif\n")
    return file


def write_if_changed(path: Path, text: str) -> None:
    """So that what is built from it is not built again for nothing."""
    if not path.exists() or read(path) != text:
        path.write_bytes(text.encode())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--depfile", type=Path, help="lists the inputs there, for Ninja")
    arguments = parser.parse_args()
    file, output = generate(), arguments.folder / "spinifex.c"
    arguments.folder.mkdir(parents=True, exist_ok=True)
    write_if_changed(output, "\n".join(file.parts))
    write_if_changed(arguments.folder / "spinifex.h", read(HEADER))
    if arguments.depfile:
        paths = [output, HEADER, PROLOGUE, ROOT / "meson.build", *file.inputs]
        target, *inputs = (re.sub(r"[ #]", r"\\\g<0>", str(path)) for path in paths)
        arguments.depfile.write_text(f"{target}: {' '.join(inputs)}\n")


if __name__ == "__main__":
    main()
