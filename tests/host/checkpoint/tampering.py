"""Changes to a checkpoint that its checksum does not give away."""

import hashlib
import json
from io import BytesIO
from zipfile import ZipFile

from arf_fpga.checkpoint.archive import MANIFEST


def rewrite(path, change, methods=None):
    """Changes the entries, and seals the file again as the docs describe."""
    with ZipFile(path) as old:
        entries = {name: old.read(name) for name in old.namelist()}
    change(entries)
    with ZipFile(buffer := BytesIO(), "w") as new:
        for name, content in entries.items():
            new.writestr(name, content, (methods or {}).get(name))
        new.comment = bytes(64)
    body = buffer.getvalue()[:-64]
    path.write_bytes(body + hashlib.sha256(body).hexdigest().encode())


def in_manifest(*keys, value):
    def change(entries):
        manifest = table = json.loads(entries[MANIFEST])
        for key in keys[:-1]:
            table = table[key]
        table[keys[-1]] = value
        entries[MANIFEST] = json.dumps(manifest)

    return change


def in_entry(name, edit):
    return lambda entries: entries.update({name: edit(entries[name])})
