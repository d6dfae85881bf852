"""The type of what stands in a template where a value should: `12.5`, `<int>`, `"a name"`."""

import re

from specharness.compiler.prose.shapes import Shape, described

STRING = r"\"(?:[^\"\\\n]|\\.)*\"|'[^'\n]*'|“[^”\n]*”"
_NUMERIC = re.compile(
    r"[-+~]?(\d[\d_]*\.?\d*|\.\d+)(e[-+]?\d+)?(\.\.\.)?|[x\d]+\.x+", re.IGNORECASE
)
_NOT_SURELY_TEXT = re.compile(
    r"\b(number|count|total|amount|value|score|answer|result|id|index|year|true|false|sum|mean"
    r"|average|rate|ratio|percent\w*|list|array|int|integer|float|bool\w*|object|dict)\b"
)
_QUANTITY = re.compile(
    r"<(seconds|ms|milliseconds|minutes|hours|days|meters|metres|km|kg|degrees|count|total count)>"
)
_TEXT = re.compile(
    r"name|title|text|str|descri|date|yyyy|iso|path|file|label|reason|message|url|summary|expla|\|"
)


def scalar(words: str) -> Shape:
    choices = re.split(r'\s*(?:\||\bor\b|(?<=")\s*/\s*(?="))\s*', words)
    if re.fullmatch(STRING, words):
        return _quoted(words[1:-1])
    if _NUMERIC.fullmatch(re.sub(r"\s*\(.*\)", "", words)):
        return Shape({"number"}, literal=True)
    if words in ("...", "…"):
        return Shape(unfinished=True)
    if _QUANTITY.fullmatch(words):
        return Shape({"number"})
    if words.lower() in ("null", "none"):
        return Shape({"null"})
    if len(choices) > 1 and all(re.fullmatch(rf"{STRING}|null", c) for c in choices):
        return Shape({"string"})
    if (shape := described(words)).types:
        return shape
    typed = re.search(r"[(:,]\s*(\w+)\)?>?$", words)
    return described(typed[1]) if typed else Shape()


def _quoted(text: str) -> Shape:
    """Text in quotes is a string, unless it only describes a value that may be something else."""
    lower = text.lower()
    placeholder = re.fullmatch(r"<.*>|\{.*\}|\[.*\]|\.\.\.|…|\?+", text)
    if (stated := described(lower)).types and (placeholder or len(lower.split()) < 12):
        return Shape(stated.types | {"string"})
    if _NUMERIC.fullmatch(text):
        return Shape({"string", "number"}, literal=True)
    vague = re.fullmatch(r"(your[ _])?(value|answer|result)([ _]here|_?\d)?|any\b.*", lower)
    spoken = (
        placeholder or (lower == text and " " in text) or re.match(r"(The|Number|Total) ", text)
    )
    vague = vague or re.match(r"(whether|all|any|how many|true if) \w", lower)
    if vague or (spoken and _NOT_SURELY_TEXT.search(lower.replace("_", " "))):
        return Shape()
    if placeholder and re.search(r"\w", text) and not _TEXT.search(lower):
        return Shape({"string", "number", "boolean"})
    return Shape({"string"}, literal=not placeholder, dated=bool(re.match(r"\d{4}-\d\d", text)))
