"""Bulk import of leads, program members and custom objects."""

import csv
from collections.abc import Mapping
from itertools import islice

from rowlift_core.practice.marketo.account import Marketo
from rowlift_core.practice.marketo.assets import program_of, static_list, status_in
from rowlift_core.practice.marketo.envelope import failure, number, refuse, required, success
from rowlift_core.practice.marketo.fields import Field, Record
from rowlift_core.practice.marketo.jobs import ImportJob, Kind, Writer, read_rows
from rowlift_core.practice.marketo.leads import check_key, partition_id
from rowlift_core.practice.marketo.objects import lacks_person, object_named
from rowlift_core.practice.wire import Json, Refusal, Reply, Request, html_reply

_SEPARATORS = {"csv": ",", "tsv": "\t", "ssv": ";"}


def import_leads(account: Marketo, request: Request) -> Reply:
    key, partition_name = request.values.get("lookupField") or "email", request.values.get("partitionName")
    check_key(account, key)
    if len(account.partitions) > 1 and not partition_name:
        raise refuse(1009, "Partition name must be specified")
    partition = partition_id(account, partition_name)
    joined = static_list(account, number(given)) if (given := request.values.get("listId")) else None
    if joined and any(
        job.list_id == joined.id and (account.queued_import_holds_list or job.status == "Importing")
        for job in account.unfinished
    ):
        raise refuse(1019, "Import in progress")

    def write(values: Record, now: str) -> str | None:
        outcome = _write_lead(account, key, values, now, partition)
        if isinstance(outcome, str):
            return outcome
        if joined:
            joined.members.add(outcome)
        return None

    job = _queue(account, request, "leads", account.people.fields, (key,), write)
    job.list_id = joined.id if joined else None
    return success([_identity(job)])


def import_members(account: Marketo, request: Request, program_id: int) -> Reply:
    program = program_of(account, program_id)
    status = status_in(program, required(request, "programMemberStatus"))

    def write(values: Record, now: str) -> str | None:
        own = {name: values.pop(name) for name in values.keys() & account.member_fields.keys()}
        outcome = _write_lead(account, "email", values, now, 1)
        if isinstance(outcome, str):
            return outcome
        if account.import_lowers_status or program.step_of(outcome) < program.channel.steps[status]:
            program.set_status(outcome, status, now)
        program.members.get(outcome, {}).update(own)
        return None

    fields = account.people.fields | account.member_fields
    return success([_identity(_queue(account, request, "members", fields, ("email",), write))])


def import_objects(account: Marketo, request: Request, name: str) -> Reply:
    kind = object_named(account, name)

    def write(values: Record, now: str) -> str | None:
        if lacks_person(account, kind, values):
            return "Lead not found"
        kind.write(values, now, account.guid())
        return None

    job = _queue(account, request, "objects", kind.fields, kind.keys, write)
    job.object_name = name
    return success([_identity(job)])


def _write_lead(account: Marketo, key: str, values: Record, now: str, partition: int) -> int | str:
    """The ID of the person who was written, or the reason why nobody was."""
    people = account.people
    found = people.find(key, values[key])
    if not found:
        return "Lead not found" if key == "id" else people.create(values, now, partition)
    lead_id = found[0]
    if len(found) > 1:
        if account.several_matches_fail:
            return "Multiple lead match lookup criteria"
        lead_id = max(found, key=lambda each: (str(people[each]["updatedAt"]), each))
    del values[key]
    people.update(lead_id, values, now)
    return lead_id


def _read_upload(account: Marketo, request: Request) -> tuple[bytes, str]:
    """The uploaded file and its separator."""
    if request.mimetype != "multipart/form-data" or "file" not in request.files:
        raise refuse(613, "Invalid Multipart Request")
    data = request.files["file"].read()
    if len(data) >= account.max_file_bytes:
        raise Refusal(html_reply(413, "413 Request Entity Too Large"))
    name = required(request, "format").lower()
    if name not in _SEPARATORS:
        raise refuse(1003, f"Invalid format '{name}'")
    # Where ssv does not work, the whole header is read as one unknown field.
    return data, "," if name == "ssv" and not account.accepts_ssv else _SEPARATORS[name]


def _queue(
    account: Marketo,
    request: Request,
    kind: Kind,
    fields: Mapping[str, Field],
    keys: tuple[str, ...],
    write: Writer,
) -> ImportJob:
    data, separator = _read_upload(account, request)
    if len(account.unfinished) >= account.max_queued_imports:
        raise refuse(1016, "Too many imports")
    try:
        total = sum(1 for _ in read_rows(data, separator)) - 1
    except csv.Error:
        raise refuse(1003, "Invalid data") from None
    if total < 1:
        raise refuse(1003, "Empty File")
    rows = read_rows(data, separator)
    header = next(rows)
    usable = {name: field for name, field in fields.items() if not field.read_only or name in keys}
    # A name with a space or a byte order mark beside it gets past this check, and then matches nothing.
    unknown = [name for name in header if name.strip(" \ufeff") not in usable]
    reason, imported = None, total
    if unknown and account.unknown_column != "ignore":
        reason, imported = f"Field '{unknown[0]}' not found", 0
        if account.unknown_column == "refuse":
            raise refuse(1006, reason)
    elif account.imports_to_fail:
        account.imports_to_fail -= 1
        reason, imported = "Import failed: system error", total // 2 if account.failed_import_writes_rows else 0
    now = account.clock.monotonic()
    account.lanes.sort()
    starts = max(now + account.pickup_seconds, account.lanes[0])
    ends = account.lanes[0] = starts + imported / account.rows_per_second
    job = ImportJob(
        id=next(account.ids),
        kind=kind,
        switches=account,
        separator=separator,
        header=header,
        columns=[usable.get(name) for name in header],
        keys=keys,
        rows=islice(rows, imported),
        total=imported,
        write=write,
        submitted=now,
        starts=starts,
        ends=ends,
        failure=reason,
    )
    account.imports[job.id] = job
    account.unfinished.append(job)
    return job


def _identity(job: ImportJob) -> Json:
    name = {"objectApiName": job.object_name} if job.kind == "objects" else {"importId": str(job.id)}
    return {"batchId": job.id, **name, "status": job.status}


def _job(account: Marketo, kind: Kind, batch_id: int, name: str | None) -> ImportJob:
    job = account.imports.get(batch_id)
    if (
        job
        and (job.kind, job.object_name) == (kind, name)
        and account.clock.monotonic() - job.submitted < account.batch_seconds
    ):
        return job
    replies = {
        "1013": failure(1013, "Object not found"),
        "404": html_reply(404, "404 Not Found"),
        "empty": success([]),
    }
    raise Refusal(replies[account.unknown_batch])


def status(account: Marketo, request: Request, kind: Kind, batch_id: int, name: str | None = None) -> Reply:
    job = _job(account, kind, batch_id, name)
    result = _identity(job)
    if job.status != "Queued":
        result |= {
            "numOfObjectsProcessed" if kind == "objects" else "numOfLeadsProcessed": job.processed,
            "numOfRowsFailed": len(job.failures),
            "numOfRowsWithWarning": len(job.warnings),
            "message": job.message,
        }
    if kind == "objects":
        result |= {"operation": "import", "importTime": f"{round(job.ends - job.starts)} second(s)"}
    return success([result])


def report(account: Marketo, request: Request, kind: Kind, which: str, batch_id: int, name: str | None = None) -> Reply:
    job = _job(account, kind, batch_id, name)
    if job.status in {"Queued", "Importing"}:
        raise refuse(1019, "Import in progress")
    if job.failures if which == "failures" else job.warnings:
        return Reply(job.report(which), content_type="text/csv;charset=UTF-8")
    if kind == "objects" or account.empty_report == "404":
        return html_reply(404, "404 Not Found")
    return Reply(b"", content_type="text/csv") if account.empty_report == "empty" else failure(1013, "Object not found")
