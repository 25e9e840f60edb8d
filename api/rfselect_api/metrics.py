"""Prometheus metrics: requests as this process counted them, and the rest from the database."""

from datetime import UTC, datetime
from typing import get_args

from prometheus_client import REGISTRY, CollectorRegistry, Gauge, Histogram, generate_latest
from sqlalchemy.orm import Session

from rfselect_store import overview
from rfselect_store.models import JobStatus

REQUEST_SECONDS = Histogram(
    "rfselect_http_request_seconds", "Time to answer a request.", ["method", "route", "status"]
)


def exposition(session: Session) -> bytes:
    registry, queue, counts = CollectorRegistry(), overview.queue(session), overview.jobs_by_status(session)
    jobs = Gauge("rfselect_jobs", "Stored jobs.", ["status"], registry=registry)
    for status in get_args(JobStatus):
        jobs.labels(status).set(counts.get(status, 0))
    ages = [(datetime.now(UTC) - backlog.oldest_created_at).total_seconds() for backlog in queue.backlogs]
    for name, meaning, value in (
        ("oldest_unfinished_job_seconds", "Age of the oldest queued or running job.", max(ages, default=0)),
        ("workers", "Workers that have checked in lately.", queue.workers),
        ("slots", "Their slots.", queue.slots),
        ("pending_callbacks", "Callbacks not yet delivered.", queue.pending_callbacks),
        ("stored_bytes", "Size of all datasets and results.", overview.stored_bytes(session)),
    ):
        Gauge(f"rfselect_{name}", meaning, registry=registry).set(value)
    return generate_latest(REGISTRY) + generate_latest(registry)
