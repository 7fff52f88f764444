"""The table of connectors."""

from typing import Any

from rowlift_core.mapping.recipe import Service
from rowlift_core.services.connector import Connector


def connector_type(service: Service) -> type[Connector[Any]]:
    # Imported on demand: a run needs only one of them.
    match service:
        case Service.MARKETO:
            from rowlift_core.services.marketo.connector import MarketoConnector

            return MarketoConnector
        case Service.MARKETING_CLOUD:
            from rowlift_core.services.marketing_cloud.connector import MarketingCloudConnector

            return MarketingCloudConnector
        case Service.ACTION_BUILDER:
            from rowlift_core.services.action_builder.connector import ActionBuilderConnector

            return ActionBuilderConnector
