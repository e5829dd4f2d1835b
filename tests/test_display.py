"""The formatters that every result and message shares."""

import pytest

from clustervet.display import Table, brief, name_of, quoted, quoted_list, shortened
from clustervet.display.render import html_table


@pytest.mark.parametrize(
    ("most", "tail", "expected"), [(8, 0, "abcdefgh"), (7, 0, "abcdef…"), (6, 2, "abc…gh"), (1, 0, "…")]
)
def test_text_is_cut_to_its_room(most, tail, expected):
    assert shortened("abcdefgh", most, tail) == expected


def test_text_from_a_file_is_quoted_short_and_harmless():
    assert quoted_list(["a", "\x1b", 7]) == r"'a', '\x1b' and '7'"
    assert quoted_list("abcde", 3) == "'a', 'b' and 3 more"
    assert quoted("x" * 99) == f"'{'x' * 59}…'"
    assert brief(ValueError("two\n  lines\x1b")) == r"two lines\x1b"


def test_an_html_table_cuts_labels_and_rows_but_not_sentences():
    label, sentence = "a" * 200, "<b> " * 50
    table = Table({"cluster": [label, "second"], "size": [1200, 3], "note": [sentence, ""]}, "<T>")
    html = html_table(table, 1, prose=True)
    assert f'<td class="name">{name_of(label)}</td><td class="number">1,200</td>' in html
    assert f'<td class="prose">{"&lt;b&gt; " * 50}</td>' in html
    assert "<caption>&lt;T&gt; (the first 1 of 2 rows)</caption>" in html
    assert "second" not in html
    assert html_table(table, 60) in table._repr_html_()
