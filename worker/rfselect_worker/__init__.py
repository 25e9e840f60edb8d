"""A worker: Celery's slots compute, while a supervisor sweeps the queue and delivers callbacks."""
