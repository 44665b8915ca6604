"""Publishing without a process for each case, and a course that uses every feature of a page."""

from contextlib import closing

import pytest

from judge.cli.session import Session
from judge.model.errors import InputError
from judge.service.publish import publish

SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="120" height="60"><circle cx="60" cy="30" r="25"/></svg>'
GROUPS = 'groups: [{name: all, points: 100, tests: [{input: "7 8\\n"}]}]\n'


class Publisher:
    svg = SVG
    groups = GROUPS

    def __init__(self, course):
        self.course = course

    def build(self, warn=lambda warning: None, **options):
        with closing(Session(self.course.root, None, warm=True)) as session:
            return publish(session.judge, None, warn, **options)

    def warnings(self):
        found = []
        self.build(found.append)
        return found

    def page(self, name="sum.html"):
        """What the page's <main> holds."""
        return self.build().files[name].decode().partition('<main id="main">')[2].partition("</main>")[0]

    def statement(self, text):
        """The HTML of a statement with this Markdown."""
        self.course.write("problems/sum/statement.md", text if isinstance(text, bytes) else text.encode())
        return self.page().partition('<section class="prose"')[2].partition(">")[2].rpartition('<h2 id="samples"')[0]

    def errors(self):
        with pytest.raises(InputError) as caught:
            self.build()
        return [str(diagnostic).replace(f"{self.course.root}/", "") for diagnostic in caught.value.diagnostics]

    def add(self, name, spec="", statement="Text.\n"):
        self.course.write(f"problems/{name}/problem.yaml", spec + GROUPS)
        self.course.write(f"problems/{name}/statement.md", statement)


@pytest.fixture
def site(course, shared_cache, monkeypatch):
    monkeypatch.setenv("JUDGE_CACHE_DIR", str(shared_cache))
    return Publisher(course)


STATEMENT = r"""# Sum of two

Add $a$ and $b$, where $1 \le a, b \le 10^9$. A ticket costs $5 and a pass costs $10.[^price]
It holds that $a_1 + a_2 + a_3 + a_4 + a_5 + a_6 + a_7 + a_8 + a_9 + a_{10} + a_{11} + a_{12} \le \frac{n}{2}$.

$$
f(n) = \begin{cases} 1 & \text{if } n = 0 \\ \sum_{i=1}^{n} \binom{n}{i} f(n - i) \bmod (10^9 + 7) & \text{otherwise,
as for any positive number} \end{cases}
$$

![A disc](figures/disc.svg "One disc, with a caption that is longer") ![Another](figures/disc.svg "Two")

## Input

| Name | Meaning | Smallest | Largest | Example | Remark | Another remark |
| --- | --- | ---: | ---: | --- | --- | --- |
| $a$ | first | 1 | 1000000000 | `2` | indivisible | incontrovertibly |

```python
a, b = map(int, input().split())  # a comment that goes on for a good deal longer than the screen of a phone is wide
```

> 将棋の駒を置いてください。**注意：**
> 二つの整数。See [the other problem](../guess/statement.md), [the input](#input) and <https://example.org/averyveryveryveryveryveryverylongaddress>.

<details><summary>Hint</summary>Use a vector<int>.</details>

<script>document.title = "ran"</script>
<img src="figures/disc.svg" onload="document.title = 'ran'" style="background: url(https://example.org/a.png)">
<iframe src="https://example.org/"></iframe>

[^price]: Prices are text.
"""


@pytest.fixture
def full_site(site, course):
    course.write("course.yaml", "title: Programming 1\nintroduction: Start with [the sum](sum.html).\norder: [sum]\n")
    extras = "starter: start.py\nattachments: words.txt\nallowed_languages: [python, c]\nlimits:"
    course.edit("problems/sum/problem.yaml", "limits:", extras)
    course.write("problems/sum/statement.md", STATEMENT)
    course.write("problems/sum/figures/disc.svg", SVG)
    course.write("problems/sum/start.py", "def main():\n    pass  # write this\n")
    course.write("problems/sum/words.txt", "one\n")
    course.write("testdata/sum/sample/1.md", "Since $2 + 3 = 5$.\n")
    course.write("testdata/sum/sample/2.in", b"\n  1 \t" + b"9" * 200 + b" <&> \n")
    course.write("testdata/sum/sample/2.ans", "")
    site.add("guess", f"title: {'Guess' * 12}\ninteractor: talk.py\n", "## Input\n\n猜一个数。它在一和一百之间。\n")
    course.write("problems/guess/talk.py", "")
    course.write("testdata/guess/sample/1.interaction", ">50\n<lower\n>25\n<correct\n")
    return site
