import threading
from concurrent.futures import ThreadPoolExecutor

from engine.runtime.parallel import each


def threads_used():
    """Returns the calling thread, and the threads on which its work ran."""
    return threading.get_ident(), set(each(lambda _: threading.get_ident(), range(4), threads=2))


def test_nested_work_stays_on_its_workers_thread():
    for worker, used in each(lambda _: threads_used(), range(4), threads=2):
        assert used == {worker}


def test_work_from_any_other_thread_gets_a_pool():
    with ThreadPoolExecutor(1) as pool:
        caller, used = pool.submit(threads_used).result()
    assert caller not in used
