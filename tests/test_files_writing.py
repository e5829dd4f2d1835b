"""Output is whole or absent, spares the input, and holds no formula."""

import gzip

import numpy as np
import pandas as pd
import pytest

from clustervet.errors import InputError
from clustervet.files import check_destination, load, save_labels, whole_file, write_whole


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "in.csv"
    path.write_bytes(b'x,=note,Cluster\n-1.50,=1+1,007\n,"a,""b""",NA\n+2e0,-2+3,@x\n')
    return path


def test_no_spelling_of_an_input_is_overwritten(source, tmp_path, monkeypatch):
    before = source.read_bytes()
    (tmp_path / "soft.csv").symlink_to(source)
    (tmp_path / "hard.csv").hardlink_to(source)
    (tmp_path / "sub").mkdir()
    monkeypatch.chdir(tmp_path)
    for path in ("in.csv", "sub/../in.csv", "soft.csv", "hard.csv"):
        with pytest.raises(InputError, match="is an input"):
            write_whole(path, "lost", inputs=[None, source])
    with source.open() as redirected:
        monkeypatch.setattr("sys.stdin", redirected)
        with pytest.raises(InputError, match="is an input"):
            save_labels(load("-", missing="fill", features="x", keep_table=True), [0, 0, 1], source)
    assert source.read_bytes() == before


def test_destination_is_checked_without_a_trace(tmp_path):
    assert check_destination(tmp_path / "new.html") == tmp_path / "new.html"
    with pytest.raises(InputError, match="is a folder"):
        check_destination(tmp_path)
    with pytest.raises(InputError, match="there is no folder"):
        check_destination(tmp_path / "absent" / "new.html")
    assert not list(tmp_path.iterdir())


def test_an_interrupted_write_keeps_the_old_file(tmp_path):
    path = tmp_path / "out.html"
    write_whole(path, "old é")

    def interrupted():
        with whole_file(path) as stream:
            stream.write(b"half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert (path.read_bytes(), list(tmp_path.iterdir())) == ("old é".encode(), [path])


def test_replacing_keeps_permissions_and_links(tmp_path):
    path, link = tmp_path / "out.html", tmp_path / "link.html"
    path.touch(mode=0o600)
    link.symlink_to(path)
    write_whole(link, b"new")
    assert (path.read_bytes(), path.stat().st_mode & 0o777, link.is_symlink()) == (b"new", 0o600, True)


@pytest.mark.parametrize(("name", "decode"), [("out.csv", bytes), ("out.csv.gz", gzip.decompress)])
def test_save_labels_keeps_cells_and_dropped_rows(source, tmp_path, name, decode):
    data = load(source, features="x", missing="drop-rows", keep_table=True)
    assert save_labels(data, np.array([-1, 3]), tmp_path / name) == "cluster_2"
    assert decode((tmp_path / name).read_bytes()).decode().splitlines() == [
        "x,'=note,Cluster,cluster_2",
        "-1.50,'=1+1,007,-1",
        ',"a,""b""",NA,',
        "+2e0,'-2+3,'@x,3",
    ]


def test_saved_labels_load_again(tmp_path):
    (tmp_path / "in.csv").write_bytes("Titre\n\ncoût;y\n-1,5;2\n3;4,25\n".encode("cp1252"))
    data = load(tmp_path / "in.csv", keep_table=True)
    for name in ("out.csv", "out.tsv", "out.parquet"):
        save_labels(data, ["a", "b"], tmp_path / name)
        again = load(tmp_path / name, labels="cluster")
        assert (again.X.tolist(), again.labels["cluster"].tolist()) == ([[-1.5, 2], [3, 4.25]], ["a", "b"])
    assert (tmp_path / "out.csv").read_bytes() == "coût;y;cluster\r\n-1,5;2;a\r\n3;4,25;b\r\n".encode(
        "utf-8-sig"
    )


def test_save_labels_of_typed_files(tmp_path):
    frame = pd.DataFrame({"x": [0.1, 1 / 3], "n": [2**60 + 1, 5], "note": ["=a", None]})
    frame.to_parquet(tmp_path / "in.parquet")
    data = load(tmp_path / "in.parquet", keep_table=True)
    save_labels(data, [0, 1], tmp_path / "out.parquet")
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "out.parquet"), frame.assign(cluster=[0, 1]))
    save_labels(data, [0, 1], tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text(encoding="utf-8-sig").split()[1:] == [
        "0.1,1152921504606846977,'=a,0",
        "0.3333333333333333,5,,1",
    ]
    with pytest.raises(InputError, match=r"`save_labels` writes \.csv"):
        save_labels(data, [0, 1], tmp_path / "out.xlsx")
