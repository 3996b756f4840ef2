"""Markup is not text."""

import pytest

from modeling_mwp.reading import read_problem

CLEAN = "A box has 15 apples. Mia gets 4 more. How many are there?"


@pytest.mark.parametrize(
    "html",
    [
        '<font size="3">A box has 15 apples. Mia gets 4 more. How many are there?</font>',
        "<h1>A box has 15 apples.</h1><H2 style='font-size:14px' title=\"a > 2\">Mia gets 4 more.</H2>"
        "How many are there?",
        "<!DOCTYPE html><html><head><title>Sheet 2</title><style>p { margin: 8px }</style></head><body>"
        "<p\nid=q1>A box has <b>1</b>5&#32;apples.<br/>Mia gets&nbsp;4 more.<img src=a7.png width=90></p>"
        "<!-- 19 --><script>let a = 3 < 4;</script><p>How many are there?</p></body></html>",
        "<![if !supportLists]><![endif]>A box has 15 apples.<o:p></o:p> "
        "Mia gets <x-2>4</x-2> more. How many are there?",
    ],
)
def test_html_reads_as_its_text(html):
    problem = read_problem(html)
    assert problem.masked == read_problem(CLEAN).masked
    assert [(quantity.value, html[quantity.end - 1]) for quantity in problem.quantities] == [(15, "5"), (4, "4")]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("If x<a and 3 or y>5, add 2.", [3, 5, 2]),
        ("3 < 5 and 7 > 2. Add them.", [3, 5, 7, 2]),
        ("Add &lt;h1&gt; 4 and 6 at AT&T.", [1, 4, 6]),
        ("Add <table><tr><td>12</td><td>345</td></tr><tr><td>6</td></tr></table>", [12, 345, 6]),
        ("The 2<sup>nd</sup> field is 40 m<sup>2</sup> and gains 5.", [40, 5]),
    ],
)
def test_text_beside_markup_is_kept(text, values):
    assert [quantity.value for quantity in read_problem(text).quantities] == values
