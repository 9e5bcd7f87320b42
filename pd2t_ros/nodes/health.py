"""The ring's figures for /diagnostics (REP-107)."""

from dataclasses import dataclass, field
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus, KeyValue

_FEW = 3  # images a second


@dataclass
class Health:
    since: float
    latencies: list[float] = field(default_factory=list)  # of the laps finished since then
    faces: int = 0
    skipped: int = 0  # frames that a newer one overtook
    timed_out: int = 0  # laps that were late
    lost_laps: int = 0
    dropped_before: int = 0  # at the previous call
    bad: int = 0
    trouble: str = ""

    def status(self, name: str, camera: str, lost: int, now: float) -> Any:
        """The state since the previous call; the counts run on."""
        laps = len(self.latencies)
        dropped = self.skipped + self.lost_laps + self.bad + lost
        lately, self.dropped_before = dropped - self.dropped_before, dropped
        if lately > max(laps, _FEW) and not self.trouble:
            self.trouble = f"{lately} of the last {lately + laps} images were dropped or lost"
        values = {
            "rate_hz": f"{laps / max(now - self.since, 1e-3):.1f}",
            "latency_ms": f"{1000 * sum(self.latencies) / max(laps, 1):.2f}",
            "faces": self.faces if laps else 0,
            "dropped_frames": dropped,
            "timed_out_laps": self.timed_out,
            "bad_images": self.bad,
        }
        troubled = DiagnosticStatus.WARN if laps else DiagnosticStatus.ERROR
        status = DiagnosticStatus(
            level=troubled if self.trouble else DiagnosticStatus.OK,
            name=name,
            message=self.trouble or ("tracking" if laps else "waiting for an image"),
            hardware_id=camera,
            values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
        )
        self.since, self.latencies, self.trouble = now, [], ""
        return status
