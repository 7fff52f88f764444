"""An upload's jobs, as the service describes them now."""

from collections.abc import Sequence
from functools import partial

import pyarrow as pa
from PySide6.QtWidgets import QWidget

from rowlift_core.services.failures import KeyRefused
from rowlift_core.upload.stored import Upload
from rowlift_core.wizard.launching import account_for, delete_job, job_details
from rowlift_gui.accounts.secrets import ask_secret, why_refused
from rowlift_gui.session import Session
from rowlift_gui.tasks import Lane
from rowlift_gui.widgets.buttons import Button
from rowlift_gui.widgets.dialog import Dialog, confirm
from rowlift_gui.widgets.inputs import Select
from rowlift_gui.widgets.layout import add
from rowlift_gui.widgets.table import TableModel, TableView


class JobsDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, upload: Upload, jobs: Sequence[str]) -> None:
        super().__init__(parent, f'Jobs of "{upload.summary.name}"', "Close", "", runner=session.runner, width=620)
        self._session, self._upload, self._job = session, upload, jobs[-1]
        options = [(f"Job {number} of {len(jobs)}", job) for number, job in enumerate(jobs, 1)]
        select = Select("Job", options, lambda job: self.activity.start(self._load(job)))
        select.set_value(self._job)
        self._details = TableView("Job details", TableModel(), rows=True)
        self._details.horizontalHeader().hide()
        self._details.setMinimumHeight(250)
        self._delete = Button("Delete this job…", lambda: self.activity.start(self._delete_job()), "danger")
        add(self.body, select, (self._details, 1))
        self.footer.addWidget(self._delete)
        self.activity.start(self._load(self._job))

    async def _load(self, job_id: str) -> None:
        context, upload, work = self._session.context, self._upload, partial(self.activity.work, lane=Lane.SIDE)
        self._job = job_id
        self._delete.hide()
        try:
            job = await work(partial(job_details, context, upload, job_id), "Asking the service", key="job")
        except KeyRefused as error:
            refusal, account = error, account_for(context, upload)
            await ask_secret(self, self._session, account, await work(lambda _: why_refused(context, account, refusal)))
            await self._load(job_id)
            return
        self._details.source.set_table(pa.table({"Detail": list(job.details), "Value": list(job.details.values())}))
        self._delete.setVisible(job.can_delete)

    async def _delete_job(self) -> None:
        context, job_id = self._session.context, self._job
        text = "It has not started, so none of its rows has been imported. Continuing the upload makes a new job."
        if await confirm(self, "Delete this job?", text, "Delete", danger=True):
            await self.activity.work(lambda _: delete_job(context, self._upload, job_id), "Deleting", lane=Lane.SIDE)
            await self._load(job_id)
