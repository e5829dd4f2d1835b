"""Feed the table reader damaged files: any bytes must give a table or one line, never a traceback or a hang.

Not part of the test suite. What it finds goes into test_files_damage.py.

    python -m tests.fuzz_reader SECONDS [SEED]
"""

import faulthandler
import gzip
import io
import random
import resource
import sys
import tempfile
import time
import traceback
import warnings
import zipfile
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
from scipy import sparse

from clustervet.errors import InputError
from clustervet.files import load
from tests.test_files_formats import ARFF
from tests.test_files_reading import CLEAN, SAME, X

PATIENCE = 20  # seconds for one file, after which the run ends with the place of the hang
MEMORY = 6 * 2**30  # so that a file that asks for more fails alone, and not with the machine
PIECES = [
    *(bytes([byte]) for byte in b",;\t| \"'\n\r\0#%{}?-.0e\xff\xe9"),
    *(b"1e308", b"-1e308", b"1e999", b"nan", b"9" * 30, b"\xef\xbb\xbf", b"sep=", b"Total", b"id", b"\t\t"),
    *(b"@data\n", b"@attribute ", b"c\tc\td\n", "\u0663\u00b2\u2028".encode(), b"\n\n"),
]
LABELS = ["group", "group", "group", "3", None]
OPTIONS = [
    *(
        {},
        {},
        {},
        {"missing": "drop-rows"},
        {"metric": "gower"},
        {"header": 1},
        {"header": 0, "exclude": "1"},
    ),
    *({"scale": "standard", "missing": "fill"}, {"metric": "precomputed"}, {"decimal": "comma"}),
    *({"separator": "space"}, {"weights": "y"}, {"encoding": "utf-8"}),
    *({"metric": "dtw"}, {"metric": "haversine"}, {"metric": "graph"}),
]


def saved(save, value):
    stream = io.BytesIO()
    save(stream, value)
    return stream.getvalue()


def written(write):
    with tempfile.TemporaryDirectory() as folder:
        write(pd.DataFrame(X, columns=["x", "y"]).assign(group=list("ababa")), path := Path(folder, "table"))
        return path.read_bytes()


def samples():
    embedded = pd.DataFrame({"e": X, "group": list("ababa")}, pd.RangeIndex(3, 8, name="id"))
    texts = [
        *SAME.values(),
        ARFF + "a,1,2,2020-01-02,0,a\n'b c',3,?,2020-01-03,1,'é b'\n",
        "x\ty\tgroup\nc\tc\td\n\t\tclass\n1\t2\ta\n3\t\t4\tb\n",
        "id,group\n3,a\n1,b\n2,a\n5,b\n4,a\n",
        "1,5\n2,05\n3,25\n4\n",
        "0,2,5\n2,0,3\n5,3,0\n",
        embedded.to_parquet(compression=None),
        *(written(write) for write in (pyreadstat.write_dta, pyreadstat.write_xport)),
        saved(np.save, np.array(X)),
        saved(sparse.save_npz, sparse.csr_array(X)),
    ]
    return [text.encode() if isinstance(text, str) else text for text in texts]


def damaged(content, rng):
    """With a few changes; inside an archive too, where its checksums would hide them all."""
    if content.startswith(b"PK") and rng.random() < 0.8:
        stream, source = io.BytesIO(), zipfile.ZipFile(io.BytesIO(content))
        victim = rng.choice(source.namelist())
        with zipfile.ZipFile(stream, "w") as archive:
            for name in source.namelist():
                archive.writestr(
                    name, damaged(source.read(name), rng) if name == victim else source.read(name)
                )
        return stream.getvalue()
    for _ in range(rng.choice([1, 1, 2, 3, 8])):
        at, span = rng.randrange(len(content) + 1), rng.choice([0, 1, 1, 1, 4, 40])
        piece = rng.choice(
            [b"", rng.randbytes(span), rng.choice(PIECES), rng.choice(PIECES), content[at : at + span] * 3]
        )
        content = content[:at] + piece + content[at + span :]
    return gzip.compress(content) if rng.random() < 0.03 else content


def outcome(path, table, rng):
    options = rng.choice(OPTIONS) | {"labels": rng.choice(LABELS)}
    try:
        if rng.random() < 0.2:
            options = {"as": "labels"}
            load(table, labels_file=path)
        else:
            load(path, **options).record.describe()
    except InputError as error:
        return ("refused", None) if len(str(error).splitlines()) == 1 else ("several lines", options)
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # a panic in Rust is no Exception
        frames = [
            frame for frame in traceback.extract_tb(error.__traceback__) if "clustervet" in frame.filename
        ]
        return f"{type(error).__name__} at {Path(frames[-1].filename).name}:{frames[-1].lineno}", options
    return "read", None


def main(seconds, seed=0):
    rng, counts, folder = random.Random(seed), Counter(), Path(tempfile.mkdtemp(prefix="fuzz-"))
    path, table, sources, end = folder / "current", folder / "table", samples(), time.monotonic() + seconds
    table.write_text("id,x\n" + "".join(f"{i},{i / 7}\n" for i in range(1, len(CLEAN.split()))))
    binary = [source for source in sources if b"\0" in source]
    print(f"Files that fail are kept in {folder}.")
    warnings.simplefilter("error", RuntimeWarning)
    warnings.simplefilter("ignore", UserWarning)
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    while time.monotonic() < end:
        path.write_bytes(damaged(rng.choice(rng.choice([sources, sources, binary])), rng))
        faulthandler.dump_traceback_later(PATIENCE, exit=True)
        kind, options = outcome(path, table, rng)
        if options is not None and kind not in counts:
            print(kind, options, path.rename(folder / f"failure{len(counts)}"))
        counts[kind] += 1
    faulthandler.cancel_dump_traceback_later()
    print(dict(counts))
    return bool(counts.keys() - {"read", "refused"})


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
