"""/v1/keys"""

from typing import Annotated

from fastapi import Query

from rfselect_api import openapi
from rfselect_api.bodies import JsonObject, validated
from rfselect_api.context import Service, keyed_router
from rfselect_api.problems import documented
from rfselect_api.queries import Page, RecordPaging, record_page
from rfselect_store import keys
from rfselect_store.keys import KeyRequest, KeySummary, NewKey

router = keyed_router("keys", administrators_only=True)


@router.post("/v1/keys", status_code=201, responses=documented(400), openapi_extra=openapi.KEY)
async def create_key(body: JsonObject, service: Service) -> NewKey:
    """Make a key. It and its webhook secret are shown only in this answer."""
    return await service.write(keys.create, validated(KeyRequest, body))


@router.get("/v1/keys")
async def list_keys(query: Annotated[RecordPaging, Query()], service: Service) -> Page[KeySummary]:
    return record_page(await service.read(keys.listing, query.window), KeySummary.model_validate)


@router.delete("/v1/keys/{key_id}", status_code=204, responses=documented(404, 409))
async def revoke_key(key_id: str, service: Service) -> None:
    """Refuse this key from now on. Its project keeps its datasets and jobs."""
    await service.write(keys.revoke, key_id)
