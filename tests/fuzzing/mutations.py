"""Ways to damage a file, each a function of a seeded generator and the file's bytes."""

import gzip
import io
import json
import re
import zipfile

MARKS = [
    *(bytes([byte]) for byte in b"\0\t\n\r \"#$&',-.:;<=>[\\]{|}!(\x1f\x85\xff"),
    *(text.encode() for text in ("\ufeff", "\u2028", "\xa0", "²", "٣", "İ", "🙂", "\r\n", "\\ud800", "&#0;", "```")),
]
VALUES = [*(text.encode() for text in ("", " ", "0", "-1", "1e999", "NaN", "null", "²", "X:1", "total")), b"9" * 5_000]
JSON_VALUES = [None, True, -1, 1.5, 10**30, float("nan"), "", "\ud800", "\0", [], {}, [None], [[1]], {"val": 1}]
# Long enough for work that grows with the square of a line to show as a hang.
RUN_LENGTH = 60_000
FIELD = re.compile(rb"[^\t\r\n,|$<>\"=]+")
WORD = re.compile(rb"\w+")


def _span(random, data):
    start = random.randrange(len(data) + 1)
    return start, start + random.choice([1, 1, 2, 8, 40, 200])


def _replaced(random, data, pattern, values):
    start, end = random.choice([found.span() for found in pattern.finditer(data)] or [(0, 0)])
    return data[:start] + random.choice(values) + data[end:]


def cut_off(random, data):
    return data[: random.randrange(len(data) + 1)]


def drop_bytes(random, data):
    start, end = _span(random, data)
    return data[:start] + data[end:]


def change_byte(random, data):
    at = random.randrange(len(data) + 1)
    return data[:at] + random.randbytes(1) + data[at + 1 :]


def insert_mark(random, data):
    at = random.randrange(len(data) + 1)
    return data[:at] + random.choice(MARKS) + data[at:]


def insert_run(random, data):
    start, end = _span(random, data)
    piece = random.choice([data[start:end] or b"a", random.choice(MARKS), b"".join(random.choices(MARKS, k=2))])
    return data[:start] + piece * (RUN_LENGTH // len(piece)) + data[start:]


def replace_field(random, data):
    return _replaced(random, data, FIELD, VALUES)


def replace_word(random, data):
    return _replaced(random, data, WORD, random.choice([VALUES, WORD.findall(data) or VALUES]))


def move_lines(random, data):
    """Drops, repeats or moves a line, or keeps only the first few."""
    lines = data.splitlines(keepends=True) or [b""]
    at = random.choice([0, random.randrange(len(lines))])
    line = lines.pop(at)
    for _ in range(random.randrange(3)):
        lines.insert(random.randrange(len(lines) + 1), line)
    return b"".join(lines[: random.choice([None, None, None, 1, 2])])


def replace_json_value(random, data):
    """Keeps JSON, or JSON Lines, valid, so that the damage reaches the code behind the parser."""
    for texts in ([data], data.splitlines()):
        try:
            documents = [json.loads(text) for text in texts]
        except (ValueError, RecursionError):
            continue
        if places := list(_places(documents)):
            holder, key = random.choice(places)
            holder[key] = random.choice(JSON_VALUES)
            return "\n".join(map(json.dumps, documents)).encode()
    return replace_field(random, data)


def _places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _places(value[key])


MUTATIONS = [
    *(cut_off, drop_bytes, change_byte, insert_mark, insert_run),
    *(replace_field, replace_word, move_lines, replace_json_value, replace_json_value),
]


def mutated(random, data):
    """One to three mutations. A zip or gzip file is mostly damaged inside, where its checksums do not tell."""
    if data.startswith(b"PK") and random.random() < 0.7:
        with zipfile.ZipFile(io.BytesIO(data)) as whole, zipfile.ZipFile(packed := io.BytesIO(), "w") as copy:
            chosen = random.choice(whole.namelist())
            for entry in whole.infolist():
                part = whole.read(entry)
                copy.writestr(entry, mutated(random, part) if entry.filename == chosen else part)
        return packed.getvalue()
    if data.startswith(b"\x1f\x8b") and random.random() < 0.5:
        return gzip.compress(mutated(random, gzip.decompress(data)), mtime=0)
    for mutation in random.choices(MUTATIONS, k=random.choice([1, 1, 2, 3])):
        data = mutation(random, data)
    return data
