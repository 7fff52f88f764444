"""Parsons' `ActionBuilder` in a loop: FILE. It has no pacing of its own, so the loop keeps to 4 calls a second."""

import csv
import os
import sys
import time
from pathlib import Path

import requests
from parsons.action_builder import action_builder

action_builder.API_URL, key = f"{os.environ['ROWLIFT_URL']}/api/rest/v1", os.environ["ROWLIFT_API_KEY"]
listing = requests.get(f"{action_builder.API_URL}/campaigns", headers={"OSDI-API-Token": key}).json()
campaign = listing["_embedded"]["action_builder:campaigns"][0]["identifiers"][0].removeprefix("action_builder:")
client = action_builder.ActionBuilder(key, "practice", campaign)
due = time.monotonic() + 0.27
with Path(sys.argv[1]).open(encoding="utf-8") as stream:
    for row in csv.DictReader(stream):
        time.sleep(max(due - time.monotonic(), 0))
        due = time.monotonic() + 0.27
        person = {
            "identifiers": [f"custom_id_1:{row['Badge']}"],
            "given_name": row["First"],
            "family_name": row["Last"],
            "email_addresses": [{"address": row["Email"]}],
            "phone_numbers": [{"number": "1" + row["Cell"].replace("-", "")}],
        }
        client.insert_entity_record("Person", {"person": person})
