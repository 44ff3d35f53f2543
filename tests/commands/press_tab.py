#!/usr/bin/env python3
"""press_tab.py SHELL GBENCH FOLDER KEYS: types `gbench KEYS` at a prompt, and prints the words."""

import os
import pty
import select
import sys
import time
from pathlib import Path

shell, gbench, folder, keys = sys.argv[1:]
start, load = {
    "bash": ("bash --norc", "source <(gbench completion bash)"),
    "zsh": ("zsh -f", "autoload compinit; compinit -uD; source <(gbench completion zsh)"),
    "fish": ("fish --no-config", "gbench completion fish | source"),
}[shell]

# A stand-in passes completion on to gbench, and writes any other command's words down.
os.chdir(folder)
words = Path("words")
words.unlink(missing_ok=True)
stand_in = Path("bin/gbench")
stand_in.parent.mkdir(exist_ok=True)
stand_in.write_text(
    '#!/bin/sh\n[ "$1" = completion ] && exec "$GBENCH" "$@"\necho "$@" >w; mv w words\n'
)
stand_in.chmod(0o755)
os.environ |= {"PATH": f"{folder}/bin:{os.environ['PATH']}", "GBENCH": gbench, "HOME": folder}
os.environ["TERM"] = "xterm"

process, terminal = pty.fork()
if process == 0:
    os.execvp(shell, start.split())


def wait_for(file):
    deadline = time.monotonic() + 30
    while not file.exists() and time.monotonic() < deadline:
        if select.select([terminal], [], [], 0.05)[0]:
            os.read(terminal, 65536)


for line, sign in ((f"{load}; touch {process}", Path(str(process))), (f"gbench {keys}", words)):
    os.write(terminal, f"{line}\n".encode())
    wait_for(sign)
os.close(terminal)
print(words.read_text())
