"""The coding agents that can be gated, and the hook through which they ask.

`protocols` lists the hosts, and `settings` puts the hook into their files. The hook's `process`
hands a payload to `hook`, which authorizes `tools` and gates the `stop`. `feedback` is what an
agent is told, `notes` what is remembered about a session, and `doctor` finds out what works.
"""
