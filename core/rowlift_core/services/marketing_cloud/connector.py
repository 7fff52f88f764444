"""One Marketing Cloud business unit."""

from typing import override

from rowlift_core.errors import RowliftError
from rowlift_core.mapping.recipe import Target
from rowlift_core.services.connector import Choice, Connector, Destination, Job
from rowlift_core.services.failures import Refused
from rowlift_core.services.marketing_cloud.api import MarketingCloudApi, find, quoted
from rowlift_core.services.marketing_cloud.bulk_calls import UPDATE_TYPES, BulkJob, BulkRefused, Phase
from rowlift_core.services.marketing_cloud.catalogue import ANYTHING, Catalogue
from rowlift_core.services.marketing_cloud.create_route import Blueprint
from rowlift_core.services.marketing_cloud.destination import DataExtensionDestination
from rowlift_core.services.marketing_cloud.extension import Extension, key_for
from rowlift_core.services.marketing_cloud.new_fields import check_new_fields, descriptions_of
from rowlift_core.words import loose

_PHASE_LABELS = {
    Phase.OPEN: "Not started",
    Phase.QUEUED: "Queued",
    Phase.RUNNING: "Importing",
    Phase.COMPLETE: "Complete",
    Phase.FAILED: "Failed or expired",
    Phase.GONE: "Marketing Cloud no longer has this job",
}


class MarketingCloudConnector(Connector[MarketingCloudApi]):
    api_type = MarketingCloudApi

    @override
    def test(self) -> str:
        Catalogue(self.api).search(ANYTHING)
        unit, scopes = self.api.account.business_unit, self.api.scopes
        reached = f"Connected to Marketing Cloud, in {f'business unit {unit}' if unit else 'the main business unit'}."
        if scopes and "data_extensions_write" not in scopes:
            return f"{reached} To upload, an administrator must tick Data Extensions Write in the installed package."
        return reached

    @override
    def choices(self, key: str, target: Target, search: str = "") -> list[Choice]:
        catalogue = Catalogue(self.api)
        if key == "data_extension":
            return catalogue.browse(search.strip())
        if key == "folder":
            fitting = (one for one in catalogue.folders() if loose(search) in loose(one.name))
            return sorted(fitting, key=lambda one: one.name.casefold())
        return []

    @override
    def open(self, target: Target) -> Destination:
        if not (wanted := (target.data_extension or "").strip()):
            raise RowliftError("Choose a data extension. In a recipe, give data_extension under [target].")
        catalogue = Catalogue(self.api)
        if extension := catalogue.resolve(wanted, may_be_missing=bool(target.new_fields)):
            return DataExtensionDestination(self.api, extension, catalogue.fields(extension), target.mode)
        if target.mode == "update-only":
            raise RowliftError(f'"{wanted}" does not exist yet, so it has no rows to update. Choose another mode.')
        check_new_fields(target.new_fields)
        return DataExtensionDestination(
            self.api,
            Extension(key=key_for(wanted), name=wanted),
            descriptions_of(target.new_fields),
            "add-and-update" if target.mode == "overwrite" else target.mode,  # there is nothing to replace
            Blueprint(catalogue.folder_for_new(target.folder), target.new_fields),
        )

    @override
    def job(self, job_id: str) -> Job:
        job = BulkJob(self.api, job_id)
        phase, definition = job.phase(), job.definition()
        modes = {update_type: mode.replace("-", " ").capitalize() for mode, update_type in UPDATE_TYPES.items()}
        details = {
            "Job": job_id,
            "Status": _PHASE_LABELS[phase],
            "Data extension": find(definition, "destinationCustomerKey"),
            "Mode": modes.get(str(find(definition, "updateType"))),
        }
        if phase in (Phase.COMPLETE, Phase.FAILED) and (summary := job.summary()).total is not None:
            details |= {
                "Rows received": f"{summary.total:,}",
                "Rows saved": None if summary.saved is None else f"{summary.saved:,}",
                "Rows refused": f"{summary.errors:,}",
                "Reasons": job.kinds_of_error() if summary.errors else None,
            }
        return Job({label: str(value) for label, value in details.items() if value}, can_delete=phase is Phase.OPEN)

    @override
    def delete_job(self, job_id: str) -> None:
        job = BulkJob(self.api, job_id)
        if (phase := job.phase()) is Phase.GONE:
            return
        if phase is not Phase.OPEN:
            raise Refused("This job has already started or ended, so it cannot be deleted.")
        try:
            job.delete()
        except BulkRefused as refusal:
            raise Refused(
                f"Marketing Cloud would not delete the job.{quoted(str(refusal))} It expires by itself."
            ) from None
