"""Compiles a share of the library's sources, at installation: precompile SHARE SHARES < LIST."""

import importlib.util
import marshal
import os
import sys

# The library never changes, so its bytecode is marked as needing no check against the source.
_UNCHECKED_HASH = (1).to_bytes(4, "little")


def main(share: int, shares: int) -> None:
    library = os.path.dirname(os.__file__)
    for name in sys.stdin.read().split()[share::shares]:
        with open(f"{library}/{name}", "rb") as file:
            source = file.read()
        code = compile(source, file.name, "exec", dont_inherit=True)
        target = f"compiled/{name}"
        os.makedirs(os.path.dirname(target), exist_ok=True)
        with open(target, "wb") as output:
            output.write(importlib.util.MAGIC_NUMBER + _UNCHECKED_HASH + importlib.util.source_hash(source))
            marshal.dump(code, output)


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]))
