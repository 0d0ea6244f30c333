"""The examples of docs/python.md."""

import doctest

from checkout import DOCS


def test_the_examples_print_what_the_page_says(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (DOCS / "python.md").read_text(encoding="utf-8")
    examples = doctest.DocTestParser().get_doctest(page.replace("```", ""), {}, "python.md", None, 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert not failed and attempted > 20
