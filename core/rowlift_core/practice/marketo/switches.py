"""Marketo's limits, and the behaviours that no source settles. Set them on the account."""

from typing import Literal

READ_LEAD = "Read-Only Lead"
WRITE_LEAD = "Read-Write Lead"
READ_ASSETS = "Read-Only Assets"
WRITE_ASSETS = "Read-Write Assets"
CUSTOM_OBJECTS = "Read-Write Custom Object"
SCHEMA = "Read-Write Schema Standard Field"
CUSTOM_SCHEMA = "Read-Write Schema Custom Field"


class Switches:
    client_id = "practice-marketo-id"
    client_secret = "practice-marketo-secret"
    permissions = frozenset({WRITE_LEAD, WRITE_ASSETS, CUSTOM_OBJECTS, SCHEMA, CUSTOM_SCHEMA})
    token_seconds = 3600.0

    calls_per_window: int | None = 100
    window_seconds = 20.0
    calls_at_once = 10
    daily_quota = 50_000
    max_file_bytes = 10_000_000
    max_queued_imports = 10
    lookup_page_size = 300

    pickup_seconds = 1.0
    """The least time that an import waits for a lane."""
    rows_per_second = 50_000.0
    """The speed of each of the two lanes."""
    batch_seconds = 7 * 86_400.0
    """How long a batch ID is remembered."""
    queued_import_holds_list = True
    """Whether 1019 covers an import that has not started."""
    imports_to_fail = 0
    """So many of the next imports end as Failed."""
    failed_import_writes_rows = False
    """A failed import writes the first half of its rows."""

    blank_clears = False
    null_spellings = frozenset({"NULL", "null", "Null"})
    """Cells that clear a field in an import."""
    repeated_key: Literal["last", "first", "fail"] = "last"
    """Which row wins when one file holds a key twice. With "fail" the later row is reported."""
    several_matches_fail = False
    """An import fails a row whose key fits several people, instead of updating the latest."""
    unknown_column: Literal["refuse", "fail", "ignore"] = "refuse"
    """An unknown or read-only column gives 1006, a Failed import, or nothing."""
    long_text_fails = False
    cuts_at_emoji = True
    accepts_ssv = False
    import_lowers_status = False
    needs_linked_person = False
    """A custom object row fails when no person has its link value."""

    failures_omit_key: Literal["when empty", "always", "never"] = "when empty"
    """When the failure file lacks the key column: by default, if no failed row has a key."""
    failures_reordered = False
    """The failure and warning files have their columns in reverse, every cell quoted."""
    empty_report: Literal["empty", "404", "error"] = "empty"
    unknown_batch: Literal["1013", "404", "empty"] = "1013"

    sync_refuses_bad_email = False
    sync_refuses_company = False
    lookup_omits_empty = False
    """An empty field is left out of a lookup's reply, instead of being null."""
