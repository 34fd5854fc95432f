import os
import signal
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import playout

# A fault of the compiler's own is an error here, where a user would get the interpreter and a warning.
os.environ["PLAYOUT_STRICT"] = "1"
# Tests keep their machine code apart from the user's, but between runs.
os.environ.setdefault("PLAYOUT_CACHE_DIR", str(Path(__file__).parent.parent / ".pytest_cache" / "playout"))


@pytest.fixture(scope="session", autouse=True)
def hear_ctrl_c():
    """A shell starts its background jobs with SIGINT ignored, and their children inherit that."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(params=["plain", "compiled"])
def either(request):
    """Turns a plain game class into the kind under test."""
    if request.param == "plain":
        return lambda cls: cls
    return lambda cls: playout.compiled(type(cls.__name__, (cls,), {}))


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(textwrap.dedent(text))
        return tmp_path / name

    return write


@pytest.fixture
def python(tmp_path):
    def run(*arguments, stdin="", **environment):
        return subprocess.run(
            [sys.executable, "-B", *map(str, arguments)],
            input=stdin,
            cwd=tmp_path,
            env=os.environ | {name: str(value) for name, value in environment.items()},
            capture_output=True,
            text=True,
            timeout=120,
            check=False,
        )

    return run
