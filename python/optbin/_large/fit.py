"""Runs the jobs of a fit over a large table."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from optbin import _core
from optbin._frames import Frame
from optbin._large.source import Source
from optbin._notices import Progress, warn


def fit_source(
    source: Source, features: Sequence[str], roles: Mapping[str, str], wishes: str
) -> _core.Model:
    """Fit `features`; `roles` names the columns of the target, weights and periods."""
    fit = _core.StreamFit([(name, source.buffers(name)) for name in features], wishes)
    passes = 0
    with Progress() as progress:
        while job := fit.next_job():
            rows, size = fit.rows(), job.sample_size()
            table = source.sample(size, rows) if size and rows else source
            passes += bool(rows and not size)
            step = "sampling" if size else f"pass {passes}" if rows else "reading the target"
            share = table.fold(
                list(dict.fromkeys([*roles.values(), *job.features()])),
                partial(_count, job, roles),
                partial(_merge, job),
                rows=None if size else rows,
                show=partial(_show, progress, step),
            )
            fit.absorb(job, share)
    model = fit.finish()
    warn(model.warnings())
    return model


def _show(progress: Progress, step: str, text: str) -> None:
    progress.show(f"{step}, {text}")


def _count(job: _core.Job, roles: Mapping[str, str], batches: Iterator[Frame]) -> _core.Share:
    def outcome(batch: Frame) -> _core._Outcome:
        named = {role: (name, batch.buffers(name)) for role, name in roles.items()}
        return named["target"], named.get("weights"), named.get("periods")

    names = job.features()
    return job.count((outcome(batch), [batch.buffers(name) for name in names]) for batch in batches)


def _merge(job: _core.Job, a: _core.Share, b: _core.Share) -> _core.Share:
    return job.merge(a, b)
