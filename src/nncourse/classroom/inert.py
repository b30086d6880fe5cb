"""A student's text, code and plots as HTML that can run nothing and fetch nothing."""

import functools
import html
import re
from collections.abc import Sequence
from typing import Any

import nh3
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup
from math_core import LatexError, LatexToMathML
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

MAX_FORMATTED = 20_000  # characters in a cell; a longer one is shown as it was typed
MAX_FORMULA = 1_000  # characters, since the converter recurses
PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml")
# In an <img>, a browser runs none of an SVG's scripts and loads nothing for it.
PICTURE = re.compile(rf"data:({'|'.join(map(re.escape, PICTURES))});base64,[A-Za-z0-9+/=]+")
MATHML = (
    "math mi mn mo ms mtext mspace mrow mfrac msqrt mroot mstyle mpadded mphantom menclose "
    "msub msup msubsup munder mover munderover mmultiscripts mprescripts mtable mtr mtd"
)
# Not `accent`: with no maths font, a browser would draw a bar or a hat inside its letter.
MATHML_ATTRIBUTES = (
    "display displaystyle scriptlevel mathvariant stretchy symmetric largeop movablelimits form "
    "linethickness lspace rspace"
)


def prose(text: str) -> Markup:
    """Markdown with maths. HTML stays text, and a link shows its address and cannot be followed."""
    if len(text) > MAX_FORMATTED:
        return preformatted(text)
    return Markup(_markdown().render(text))


def code(text: str, coloured: bool = False) -> Markup:
    if coloured and len(text) <= MAX_FORMATTED:
        spans = highlight(text, PythonLexer(), HtmlFormatter(nowrap=True))
        return Markup(f'<pre class="code">{spans}</pre>')
    return Markup('<pre class="code">{}</pre>').format(text)


def preformatted(text: str) -> Markup:
    return Markup("<pre>{}</pre>").format(text)


def picture(address: str, description: str = "") -> Markup:
    """Only a picture that is in the address itself is shown."""
    if not PICTURE.fullmatch(address):
        return Markup("<em>[A picture that is not in the notebook: {}]</em>").format(address[:200])
    alt = description or "A picture from the student's notebook"
    return Markup('<img src="{}" alt="{}">').format(address, alt)


@functools.cache
def _markdown() -> MarkdownIt:
    parser = MarkdownIt("js-default")  # with tables, and without HTML
    parser.use(dollarmath_plugin, allow_labels=False, double_inline=True).use(amsmath_plugin)
    for kind in ("math_inline", "math_inline_double", "math_block", "amsmath"):
        parser.add_render_rule(kind, _render)
    for kind in ("link", "heading", "th", "td"):
        parser.add_render_rule(f"{kind}_open", _render)
    for kind in ("link_close", "heading_close", "image"):
        parser.add_render_rule(kind, _render)
    return parser


def _render(_: Any, tokens: Sequence[Token], index: int, options: Any, state: Any) -> str:
    token = tokens[index]
    match token.type:
        case "link_open":
            state["address"] = "" if token.markup == "autolink" else token.attrs["href"]
            return ""
        case "link_close":
            return html.escape(f" <{state['address']}>") if state["address"] else ""
        case "heading_open":  # which must not pass for one of the page's own
            return "<p><strong>"
        case "heading_close":
            return "</strong></p>\n"
        case "th_open" | "td_open":  # without the style that aligns it
            return f"<{token.tag}>"
        case "image" if str(token.attrs["src"]).startswith("attachment:"):
            return ""  # it is among the cell's pictures
        case "image":
            return str(picture(str(token.attrs["src"]), token.content))
        case _:
            return _maths(token.content, block=token.type != "math_inline")


def _maths(tex: str, block: bool) -> str:
    as_typed = f"<code>{html.escape(tex)}</code>"
    if len(tex) > MAX_FORMULA:
        return as_typed
    try:
        mathml = LatexToMathML().convert_with_local_state(tex, displaystyle=block)
    except LatexError:
        return as_typed
    attributes = {"*": set(MATHML_ATTRIBUTES.split())}
    return nh3.clean(mathml, tags=set(MATHML.split()), attributes=attributes)
