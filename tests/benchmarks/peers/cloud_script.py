"""A pandas and requests script that sends 2,500 rows a call and reads the results: FILE FIELDS_JSON.

It sends everything before it polls, so that it never waits on the service's queue.
"""

import json
import os
import sys
import time

import pandas as pd
import requests

session = requests.Session()
sign_in = {name: os.environ[f"ROWLIFT_{name.upper()}"] for name in ("client_id", "client_secret")}
token = session.post(
    f"{os.environ['ROWLIFT_URL']}/v2/token", json={"grant_type": "client_credentials", **sign_in}
).json()
session.headers["Authorization"] = f"Bearer {token['access_token']}"
base = f"{os.environ['ROWLIFT_URL']}/data/v1/async"
frame = pd.read_csv(sys.argv[1], dtype=str, keep_default_na=False)
frame = frame.rename(columns={column: field for field, column in json.loads(sys.argv[2]).items()})
jobs = [
    session.put(f"{base}/dataextensions/key:concert-signups/rows", json={"items": part.to_dict("records")}).json()[
        "requestId"
    ]
    for part in (frame[start : start + 2500] for start in range(0, len(frame), 2500))
]
failed = 0
for job in jobs:
    while session.get(f"{base}/{job}/status").json().get("status", {}).get("requestStatus") not in (
        "Complete",
        "Error",
    ):
        time.sleep(1)
    failed += sum(
        item["status"] != "OK" for item in session.get(f"{base}/{job}/results?$pageSize=2500").json()["items"]
    )
print(failed)
