"""Times the floor of a build: merely writing the files of a built site, from memory, on every core."""

import multiprocessing
import os
import tempfile
import time
from multiprocessing.queues import Queue
from multiprocessing.synchronize import Barrier
from pathlib import Path


def write_share(
    files: list[Path], site: Path, copy: Path, barrier: Barrier, times: "Queue[tuple[float, float]]"
) -> None:
    """Reads `files`, waits for the other processes, writes the copies, and reports when that started and ended."""
    targets = [copy / file.relative_to(site) for file in files]
    directories = sorted({str(above) for target in targets for above in target.parents if copy in above.parents})
    contents = [(str(target), file.read_bytes()) for target, file in zip(targets, files, strict=True)]
    barrier.wait()
    started = time.perf_counter()
    for directory in directories:
        try:
            os.mkdir(directory)
        except FileExistsError:
            # The files of another process share this directory.
            continue
    for target, content in contents:
        descriptor = os.open(target, os.O_WRONLY | os.O_CREAT, 0o644)
        os.write(descriptor, content)
        os.close(descriptor)
    times.put((started, time.perf_counter()))


def floor(site: Path, scratch: Path) -> float:
    """Returns the seconds that writing a copy of `site` into a new directory in `scratch` takes."""
    files = sorted(file for file in site.rglob("*") if file.is_file())
    copy, cores = Path(tempfile.mkdtemp(dir=scratch)), os.cpu_count() or 1
    # Each process takes runs of neighbouring files, as the threads of a build do.
    shares = [[file for index, file in enumerate(files) if index // 64 % cores == core] for core in range(cores)]
    barrier = multiprocessing.Barrier(cores, timeout=600)
    times: Queue[tuple[float, float]] = multiprocessing.Queue()
    writers = [
        multiprocessing.Process(target=write_share, args=(share, site, copy, barrier, times)) for share in shares
    ]
    os.sync()
    for writer in writers:
        writer.start()
    spans = [times.get(timeout=600) for _ in writers]
    for writer in writers:
        writer.join()
    return max(end for _, end in spans) - min(start for start, _ in spans)
