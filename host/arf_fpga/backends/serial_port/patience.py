"""When to ask a board again."""

# In seconds. Asking too soon costs a few bytes, and does no harm.
LEAST_WAIT, MOST_WAIT = 0.05, 1.0
_FORGETTING = 0.9


class Patience:
    """Says when a transfer needs a RESEND: at once for a gap, and after ever longer waits for silence.

    The first wait follows the board's own pace, which is slow if it is simulated.
    """

    def __init__(self) -> None:
        self._usual_wait = self._wait = LEAST_WAIT
        self.progressed_at = self._asked_at = 0.0
        self.has_asked = self._gap = self._gap_reported = self._lossy = False

    def begin(self, now: float) -> None:
        self.has_asked = self._gap = self._gap_reported = False
        self._restart(now)

    def should_ask(self, now: float) -> bool:
        """If so, the caller must."""
        if now - self._asked_at > self._wait:
            self._wait = min(2 * self._wait, MOST_WAIT)
        elif not self._gap or self._gap_reported:
            return False
        self._asked_at, self._gap_reported, self.has_asked = now, self._gap, True
        return True

    def note_gap(self) -> None:
        self._gap = self._lossy = True

    def note_status(self, requests_lost: bool) -> None:
        self._gap = self._gap_reported = False
        if requests_lost:
            self._lossy, self._wait = True, self._usual_wait

    def note_progress(self, now: float) -> None:
        if not self._lossy:
            wanted = max(2 * (now - self.progressed_at), _FORGETTING * self._usual_wait, LEAST_WAIT)
            self._usual_wait = min(wanted, MOST_WAIT)
        self._restart(now)

    def _restart(self, now: float) -> None:
        self.progressed_at = self._asked_at = now
        self._wait, self._lossy = self._usual_wait, False
