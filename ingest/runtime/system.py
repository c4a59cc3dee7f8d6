"""Where Windows and macOS differ from Linux, in paths and files. Tests set NAME to take each one's way."""

import errno
import os
import shlex
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import platformdirs

T = TypeVar("T")

NAME: str = sys.platform
WINDOWS, MAC = "win32", "darwin"

# From WinNT.h and macOS's sys/stat.h. Python names only some of them, and only there.
HIDDEN, OFFLINE, RECALL_ON_OPEN, RECALL_ON_DATA_ACCESS = 0x2, 0x1000, 0x40000, 0x400000
JUNCTION = 0xA0000003
DATALESS = 0x40000000
F_FULLFSYNC = 51
PAUSES = (0.002, 0.005, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0)  # seconds; a virus scanner holds a file for about one


def container_folders() -> list[Path]:
    """Where named containers lie: first the place for new ones, then those that earlier releases used.

    Claude Desktop on Windows is an MSIX package. What its child processes create in AppData goes to a private copy,
    which a terminal does not see and which is deleted with the app.
    """
    if NAME != WINDOWS:
        return [platformdirs.user_data_path("wire", appauthor=False)]
    private = [package / "Local" / "wire" for package in _desktop_packages()]
    return [Path.home() / ".wire" / "containers", _app_data("LOCALAPPDATA") / "wire", *private]


def model_folder() -> Path:
    if NAME != WINDOWS:
        return platformdirs.user_cache_path("wire", appauthor=False) / "models"
    earlier = _app_data("LOCALAPPDATA") / "wire" / "Cache" / "models"
    return earlier if earlier.is_dir() else Path.home() / ".wire" / "models"


def desktop_folder() -> Path:
    """The folder of Claude Desktop's settings. The package reads its private copy of a file, if there is one."""
    if NAME != WINDOWS:
        return platformdirs.user_config_path("Claude", appauthor=False)
    packages = _desktop_packages()
    return (packages[0] / "Roaming" if packages else _app_data("APPDATA")) / "Claude"


def unpackaged_desktop_folder() -> Path:
    """Where the package looks for a file that it has no private copy of."""
    return _app_data("APPDATA") / "Claude" if NAME == WINDOWS else desktop_folder()


def _app_data(variable: str) -> Path:
    usual = Path.home() / "AppData" / ("Local" if variable == "LOCALAPPDATA" else "Roaming")
    return Path(os.environ.get(variable) or usual)


def _desktop_packages() -> list[Path]:
    return [package / "LocalCache" for package in sorted(_app_data("LOCALAPPDATA").glob("Packages/Claude_*"))]


def command_line(*words: str) -> str:
    """For a person to paste."""
    return subprocess.list2cmdline(words) if NAME == WINDOWS else shlex.join(words)


def patiently(action: Callable[[], T]) -> T:
    """Windows refuses to replace or delete a file that is open anywhere, and to open one that is being replaced."""
    for pause in PAUSES if NAME == WINDOWS else ():
        try:
            return action()
        except PermissionError:
            time.sleep(pause)
    return action()


def flush(descriptor: int) -> None:
    """To the disk itself. On macOS, fsync leaves the data in the drive's cache."""
    os.fsync(descriptor)
    if NAME == MAC:
        import fcntl

        try:
            fcntl.fcntl(descriptor, F_FULLFSYNC)
        except OSError as error:
            if error.errno not in (errno.ENOTSUP, errno.ENOTTY, errno.EINVAL):  # as network drives answer
                raise


def status_of(entry: os.DirEntry[str]) -> os.stat_result:
    """Of the entry itself. On Windows it comes with the folder's listing, so it downloads nothing."""
    return entry.stat(follow_symlinks=False)


def is_junction(status: os.stat_result) -> bool:
    """Windows' link to a folder, such as `My Music`. Files in OneDrive are reparse points too, with other tags."""
    return getattr(status, "st_reparse_tag", 0) == JUNCTION


def is_hidden(status: os.stat_result) -> bool:
    """As AppData, the recycle bin and desktop.ini are on Windows."""
    return bool(getattr(status, "st_file_attributes", 0) & HIDDEN)


def is_placeholder(status: os.stat_result) -> bool:
    """Whether reading the file would download it from OneDrive, iCloud, Dropbox or the like."""
    recalled = getattr(status, "st_file_attributes", 0) & (OFFLINE | RECALL_ON_OPEN | RECALL_ON_DATA_ACCESS)
    return bool(recalled or getattr(status, "st_flags", 0) & DATALESS)


def is_missing(path: Path) -> bool:
    """A path that we may not look at is not therefore missing."""
    try:
        path.stat()
    except OSError as error:
        return not isinstance(error, PermissionError)
    return False


def remedy_for(error: OSError) -> str:
    """For a file or folder that cannot be read. macOS refuses with EPERM for privacy, and with EACCES for a mode."""
    if NAME == MAC and error.errno == errno.EPERM:
        return (
            "in the Mac's System Settings > Privacy & Security > Files & Folders (or Full Disk Access), allow it for "
            "Claude, or for your terminal, and start that again"
        )
    if NAME == WINDOWS and isinstance(error, PermissionError):
        return "close any program that has it open, or check its permissions"
    return "check its permissions"
