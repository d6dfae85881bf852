"""A run as one HTML page that needs no network.

`trace` turns a history into data, `verdict` writes the top of the page, and `page` joins them with
the files in `assets/`. Text from the ledger reaches the page escaped, or as a text node.
"""
