"""Marketing Cloud's limits, and the behaviours that no source settles. Set them on the account."""

from typing import Literal

READ = "data_extensions_read"
WRITE = "data_extensions_write"


class Switches:
    client_id = "practice-cloud-id"
    client_secret = "practice-cloud-secret"
    scopes = frozenset({READ, WRITE})
    secret_expired = False
    token_seconds = 1200.0

    calls_per_window: int | None = 2500
    window_seconds = 60.0
    calls_at_once = 100
    max_body_bytes = 5_900_000
    max_async_rows = 32_000
    soap_page_size = 2500
    rowset_page_cap = 2500

    pickup_seconds = 1.0
    """How long a job waits before it starts."""
    rows_per_second = 200_000.0
    search_delay_seconds = 8.0
    """How long a new data extension is missing from searches."""
    underscore_finds_all = True
    filter_accepts_or = False

    null_clears = True
    """Otherwise null counts as a field left out."""
    empty_text: Literal["clears", "keeps", "fails unless text"] = "clears"
    unknown_column_fails = True
    """Otherwise it is ignored."""
    keys_ignore_case = True
    """Key values are compared without letter case or trailing spaces."""
    repeated_key: Literal["last", "first", "fail"] = "last"
    """Which row wins when one job holds a key twice. With "fail" the later row is reported."""
    shifts_zones = True
    """A time with a zone is moved to UTC-6. Otherwise the zone is dropped."""
    extra_decimals_fail = False
    """Otherwise they are rounded."""
    strips_phones = True

    new_job_lacks_status = True
    """For the first half of its wait, an async job looks like an unknown one."""
    complete_spelling = "Complete"
    results_page_cap = 2500
    results_ignore_paging = False
    """Every request for an async job's results gets the first 50."""
    results_errors_first = False
    """Results are not in the order sent."""
    results_seconds = 86_400.0
    """How long an async job is remembered."""
    jobs_to_fail = 0
    """So many of the next jobs, async or bulk, end as Error."""
    failed_job_writes_rows = False
    """A failed job writes the first half of each batch."""
    rows_to_deadlock = 0
    """So many of the next async rows are lost to a deadlock."""
    parallel_writes_deadlock = False
    """An async job loses its first row if another was running on the same data extension."""
    rowsets_to_fail = 0
    """So many of the next synchronous writes meet the passing fault."""

    has_bulk_ingest = True
    staging_wrapper: str | None = None
    """The key that a staged batch's rows must be under, such as "items" or "data". None is a bare array."""
    needs_sequence_header = False
    wrong_shape_reads_as_no_rows = False
    """Otherwise a batch in the wrong wrapper is refused."""
    bulk_needs_key = True
    """Every mode but Overwrite needs a primary key."""
    bulk_jobs_at_once: int | None = None
    default_expiry_hours = 1
    expired_job_vanishes = False
    """An expired job gives 404. Otherwise its status is Error."""
    bad_rows_fail_job = False
    validation_path: Literal["results", "result"] = "results"
    validation_results_cap: int | None = None
    row_ids: Literal["from 1", "from 0", "within batch"] = "from 1"
