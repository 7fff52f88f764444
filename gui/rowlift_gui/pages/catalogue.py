"""Every page but Home. Importing this imports the whole core, so the window does it on a worker."""

from collections.abc import Callable, Mapping

from rowlift_gui.destination.page import DestinationPage
from rowlift_gui.match.page import MatchPage
from rowlift_gui.page import Page
from rowlift_gui.pages.file import FilePage
from rowlift_gui.pages.history import HistoryPage
from rowlift_gui.pages.results import ResultsPage
from rowlift_gui.pages.undo import UndoPage
from rowlift_gui.pages.upload import UploadPage
from rowlift_gui.review.page import ReviewPage
from rowlift_gui.session import Session, Step

PAGES: Mapping[Step, Callable[[Session], Page]] = {
    Step.FILE: FilePage,
    Step.DESTINATION: DestinationPage,
    Step.MATCH: MatchPage,
    Step.REVIEW: ReviewPage,
    Step.UPLOAD: UploadPage,
    Step.RESULTS: ResultsPage,
    Step.UNDO: UndoPage,
    Step.HISTORY: HistoryPage,
}
