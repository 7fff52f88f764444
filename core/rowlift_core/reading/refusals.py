"""What Rowlift says about a file that it cannot read at all."""

from pathlib import Path

from rowlift_core.errors import RowliftError


def not_a_table() -> RowliftError:
    return RowliftError(
        "This file is not a spreadsheet or a table of text, or it is damaged. "
        "Open it in the program that made it and save the table as .xlsx or .csv."
    )


def needs_password() -> RowliftError:
    return RowliftError(
        "This file is protected by a password. Open it with the password, save a copy without one, and choose the copy."
    )


def is_pdf() -> RowliftError:
    return RowliftError(
        "This file is a PDF, which has no cells to read. Export the table again as .xlsx or .csv, or ask "
        "whoever sent it for the spreadsheet."
    )


def damaged(name: str) -> RowliftError:
    return RowliftError(
        f"{name} is damaged or incomplete, so Rowlift cannot read it. Download or export it again, or open "
        "it in a spreadsheet program and save a new copy."
    )


def is_lock_file(name: str) -> RowliftError:
    return RowliftError(
        f"{name} is the lock file that Excel keeps beside an open workbook. Choose the workbook itself, "
        "whose name does not start with ~$."
    )


def several_files() -> RowliftError:
    return RowliftError(
        "This is a zip archive or a document of another kind, not a spreadsheet. Unzip it and choose the "
        "table inside, or save the table as .xlsx or .csv."
    )


def cannot_open(path: Path, error: OSError) -> RowliftError:
    if isinstance(error, FileNotFoundError | NotADirectoryError):
        return RowliftError(f"Rowlift cannot find {path}. Check its name and folder, and choose it again.")
    if isinstance(error, IsADirectoryError):
        return RowliftError(f"{path} is a folder. Choose a file inside it.")
    if isinstance(error, PermissionError | BlockingIOError):
        return RowliftError(
            f"Rowlift cannot open {path.name}: it is locked by Excel or another program, or you do not have "
            "permission to read it. Close it there and try again."
        )
    return RowliftError(f"Rowlift could not read {path}: {error.strerror}. Copy it to this computer and try again.")
