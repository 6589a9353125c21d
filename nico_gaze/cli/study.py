"""`nico-gaze study`."""

import json
import multiprocessing
import os
import sys
from collections import Counter
from collections.abc import Iterable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from nico_gaze.analysis import coding, study
from nico_gaze.analysis.counts import FirstLooks, count_reasons, count_recordings
from nico_gaze.analysis.exclusions import INCLUDED, REASONS
from nico_gaze.analysis.findings import confusion_of
from nico_gaze.analysis.notes import NOTE_COLUMNS
from nico_gaze.analysis.provenance import provenance_of
from nico_gaze.analysis.report import write_report
from nico_gaze.analysis.rows import write_rows
from nico_gaze.analysis.tables import FILES, PROVENANCE
from nico_gaze.analysis.wording import first_looks_in_words
from nico_gaze.cli.common.options import check_positive, parse_shard
from nico_gaze.cli.common.study_jobs import Job
from nico_gaze.cli.common.study_options import StudyOptions
from nico_gaze.cli.common.study_plan import Plan, Planner
from nico_gaze.errors import GazeError
from nico_gaze.files import replacing
from nico_gaze.recording.sitting import is_sitting

# What a study wrote while study.json did not list its files.
EARLIER_FILES = ("measures.csv", "looks.csv", "transitions.csv", "quality.csv", "confusion.csv", "report.html")


def _in_own_process(job: Job) -> study.Findings:
    """So that a crash costs one recording, and each gives its memory back."""
    try:
        with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as process:
            return process.submit(job.run).result()
    except BrokenExecutor:
        return study.of_broken(job.session, f"{job.recording.recording}: its process was killed; is the memory full?")


@dataclass(kw_only=True)
class Command(StudyOptions):
    def run(self) -> None:
        check_positive(jobs=self.jobs)
        first, step = parse_shard(self.shard or "0/1")
        plan = Planner(self).plan()
        jobs = plan.jobs[first::step]
        self._claim_folder()
        for note in (*plan.notes, *plan.damaged):
            print(f"nico-gaze: {note}", file=sys.stderr)
        pipeline = [] if all(job.is_saved_results for job in jobs) else ["nico_gaze.cli.common.recording"]
        multiprocessing.set_forkserver_preload([Job.__module__, *pipeline])
        threads = ThreadPoolExecutor(self.jobs or len(os.sched_getaffinity(0)))
        try:
            findings = list(tqdm(threads.map(_in_own_process, jobs), total=len(jobs), unit=" recordings", disable=None))
        finally:
            threads.shutdown(cancel_futures=True)
        if self.shard:
            print("When all shards are done, run this again without --shard to write the tables.")
        else:
            self._write(plan, findings)
        for row in (one.quality for one in findings if one.quality["problems"]):
            print(f"nico-gaze: {row['participant']} in {row['recording']}: {row['problems']}", file=sys.stderr)
        unread = (one for job, one in zip(jobs, findings, strict=True) if one.pictures is None and not job.is_empty)
        if broken := count_recordings(unread) + len(plan.damaged):
            total = count_recordings(findings) + len(plan.damaged)
            raise GazeError(f"{broken} of {total} recordings could not be read; their trials have no measures")

    def _claim_folder(self) -> None:
        """A folder of the user's own may hold a looks.csv, or the table of trials itself."""
        if is_sitting(self.folder):
            raise GazeError(f"{self.folder}: is a recorded sitting; choose another folder with --output")
        ours = _files_listed_in(self.folder / PROVENANCE)
        for name in FILES:
            path = self.folder / name
            if path.exists() and (name not in ours or path.samefile(self.trials)):
                raise GazeError(f"{path}: is not from an earlier study, and would be replaced; choose another folder")

    def _write(self, plan: Plan, findings: list[study.Findings]) -> None:
        folder, names = self.folder, _distinct_names(plan.jobs)
        provenance = provenance_of(
            {name: os.path.relpath(job.results, folder) for name, job in zip(names, plan.jobs, strict=True)},
            {name: one.made_with for name, one in zip(names, findings, strict=True) if one.pictures},
        )
        provenance |= {"notes": [*plan.notes, *plan.damaged], "damaged": len(plan.damaged), "files": FILES}
        provenance["sittings"] = plan.digest
        with replacing(folder / PROVENANCE) as scratch:
            scratch.write_text(json.dumps(provenance, indent=2, default=str))
        tables = study.write_tables(folder, findings, plan.analysis)
        write_rows(folder / "notes.csv", NOTE_COLUMNS, plan.sitting_notes)
        for note in write_report(folder, tables, findings, provenance, plan.analysis, plan.sitting_notes):
            print(f"nico-gaze: {note}", file=sys.stderr)
        if (kappa := coding.kappa(confusion_of(findings))) is not None:
            print(f"Cohen's kappa against the coder: {kappa:.3f}")
        counts = count_reasons(tables.measures)
        excluded = ", ".join(f"{counts[reason]} {reason}" for reason in REASONS if counts[reason])
        print(f"{counts[INCLUDED]} of {counts.total()} trials are included. Excluded: {excluded or 'none'}.")
        if (looks := FirstLooks.of(tables.measures)).total:
            print(first_looks_in_words(looks))
        print(f"Wrote {folder / 'measures.csv'}; open {folder / 'report.html'} first.")


def _files_listed_in(provenance: Path) -> Iterable[str]:
    try:
        return list(json.loads(provenance.read_text()).get("files", EARLIER_FILES))
    except (FileNotFoundError, ValueError, AttributeError):  # not ours
        return ()


def _distinct_names(jobs: list[Job]) -> list[str]:
    """Each recording as the study names it, with its first row if it has several sessions."""
    firsts = [job.session.trials[0] for job in jobs]
    counts = Counter(trial.recording_name for trial in firsts)
    return [
        trial.recording_name if counts[trial.recording_name] == 1 else f"{trial.recording_name} (row {trial.row})"
        for trial in firsts
    ]
