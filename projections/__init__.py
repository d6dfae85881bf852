"""What is read: state, the dependency digest index, completions and the trace, in a SQLite file.

`schema` defines the tables, `database` opens the file, and `view` follows one run in it. All of it
is rebuilt from the log, so deleting the file loses nothing, and nothing is signed from it.
"""
