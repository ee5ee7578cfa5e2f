"""Writes a seeded site of cluster guides, once as a runbook project and once as a Hugo project.

A page has about 6 KB: prose, a table, eight links to other pages, and five blocks of shell, C and Python.
There are 30 pages to a chapter and 6 chapters to a book, and each folder has an index.
"""

import random
from collections.abc import Callable
from pathlib import Path

VOCABULARY = """about account accuracy affinity after allocation archive array backup bandwidth batch before benchmark
between binary buffer cache cancel centre checkpoint cluster collective command compiler compute container copy core
cost dataset debug dependency device directory disk driver during efficiency environment error estimate every fabric
fair file flag from group host hour hybrid input install interactive into job kernel latency launch library licence
limit link load local login memory message module monitor must network node object only option output over package
parallel partition path pending performance policy precision priority process profile project queue quota rank
request reservation resource restart result scaling scheduler scratch script serial server share should socket
software source storage stripe submit system task that the thread through time transfer under usage user version
wait when which will with without workflow your""".split()
QUANTITIES = "charge density energy force grad layer mass phase pressure spin state strain temp curl wave zone".split()
SOFTWARE = "amber boost cp2k cuda gcc gsl hdf5 intel julia mkl namd openmpi".split()
VERSIONS = ["9.4", "11.2", "12.1", "14.0"]

HUGO_SETTINGS = """baseURL = "http://localhost/"
title = "Benchmark"
disableKinds = ["rss", "taxonomy", "term"]
markup.highlight.noClasses = false
markup.goldmark.renderHooks.link.useEmbedded = "always"
"""

# Far less than runbook's theme does: no search, no link check, and only the page's own chapter in the sidebar.
HUGO_LAYOUT = """<!doctype html><title>{{ .Title }}</title>
<nav>{{ range .CurrentSection.Pages }}<a href="{{ .RelPermalink }}">{{ .Title }}</a>{{ end }}</nav>
{{ .TableOfContents }}<main><h1>{{ .Title }}</h1>{{ .Content }}</main>
"""


def location(page: int) -> str:
    """The page's path without its ending, which is also its URL."""
    return f"book{page // 180}/chapter{page // 30}/guide{page}"


class Author:
    """Writes one page, the same for the same number."""

    def __init__(self, page: int, pages: int) -> None:
        self.random = random.Random(page)
        self.pages = pages

    def words(self, count: int) -> str:
        return " ".join(self.random.choices(VOCABULARY, k=count))

    def number(self, most: int) -> int:
        return self.random.randint(1, most)

    def name(self) -> str:
        return "_".join(self.random.choices(QUANTITIES, k=2)) + str(self.number(999))

    def link(self) -> str:
        return f"[{self.words(2)}](../../{location(self.number(self.pages) - 1)}.md)"

    def paragraph(self) -> str:
        marked = [f"`--{self.words(1)}`", f"**{self.words(1)}**", f"`{self.words(1)}`", *self.words(3).split()]
        return " ".join(f"{self.words(7).capitalize()} {mark} {self.words(self.number(7))}." for mark in marked)

    def batch_script(self) -> str:
        return f"""```bash
#!/bin/bash
#SBATCH --job-name={self.name()}
#SBATCH --account=proj{self.number(9999)}
#SBATCH --ntasks={self.number(512)} --gres=gpu:{self.number(4)}
#SBATCH --time={self.number(23)}:30:00

module load {self.random.choice(SOFTWARE)}/{self.random.choice(VERSIONS)}
export RUN_DIR="${{SCRATCH:-/tmp}}/{self.name()}"
srun --cpu-bind=cores ./{self.name()} -n {self.number(99999)} > "$RUN_DIR/$SLURM_JOB_ID.txt"
```"""

    def shell_loop(self) -> str:
        return f"""```bash
# {self.words(7)}
for input in "$HOME"/{self.name()}/*.dat; do
    test -s "$input" || continue
    sort -k {self.number(9)} "$input" | head -n {self.number(99)} >> "{self.name()}.${{USER}}.csv"
done
```"""

    def c_program(self) -> str:
        total = self.name()
        return f"""```c
#include <omp.h>
#include <stdio.h>

// {self.words(7)}
int main(void) {{
    double {total} = {self.random.random():.4f};
    #pragma omp parallel for reduction(+:{total})
    for (long cell = 1; cell < {self.number(999999)}; cell++) {{
        {total} += {self.random.random():.3f} / (double) cell;
    }}
    printf("{self.name()} = %g on %d threads\\n", {total}, omp_get_max_threads());
    return 0;
}}
```"""

    def python_program(self) -> str:
        function = self.name()
        return f"""```python
from mpi4py import MPI

def {function}(samples, scale={self.random.random():.3f}):
    # {self.words(7)}
    return [scale * sample ** {self.number(5)} for sample in samples if sample is not None]

total = MPI.COMM_WORLD.reduce(sum({function}(range({self.number(9999)}))))
print(f"{self.name()}: {{total:.2e}}")
```"""

    def table(self) -> str:
        rows = (f"| `{self.words(1)}` | {self.number(999)} | {self.number(96)} h | {self.words(5)} |" for _ in range(5))
        return "\n".join(["| Queue | Nodes | Limit | Use |", "|---|--:|--:|---|", *rows])

    def body(self) -> str:
        blocks: list[Callable[[], str]] = [
            self.batch_script, self.shell_loop, self.c_program, self.batch_script, self.python_program,
        ]  # fmt: skip
        parts = [self.paragraph(), self.table()]
        for block in blocks:
            parts += [f"## {self.words(3).capitalize()}", f"{self.paragraph()} Also {self.link()}.", block()]
        parts += ["### Further reading", "\n".join(f"- {self.link()}, {self.words(6)}" for _ in range(3))]
        return "\n\n".join(parts) + "\n"


def write(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


def install_modules(directory: Path) -> None:
    """Writes a modulefile for each module that the pages load, but one. So about one page in 25 is out of date."""
    for module in [f"{name}/{version}" for name in SOFTWARE for version in VERSIONS][1:]:
        write(directory / module, "#%Module\n")


def generate(top: Path, pages: int) -> None:
    """Writes `top/runbook` and `top/hugo`."""

    def add(ours: Path, hugos: Path, title: str, body: str) -> None:
        write(top / "runbook/content" / ours, f"# {title}\n\n{body}")
        write(top / "hugo/content" / hugos, f"---\ntitle: {title}\n---\n{body}")

    folders: set[Path] = set()
    for page in range(pages):
        author, path = Author(page, pages), Path(f"{location(page)}.md")
        add(path, path, f"{author.words(3).capitalize()} {page}", author.body())
        folders.update(path.parents)
    for folder in folders:
        add(folder / "index.md", folder / "_index.md", folder.name.capitalize() or "Benchmark", "An index.\n")
    write(top / "runbook/runbook.toml", 'title = "Benchmark"\nbase_url = "http://localhost/"\n')
    write(top / "hugo/hugo.toml", HUGO_SETTINGS)
    write(top / "hugo/layouts/all.html", HUGO_LAYOUT)
