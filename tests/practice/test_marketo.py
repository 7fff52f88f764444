import json

import pytest

from rowlift_core.practice.marketo.switches import WRITE_ASSETS

MARISOL = "marisol.achterberg@example.org"
INES = "ines@example.org"
USAGE = "/rest/v1/stats/usage.json"
ONE_ROW = f"email\n{INES}\n"


def code(reply):
    assert reply.status_code == 200
    return reply.json().get("errors", [{}])[0].get("code")


def result(reply):
    return reply.json()["result"]


def outcomes(reply):
    return [item["reasons"][0]["code"] if "reasons" in item else item["status"] for item in result(reply)]


def send(http, text, path="/bulk/v1/leads.json", **parameters):
    return http.post(path, params={"format": "csv", **parameters}, files={"file": ("leads.csv", text, "text/csv")})


@pytest.fixture
def imported(marketo, http, clock):
    """Import some leads, and return the path of the finished batch."""

    def run(text, **parameters):
        batch = result(send(http, text, **parameters))[0]["batchId"]
        clock.seconds += 5
        return f"/bulk/v1/leads/batch/{batch}"

    return run


def test_asking_early_gives_the_same_token(marketo, http, clock):
    given = {"grant_type": "client_credentials", "client_id": marketo.client_id}
    clock.seconds = 3599.5
    again = http.get("/identity/oauth/token", params=given | {"client_secret": marketo.client_secret}).json()
    assert (f"Bearer {again['access_token']}", again["expires_in"]) == (http.headers["Authorization"], 0)
    clock.seconds = 3600
    assert code(http.get(USAGE)) == "602"
    marketo.revoke()
    assert code(http.get(USAGE)) == "601"
    assert code(http.get(USAGE, headers={"Authorization": None})) == "600"
    assert http.get("/identity/oauth/token", params=given | {"client_secret": "no"}).status_code == 401


def test_a_hundred_calls_in_twenty_seconds(marketo, http, clock, server):
    assert [code(http.get(USAGE)) for _ in range(101)] == [None] * 100 + ["606"]
    assert server.calls[-1].over_limit
    clock.seconds += 20
    assert result(http.get(USAGE))[0]["total"] == 101


def test_the_quota_returns_at_midnight_central(marketo, http, clock):
    marketo.tokens = dict.fromkeys(marketo.tokens, 1e9)
    marketo.spend_quota(leaving=1)
    clock.seconds = 18 * 3600 - 1
    assert [code(http.get(USAGE)) for _ in range(2)] == [None, "607"]
    clock.seconds += 1
    assert code(http.get(USAGE)) is None


def test_permissions_paths_and_sizes(marketo, http):
    marketo.deny(WRITE_ASSETS)
    assert code(http.get("/rest/asset/v1/programs.json")) == "603"
    assert code(http.get("/rest/bulk/v1/leads.json")) == "610"
    assert code(http.put("/rest/v1/leads.json")) == "605"
    assert code(http.post("/rest/v1/leads.json", data="{}")) == "612"
    assert code(http.post("/bulk/v1/leads.json", data={"format": "csv"})) == "613"
    assert code(send(http, "email\n")) == "1003"
    assert code(send(http, f"email,row\n{INES},1\n")) == "1006"
    assert code(send(http, f"email;title\n{INES};Nurse\n", format="ssv")) == "1006"
    assert http.get("/rest/v1/leads.json", params={"filterValues": "x" * 8200}).status_code == 414
    marketo.max_file_bytes = len(ONE_ROW)
    assert send(http, ONE_ROW).status_code == 413


def test_the_three_descriptions_agree(marketo, http):
    first = {item["rest"]["name"] for item in result(http.get("/rest/v1/leads/describe.json")) if "rest" in item}
    second = result(http.get("/rest/v1/leads/describe2.json"))[0]
    third = {item["name"] for item in result(http.get("/rest/v1/leads/schema/fields.json"))}
    assert first == third == {item["name"] for item in second["fields"]} > {"email", "annualRevenue"}
    assert ["customerNumber"] in second["searchableFields"]
    assert ["lastName"] not in second["searchableFields"]


def test_an_import_reports_failures_and_warnings(marketo, http, imported):
    batch = imported(f"email,leadScore\n{INES},4\nomar@example.org,1.5\nines.example.org,\n")
    status = result(http.get(f"{batch}.json"))[0]
    counts = [status[key] for key in ("status", "numOfLeadsProcessed", "numOfRowsFailed", "numOfRowsWithWarning")]
    assert counts == ["Complete", 2, 1, 1]
    assert http.get(f"{batch}/failures.json").text == (
        "email,leadScore,Import Failure Reason\nomar@example.org,1.5,Invalid data type in field Lead Score\n"
    )
    assert http.get(f"{batch}/warnings.json").text.endswith("\nines.example.org,,Invalid email address\n")
    assert [lead["email"] for lead in marketo.leads()[-2:]] == [INES, "ines.example.org"]


def test_the_failure_file_can_lose_its_key(marketo, http, imported):
    assert http.get(imported("firstName,email\nInes,\n") + "/failures.json").text == (
        "firstName,Import Failure Reason\nInes,Value for lookup field 'email' not found\n"
    )
    marketo.failures_omit_key = "always"
    assert INES not in http.get(imported(f"email,leadScore\n{INES},x\n") + "/failures.json").text


def test_an_import_keeps_clears_and_cuts_in_silence(marketo, http, imported):
    marketo.edit_lead(MARISOL, originalCampaign="First")
    header = "email,title,lastName,city,company,originalCampaign,lastVisitAt"
    batch = imported(f"{header}\n{MARISOL.upper()},,Null,Jo😀liet,{'x' * 300},Second,2026-07-04T09:00:00\n")
    held = [marketo.lead(MARISOL).get(name) for name in header.split(",")]
    assert held == [MARISOL, "Operations Manager", None, "Jo", "x" * 255, "First", "2026-07-04T14:00:00Z"]
    assert http.get(f"{batch}/warnings.json").text == ""


@pytest.mark.parametrize(("header", "key"), [(" email", "email"), ("\ufeffemail", "email"), ("id", "id")])
def test_complete_can_mean_that_nothing_was_written(marketo, http, imported, header, key):
    before = marketo.leads()
    status = result(http.get(imported(f"{header},title\n99,Nurse\n", lookupField=key) + ".json"))[0]
    assert (status["status"], status["numOfRowsFailed"], marketo.leads()) == ("Complete", 1, before)


@pytest.mark.parametrize(("rule", "title", "failed"), [("last", "B", 0), ("first", "A", 0), ("fail", "A", 1)])
def test_a_key_twice_in_one_file(marketo, http, imported, rule, title, failed):
    marketo.repeated_key = rule
    status = result(http.get(imported(f"email,title\n{INES},A\n{INES},B\n") + ".json"))[0]
    assert (marketo.lead(INES)["title"], status["numOfRowsFailed"]) == (title, failed)


def test_a_failed_import_may_have_written(marketo, http, imported):
    marketo.imports_to_fail, marketo.failed_import_writes_rows = 1, True
    assert result(http.get(imported(f"{ONE_ROW}omar@example.org\n") + ".json"))[0]["status"] == "Failed"
    assert marketo.leads()[-1]["email"] == INES


def test_two_lanes_and_a_queue_of_ten(marketo, http, clock):
    marketo.rows_per_second = 1
    files = [f"email\na{n}@example.org\nb{n}@example.org\n" for n in range(10)]
    batches = [result(send(http, text))[0]["batchId"] for text in files]
    assert code(send(http, ONE_ROW)) == "1016"
    clock.seconds = 4
    statuses = [result(http.get(f"/bulk/v1/leads/batch/{batch}.json"))[0] for batch in batches[:5]]
    assert [(status["status"], status.get("numOfLeadsProcessed")) for status in statuses] == (
        [("Complete", 2)] * 2 + [("Importing", 1)] * 2 + [("Queued", None)]
    )
    assert code(send(http, ONE_ROW)) is None


def test_a_list_takes_one_import_at_a_time(marketo, http, clock):
    list_id = result(http.get("/rest/v1/lists.json?name=Spring expo"))[0]["id"]
    assert [code(send(http, ONE_ROW, listId=list_id)) for _ in range(2)] == [None, "1019"]
    clock.seconds += 5
    assert marketo.list_members("Spring expo")[-1]["email"] == INES


def test_several_partitions_need_a_name(marketo, http, imported):
    emea = marketo.add_partition("EMEA")
    assert [each["name"] for each in result(http.get("/rest/v1/leads/partitions.json"))] == ["Default", "EMEA"]
    assert (code(send(http, ONE_ROW)), code(send(http, ONE_ROW, partitionName="Mars"))) == ("1009", "1008")
    imported(ONE_ROW, partitionName="EMEA")
    assert marketo.lead(INES)["leadPartitionId"] == emea


def test_sync_answers_by_position(marketo, http):
    for _ in range(2):
        marketo.add_lead(email="twin@example.org")
    records = [
        {"email": INES, "lastName": "Null"},
        {"email": MARISOL, "title": "", "city": None},
        {"email": "twin@example.org"},
        {"email": INES},
        {"email": "omar@example.org", "leadScore": "high"},
        {"id": 1001},
    ]
    reply = http.post("/rest/v1/leads.json", json={"input": records})
    assert outcomes(reply) == ["created", "updated", "1007", "1036", "1001", "1003"]
    assert marketo.lead(INES)["lastName"] == "Null"
    assert not {"title", "city"} & marketo.lead(MARISOL).keys()
    assert code(http.post("/rest/v1/leads.json", json={"input": [{"email": INES}] * 301})) == "1003"


def test_lookup_pages_and_follows_edits(marketo, http):
    ids = [marketo.add_lead(customerNumber="7") for _ in range(301)]
    asked = {"_method": "GET", "filterType": "customerNumber", "filterValues": "7,8", "fields": "title"}
    first = http.post("/rest/v1/leads.json", data=asked).json()
    second = http.post("/rest/v1/leads.json", data=asked | {"nextPageToken": first["nextPageToken"]}).json()
    assert first["result"] + second["result"] == [{"id": each, "title": None} for each in ids]
    marketo.edit_lead(ids[0], customerNumber="9")
    assert "nextPageToken" not in http.post("/rest/v1/leads.json", data=asked).json()


def test_creating_and_filling_a_list(marketo, http):
    assert "result" not in http.get("/rest/asset/v1/folder/byName.json?name=Nowhere").json()
    folder = next(each for each in result(http.get("/rest/asset/v1/folders.json")) if each["name"] == "Group Lists")
    form = {"name": "Fair", "folder": json.dumps({"id": folder["id"], "type": "Folder"})}
    path = f"/rest/v1/lists/{result(http.post('/rest/asset/v1/staticLists.json', data=form))[0]['id']}/leads"
    assert code(http.post("/rest/asset/v1/staticLists.json", data=form)) == "709"
    assert outcomes(http.post(f"{path}.json?id=1001&id=1002&id=9")) == ["added", "added", "1004"]
    assert outcomes(http.delete(f"{path}.json?id=1002")) == ["removed"]
    assert outcomes(http.get(f"{path}/ismember.json?id=1001&id=1002")) == ["memberof", "notmemberof"]
    assert [lead["email"] for lead in result(http.get(f"{path}.json"))] == [MARISOL]


def test_a_program_status_only_goes_forward(marketo, http, clock):
    program = result(http.get("/rest/asset/v1/programs.json"))[0]
    channel = result(http.get("/rest/asset/v1/channel/byName.json", params={"name": program["channel"]}))[0]
    assert channel["progressionStatuses"][0]["name"] == "Not in Program"
    path, members = (
        f"/bulk/v1/program/{program['id']}/members/import.json",
        f"/rest/v1/programs/{program['id']}/members",
    )
    assert code(send(http, ONE_ROW, path, programMemberStatus="Keen")) == "1025"
    sent = send(http, f"email,mealChoice\n{INES},Fish\n{MARISOL},\n", path, programMemberStatus="Registered")
    clock.seconds += 5
    status = result(http.get(f"/bulk/v1/program/members/import/{result(sent)[0]['batchId']}/status.json"))[0]
    assert status["numOfLeadsProcessed"] == 2
    change = {"statusName": "Registered", "input": [{"leadId": 1001}, {"leadId": 1002}]}
    assert outcomes(http.post(f"{members}/status.json", json=change)) == ["1037", "updated"]
    asked = {
        "filterType": "leadId",
        "filterValues": f"1001,{marketo.lead(INES)['id']}",
        "fields": "statusName,mealChoice",
    }
    read = [(each["statusName"], each["mealChoice"]) for each in result(http.get(f"{members}.json", params=asked))]
    assert read == [("Attended", None), ("Registered", "Fish")]


def test_a_custom_object_has_a_compound_key(marketo, http, clock):
    described = result(http.get("/rest/v1/customobjects/ticket_c/describe.json"))[0]
    assert not any(each["updateable"] for each in described["fields"] if each["name"] in described["dedupeFields"])
    root, rows = "/bulk/v1/customobjects/ticket_c/import", "/rest/v1/customobjects/ticket_c.json"
    sent = send(http, "eventCode,ticketNo,seat\nEXPO26,00417,A1\nEXPO27,00417,B2\n,1,C3\n", f"{root}.json")
    batch = f"{root}/{result(sent)[0]['batchId']}"
    clock.seconds += 5
    assert result(http.get(f"{batch}/status.json"))[0]["numOfObjectsProcessed"] == 2
    assert http.get(f"{batch}/failures.json").text.endswith("1,C3,missing.dedupe.fields\n")
    assert http.get(f"{batch}/warnings.json").status_code == 404
    key = {"eventCode": "EXPO26", "ticketNo": "00417"}
    assert outcomes(http.post(rows, json={"input": [key | {"price": None}]})) == ["updated"]
    asked = {"filterType": "dedupeFields", "fields": ["seat", "price"], "input": [key]}
    found = result(http.post(f"{rows}?_method=GET", json=asked))
    assert [(each["seat"], each["price"]) for each in found] == [("A1", None)]


# The client never closes the file that it uploads, and its retry library makes a deprecated call on import.
@pytest.mark.filterwarnings("ignore:'asyncio.iscoroutinefunction':DeprecationWarning")
@pytest.mark.filterwarnings("ignore:unclosed file:ResourceWarning")
def test_an_independent_client(server, clock, tmp_path, monkeypatch):
    from marketorestpython.client import MarketoClient

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    client = MarketoClient("123-ABC-456", server.marketo.client_id, server.marketo.client_secret)
    client.host = server.url
    assert "email" in [field.get("rest", {}).get("name") for field in client.describe()]
    file = tmp_path / "leads.csv"
    file.write_text(f"email,firstName,leadScore\n{INES},Inés,4\nomar@example.org,Omar,high\n", encoding="utf-8")
    batch = client.import_lead("csv", str(file), lookupField="email")[0]["batchId"]
    assert client.get_import_lead_status(batch)[0]["status"] == "Queued"
    clock.seconds += 5
    assert client.get_import_lead_status(batch)[0]["numOfRowsFailed"] == 1
    assert "omar@example.org,Omar,high,Invalid data type" in client.get_import_failure_file(batch)
    found = client.get_multiple_leads_by_filter_type("email", [INES, "omar@example.org"], "firstName,leadScore")
    assert [(lead["firstName"], lead["leadScore"]) for lead in found] == [("Inés", 4)]
