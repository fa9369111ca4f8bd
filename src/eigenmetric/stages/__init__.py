"""What the workflow's rules run: a plain function each, from paths and settings to files.

Each rule has a module of its name, with a function ``run``. Its first arguments are the files to read and to
write, and its keyword arguments are the settings. The rule's command gives each under the same name. The
other modules are parts of those: ``tasks`` of most, ``few_samples`` of ``evaluate``, and ``collect`` and
``provenance`` of ``summarise``.
"""
