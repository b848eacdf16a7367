"""Print the seconds that LibreOffice takes to open and recalculate a workbook, and to follow a retyped count."""

import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

import uno
from com.sun.star.connection import NoConnectException


def connect(pipe):
    local = uno.getComponentContext()
    resolver = local.ServiceManager.createInstanceWithContext("com.sun.star.bridge.UnoUrlResolver", local)
    for _ in range(300):
        try:
            remote = resolver.resolve(f"uno:{pipe}StarOffice.ComponentContext")
            return remote.ServiceManager.createInstanceWithContext("com.sun.star.frame.Desktop", remote)
        except NoConnectException:
            time.sleep(0.1)
    raise SystemExit("LibreOffice did not start")


def opening(desktop, url):
    start = time.perf_counter()
    document = desktop.loadComponentFromURL(url, "_blank", 0, ())
    document.calculateAll()
    return time.perf_counter() - start, document


def best_opening(desktop, url, repeats):
    best, document = opening(desktop, url)
    for _ in range(repeats - 1):
        document.close(True)
        seconds, document = opening(desktop, url)
        best = min(best, seconds)
    return best, document


def retyping(document, change):
    """Every formula's result is read, since LibreOffice computes a cell only when it is asked for."""
    start = time.perf_counter()
    cell = document.NamedRanges.getByName(sys.argv[2]).ReferredCells.getCellByPosition(0, 0)
    cell.setValue(cell.getValue() + change)
    document.calculate()
    assert "probability" in document.NamedRanges.getByName("answer").ReferredCells.getCellByPosition(0, 0).String
    return time.perf_counter() - start


with tempfile.TemporaryDirectory() as profile:
    pipe = f"pipe,name=bench{uuid.uuid4().hex};urp;"
    office = subprocess.Popen(
        ["soffice", f"-env:UserInstallation={Path(profile).as_uri()}", "--headless", f"--accept={pipe}"],
        stdout=subprocess.DEVNULL,
    )
    desktop = connect(pipe)
    try:
        path = Path(sys.argv[1])
        empty, _ = best_opening(desktop, "private:factory/scalc", 3)
        ours, document = best_opening(desktop, path.as_uri(), 3 if path.stat().st_size < 10**6 else 1)
        print(ours - empty, min(retyping(document, change) for change in (-3, 5)))
        document.close(True)
    finally:
        desktop.terminate()
        office.wait()
