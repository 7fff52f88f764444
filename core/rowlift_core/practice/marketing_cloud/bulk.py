"""Bulk Data Ingest. Only its paths and its create call are established; the other shapes are stand-ins."""

from bisect import bisect_right
from collections import Counter
from itertools import islice

from rowlift_core.practice.marketing_cloud.batches import prepare
from rowlift_core.practice.marketing_cloud.columns import SERVER_ZONE, shown_moment
from rowlift_core.practice.marketing_cloud.jobs import Job
from rowlift_core.practice.marketing_cloud.tables import DataExtension, Mode
from rowlift_core.practice.marketing_cloud.visit import Visit, are_rows, bad_request, not_found
from rowlift_core.practice.wire import Json, Reply

_MODES = (Mode.UPSERT, Mode.ADD, Mode.UPDATE, Mode.OVERWRITE)


def _definition(visit: Visit, body: Json) -> tuple[DataExtension, Mode, int]:
    for name in ("destinationCustomerKey", "updateType"):
        if not body.get(name):
            raise bad_request(10002, f"The {name} field is required.")
    key, hours = str(body["destinationCustomerKey"]), body.get("jobExpirationHours")
    if len(key) > 36:
        raise bad_request(10005, "The destinationCustomerKey cannot be longer than 36 characters.")
    if body["updateType"] not in _MODES:
        raise bad_request(10005, "The updateType is not valid.")
    if hours is not None and (type(hours) is not int or not 1 <= hours <= 8):
        raise bad_request(10005, "The jobExpirationHours must be a whole number from 1 to 8.")
    table, mode = visit.job_table(f"key:{key}"), Mode(body["updateType"])
    if mode is not Mode.OVERWRITE and not table.key_places and visit.account.bulk_needs_key:
        raise visit.refuse_job("PrimaryKeyNotFound", f"{mode} needs a data extension with a primary key.")
    return table, mode, hours or visit.account.default_expiry_hours


def create(visit: Visit) -> Reply:
    account = visit.account
    table, mode, hours = _definition(visit, visit.object_body())
    open_jobs = sum(job.id in account.bulk_jobs for job in account.unfinished)
    if account.bulk_jobs_at_once is not None and open_jobs >= account.bulk_jobs_at_once:
        raise visit.refuse_job("TooManyJobs", "Too many bulk ingest jobs are open.")
    job = Job(account.guid(), table, mode, account.clock.monotonic(), hours)
    account.bulk_jobs[job.id] = job
    account.unfinished.append(job)
    return visit.job_reply(bulkApiDefinitionId=job.id)


def _job(visit: Visit, job_id: str) -> Job:
    job = visit.account.bulk_jobs.get(job_id)
    if not job or job.table.folder.unit != visit.unit or (job.expired and visit.account.expired_job_vanishes):
        raise not_found()
    return job


def _staging_job(visit: Visit, job_id: str) -> Job:
    job = _job(visit, job_id)
    if job.expired:
        raise visit.refuse_job("JobExpired", "The job has expired.")
    if not job.staging:
        raise visit.refuse_job("InvalidJobStatus", f"The job is {job.status}, and staging has ended.")
    return job


def _finished_job(visit: Visit, job_id: str) -> Job:
    job = _job(visit, job_id)
    if not job.finished or job.expired:
        raise visit.refuse_job("InvalidJobStatus", "The job is not complete.")
    return job


def _described(job: Job) -> Json:
    return {
        "bulkApiDefinitionId": job.id,
        "destinationCustomerKey": job.table.key,
        "updateType": job.mode,
        "jobExpirationHours": job.expiry_hours,
        "jobStatus": job.status,
    }


def read(visit: Visit, job_id: str) -> Reply:
    return visit.job_reply(**_described(_job(visit, job_id)))


def change(visit: Visit, job_id: str) -> Reply:
    job = _staging_job(visit, job_id)
    table, mode, hours = _definition(visit, _described(job) | visit.object_body())
    if job.rows and table is not job.table:
        raise visit.refuse_job("InvalidJobStatus", "The destination cannot change once rows are staged.")
    job.table, job.mode, job.expiry_hours = table, mode, hours
    return visit.job_reply(**_described(job))


def delete(visit: Visit, job_id: str) -> Reply:
    account, job = visit.account, _job(visit, job_id)
    if not (job.staging or job.expired or job.status == "Queued"):
        raise visit.refuse_job("InvalidJobStatus", "A job that has started cannot be deleted.")
    del account.bulk_jobs[job.id]
    account.unfinished = [other for other in account.unfinished if other is not job]
    return visit.job_reply()


def stage(visit: Visit, job_id: str) -> Reply:
    account, job, rows = visit.account, _staging_job(visit, job_id), visit.body()
    if account.needs_sequence_header and not visit.request.headers.get("Data-Sequence", "").isdecimal():
        raise bad_request(10002, "The Data-Sequence header is required.")
    if account.staging_wrapper:
        rows = rows.get(account.staging_wrapper) if isinstance(rows, dict) else None
    if not are_rows(rows) and not account.wrong_shape_reads_as_no_rows:
        raise bad_request(10004, "JSON Deserialization Exception: Location Unknown")
    job.stage(prepare(job.table.columns, rows if are_rows(rows) else [], account))
    return visit.job_reply(202)


def complete(visit: Visit, job_id: str) -> Reply:
    job = _staging_job(visit, job_id)
    if job.status == "New":
        raise visit.refuse_job("InvalidJobStatus", "No batch has been staged.")
    visit.account.queue(job)
    return visit.job_reply(202)


def summary(visit: Visit, job_id: str) -> Reply:
    job = _finished_job(visit, job_id)
    start, end = (shown_moment(visit.account.date_at(at).astimezone(SERVER_ZONE)) for at in (job.starts, job.ends))
    counts = {
        "importStatus": "Success" if job.status == "Complete" else "Error",
        "totalRows": job.rows,
        "successfulRows": job.written,
        "duplicateRows": job.repeats,
        "restrictedRows": 0,
        "errors": len(job.problems),
    }
    return visit.job_reply(summary=counts | {"startDate": start, "endDate": end})


def validation_summary(visit: Visit, job_id: str) -> Reply:
    counts = Counter((each.type, each.code) for each in _finished_job(visit, job_id).problems.values())
    kinds = [
        {"validationErrorType": kind, "validationErrorCodeId": code, "errorsCount": count}
        for (kind, code), count in counts.items()
    ]
    return visit.job_reply(importValidationSummary=kinds)


def _row_id(visit: Visit, job: Job, place: int) -> int:
    if visit.account.row_ids == "within batch":
        place -= job.batch_starts[bisect_right(job.batch_starts, place) - 1]
    return place if visit.account.row_ids == "from 0" else place + 1


def validation_results(visit: Visit, job_id: str, spelling: str) -> Reply:
    if spelling != visit.account.validation_path:
        raise not_found()
    job = _finished_job(visit, job_id)
    rows = [
        {
            "rowId": _row_id(visit, job, place),
            "validationErrorType": problem.type,
            "validationErrorCodeId": problem.code,
            "validationErrorDetails": problem.message,
        }
        for place, problem in islice(job.problems.items(), visit.account.validation_results_cap)
    ]
    return visit.job_reply(importValidationResults=rows)
