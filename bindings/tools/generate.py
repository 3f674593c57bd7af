"""Writes the bindings' types from proto/. With --check it fails if they are stale. It needs buf."""

import sys

import csharp
import protos
import typescript

WRITERS = {"bindings/dotnet/Runtime/Messages.g.cs": csharp.source, "bindings/wasm/messages.d.ts": typescript.source}


def main() -> None:
    api = protos.read()
    for name, write in WRITERS.items():
        path, wanted = protos.ROOT / name, write(api)
        if "--check" not in sys.argv:
            path.write_text(wanted, encoding="utf-8", newline="\n")
        elif path.read_text(encoding="utf-8") != wanted:
            sys.exit(f"{name} is stale; run bindings/tools/generate.py")


if __name__ == "__main__":
    main()
