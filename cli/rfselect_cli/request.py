"""What a command was asked to run: the file behind `--spec`, and the options that override it."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rfselect.data.dataset import Dataset
    from rfselect.errors import Notice
    from rfselect.result import Run

Fields = dict[str, Any]


@dataclass(frozen=True)
class SpecFile:
    """A spec, or an earlier result to repeat."""

    spec: Fields = field(default_factory=dict)
    earlier: "Run | None" = None

    @classmethod
    def read(cls, path: Path) -> "SpecFile":
        from rfselect.errors import InputError, each_field_once
        from rfselect.result import Run

        try:
            fields = json.loads(path.read_bytes(), object_pairs_hook=each_field_once)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path} is not valid JSON: {error}", "invalid_spec") from None
        if not isinstance(fields, dict):
            raise InputError(f"{path} must hold one JSON object.", "invalid_spec")
        if "run" in fields:
            earlier = Run.model_validate(fields["run"])
            return cls(earlier.spec, earlier)
        # The service's reports print a spec with the id of its data, for which FILE stands here.
        return cls({name: value for name, value in fields.items() if name != "dataset_id"})


@dataclass(frozen=True)
class Request:
    file: SpecFile
    options: Fields = field(default_factory=dict)
    """By their place in the spec, such as `forest.trees`."""

    def adding(self, options: Fields) -> "Request":
        """An option that was left out is None."""
        given = {place: value for place, value in options.items() if value is not None}
        return replace(self, options=self.options | given)

    @property
    def as_given(self) -> Fields:
        """What the user has chosen, in this command and in any run that it repeats, with that run's seed."""
        earlier = self.file.earlier
        if earlier is None or earlier.request is None:
            return _overridden(self.file.spec, self.options)
        return _overridden(earlier.request | {"seed": earlier.spec["seed"]}, self.options)

    @property
    def to_run(self) -> Fields:
        """A repeat keeps the earlier run's defaults. Once an option changes it, they are chosen afresh."""
        spec = self.file.spec
        return spec if _overridden(spec, self.options) == spec else self.as_given

    def notices(self, dataset: "Dataset | None") -> list["Notice"]:
        """Why this may not be the repeat that the user expects."""
        from rfselect.errors import Notice

        earlier, notices = self.file.earlier, []
        if earlier and dataset and earlier.sha256 and dataset.sha256 != earlier.sha256:
            detail = (
                f"The data differ from the earlier run's, so the result may too: their SHA-256 begins "
                f"{dataset.sha256[:12]}, and began {earlier.sha256[:12]}. {_cause(earlier, dataset)}"
            )
            notices.append(Notice(code="data_differ", detail=detail))
        if earlier and earlier.request is None and self.to_run.get("method") != earlier.spec.get("method"):
            detail = (
                "The earlier result does not say which of its settings were defaults, so its forest and "
                "importance are kept. For this method's own, give the analysis without --spec."
            )
            notices.append(Notice(code="earlier_defaults", detail=detail))
        return notices


def _cause(earlier: "Run", dataset: "Dataset") -> str:
    then, now = earlier.reading, dataset.reading
    if then is None or now is None or then.file_sha256 is None:
        return "That run did not record its file and reading options, so check that these are the same."
    if then.file_sha256 != now.file_sha256:
        return "The file is not the same."
    if then.samples_sha256 != now.samples_sha256:
        return "The sample sheet (--samples) is not the same."
    return "The file is the same, but it was read differently."


def _overridden(spec: Fields, options: Fields) -> Fields:
    fields = dict(spec)
    for place, value in options.items():
        name, _, inner = place.partition(".")
        if not inner:
            fields[name] = value
            continue
        outer = fields.get(name) or ({"name": "calibrated"} if name == "method" else {})
        if not isinstance(outer, dict):
            outer = {"time" if name == "outcome" else "name": outer}
        # One method's options mean nothing to another.
        renamed = inner == "name" and outer.get("name") != value
        fields[name] = {inner: value} if renamed else outer | {inner: value}
    return fields
