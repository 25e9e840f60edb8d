"""/v1/keys"""

from typing import Annotated

from fastapi import Query

from rfselect_api import openapi
from rfselect_api.bodies import Body, parse_object, validated
from rfselect_api.context import Service, keyed_router
from rfselect_api.problems import documented
from rfselect_api.queries import Page, RecordPaging, next_cursor
from rfselect_store import keys
from rfselect_store.keys import KeyRequest, KeySummary, NewKey

router = keyed_router("keys", administrators_only=True)


class KeyPage(Page[KeySummary]):
    pass


@router.post("/v1/keys", status_code=201, responses=documented(400, 408), openapi_extra=openapi.KEY)
async def create_key(body: Body, service: Service) -> NewKey:
    """Make a key. It and its webhook secret are shown only in this answer."""
    return await service.write(keys.create, validated(KeyRequest, parse_object(body)))


@router.get("/v1/keys")
async def list_keys(query: Annotated[RecordPaging, Query()], service: Service) -> KeyPage:
    """Every key, newest first, without its secrets."""
    found, last = await service.read(keys.listing, query.window)
    return KeyPage(items=list(map(KeySummary.model_validate, found)), next_cursor=next_cursor(last))


@router.delete("/v1/keys/{key_id}", status_code=204, responses=documented(404, 409))
async def revoke_key(key_id: str, service: Service) -> None:
    """Refuse this key from now on. Its project keeps its datasets and jobs."""
    await service.write(keys.revoke, key_id)
