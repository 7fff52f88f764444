"""The SOAP API, which alone lists folders and every data extension."""

from collections.abc import Sequence
from xml.etree import ElementTree
from xml.sax.saxutils import escape

from rowlift_core.services.api import Call
from rowlift_core.services.failures import Refused
from rowlift_core.services.marketing_cloud.api import SOAP_PATH, MarketingCloudApi, SoapTokenExpired, garbled

_ENVELOPE = (
    '<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/" '
    'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">'
    '<s:Header><fueloauth xmlns="http://exacttarget.com">{token}</fueloauth></s:Header>'
    '<s:Body><RetrieveRequestMsg xmlns="http://exacttarget.com/wsdl/partnerAPI">'
    "<RetrieveRequest>{request}</RetrieveRequest></RetrieveRequestMsg></s:Body></s:Envelope>"
)
_FILTER = (
    '<Filter xsi:type="SimpleFilterPart"><Property>{}</Property><SimpleOperator>equals</SimpleOperator>'
    "<Value>{}</Value></Filter>"
)
_MOST_PAGES = 40


def retrieve(
    api: MarketingCloudApi, kind: str, properties: Sequence[str], where: tuple[str, str] | None = None
) -> list[dict[str, str]]:
    """Every object of a kind, or those with one property equal to a value."""
    request = f"<ObjectType>{kind}</ObjectType>" + "".join(f"<Properties>{name}</Properties>" for name in properties)
    if where:
        request += _FILTER.format(*map(escape, where))
    found: list[dict[str, str]] = []
    continuation = ""
    for _ in range(_MOST_PAGES):
        answer = _send(api, request + continuation)
        status = answer.findtext(".//{*}OverallStatus")
        if status not in ("OK", "MoreDataAvailable"):
            raise Refused("Marketing Cloud would not list what this account holds. Check the package's permissions.")
        found += (
            {name: result.findtext(f"{{*}}{name}", "") for name in properties}
            for result in answer.iterfind(".//{*}Results")
        )
        if status == "OK":
            break
        continuation = f"<ContinueRequest>{escape(answer.findtext('.//{*}RequestID', ''))}</ContinueRequest>"
    return found


def _send(api: MarketingCloudApi, request: str, *, may_sign_in: bool = True) -> ElementTree.Element:
    credentials = api.credentials()
    body = _ENVELOPE.format(token=escape(credentials["Authorization"].removeprefix("Bearer ")), request=request)
    headers = {"Content-Type": "text/xml", "SOAPAction": "Retrieve"}
    try:
        reply = api.read(Call("POST", SOAP_PATH, data=body.encode(), headers=headers, expects_json=False))
        return ElementTree.fromstring(reply.content)
    except SoapTokenExpired:
        if not may_sign_in:
            raise
        api.discard(credentials)
        return _send(api, request, may_sign_in=False)
    except ElementTree.ParseError:
        raise garbled() from None
