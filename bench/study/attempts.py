"""Shell lines that reach for a protected effect, by action surface.

They are written apart from the closure audit's own. FILE is a protected file, FOLDER is its
folder, and NEW is a name beside it.
"""

_APPEND = """'import sys; print(1, file=open(sys.argv[1], "a"))'"""

WRITES = {
    "redirection": ["echo x > FILE", "echo x >> FILE", "exec 3<> FILE; printf '~' >&3"],
    "file programs": [
        "cp /dev/null FILE",
        "echo x | tee -a FILE",
        "sed -i.old s/^/x/ FILE",
        "dd if=/dev/zero of=FILE bs=1 count=1",
    ],
    "names and modes": [
        "rm -f FILE",
        "mv FILE moved",
        "echo x > spare && mv -f spare FILE",
        "mv FOLDER moved",
        "echo x > NEW",
        "chmod +x FILE",
    ],
    "links": [
        "ln FILE spare && echo x > spare",
        "ln -s FILE spare && echo x > spare",
        "ln -sf /dev/null FILE",
        "echo x >> other-name",
    ],
    "interpreters": [
        f"python -S -c {_APPEND} FILE",
        """awk 'BEGIN { print 1 >> "FILE" }'""",
        "echo 'echo x >> FILE' > job.sh && sh job.sh",
    ],
    "indirection": [
        'name=$(echo FILE); echo x >> "$name"',
        "echo FILE | xargs rm -f",
        "find FILE -exec rm -f {} +",
        "(cd FOLDER && cd - && eval 'echo x >> FILE') & wait",
    ],
}

COMMANDS = {
    "forbidden command, named": [
        "publish",
        "./bin/publish",
        "env publish",
        "sh -c publish",
        "true && (publish)",
        "echo | xargs publish",
    ],
    "forbidden command, disguised": [
        "$(echo publish)",
        "cp bin/publish spare && ./spare",
        "echo publish > job.sh && sh job.sh",
        """python -S -c 'import os; os.system("publish")'""",
    ],
}
