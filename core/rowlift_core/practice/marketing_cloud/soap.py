"""SOAP Retrieve, for data extensions, their fields and their folders."""

from collections.abc import Mapping
from xml.etree import ElementTree
from xml.sax.saxutils import escape

from rowlift_core.practice.marketing_cloud.account import MarketingCloud
from rowlift_core.practice.marketing_cloud.switches import READ
from rowlift_core.practice.wire import Json, Reply, Request

_PARTNER = "http://exacttarget.com/wsdl/partnerAPI"
_PROPERTIES = {
    "DataExtension": {"ObjectID", "CustomerKey", "Name", "CategoryID", "IsSendable", "Description"},
    "DataFolder": {"ID", "Name", "ContentType", "ParentFolder.ID"},
    "DataExtensionField": {"Name", "FieldType", "MaxLength", "Scale", "IsRequired", "IsPrimaryKey"}
    | {"DefaultValue", "Ordinal", "DataExtension.CustomerKey"},
}


def _envelope(body: str, status: int = 200) -> Reply:
    text = (
        '<?xml version="1.0" encoding="utf-8"?><soap:Envelope xmlns:soap="http://schemas.xmlsoap.org/soap/envelope/"'
        f' xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"><soap:Body>{body}</soap:Body></soap:Envelope>'
    )
    return Reply(text.encode(), status, "text/xml; charset=utf-8")


def fault(message: str) -> Reply:
    return _envelope(
        f"<soap:Fault><faultcode>soap:Client</faultcode>{_element('faultstring', message)}</soap:Fault>", 500
    )


def _element(path: str, value: object) -> str:
    name, _, inner = path.partition(".")
    text = str(value).lower() if isinstance(value, bool) else escape(str(value))
    return f"<{name}>{_element(inner, value) if inner else text}</{name}>"


def _objects(account: MarketingCloud, unit: int, kind: str) -> list[Json]:
    tables = [table for table in account.tables if table.folder.unit == unit]
    if kind == "DataFolder":
        return [
            {"ID": each.id, "Name": each.name, "ContentType": "dataextension", "ParentFolder.ID": each.parent}
            for each in account.folders.values()
            if each.unit == unit
        ]
    if kind == "DataExtension":
        return [
            {"ObjectID": table.id, "CustomerKey": table.key, "Name": table.name, "CategoryID": table.folder.id}
            | {"IsSendable": table.sendable_field is not None, "Description": table.description}
            for table in tables
        ]
    return [
        {
            "Name": column.name,
            "FieldType": column.type,
            "MaxLength": column.limit,
            "Scale": column.scale,
            "IsRequired": not column.nullable,
            "IsPrimaryKey": column.key,
            "DefaultValue": column.default or "",
            "Ordinal": ordinal,
            "DataExtension.CustomerKey": table.key,
        }
        for table in tables
        # They do not arrive in the order of their ordinals.
        for ordinal, column in sorted(enumerate(table.columns), key=lambda pair: pair[1].name)
    ]


def _result(kind: str, item: Mapping[str, object], names: list[str]) -> str:
    values = "".join(_element(name, item[name]) for name in names if item[name] is not None)
    return f'<Results xsi:type="{kind}"><PartnerKey xsi:nil="true" />{values}</Results>'


def _response(account: MarketingCloud, results: list[str], problem: str | None = None) -> Reply:
    request_id, size = account.guid(), account.soap_page_size
    status = f"Error: {problem}" if problem else "OK"
    if results[size:]:
        status, account.retrievals[request_id] = "MoreDataAvailable", results[size:]
    head = _element("OverallStatus", status) + _element("RequestID", request_id)
    return _envelope(f'<RetrieveResponseMsg xmlns="{_PARTNER}">{head}{"".join(results[:size])}</RetrieveResponseMsg>')


def retrieve(account: MarketingCloud, request: Request) -> Reply:
    if request.mimetype != "text/xml" or request.headers.get("SOAPAction", "").strip('"') != "Retrieve":
        return fault("Unable to handle request without a valid action parameter.")
    try:
        root = ElementTree.fromstring(request.get_data())
    except ElementTree.ParseError:
        return fault("Server was unable to read request.")
    grant = account.tokens.get(root.findtext(".//{*}fueloauth", "").strip())
    if grant is None or grant.expires <= account.clock.monotonic():
        return fault("Token Expired" if grant else "Login Failed")
    if (asked := root.find(f".//{{{_PARTNER}}}RetrieveRequest")) is None:
        return fault("Server was unable to read request.")
    if earlier := asked.findtext("{*}ContinueRequest"):
        rest = account.retrievals.get(earlier, [])
        return _response(account, rest, None if rest else "The RequestID sent through ContinueRequest does not exist.")
    kind = asked.findtext("{*}ObjectType", "")
    if kind not in _PROPERTIES:
        return _response(account, [], f"{kind} is not a valid ObjectType.")
    names = [element.text or "" for element in asked.findall("{*}Properties")]
    filtered = asked.findtext("{*}Filter/{*}Property")
    if unknown := {*names, *([filtered] if filtered else [])} - _PROPERTIES[kind]:
        listed = ",".join(sorted(unknown))
        return _response(
            account, [], f"The Request Property(s) {listed} do not match with the fields of {kind} retrieve"
        )
    # A token that lacks the scope sees nothing, and is not told why.
    items = _objects(account, grant.unit, kind) if READ in grant.scopes else []
    if asked.find("{*}Filter") is not None:
        if not filtered or asked.findtext("{*}Filter/{*}SimpleOperator") != "equals":
            return _response(account, [], "The filter is not supported.")
        wanted = asked.findtext("{*}Filter/{*}Value", "").lower()
        items = [item for item in items if str(item[filtered]).lower() == wanted]
    return _response(account, [_result(kind, item, names) for item in items])
