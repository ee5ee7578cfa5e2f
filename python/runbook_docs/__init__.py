"""Shows runbook's evidence in a site that Sphinx, MkDocs or Zensical builds.

Add ``runbook_docs.sphinx`` to Sphinx's ``extensions``, or ``runbook_docs.markdown`` to ``markdown_extensions``.
"""
