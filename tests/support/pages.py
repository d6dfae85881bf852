"""The examples in a page of the manual."""

from markdown_it import MarkdownIt

from support.needs import REPOSITORY


def page(name):
    return (REPOSITORY / name).read_text()


def examples(name, language):
    tokens = MarkdownIt().parse(page(name))
    return [t.content for t in tokens if t.type == "fence" and t.info == language]
