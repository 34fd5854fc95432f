"""Reaching a Dask scheduler."""

import contextlib
import logging
from collections.abc import Iterator
from typing import Any

from playout.contract.errors import PlayoutError

_SECONDS_TO_CONNECT = 4
_SECONDS_FOR_WORKERS = 10


@contextlib.contextmanager
def connected(address: str | None) -> Iterator[Any]:
    """A client of the scheduler at `address`; or without an address, None."""
    if address is None:
        yield None
        return
    try:
        import distributed
    except ImportError:
        raise PlayoutError('a scheduler needs Dask: pip install "playout[cluster]"') from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        # A client that fails on its address takes long to shut down.
        distributed.comm.addressing.get_address_host_port(address)
        client = distributed.Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, distributed.comm.core.CommClosedError) as error:
        reason = f" ({error})" if isinstance(error, ValueError) else ""
        raise PlayoutError(
            f"no Dask scheduler answers at {address}{reason}. Start one with `dask scheduler`, "
            "and give its address, such as tcp://127.0.0.1:8786"
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_SECONDS_FOR_WORKERS)
        except TimeoutError:
            raise PlayoutError(
                f"the scheduler has no workers. Start some with `dask worker {address}`"
            ) from None
        yield client
