"""The sandbox: what it shows (`layout`), how it is entered (`bubblewrap`), what it prevents
(`closure`), and for which stretches of a run it can vouch (`custody`)."""
