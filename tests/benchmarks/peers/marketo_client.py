"""`marketorestpython` importing one file after another, and polling every 5 s: FILE FIELDS_JSON."""

import json
import os
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from marketorestpython.client import MarketoClient

client = MarketoClient("123-ABC-456", os.environ["ROWLIFT_CLIENT_ID"], os.environ["ROWLIFT_CLIENT_SECRET"])
client.host = os.environ["ROWLIFT_URL"]
source = Path(sys.argv[1])
frame = pd.read_csv(source, dtype=str, keep_default_na=False)
frame = frame.rename(columns={column: field for field, column in json.loads(sys.argv[2]).items()})
frame["dateOfBirth"] = pd.to_datetime(frame["dateOfBirth"], format="%m/%d/%Y", errors="coerce").dt.date
rows_per_file = len(frame) * 9_000_000 // source.stat().st_size
with tempfile.TemporaryDirectory() as folder:
    part = Path(folder) / "part.csv"
    for start in range(0, len(frame), rows_per_file):
        frame[start : start + rows_per_file].to_csv(part, index=False)
        batch = client.import_lead("csv", str(part), lookupField="email")[0]["batchId"]
        while (status := client.get_import_lead_status(batch)[0])["status"] not in ("Complete", "Failed"):
            time.sleep(5)
        if status["numOfRowsFailed"]:
            client.get_import_failure_file(batch)
