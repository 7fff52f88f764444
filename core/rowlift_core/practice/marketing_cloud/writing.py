"""Async rows, and the synchronous rowset."""

from rowlift_core.practice.marketing_cloud.batches import Problem, prepare
from rowlift_core.practice.marketing_cloud.columns import server_stamp
from rowlift_core.practice.marketing_cloud.jobs import Job
from rowlift_core.practice.marketing_cloud.tables import Mode, Write
from rowlift_core.practice.marketing_cloud.visit import Visit, are_rows, bad_request, error
from rowlift_core.practice.wire import Json, Reply, json_reply

_DEADLOCK = Problem(
    "",
    "Deadlock",
    1205,
    "Transaction (Process ID 112) was deadlocked on lock resources with another process"
    " and has been chosen as the deadlock victim. Rerun the transaction.",
)
_DEFAULT_PAGE = 50


def queue_rows(visit: Visit, reference: str) -> Reply:
    account, table = visit.account, visit.job_table(reference)
    mode = Mode.UPSERT if visit.request.method == "PUT" else Mode.INSERT
    if mode is Mode.UPSERT and not table.key_places:
        raise visit.refuse_job("PrimaryKeyNotFound", "An upsert needs a data extension with a primary key.")
    rows = visit.object_body().get("items")
    if not are_rows(rows) or not rows:
        raise visit.refuse_job("InvalidRequest", "The request must have at least one row in items.")
    if len(rows) > account.max_async_rows:
        raise visit.refuse_job("TooManyItems", f"A request can have at most {account.max_async_rows} rows.")
    batch = prepare(table.columns, rows, account)
    lost = min(account.rows_to_deadlock, len(rows))
    account.rows_to_deadlock -= lost
    if account.parallel_writes_deadlock and table.busy_until > account.clock.monotonic():
        lost = max(lost, 1)
    batch.problems = dict.fromkeys(range(lost), _DEADLOCK) | batch.problems
    job = Job(account.guid(), table, mode, account.clock.monotonic())
    job.stage(batch)
    account.queue(job)
    account.async_jobs[job.id] = job
    account.unfinished.append(job)
    return visit.job_reply(202, requestId=job.id)


def _job(visit: Visit, job_id: str) -> Job:
    account = visit.account
    if (job := account.async_jobs.get(job_id)) and job.table.folder.unit == visit.unit:
        age = account.clock.monotonic() - job.created
        hidden = account.new_job_lacks_status and job.status == "Queued" and age < account.pickup_seconds / 2
        if not hidden and age < account.results_seconds:
            return job
    raise visit.refuse_job("AsyncRequestStatusNotFound", f"No status was found for request {job_id}.", 200)


def status(visit: Visit, job_id: str) -> Reply:
    account, job = visit.account, _job(visit, job_id)
    names = {"Queued": "Pending", "Processing": "Executing", "Complete": account.complete_spelling}
    has_errors = bool(job.problems) or job.status == "Error"
    state = {
        "callDateTime": server_stamp(account.date_at(job.created)),
        "hasErrors": has_errors,
        "requestStatus": names.get(job.status, job.status),
        "requestId": job.id,
    }
    if job.status != "Queued":
        state["pickupDateTime"] = server_stamp(account.date_at(job.starts))
    if job.finished:
        state["completionDateTime"] = server_stamp(account.date_at(job.ends))
        state["resultStatus"] = "Has Errors" if has_errors else "OK"
    return visit.job_reply(status=state)


def _result(job: Job, place: int) -> Json:
    problem = job.problems.get(place)
    if problem is None and job.status == "Error":
        return {"status": "Error", "errorCode": "UnexpectedError", "message": "An unexpected error occurred."}
    if problem is None:
        verb = "Upserted" if job.mode is Mode.UPSERT else "Inserted"
        return {"status": "OK", "message": f"{verb} DataExtensionObject"}
    if not problem.column:
        return {"status": "Error", "errorCode": 2, "message": problem.message}
    message = "Errors Occurred"
    if problem.type == "MissingKey":
        message = "Cannot locate the existing record. Required keys are missing."
    detail = {"name": problem.column, "errorCode": problem.code, "errorMessage": problem.message}
    return {"status": "Error", "errorCode": 2, "message": message, "errors": [detail]}


def results(visit: Visit, job_id: str) -> Reply:
    account, job = visit.account, _job(visit, job_id)
    page, size = visit.number("$page", 1), min(visit.number("$pageSize", _DEFAULT_PAGE), account.results_page_cap)
    if account.results_ignore_paging:
        page, size = 1, _DEFAULT_PAGE
    every = range(job.rows if job.finished else 0)
    order = sorted(every, key=lambda place: place not in job.problems) if account.results_errors_first else every
    items = [_result(job, place) for place in order[(page - 1) * size : page * size]]
    return visit.job_reply(page=page, pageSize=size, count=len(every), items=items)


def rowset(visit: Visit, reference: str) -> Reply:
    account, table, body = visit.account, visit.table(reference), visit.body()
    if not are_rows(body) or not all(are_rows([row.get("keys"), row.get("values")]) for row in body):
        raise bad_request(10001, "JSON Deserialization Exception: a list of keys and values was expected")
    if not table.key_places or table.synchronized:
        raise bad_request(10000, "The data extension has no primary key, or cannot be changed.")
    if not all(row["values"] for row in body):
        raise bad_request(10002, "At least one field is required in values.")
    unable = f"Unable to save rows for data extension ID {table.id}"
    if account.rowsets_to_fail:
        account.rowsets_to_fail -= 1
        return error(400, 10006, unable)
    batch = prepare(table.columns, [row["values"] | row["keys"] for row in body], account)
    Write(table, Mode.UPSERT, account, account.clock.now()).add(batch, stop_at_problem=True)
    if not batch.problems:
        return json_reply(body)
    first = {"message": batch.problems[min(batch.problems)].message, "errorcode": 10000, "documentation": ""}
    return error(400, 10006, unable, additionalErrors=[first])
