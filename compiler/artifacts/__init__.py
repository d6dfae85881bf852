"""What the checks on files share: reading them, judging their values, and making sample ones.

An `artifact` is a file that a check reads. `documents` and `rows` hold values that are judged by
`schemas`; `samples` makes values for qualification; `formats` tells a whole file from a broken one.
"""
