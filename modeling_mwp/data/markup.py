"""Building HTML so that text stays text: a plain string is always escaped, and only `tag` makes markup."""

from html import escape

from .output import printable


class Html(str):
    """Finished markup."""


def join(*children: str) -> Html:
    return Html("".join(c if isinstance(c, Html) else escape(printable(c, keep="\n\t")) for c in children))


def tag(selector: str, *children: str, **attributes: str) -> Html:
    """An element, named as in CSS: `tag("p.note.small", "text")`."""
    name, *classes = selector.split(".")
    if classes:
        attributes = {"class": " ".join(classes), **attributes}
    written = "".join(f' {key}="{escape(value)}"' for key, value in attributes.items())
    return Html(f"<{name}{written}>{join(*children)}</{name}>")


def document(title: str, style: str, body: Html, language: str = "en") -> str:
    """A whole page. `style` is the project's own CSS, and is not escaped."""
    head = tag("head", Html('<meta charset="utf-8">'), tag("title", title), tag("style", Html(style)))
    return f"<!doctype html>\n{tag('html', head, body, lang=language)}\n"


def notice(kind: str, label: str, message: str) -> Html:
    """A message of the kind "error" or "warning"."""
    return tag(f"p.notice.{kind}", tag("strong", label), " ", message, role="alert" if kind == "error" else "note")
