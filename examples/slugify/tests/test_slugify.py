from slugify import slugify


def test_words_are_joined_by_hyphens():
    assert slugify("Hello, World!") == "hello-world"


def test_a_title_with_no_words_gives_nothing():
    assert slugify("?!") == ""


def test_accented_letters_become_plain():
    assert slugify("Crème brûlée") == "creme-brulee"
