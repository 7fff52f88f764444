"""What a competent pandas user would write instead of `rowlift-cli check`: FILE REJECTS."""

import sys

import pandas as pd

frame = pd.read_csv(sys.argv[1], dtype=str, keep_default_na=False)
reason = pd.Series("", index=frame.index)


def reject(flags, why):
    reason[flags & (reason == "")] = why


too_long = pd.Series(False, index=frame.index)
for column in frame:
    frame[column] = frame[column].str.strip()
    too_long |= frame[column].str.len() > 255
reject(too_long, "too long")
reject(~frame["Email"].str.fullmatch(r"[A-Za-z0-9._%+'-]+@[A-Za-z0-9.-]+\.[A-Za-z]{2,}"), "bad email")
for column in ("Score", "Amount"):
    reject(pd.to_numeric(frame[column], errors="coerce").isna() & (frame[column] != ""), "bad number")
reject(pd.to_datetime(frame["Born"], format="%m/%d/%Y", errors="coerce").isna() & (frame["Born"] != ""), "bad date")
reject(frame["Email"].str.lower().duplicated(), "duplicate")
failed = reason != ""
frame[failed].assign(row=frame.index[failed] + 2, reason=reason[failed]).to_csv(sys.argv[2], index=False)
print(int(failed.sum()))
