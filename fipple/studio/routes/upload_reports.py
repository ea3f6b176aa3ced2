"""How one's latest upload went, for a page that did not see it end."""

from fastapi import APIRouter

from fipple.studio.access import Shared, SignedIn
from fipple.studio.upload_report import UploadReport

router = APIRouter(prefix="/upload")


@router.get("")
async def unseen_report(session: SignedIn, studio: Shared) -> UploadReport | None:
    return studio.upload_reports.get(session.account.id)


@router.delete("")
async def mark_as_seen(session: SignedIn, studio: Shared) -> None:
    if (report := studio.upload_reports.get(session.account.id)) and not report.working:
        del studio.upload_reports[session.account.id]
