from random import Random
from xml.etree import ElementTree

import pytest

from rowlift_core.practice.marketing_cloud.columns import Column
from rowlift_core.practice.server import Fault, FaultKind

SIGNUPS = "concert-signups"
SEARCH = "/data/v1/customobjects"
ROWS = f"/data/v1/customobjectdata/key/{SIGNUPS}/rowset"
INGEST = "/data/v1/bulk/ingest"


def signup(key, **values):
    return {"SubscriberKey": key, "EmailAddress": "ines@example.org", **values}


def keys(reply):
    return [item["key"] for item in reply.json()["items"]]


def queue(http, rows, key=SIGNUPS, method="PUT"):
    return http.request(method, f"/data/v1/async/dataextensions/key:{key}/rows", json={"items": rows})


def open_job(http, mode="AddAndUpdate", key=SIGNUPS):
    reply = http.post(INGEST, json={"destinationCustomerKey": key, "updateType": mode, "jobExpirationHours": 1})
    return f"{INGEST}/{reply.json()['bulkApiDefinitionId']}"


@pytest.fixture
def written(cloud, http, clock):
    """Send async rows, and return the path of the finished job."""

    def run(*arguments, **options):
        job = queue(http, *arguments, **options).json()["requestId"]
        clock.seconds += 5
        return f"/data/v1/async/{job}"

    return run


@pytest.fixture
def ingested(cloud, http, clock):
    """Run a bulk job, and return its path."""

    def run(*batches, **options):
        job = open_job(http, **options)
        for batch in batches:
            assert http.put(f"{job}/batches", json=batch).status_code == 202
        assert http.post(f"{job}/batches/complete").status_code == 202
        clock.seconds += 5
        return job

    return run


def test_a_token_reaches_one_unit_for_twenty_minutes(cloud, cloud_sign_in, http, clock):
    assert SIGNUPS in keys(http.get(f"{SEARCH}?$search=_"))
    assert cloud_sign_in(account_id=str(cloud.second_unit)).json()["expires_in"] == 1079
    assert keys(http.get(f"{SEARCH}?$search=_")) == ["donors"]
    assert queue(http, [signup("A")]).json()["resultMessages"][0]["resultCode"] == "CustomObjectNotFound"
    clock.seconds += 1200
    assert http.get(f"{SEARCH}?$search=_").status_code == 401
    assert cloud_sign_in(account_id=1).status_code == 401
    cloud.secret_expired = True
    assert cloud_sign_in().json()["error"] == "invalid_client"


def test_the_scope_is_checked_before_the_key(cloud_sign_in, http):
    cloud_sign_in(scope="data_extensions_read")
    assert queue(http, [], key="nowhere").json()["errorcode"] == 20002


def test_both_kinds_of_throttle(server, cloud, http):
    cloud.calls_per_window = 1
    reply = http.get(ROWS)
    assert (reply.status_code, reply.json()["errorcode"], reply.headers["Retry-After"]) == (429, 50100, "5")
    assert http.post("/Service.asmx").status_code == 500
    server.interfere = lambda call: Fault(FaultKind.BLOCKED)
    reply = http.get(ROWS)
    assert (reply.status_code, reply.json()["errorcode"], reply.headers.get("Retry-After")) == (429, 50200, None)


def test_search_is_compulsory_and_pages_by_25(cloud, http):
    assert http.get(SEARCH).status_code == 400
    for number in range(26):
        cloud.add_data_extension(f"extra-{number}", [Column("Id")])
    assert keys(http.get(f"{SEARCH}?$search=EXTRA&$page=2&$pageSize=100")) == ["extra-25"]


def test_creating_and_emptying_a_data_extension(cloud, http, clock):
    model = http.get(f"{SEARCH}?$search={SIGNUPS}").json()["items"][0]
    assert http.get(f"{SEARCH}/{SIGNUPS}/fields").status_code == 400
    fields = http.get(f"{SEARCH}/{model['id']}/fields").json()["fields"]
    wanted = {"name": "Copy", "key": "copy", "categoryId": model["categoryId"], "fields": fields}
    lacking = [{name: value for name, value in fields[0].items() if name != "mustOverride"}]
    assert "mustOverride" in http.post(SEARCH, json=wanted | {"fields": lacking}).json()["message"]
    assert [http.post(SEARCH, json=wanted).status_code for _ in range(2)] == [201, 400]
    assert keys(http.get(f"{SEARCH}?$search=copy")) == []
    clock.seconds += 8
    made = http.get(f"{SEARCH}?$search=copy").json()["items"][0]["id"]
    copied = http.get(f"{SEARCH}/{made}/fields").json()["fields"]
    assert [each | {"id": ""} for each in copied] == [each | {"id": ""} for each in fields]
    http.post(f"{SEARCH}/{model['id']}/cleardata")
    assert "items" not in http.get(ROWS).json()


def retrieve(http, kind, name, extra=""):
    token = http.headers["Authorization"].removeprefix("Bearer ")
    envelope = f"""<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/">
        <s:Header><fueloauth xmlns="http://exacttarget.com">{token}</fueloauth></s:Header>
        <s:Body><RetrieveRequestMsg xmlns="http://exacttarget.com/wsdl/partnerAPI"><RetrieveRequest>
        <ObjectType>{kind}</ObjectType><Properties>{name}</Properties>{extra}
        </RetrieveRequest></RetrieveRequestMsg></s:Body></s:Envelope>"""
    reply = http.post("/Service.asmx", data=envelope, headers={"Content-Type": "text/xml", "SOAPAction": "Retrieve"})
    root = ElementTree.fromstring(reply.content)
    status = root.findtext(".//{*}OverallStatus") or root.findtext(".//faultstring")
    return status, [each.text for each in root.findall(f".//{{*}}{name}")], root.findtext(".//{*}RequestID")


def test_soap_retrieve(cloud, http):
    cloud.add_folder("R&D <old>")
    assert retrieve(http, "DataFolder", "Name")[1] == ["Data Extensions", "Concerts", "R&D <old>"]
    only = """<Filter><Property>DataExtension.CustomerKey</Property><SimpleOperator>equals</SimpleOperator>
        <Value>seat-bookings</Value></Filter>"""
    assert retrieve(http, "DataExtensionField", "Ordinal", only)[1] == ["0", "3", "1", "2"]
    assert retrieve(http, "DataExtension", "RowCount")[0].startswith("Error: ")
    cloud.soap_page_size = 2
    status, _, request_id = retrieve(http, "DataExtension", "CustomerKey")
    rest = retrieve(http, "DataExtension", "CustomerKey", f"<ContinueRequest>{request_id}</ContinueRequest>")
    assert (status, *rest[:2]) == ("MoreDataAvailable", "OK", ["door-scans"])
    cloud.expire_tokens()
    assert retrieve(http, "DataExtension", "Name")[0] == "Token Expired"


def test_an_async_job_is_only_queued_at_first(cloud, http, clock):
    job = f"/data/v1/async/{queue(http, [signup('A'), {'SubscriberKey': 'B'}, signup('')]).json()['requestId']}"
    seen = []
    for clock.seconds in (0, 0.5, 1, 2):
        seen.append((http.get(f"{job}/status").json().get("status", {}).get("requestStatus"), cloud.row_count(SIGNUPS)))
    assert seen == [(None, 8), ("Pending", 8), ("Executing", 8), ("Complete", 9)]
    assert http.get(f"{job}/status").json()["status"]["resultStatus"] == "Has Errors"
    items = http.get(f"{job}/results").json()["items"]
    assert [item.get("errors", [{}])[0].get("name") for item in items] == [None, "emailaddress", "subscriberkey"]


@pytest.mark.parametrize(
    ("field", "sent", "held"),
    [
        ("Tickets", "007", "7"),
        ("Tickets", 1.5, None),
        ("Tickets", 2**31, None),
        ("AmountPaid", 99.5, "99.50"),
        ("AmountPaid", "0.005", "0.01"),
        ("AmountPaid", "1000000", None),
        ("SignupDate", "05/04/26", "5/4/2026 12:00:00 AM"),
        ("SignupDate", "2026-07-04T18:30:00Z", "7/4/2026 12:30:00 PM"),
        ("SignupDate", "1752-12-31", None),
        ("OptedIn", True, "True"),
        ("OptedIn", "n", "False"),
        ("Phone", "+1 (312) 555-0147", "13125550147"),
        ("Phone", "call me", None),
        ("EmailAddress", "ines@example", None),
        ("Locale", "english", None),
        ("City", "é" * 40, "é" * 40),
        ("City", "😀" * 21, None),
        ("Elsewhere", "x", None),
    ],
)
def test_a_value_is_stored_or_fails_its_row(cloud, http, written, field, sent, held):
    job = written([signup("A", **{field: sent})])
    assert http.get(f"{job}/results").json()["items"][0]["status"] == ("OK" if held else "Error")
    assert (cloud.row(SIGNUPS, "A") or {}).get(field) == held


def test_left_out_keeps_and_null_clears(cloud, written):
    written([{"subscriberkey": "00101", "city": None}, signup("A")])
    edited, new = cloud.row(SIGNUPS, "00101"), cloud.row(SIGNUPS, "a ")
    assert (edited["City"], edited["Source"], new["Source"]) == (None, "Box office", "Import")


def test_inserts_and_tables_with_no_key(cloud, http, written):
    job = written([signup("00101")], method="POST")
    assert "PRIMARY KEY" in http.get(f"{job}/results").json()["items"][0]["message"]
    assert queue(http, [{"Door": "East"}], "door-scans").status_code == 400
    written([{"Door": "East"}] * 2, "door-scans", "POST")
    scan = {"SubscriberKey": None, "Door": "East", "ScannedAt": "3/1/2027 6:00:06 AM"}
    assert cloud.rows("door-scans")[1:] == [scan, scan]


def test_results_are_paged_and_requests_limited(cloud, http, written):
    cloud.results_page_cap, cloud.rows_to_deadlock = 100, 1
    job = written([signup(str(number)) for number in range(120)])
    first = http.get(f"{job}/results").json()
    assert (len(first["items"]), first["count"], cloud.row(SIGNUPS, "0")) == (50, 120, None)
    assert first["items"][0]["message"].endswith("Rerun the transaction.")
    assert len(http.get(f"{job}/results?$page=2&$pageSize=500").json()["items"]) == 20
    assert queue(http, [{}] * 32_001).status_code == 400
    assert queue(http, [signup("A", Notes="x" * 5_900_000)]).status_code == 413


def test_a_rowset_saves_up_to_its_first_bad_row(cloud, http):
    rows = [
        {"keys": {"SubscriberKey": key}, "values": {"Tickets": n}}
        for key, n in [("00101", 9), ("00102", "x"), ("00103", 9)]
    ]
    reply = http.post(f"/hub/v1/dataevents/key:{SIGNUPS}/rowset", json=rows)
    assert "[Tickets]" in reply.json()["additionalErrors"][0]["message"]
    assert [row["Tickets"] for row in cloud.rows(SIGNUPS)[:3]] == ["9", "1", "4"]


def test_the_life_of_a_bulk_job(cloud, http, clock):
    job = open_job(http)
    assert http.get(job).json()["jobStatus"] == "New"
    http.put(f"{job}/batches", json=[signup("A"), signup("")])
    http.put(f"{job}/batches", json=[signup("B", Tickets="two"), signup("A")])
    clock.seconds += 60
    assert (http.get(job).json()["jobStatus"], cloud.row_count(SIGNUPS)) == ("Staging", 8)
    assert http.get(f"{job}/summary").status_code == 400
    assert [http.post(f"{job}/batches/complete").status_code for _ in range(2)] == [202, 400]
    clock.seconds += 5
    summary = http.get(f"{job}/summary").json()["summary"]
    assert [summary[key] for key in ("totalRows", "successfulRows", "duplicateRows", "errors")] == [4, 1, 1, 1]
    assert http.get(f"{job}/validation/summary").json()["importValidationSummary"][0]["errorsCount"] == 1
    assert [each["rowId"] for each in http.get(f"{job}/validation/results").json()["importValidationResults"]] == [3]
    cloud.row_ids, cloud.validation_path = "within batch", "result"
    assert http.get(f"{job}/validation/results").status_code == 404
    assert http.get(f"{job}/validation/result").json()["importValidationResults"][0]["rowId"] == 1
    assert http.delete(job).status_code == 400


def test_an_expired_or_deleted_job_writes_nothing(cloud, cloud_sign_in, http, clock):
    expired, deleted = open_job(http), open_job(http)
    for job in (expired, deleted):
        http.put(f"{job}/batches", json=[signup("A")])
    http.post(f"{deleted}/batches/complete")
    http.delete(deleted)
    clock.seconds += 3600
    cloud_sign_in()
    assert http.post(f"{expired}/batches/complete").json()["resultMessages"][0]["resultCode"] == "JobExpired"
    assert (http.get(deleted).status_code, cloud.row_count(SIGNUPS)) == (404, 8)


def test_the_unsettled_parts_of_bulk_ingest(cloud, http, ingested):
    cloud.staging_wrapper = "data"
    assert http.put(f"{open_job(http)}/batches", json=[signup("A")]).status_code == 400
    cloud.bad_rows_fail_job = True
    assert http.get(ingested({"data": [signup("A"), signup("B", Tickets="x")]})).json()["jobStatus"] == "Error"
    assert cloud.row_count(SIGNUPS) == 8
    cloud.wrong_shape_reads_as_no_rows = True
    ingested([signup("A")], mode="Overwrite")
    assert cloud.row_count(SIGNUPS) == 0
    cloud.has_bulk_ingest = False
    assert http.post(INGEST, json={}).status_code == 404


def test_the_four_modes_agree_with_a_dictionary(cloud, ingested):
    random, model = Random(1), {}
    cloud.clear_rows("seat-bookings")
    for price in range(30):
        mode = random.choice(["AddAndUpdate", "AddAndDoNotUpdate", "UpdateButDoNotAdd", "Overwrite"])
        sent = {(random.choice("AB"), random.choice("1234")): f"{price}.00" for _ in range(4)}
        ingested([{"ConcertCode": a, "Seat": b, "Price": price} for a, b in sent], mode=mode, key="seat-bookings")
        model = {
            "AddAndUpdate": model | sent,
            "AddAndDoNotUpdate": sent | model,
            "UpdateButDoNotAdd": {key: sent.get(key, old) for key, old in model.items()},
            "Overwrite": sent,
        }[mode]
        assert {(row["ConcertCode"], row["Seat"]): row["Price"] for row in cloud.rows("seat-bookings")} == model


def test_rows_read_back_as_lower_case_text(cloud, http):
    first = http.get(f"{ROWS}?$pageSize=5&$fields=Tickets,Notes").json()
    assert first["items"][0] == {"keys": {"subscriberkey": "00101"}, "values": {"tickets": "2", "notes": ""}}
    second = http.get("/data" + first["links"]["next"]).json()
    assert (second["count"], len(second["items"]), list(second["links"])) == (8, 3, ["self"])


@pytest.mark.parametrize(
    ("options", "found"),
    [
        ({"$filter": "[SubscriberKey] eq '00102'"}, ["00102"]),
        ({"$filter": "[Tickets] gte 3 and [OptedIn] eq true", "$orderBy": "Tickets asc"}, ["00105", "00103"]),
        ({"$filter": "City like 'e%'", "$top": 1}, ["00101"]),
        ({"$filter": "[SignupDate] lt '2026-05-14'"}, ["00101"]),
        ({"$filter": "[LastName] eq 'O''Neil'"}, 400),
        ({"$filter": "[City] eq 'Niles' or [City] eq 'Skokie'"}, 400),
    ],
)
def test_filters(cloud, http, options, found):
    reply = http.get(ROWS, params=options)
    assert (
        [each["keys"]["subscriberkey"] for each in reply.json()["items"]] if reply.ok else reply.status_code
    ) == found
