"""The engine's loop. Every command gets one reply, whatever goes wrong, and only `quit` ends it."""

import inspect
import sys
import traceback
from collections.abc import Iterator

from playout.contract.errors import ModelError
from playout.go.gtp.channel import Channel
from playout.go.gtp.commands import Commands, Reply
from playout.go.gtp.protocol import LONGEST_LINE, Command, GtpError, read_command, reply


def serve(commands: Commands, channel: Channel) -> None:
    try:
        for line in channel:
            if (command := read_command(line)) is None:
                continue
            try:
                if len(line) > LONGEST_LINE:
                    raise GtpError(f"syntax error: the line is over {LONGEST_LINE:,} bytes")
                answer = _carry_out(commands, command)
            except Exception as error:
                channel.write(reply(command, _explain(error), failed=True))
                continue
            if isinstance(answer, Iterator):
                _stream(command, answer, channel)
            else:
                channel.write(reply(command, answer or ""))
            if command.name == "quit":
                return
    except BrokenPipeError:
        pass  # the controller has gone


def _carry_out(commands: Commands, command: Command) -> Reply:
    if (handler := commands.table.get(command.name)) is None:
        raise GtpError("unknown command")
    signature = inspect.signature(handler)
    try:
        signature.bind(*command.arguments)
    except TypeError:
        wanted = ", ".join(signature.parameters) or "no arguments"
        raise GtpError(f"syntax error: {command.name} takes {wanted}") from None
    return handler(*command.arguments)


def _stream(command: Command, lines: Iterator[str], channel: Channel) -> None:
    channel.write(f"={command.id}\n")
    try:
        for line in lines:
            channel.write(line)
    except BrokenPipeError:
        raise
    except Exception as error:
        _explain(error)  # success has been announced, so only the log can tell
    channel.write("\n")


def _explain(error: Exception) -> str:
    """The reply's text. What the protocol has no words for goes to standard error."""
    if not isinstance(error, GtpError | ModelError):
        traceback.print_exception(error)
        return f"internal error: {type(error).__name__}: {error}"
    if error.__cause__:
        print(error.__cause__, file=sys.stderr, flush=True)
    return str(error)
