//! What `check` finds in links, in each format.

use indoc::indoc;

use crate::project::Project;
use crate::{NONE, findings, finds_what_is_marked};

/// Each line as it is written, and as it should be.
const MARKDOWN: [(&str, &str); 8] = [
    ("Open (the `é` portal)[https://a.org/].", "Open [the `é` portal](https://a.org/)."),
    ("Open (https://a.org/)[the portal].", "Open [the portal](https://a.org/)."),
    ("Open [https://a.org/](the portal).", "Open [the portal](https://a.org/)."),
    ("Open [the portal] (https://a.org/).", "Open [the portal](https://a.org/)."),
    ("Open [the portal][https://a.org/].", "Open [the portal](https://a.org/)."),
    ("Open [the portal]((https://a.org/)).", "Open [the portal](https://a.org/)."),
    ("Open [it](https://https://a.org/).", "Open [it](https://a.org/)."),
    ("Take `(a)[./b]`, dims(a)[1] or [x] (y).", "Take `(a)[./b]`, dims(a)[1] or [x] (y)."),
];
const RST: [(&str, &str); 8] = [
    ("Open `the portal <https://a.org/>`.", "Open `the portal <https://a.org/>`__."),
    ("Open `the portal <https://a.org/>_` now.", "Open `the portal <https://a.org/>`__ now."),
    ("Open `the portal<https://a.org/>`_.", "Open `the portal <https://a.org/>`_."),
    ("Open [the portal](https://a.org/).", "Open `the portal <https://a.org/>`__."),
    ("See :ref: `genindex`.", "See :ref:`genindex`."),
    ("See ref:`genindex`.", "See :ref:`genindex`."),
    ("See :ref:`genindex`_.", "See :ref:`genindex`."),
    ("Type ``a <https://a.org/>``.", "Type ``a <https://a.org/>``."),
];

#[test]
fn fix_mends_the_mark_up_of_links_in_every_format() {
    let formats = [
        ("runbook.toml", "docs/a.md", &MARKDOWN[..]),
        ("mkdocs.yml", "docs/a.md", &MARKDOWN),
        ("docs/conf.py", "docs/a.md", &MARKDOWN),
        ("docusaurus.config.js", "docs/a.mdx", &MARKDOWN),
        ("docs/conf.py", "docs/a.rst", &RST),
    ];
    for ((settings, path, lines), gap) in formats.into_iter().flat_map(|one| [(one, "\n\n"), (one, "\r\n\r\n")]) {
        let project = Project::new();
        let (wrong, right): (Vec<&str>, Vec<&str>) = lines.iter().copied().unzip();
        project.write(settings, "");
        project.write(path, wrong.join(gap));
        assert_eq!(findings(&project.report(&["check", "--fix"])), NONE, "{settings} {path}");
        assert_eq!(project.read(path), right.join(gap));
    }
}

#[test]
fn a_label_in_markdown_must_be_defined() {
    let page = indoc! {"
        See [the disks][Disks], and [disks][].
        See [the tapes][tapes]. « undefined-reference
        Take a[i][j], [1][2], `[the code][x]` and [-a][-b].
        See [the portal](https://a.org/ for more. « link-markup

        [disks]: https://a.org/
    "};
    for (settings, path) in [("runbook.toml", "docs/a.md"), ("docs/conf.py", "docs/a.md"), ("runbook.toml", "a.mdx")] {
        finds_what_is_marked(&[(settings, ""), (path, page)]);
    }
    let appended = "markdown_extensions:\n  - pymdownx.snippets:\n      auto_append: [links.txt]";
    let page = "See [the disks][disks].\n\nSee [the tapes][tapes]. « undefined-reference";
    finds_what_is_marked(&[("mkdocs.yml", appended), ("links.txt", "[disks]: https://a.org/"), ("docs/a.md", page)]);
}

#[test]
fn a_full_url_of_the_site_must_lead_to_a_page_and_its_anchor() {
    let page = indoc! {r#"
        [a](https://a.org/hpc/disks/#purging) [b](http://a.org/hpc/disks) [c](https://a.org/hpc/) [d](https://a.org/b/)
        [e](https://a.org/hpc/tapes/) « broken-link?
        [f](https://a.org/hpc/disks/#quotas) « broken-anchor?
        <a id="odd%3Aid"></a> [g](#odd%3Aid)
    "#};
    let pages = [("docs/index.md", page), ("docs/disks.md", "# Disks\n\n## Purging")];
    for settings in
        [("mkdocs.yml", "site_url: https://a.org/hpc/"), ("docs/conf.py", "html_baseurl = 'https://a.org/hpc'")]
    {
        finds_what_is_marked(&[settings, pages[0], pages[1]]);
    }
}

const DISKS: &str = ".. _disk-quotas:\n\nDisks & quotas\n==============\n\n.. include:: part.inc";

#[test]
fn references_in_restructuredtext_must_lead_somewhere() {
    let page = indoc! {"
        Own title
        =========

        See :ref:`Disk-Quotas`, :ref:`the
        part <in-part>`, :doc:`../disks`, :doc:`/disks` and :download:`job.sh`.
        See `own title`_, portal_, `the wiki`_, `it <portal_>`_, `Slurm <https://a.org/>`_ and Slurm_.
        See `this <../disks.html#disks-quotas>`_, ``code_``, *prefix_* and a_b_c.
        See :ref:`disk-quota`. « undefined-reference
        See :doc:`disks`. « broken-link
        See :download:`gone.sh`. « broken-link
        See `Other title`_. « undefined-reference
        See `this <../disks.rst>`_. « broken-link
        See `this <../disks.html#purging>`_. « broken-anchor?

        .. _portal: https://a.org/

        .. image:: gone.png « broken-link

        .. toctree::
           :maxdepth: 1

           Disks </disks>
           gone « broken-link

        .. Old:

           See :ref:`gone`.

        ::

           :ref:`gone`
    "};
    let conf = "rst_epilog = '''\n.. _the wiki: https://a.org/\n'''";
    let part = ".. _in-part:\n\nPart\n----";
    finds_what_is_marked(&[
        ("docs/conf.py", conf),
        ("docs/disks.rst", DISKS),
        ("docs/part.inc", part),
        ("docs/jobs/a.rst", page),
        ("docs/jobs/job.sh", ""),
    ])
    .says("did you mean `disk-quotas`?")
    .says("did you mean the page `/disks`?")
    .says("use the role `doc`");
}

#[test]
fn references_in_myst_must_lead_somewhere() {
    let page = indoc! {"
        (own)=
        # Own title

        See {ref}`disk-quotas`, {doc}`disks`, [a](disks.rst), [b](disks), [c](own), [d](#disk-quotas), [e](#own-title),
        [f](job.sh), [g](made/list.md) and `{ref}` or `[h](gone.md)`.
        See {ref}`it <gone>`. « undefined-reference
        See [it](gone.md). « broken-link
        See [it](disks.html). « broken-link
        See [it](disks.html?tab=2){.external}.
        See [it](gone.html){.external}. « broken-link
        See [it](disks.rst#gone). « broken-anchor?
        ![A chart](gone.png) « broken-link

        ```{toctree}
        disks.rst
        gone.md « broken-link
        ```
    "};
    let others = [("docs/disks.rst", DISKS), ("docs/part.inc", ""), ("docs/job.sh", ""), (".gitignore", "made/")];
    finds_what_is_marked(&[&[("docs/conf.py", ""), ("docs/a.md", page)], &others[..]].concat());
}

#[test]
fn what_an_extension_may_define_is_no_error() {
    for (conf, line) in [
        ("extensions = ['sphinx.ext.intersphinx']\nintersphinx_mapping = {}", ":ref:`tut-venv` :doc:`python:index`"),
        (
            "extensions = ['sphinx.ext.intersphinx']\nintersphinx_mapping = {}",
            ":ref:`disk-quota` « undefined-reference?",
        ),
        ("extensions = ['sphinx.ext.autosectionlabel']", ":ref:`Disks & quotas` :ref:`disks:Disks & quotas`"),
        ("extensions = ['sphinx.ext.autosummary']", ":doc:`api/solve` « broken-link?"),
        ("redirects = {'old': 'disks.html'}", "`it <old.html>`_"),
    ] {
        finds_what_is_marked(&[("conf.py", conf), ("disks.rst", DISKS), ("part.inc", ""), ("a.rst", line)]);
    }
}
