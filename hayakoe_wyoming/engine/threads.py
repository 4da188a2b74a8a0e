"""Bridges between blocking code and an event loop."""

import asyncio
import threading
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Generator, Iterable
from concurrent.futures import Future
from typing import TypeVar

Item = TypeVar("Item")


async def in_thread(function: Callable[[], Item]) -> Item:
    """Unlike `asyncio.to_thread`, a long download here delays neither other calls nor exit."""
    future: Future[Item] = Future()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(function())
            except Exception as error:
                future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(future)


async def settled(future: Future[Item], timeout: float | None = None) -> None:
    """Waits without taking the result, and without cancelling the future for other waiters."""
    if not future.done():
        waiter = asyncio.wrap_future(future)
        waiter.add_done_callback(lambda done: done.cancelled() or done.exception())
        await asyncio.wait([waiter], timeout=timeout)


async def read_ahead(items: AsyncGenerator[Item, None]) -> AsyncGenerator[Item, None]:
    """Makes the next item, and no more, while the caller handles this one."""
    following = asyncio.ensure_future(anext(items, None))
    try:
        while (item := await following) is not None:
            following = asyncio.ensure_future(anext(items, None))
            yield item
    finally:
        following.cancel()
        await asyncio.gather(following, return_exceptions=True)
        await items.aclose()


async def pulled_in_threads(texts: Iterable[str]) -> AsyncIterator[str]:
    iterator = iter(texts)
    while (text := await in_thread(lambda: next(iterator, None))) is not None:
        yield text


def run_in_background(items: AsyncGenerator[Item, None]) -> Generator[Item, None, None]:
    """Its tasks go on while the caller handles an item, and end when the caller stops."""
    loop, stop = asyncio.new_event_loop(), asyncio.Event()

    def run() -> None:
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            runner.run(until_stopped())

    async def following() -> Item | None:
        return await anext(items, None)

    async def until_stopped() -> None:
        await stop.wait()
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)
        await items.aclose()

    threading.Thread(target=run, daemon=True).start()
    try:
        while (item := asyncio.run_coroutine_threadsafe(following(), loop).result()) is not None:
            yield item
    finally:
        # Never wait here: the garbage collector may run this on any thread, the loop's included.
        loop.call_soon_threadsafe(stop.set)
