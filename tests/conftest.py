import compileall
import contextlib
import gc
import os
import signal
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from toys import compiled_twin

import playout
from playout.cursors.compiled.warm.store import StoredBuild
from playout.native.system import cores

# A fault of the compiler's own is an error here, where a user would get the interpreter and a warning.
os.environ["PLAYOUT_STRICT"] = "1"
# Tests keep their machine code apart from the user's, but between runs.
os.environ.setdefault("PLAYOUT_CACHE_DIR", str(Path(__file__).parent.parent / ".pytest_cache" / "playout"))


def pytest_configure(config):
    # The tests' many subprocesses write no bytecode, and each would compile the package's source again.
    if not hasattr(config, "workerinput"):
        compileall.compile_dir(Path(playout.__file__).parent, quiet=2)
    # The compiler makes many objects that last, and each full collection walks them all.
    gc.set_threshold(50_000, 20, 20)


@pytest.fixture(scope="module", autouse=True)
def spare_the_collector():
    """What earlier tests have left behind, such as builds, stays for good, so it is walked only once."""
    gc.collect()
    gc.freeze()


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since many tests wait for a browser or another process."""
    return cores() + 1


@pytest.fixture(scope="session", autouse=True)
def hear_ctrl_c():
    """A shell starts its background jobs with SIGINT ignored, and their children inherit that."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(params=["plain", "compiled"])
def either(request):
    """Turns a plain game class into the kind under test. Tests share that class, so none may change it."""
    if request.param == "plain":
        return lambda cls: cls
    return compiled_twin


@pytest.fixture
def cold(monkeypatch):
    """Each game is analysed, even if an earlier run has stored its build."""
    monkeypatch.setattr(StoredBuild, "take", lambda _: None)


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(textwrap.dedent(text), "utf-8")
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


@pytest.fixture
def on_terminal(tmp_path):
    """Runs Python on a pseudo-terminal, and gives all that it has shown there."""

    def run(*arguments):
        if sys.platform == "win32":
            pytest.skip("needs a pseudo-terminal")
        ours, theirs = os.openpty()
        command, environment = [sys.executable, "-B", *arguments], os.environ | {"TERM": "xterm-256color"}
        with subprocess.Popen(
            command, cwd=tmp_path, stdout=theirs, stderr=theirs, env=environment
        ) as process:
            os.close(theirs)
            shown = b""
            with contextlib.suppress(OSError):  # Linux ends the output with an error
                while chunk := os.read(ours, 65536):
                    shown += chunk
        os.close(ours)
        assert process.returncode == 0, shown
        return shown

    return run
