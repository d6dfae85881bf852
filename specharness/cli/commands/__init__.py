"""One module for each command, named as it is typed, and imported only when it is run."""
