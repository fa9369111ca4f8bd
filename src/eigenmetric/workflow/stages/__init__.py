"""What the workflow's rules run: a plain function each, from paths and settings to files.

Each rule has a module of its name, with a function ``run``. Its first arguments are the files to read and to
write. Its keyword arguments are the job's settings, which are checked against their annotations.
"""
