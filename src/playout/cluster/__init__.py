"""Work that is spread over processes or machines, through `concurrent.futures.Executor`."""
