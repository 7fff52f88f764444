"""Where each service keeps the values that an account needs, and what to ask its administrator for."""

from collections.abc import Mapping
from dataclasses import dataclass

from rowlift_core.mapping.recipe import Service


@dataclass(frozen=True, kw_only=True)
class Guide:
    example_address: str
    address: str
    client_id: str = ""  # empty where the service has none
    secret_name: str
    secret: str
    business_unit: str = ""
    request: str


GUIDES: Mapping[Service, Guide] = {
    Service.MARKETO: Guide(
        example_address="https://123-ABC-456.mktorest.com",
        address="In Marketo: Admin > Integration > Web Services, the Endpoint under REST API.",
        client_id="Admin > Integration > LaunchPoint, then View Details beside the service.",
        secret_name="Client secret",
        secret="Beside the client ID.",
        request="""\
1. In Admin > Users & Roles, create a role with these permissions under Access API:
   - Read-Write Lead (or Person), to upload people and add them to lists and programs
   - Read-Only Assets, to choose a program or folder
   - Read-Write Assets, only if I may create static lists
   - Read-Write Custom Object, only if I may upload custom objects
2. Create an API Only user with that role.
3. In Admin > Integration > LaunchPoint, create a Custom service for that user.
4. If API access is limited by IP address, allow my computer's address.

Then I need:
   - the REST API endpoint, from Admin > Integration > Web Services
   - the service's client ID and client secret, from View Details""",
    ),
    Service.MARKETING_CLOUD: Guide(
        example_address="https://mc….auth.marketingcloudapis.com",
        address="In Setup > Apps > Installed Packages, the package's Authentication Base URI.",
        client_id="On the same page, under API Integration.",
        secret_name="Client secret",
        secret="Shown once, when it is made. It expires after 180 days.",
        business_unit="The MID, shown when you point at the account's name. Leave it empty for the package's own.",
        request="""\
1. In Setup > Platform Tools > Apps > Installed Packages, create a package.
2. Add an API Integration component of the Server-to-Server kind.
3. Under Data, tick Data Extensions Read and Write. Nothing else is needed.
4. Give the package access to the business unit that I work in.

Then I need:
   - the package's Authentication Base URI
   - its client ID and client secret (the secret is shown once, and expires after 180 days)
   - the MID of my business unit""",
    ),
    Service.ACTION_BUILDER: Guide(
        example_address="https://yourname.actionbuilder.org",
        address="The address in your browser when you are signed in to Action Builder.",
        secret_name="API key",
        secret="An administrator of your organization can get it for you.",
        request="""\
1. Check that the campaign has the entity types, connection types, sections and fields that my file uses. They can be \
made only in Action Builder itself.
2. Tell me if another tool uses the API at the same time: the limit is 4 calls a second.

Then I need:
   - our Action Builder address, such as https://yourname.actionbuilder.org
   - the organization's API key (it has no separate permissions, and reaches every campaign)""",
    ),
}


def note_for_administrator(service: Service) -> str:
    return (
        f"Hello,\n\nI would like to upload spreadsheets to {service.label} with Rowlift, a desktop program. It runs "
        f"on my computer, sends rows only to our {service.label} account, and never writes its credentials to a file. "
        f"Could you set this up?\n\n{GUIDES[service].request}\n\n"
        "Please send the secret through a password manager rather than by email.\n\nThank you."
    )
