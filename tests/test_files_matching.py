"""Labels in a second file reach the rows that they belong to, or the doubt is named."""

import numpy as np
import pandas as pd
import pytest

from clustervet.errors import InputError
from clustervet.files import load

N = 120
RNG = np.random.default_rng(0)
GROUPS, SHUFFLE = RNG.integers(3, size=N), RNG.permutation(N)
FEATURES = pd.DataFrame({"x": RNG.normal(size=N).round(6), "spend": RNG.integers(900, size=N)})
IDS = {
    "text": np.array([f"AC{i * 37 % 1000}-1" for i in range(N)]),
    "numbers": RNG.choice(10**6, N, replace=False),
    "from 1": np.arange(N) + 1,
    "from 0": np.arange(N),
    "shuffled": RNG.permutation(N) + 1,
}
LAYOUTS = {
    "same name": lambda own: own.to_csv(index=False),
    "another name": lambda own: own.rename(columns={"id": "who"}).to_csv(index=False),
    "unnamed": lambda own: own.set_index("id").rename_axis(None).to_csv(),
    "an unnamed series": lambda own: own.set_index("id").group.rename(None).to_csv(),
    "last": lambda own: own[["group", "id"]].rename(columns={"id": "who"}).to_csv(index=False),
    "no header": lambda own: own.to_csv(index=False, header=False),
    "no header, last": lambda own: own[["group", "id"]].to_csv(index=False, header=False),
    "spaces": lambda own: own.to_csv(index=False, header=False, sep=" "),
    "after pandas' numbers": lambda own: own.rename(columns={"id": "who"}).to_csv(),
    "after R's numbers": lambda own: own.rename(columns={"id": "who"}).set_axis(own.index + 1).to_csv(),
    "R's named vector": lambda own: '"x"\n' + own.to_csv(index=False, header=False, sep=" ", quoting=1),
    "Parquet": lambda own: own.set_index("id").rename_axis("who").to_parquet(),
}


@pytest.fixture
def read(tmp_path):
    def of(table, second, **options):
        for name, content in (("table", table), ("second", second)):
            content = content.to_csv(index=False) if isinstance(content, pd.DataFrame) else content
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return load(tmp_path / "table", labels_file=tmp_path / "second", **options)

    return of


def labels_of(data):
    (labels,) = data.labels.values()
    return labels.tolist()


@pytest.mark.parametrize(
    "labels",
    [GROUPS, np.array(["only", *np.array(list("abc"))[GROUPS[1:]]])[SHUFFLE.argsort()]],
    ids=["numbers", "words"],
)
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("ids", IDS)
def test_rows_are_matched_on_the_values_of_their_identifiers(read, ids, layout, labels):
    second = pd.DataFrame({"id": IDS[ids], "group": labels}).iloc[SHUFFLE].reset_index(drop=True)
    for table in (FEATURES.assign(id=IDS[ids]), FEATURES.assign(id=IDS[ids]).to_csv()):
        data = read(table, LAYOUTS[layout](second))
        assert labels_of(data) == labels.tolist()
        assert data.features == ["x", "spend"]


def test_the_column_that_matched_is_no_feature_whatever_its_name(read):
    second = pd.DataFrame({"who": IDS["numbers"].astype(float), "group": GROUPS}).iloc[SHUFFLE]
    data = read(FEATURES.assign(account=IDS["numbers"]), second)
    assert (labels_of(data), data.record.left_out) == (GROUPS.tolist(), {"account": "identifier"})
    assert "matched on 'account'" in data.record.notes[0]


@pytest.mark.parametrize("copied", [["x"], ["x", "spend"]])
def test_a_labelled_copy_in_another_order_is_matched_on_its_features(read, copied):
    data = read(FEATURES, FEATURES[copied].assign(group=GROUPS).iloc[SHUFFLE], labels="group")
    assert (labels_of(data), data.features) == (GROUPS.tolist(), ["x", "spend"])


@pytest.mark.parametrize(
    "rows", [np.arange(0, N, 3), np.arange(2 * N) % N], ids=["some rows", "repeated rows"]
)
@pytest.mark.parametrize("ids", ["text", "numbers", "from 1"])
def test_a_table_with_other_rows_looks_each_one_up(read, ids, rows):
    second = pd.DataFrame({"who": IDS[ids], "group": GROUPS}).iloc[SHUFFLE]
    assert labels_of(read(FEATURES.assign(id=IDS[ids]).iloc[rows], second)) == GROUPS[rows].tolist()


@pytest.mark.parametrize(
    "table",
    [
        FEATURES,
        *(FEATURES.assign(id=IDS[ids]) for ids in ("text", "numbers", "from 1", "shuffled")),
        FEATURES.to_csv(),
    ],
    ids=range(6),
)
def test_the_numbers_of_the_rows_are_no_identifiers(read, table):
    assert labels_of(read(table, pd.Series(GROUPS).to_csv())) == GROUPS.tolist()


def test_an_identifier_of_whole_batches_does_not_outrank_that_of_the_rows(read):
    batches, rows = np.arange(N) // 60, np.r_[SHUFFLE[SHUFFLE < 60], SHUFFLE[SHUFFLE >= 60]]
    second = pd.DataFrame({"cell": IDS["text"], "sample_id": batches, "group": GROUPS}).iloc[rows]
    data = read(FEATURES.assign(barcode=IDS["text"], sample_id=batches), second, labels="group")
    assert labels_of(data) == GROUPS.tolist()


def test_labels_may_be_named_like_an_identifier(read):
    second = pd.Series(GROUPS, name="cluster_id").to_csv()
    assert labels_of(read(FEATURES.assign(cluster_id=GROUPS[SHUFFLE]), second)) == GROUPS.tolist()


def test_row_numbers_out_of_order_that_the_table_lacks_are_in_doubt(read):
    by_group = pd.Series(GROUPS).sort_values()
    with pytest.raises(InputError, match=r"in another order.*sort the file by it"):
        read(FEATURES, by_group.to_csv())
    assert labels_of(read(FEATURES, by_group.sort_index().to_csv())) == GROUPS.tolist()


def keyed(ids, name="who"):
    return pd.DataFrame({name: ids, "group": GROUPS})


@pytest.mark.parametrize(
    ("ids", "second", "message", "cured"),
    [
        (
            "text",
            keyed(np.char.replace(IDS["text"], "-", ".")),
            "are not the table's",
            keyed(0).group.to_frame(),
        ),
        ("text", keyed(IDS["text"]).iloc[SHUFFLE][1:], "no row whose 'who'", keyed(IDS["text"])),
        ("numbers", keyed(np.r_[7, IDS["numbers"][1:]]).iloc[SHUFFLE], "no row whose", keyed(IDS["numbers"])),
        ("text", keyed(IDS["text"]).iloc[[*SHUFFLE, 0]], "repeats 'AC0-1'", keyed(IDS["text"])),
        (
            "shuffled",
            keyed(IDS["shuffled"], "").sort_values(""),
            "may number its rows.*name it 'id'",
            keyed(IDS["shuffled"], "id").sort_values("id"),
        ),
        (
            "shuffled",
            keyed(IDS["shuffled"]).assign(place=SHUFFLE + 1),
            "in two ways",
            keyed(IDS["shuffled"], "id").assign(place=SHUFFLE + 1),
        ),
    ],
    ids=["respelled", "one short", "one other", "one twice", "sorted or numbered", "two ways"],
)
def test_doubt_is_refused_with_a_cure(read, ids, second, message, cured):
    table = FEATURES.assign(id=IDS[ids])
    with pytest.raises(InputError, match=message):
        read(table, second)
    assert labels_of(read(table, cured)) == GROUPS.tolist()


def test_the_advice_for_missing_classes_works(tmp_path):
    FEATURES.assign(g=GROUPS, known=pd.Series(GROUPS).where(SHUFFLE < 30)).to_csv(tmp_path / "a.csv")
    with pytest.raises(InputError, match=r'in all\); give its class, or pass missing="drop-rows"'):
        load(tmp_path / "a.csv", labels="g", truth="known")
    data = load(tmp_path / "a.csv", labels="g", truth="known", missing="drop-rows")
    assert data.truth.tolist() == labels_of(data) == GROUPS[SHUFFLE < 30].tolist()
